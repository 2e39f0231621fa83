"""See how text becomes numbers. The public names are those of `embexplorer.api`, imported on first use."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "2.0.0"

if TYPE_CHECKING:
    from embexplorer.api import *  # noqa: F403
else:

    def __getattr__(name: str) -> Any:
        # PySide asks each imported module for __wrapped__, which must not import the engine.
        is_private = name.startswith("_") and name != "__all__"
        if is_private or name not in (*import_module("embexplorer.api").__all__, "__all__"):
            raise AttributeError(f"module 'embexplorer' has no attribute {name!r}")
        return getattr(import_module("embexplorer.api"), name)

    def __dir__() -> list[str]:
        return [*__getattr__("__all__"), "__version__"]

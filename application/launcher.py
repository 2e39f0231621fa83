"""The entry point of the packaged application."""

import os
import runpy
import sys

# The program starts its subprocesses as `sys.executable -P -m MODULE`, and here this is sys.executable.
_MODULE_FLAGS = ["-P", "-m"]
_SUBPROCESS_MODULES = ("embexplorer", "embexplorer.cli.precompilation")


def restore_library_path() -> None:
    """Undo PyInstaller's LD_LIBRARY_PATH, or a browser that we start would load the bundled libraries."""
    os.environ.pop("LD_LIBRARY_PATH", None)
    if original_path := os.environ.pop("LD_LIBRARY_PATH_ORIG", None):
        os.environ["LD_LIBRARY_PATH"] = original_path
    os.environ["PYINSTALLER_RESET_ENVIRONMENT"] = "1"  # our own subprocesses must set the path again


def run_program() -> None:
    """Run the module that the arguments name, and otherwise the embexplorer command."""
    module_name = "embexplorer"
    if sys.argv[1:3] == _MODULE_FLAGS and sys.argv[3:] and sys.argv[3] in _SUBPROCESS_MODULES:
        module_name = sys.argv[3]
        del sys.argv[1:4]
    runpy.run_module(module_name, run_name="__main__")


if __name__ == "__main__":
    if sys.platform == "linux":
        restore_library_path()
    run_program()

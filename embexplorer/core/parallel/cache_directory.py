"""The location of compiled kernels. It can be found without importing numba."""

import os
from pathlib import Path


def get_cache_directory() -> Path:
    """Return the directory of compiled kernels: NUMBA_CACHE_DIR if it is set, else the user's cache."""
    import platformdirs

    root = os.environ.get("NUMBA_CACHE_DIR") or platformdirs.user_cache_dir("embexplorer", appauthor=False)
    return Path(root) / "kernels"

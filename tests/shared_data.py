"""Large public data sets, which tests use when a copy lies beside the checkout."""

from pathlib import Path

import pytest


def get_shared_path(name):
    """Return the path of the data set called `name`, or skip the test if it is absent."""
    path = Path(__file__).parents[2] / "shared" / "data" / name
    if not path.exists():
        pytest.skip(f"{name} is not beside the checkout")
    return path

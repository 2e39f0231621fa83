"""Assertions that several test files share."""

import numpy as np
import pytest

FUNCTIONS = {
    "log2": np.log2,
    "log10": np.log10,
    "ln": np.log,
    "exp": np.exp,
    "sqrt": np.sqrt,
    "max": max,
    "min": min,
}


def assert_recomputes(explanation, tolerance=1e-9):
    """Assert that each formula in the tree of `explanation` evaluates to its value, within `tolerance`."""
    assert bool(explanation.formula) == bool(explanation.parts), explanation.label
    if explanation.formula:
        values = {f"x{i}": np.float64(part.value) for i, part in enumerate(explanation.parts)}
        with np.errstate(all="ignore"):
            result = eval(explanation.formula.format(*values), dict(FUNCTIONS), values)
        expected = pytest.approx(explanation.value, rel=tolerance, abs=tolerance / 100, nan_ok=True)
        assert result == expected, str(explanation)
    for part in (*explanation.parts, *(item for entry in explanation.supplements for item in entry.items)):
        assert_recomputes(part, tolerance)

import numpy as np
import pytest

from embexplorer.core.explanation import Explanation, format_number


def test_explanation_prints_as_arithmetic():
    parts = Explanation("a", -1), Explanation("b", 3)
    assert str(Explanation("c", -1 / 3, "{0} / {1}", parts)).splitlines()[0] == "c = (−1) / 3 = −0.3333"
    assert list(map(format_number, (12345.6, 1e-9, np.nan, -np.inf))) == [
        "12,346",
        "1e−09",
        "undefined",
        "−∞",
    ]


@pytest.mark.parametrize(
    ("formula", "expected"), [("max({0}, {1})", "max(−2, −3)"), ("ln({0} * {1})", "ln((−2) * (−3))")]
)
def test_negative_operand_has_parentheses_only_beside_an_operator(formula, expected):
    explanation = Explanation("x", 1, formula, (Explanation("a", -2), Explanation("b", -3)))
    assert str(explanation).splitlines()[0] == f"x = {expected} = 1"


def test_number_that_rounds_up_to_power_of_ten_has_no_exponent():
    assert [format_number(999.7, 3), format_number(-9999.6)] == ["1,000", "−10,000"]

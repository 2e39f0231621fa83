import numpy as np
import pytest

from embexplorer.core.errors import UserError
from embexplorer.core.settings import Settings, declare_setting


class Dial(Settings):
    turn_count: int = declare_setting("turns", 3, label="Turns", help="Turns.", minimum=1, maximum=10)
    angle: float | None = declare_setting("angle", None, label="Angle", help="Angle.", minimum=0, maximum=1)
    side: str = declare_setting(
        "side", "left", label="Side", help="Side.", choices={"left": "L", "right": "R"}
    )


class Knob(Settings):
    turn_count: int = declare_setting("turns", 3, label="Turns", help="Turns.", minimum=1, maximum=10)
    angle: float = declare_setting("angle", 90, label="Angle", help="Degrees.", minimum=0, maximum=360)


@pytest.mark.parametrize(
    ("key", "value"),
    [("turns", 0), ("turns", 1.5), ("turns", True), ("turns", None), ("angle", np.nan), ("side", "up")],
)
def test_invalid_value_error_names_flag_and_value(key, value):
    with pytest.raises(UserError, match=rf"\(--{key}\) must be .*, not {value!r}"):
        Dial.from_json({key: value})


def test_values_are_converted_to_plain_types():
    assert repr(Dial(turn_count=np.int64(4), angle=1)) == "Dial(turn_count=4, angle=1.0)"


def test_json_uses_stored_keys_not_python_names():
    dial = Dial(turn_count=4)
    assert dial.to_json() == {"turns": 4, "angle": None, "side": "left"}
    assert {Dial.from_json(dial.to_json())} == {dial}
    with pytest.raises(UserError, match="no setting called 'turn_count'"):
        Dial.from_json({"turn_count": 4})


def test_conversion_carries_over_only_identically_declared_settings():
    assert Dial(turn_count=5, angle=0.5).convert_to(Knob) == Knob(turn_count=5)

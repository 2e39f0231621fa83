"""Declarations of the settings that several methods have."""

from typing import Any

from embexplorer.core.messages import Message
from embexplorer.core.settings import declare_setting


def declare_window() -> Any:
    """Declare the `window` setting."""
    return declare_setting(
        "window",
        5,
        label=Message("Window"),
        help=Message("How many words to the left and to the right count as a word's context."),
        minimum=1,
        maximum=100,
    )


def declare_dimensions() -> Any:
    """Declare the optional `dimensions` setting."""
    return declare_setting(
        "dimensions",
        None,
        label=Message("Dimensions"),
        help=Message("How many numbers make up each word's vector."),
        minimum=1,
        maximum=2000,
    )


def declare_seed() -> Any:
    """Declare the `seed` setting."""
    return declare_setting(
        "seed",
        0,
        label=Message("Seed"),
        help=Message("The same seed gives the same numbers on every run."),
        minimum=0,
        maximum=2**31 - 1,
        is_advanced=True,
    )


def declare_distance_weighting(default: str) -> Any:
    """Declare the `distance_weighting` setting. `default` is "none", "harmonic" or "linear"."""
    return declare_setting(
        "distance_weighting",
        default,
        label=Message("Distance weighting"),
        help=Message("Give nearer words more weight: 1, 1/2, 1/3 … (harmonic), or in equal steps (linear)."),
        choices={"none": Message("none"), "harmonic": Message("harmonic"), "linear": Message("linear")},
        is_advanced=True,
    )

"""Declarations of the settings that the feed-forward model and the transformer share."""

from typing import Any

from embexplorer.core.messages import Message
from embexplorer.core.settings import declare_setting


def declare_dropout() -> Any:
    """Declare the dropout rate, which follows the corpus by default."""
    return declare_setting(
        "dropout",
        None,
        label=Message("Dropout"),
        help=Message("The fraction of the inputs that is set to zero at random, to reduce overfitting."),
        minimum=0,
        maximum=0.9,
        is_advanced=True,
    )


def declare_decay() -> Any:
    """Declare the weight decay per epoch, which follows the corpus by default."""
    return declare_setting(
        "decay",
        None,
        label=Message("Decay"),
        help=Message("How fast the weights shrink in each epoch, to reduce overfitting."),
        minimum=0,
        maximum=10,
        is_advanced=True,
    )

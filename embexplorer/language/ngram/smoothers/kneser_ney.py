"""Interpolated Kneser-Ney: absolute discounting of adjusted counts.

Below the highest order, an n-gram's adjusted count is the number of distinct tokens that precede it.
"Francisco" is frequent but follows only "San", so it gets a low probability after any other word.
"""

from embexplorer.core.messages import Message
from embexplorer.language.ngram.smoothers.absolute_discounting import AbsoluteDiscounting


class KneserNey(AbsoluteDiscounting):
    """Absolute discounting with adjusted counts at every order but the highest."""

    name = "kneser-ney"
    title = Message("Kneser-Ney")
    uses_adjusted_counts = True

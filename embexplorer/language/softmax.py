"""The softmax of a network's scores, and its explanation."""

import math
from collections.abc import Sequence

import numpy as np

from embexplorer.core.arrays import find_top_indices
from embexplorer.core.explanation import Explanation, Supplement
from embexplorer.core.messages import Message

_TOP_LOGIT_COUNT = 5  # listed in an explanation


def compute_log_normalisers(logits: np.ndarray) -> np.ndarray:
    """Return ln Σ e^logit over the last axis of `logits`, in float64."""
    highest = logits.max(axis=-1, keepdims=True)
    return highest[..., 0] + np.log(np.exp(logits - highest).sum(axis=-1, dtype=np.float64))


def compute_softmax(logits: np.ndarray) -> np.ndarray:
    """Return the float64 softmax of `logits`, shape (|V|,)."""
    logits = logits.astype(float)
    return np.exp(logits - compute_log_normalisers(logits))


def explain_softmax(
    label: str, score: Explanation, logits: np.ndarray, spellings: Sequence[str]
) -> Explanation:
    """Explain the probability `label` of the token whose logit is `score`, among `logits`, shape (|V|,)."""
    log_normaliser = float(compute_log_normalisers(logits.astype(float)))
    top_scores = tuple(
        Explanation(spellings[top_id], float(logits[top_id]))
        for top_id in find_top_indices(logits, _TOP_LOGIT_COUNT).tolist()
    )
    normaliser = Explanation(
        Message("ln Σ e^score"),
        log_normaliser,
        note=Message("Over all {size:,} tokens, so that the probabilities sum to 1.", size=len(logits)),
        supplements=(Supplement(Message("Highest scores"), top_scores),),
    )
    return Explanation(
        label,
        math.exp(score.value - log_normaliser),
        "{0} ** ({1} - {2})",
        (Explanation("e", math.e), score, normaliser),
        Message("The softmax of the network's scores."),
        is_probability=True,
    )

"""The measures by which neighbours are ranked."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from embexplorer.core.errors import UserError
from embexplorer.core.explanation import Explanation
from embexplorer.core.messages import Message
from embexplorer.vectors.cosine import explain_cosine, explain_dot_product, explain_euclidean_distance


@dataclass(frozen=True)
class Metric:
    """A similarity or a distance between a query vector and words' vectors."""

    title: Message
    create_heading: Callable[[str], Message]  # given the query's text
    compute: Callable[[np.ndarray, np.ndarray, float], np.ndarray]  # from cosines, norms and the query's norm
    explain: Callable[..., Explanation]  # with the parameters of `explain_cosine`
    is_normalised: bool = False  # the terms of a sum are unit vectors, and values are in [-1, 1]
    is_distance: bool = False  # smaller values rank first


def _compute_distances(cosines: np.ndarray, norms: np.ndarray, query_norm: float) -> np.ndarray:
    """Apply the law of cosines, in the form that cannot give a negative square."""
    norms = norms.astype(np.float64)
    return np.sqrt((norms - query_norm) ** 2 + 2 * norms * query_norm * (1 - cosines))


METRICS = {
    "cosine": Metric(
        Message("Cosine"),
        lambda subject: Message("Cosine to “{subject}”", subject=subject),
        lambda cosines, _norms, _query_norm: cosines,
        explain_cosine,
        is_normalised=True,
    ),
    "dot": Metric(
        Message("Dot product"),
        lambda subject: Message("Dot product with “{subject}”", subject=subject),
        lambda cosines, norms, query_norm: cosines * norms * query_norm,
        explain_dot_product,
    ),
    "euclidean": Metric(
        Message("Distance"),
        lambda subject: Message("Euclidean distance to “{subject}”", subject=subject),
        _compute_distances,
        explain_euclidean_distance,
        is_distance=True,
    ),
}


def get_metric(name: str) -> Metric:
    """Return the metric called `name`, or raise UserError."""
    if name not in METRICS:
        raise UserError(
            Message("metric must be one of {names}, got {name}.", names=", ".join(METRICS), name=repr(name))
        )
    return METRICS[name]

"""Explanations of cosines, dot products, distances and long sums."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from embexplorer.core.arrays import find_top_indices
from embexplorer.core.explanation import Explanation, join_operands
from embexplorer.core.messages import Message, PluralMessage
from embexplorer.corpus.vocabulary import Vocabulary


def explain_cosine(
    first_name: str,
    first: np.ndarray,
    second_name: str,
    second: np.ndarray,
    contexts: Vocabulary | None = None,
) -> Explanation:
    """Explain the cosine of the vectors `first` and `second`, labelled `first_name` and `second_name`.

    `contexts` labels the dimensions if they are words. Otherwise they are numbered from 1.
    """
    dot_product = explain_dot_product(first_name, first, second_name, second, contexts)
    first_norm = _explain_norm(first_name, first.astype(np.float64), contexts)
    second_norm = _explain_norm(second_name, second.astype(np.float64), contexts)
    return Explanation(
        f"cos({first_name}, {second_name})",
        dot_product.value / (first_norm.value * second_norm.value),
        "{0} / ({1} * {2})",
        (replace(dot_product, vectors=()), first_norm, second_norm),
        Message("1 means the same direction, 0 nothing in common."),
        vectors=dot_product.vectors,
    )


def explain_dot_product(
    first_name: str,
    first: np.ndarray,
    second_name: str,
    second: np.ndarray,
    contexts: Vocabulary | None = None,
) -> Explanation:
    """Explain the dot product of `first` and `second`. The parameters are those of `explain_cosine`."""
    first = first.astype(np.float64)
    second = second.astype(np.float64)

    def explain_product(i: int) -> Explanation:
        factors = (
            _explain_component(first_name, first, i, contexts),
            _explain_component(second_name, second, i, contexts),
        )
        return Explanation(_label_dimension(i, contexts), first[i] * second[i], "{0} * {1}", factors)

    products = explain_leading_terms(first * second, explain_product)
    return Explanation(
        f"{first_name} · {second_name}",
        float(first @ second),
        join_operands("+", products),
        products,
        Message("The dot product: multiply the two vectors, dimension by dimension, and add up."),
        vectors=((first_name, first), (second_name, second)),
    )


def explain_euclidean_distance(
    first_name: str,
    first: np.ndarray,
    second_name: str,
    second: np.ndarray,
    contexts: Vocabulary | None = None,
) -> Explanation:
    """Explain the distance between `first` and `second`. The parameters are those of `explain_cosine`."""
    first = first.astype(np.float64)
    second = second.astype(np.float64)
    squared_differences = (first - second) ** 2

    def explain_square(i: int) -> Explanation:
        parts = (
            _explain_component(first_name, first, i, contexts),
            _explain_component(second_name, second, i, contexts),
        )
        return Explanation(_label_dimension(i, contexts), squared_differences[i], "({0} - {1}) ** 2", parts)

    squares = explain_leading_terms(squared_differences, explain_square)
    return Explanation(
        f"‖{first_name} − {second_name}‖",
        float(np.sqrt(squared_differences.sum())),
        f"sqrt({join_operands('+', squares)})",
        squares,
        Message(
            "The Euclidean distance: 0 means equal vectors. Unlike the cosine, it depends on their lengths."
        ),
        vectors=((first_name, first), (second_name, second)),
    )


def _explain_norm(name: str, vector: np.ndarray, contexts: Vocabulary | None) -> Explanation:
    def explain_square(i: int) -> Explanation:
        component = _explain_component(name, vector, i, contexts)
        return Explanation(_label_dimension(i, contexts), vector[i] ** 2, "{0} ** 2", (component,))

    squares = explain_leading_terms(vector**2, explain_square)
    formula = f"sqrt({join_operands('+', squares)})"
    note = Message("The vector's length.")
    return Explanation(f"‖{name}‖", float(np.linalg.norm(vector)), formula, squares, note)


def _explain_component(name: str, vector: np.ndarray, i: int, contexts: Vocabulary | None) -> Explanation:
    subscript = contexts.words[i] if contexts else i + 1
    return Explanation(f"{name}[{subscript}]", vector[i])


def _label_dimension(i: int, contexts: Vocabulary | None) -> str:
    return contexts.words[i] if contexts else Message("dimension {number}", number=i + 1)


def _label_other_dimensions(count: int) -> Message:
    return PluralMessage("the other {count:,} dimension", "the other {count:,} dimensions", count)


def explain_leading_terms(
    terms: np.ndarray,
    explain_term: Callable[[int], Explanation],
    label_remainder: Callable[[int], Message] = _label_other_dimensions,
    max_terms: int = 6,
) -> tuple[Explanation, ...]:
    """Return the operands of sum(`terms`): the `max_terms` of largest magnitude, and the remainder.

    `explain_term` is given a term's index, and `label_remainder` the number of terms in the remainder.
    A sum that would be no shorter is returned in full.
    """
    if len(terms) <= max_terms + 1:
        return tuple(map(explain_term, range(len(terms))))
    indices = [i for i in find_top_indices(np.abs(terms), max_terms).tolist() if terms[i]]
    label = label_remainder(len(terms) - len(indices))
    remainder = Explanation(label, float(np.delete(terms, indices).sum()))
    return (*map(explain_term, indices), remainder)

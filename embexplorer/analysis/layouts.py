"""The layouts of the map: projections by SVD, on two contexts, on semantic axes and by t-SNE."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from embexplorer.analysis.content_words import find_frequent_content_ids
from embexplorer.analysis.documents import MIN_DOCUMENTS_TO_STANDARDISE, DocumentVectors
from embexplorer.analysis.projection import Projection
from embexplorer.analysis.unit_vectors import get_dense_unit_vectors
from embexplorer.core import progress
from embexplorer.core.arrays import invert_nonzero
from embexplorer.core.cache import cache_result
from embexplorer.core.errors import UserError
from embexplorer.core.messages import Message, PluralMessage
from embexplorer.corpus.lookup import Lookup
from embexplorer.vectors.linalg.decomposition import compute_signs
from embexplorer.vectors.matrix import Matrix
from embexplorer.vectors.model import WordVectors

_DEFAULT_TSNE_WORD_COUNT = 1000
_MAX_POLE_LABEL_WORDS = 3  # so that the label has space for both ends of the axis


def get_default_dimensions(vectors: WordVectors) -> tuple[int, int]:
    """Return the 1-based dimensions to show first. LSA's first is skipped: it mostly encodes frequency."""
    if vectors.method and vectors.method.has_document_columns and vectors.dimensions >= 3:
        return 2, 3
    return 1, 2


def project_by_svd(
    vectors: WordVectors, documents: DocumentVectors | None, x_dimension: int, y_dimension: int
) -> Projection:
    """Project `vectors`, and `documents` if given, onto the 1-based `x_dimension` and `y_dimension`.

    These are columns of U and V for LSA, and principal components of the unit vectors otherwise.
    """
    core_ids = find_frequent_content_ids(vectors)
    if not len(core_ids):
        raise UserError(
            Message("Every word's vector is all zeros, so there is nothing to draw. Add more text.")
        )
    dimensions = x_dimension, y_dimension
    if vectors.has_document_factors and vectors.factors:
        coordinates = _select_dimensions(vectors.factors.u, dimensions)
        variance_fractions = vectors.factors.energy_fractions
        singular_values = _select_dimensions(vectors.factors.singular_values[None], dimensions)[0]
        scale = invert_nonzero(singular_values)  # V = Aᵀ U / Σ
    else:
        mean, components, variance_fractions = _compute_principal_components(vectors)
        axes = _select_dimensions(components, dimensions)
        coordinates = get_dense_unit_vectors(vectors) @ axes - mean @ axes
        scale = np.ones(2)
    x_fraction, y_fraction = _select_dimensions(variance_fractions[None], dimensions)[0]
    axis_labels = _label_dimension(x_dimension, x_fraction), _label_dimension(y_dimension, y_fraction)
    short_y_label = Message("Dimension {number} · {fraction:.1%}", number=y_dimension, fraction=y_fraction)
    note = ""
    if max(dimensions) > len(variance_fractions):
        note = PluralMessage(
            "These vectors span only {count} dimension.",
            "These vectors span only {count} dimensions.",
            len(variance_fractions),
        )
    projection = Projection(
        coordinates, axis_labels, core_ids, note=note, scale=scale, short_y_label=short_y_label
    )
    return _add_documents(_mask_zero_vectors(projection, vectors), documents)


def project_on_contexts(
    vectors: WordVectors, matrix: Matrix, measure: str, x_word: str, y_word: str
) -> Projection:
    """Project each word of `vectors` to its cells in the columns `x_word` and `y_word` of `matrix`.

    `measure` names the matrix's values in the axis labels. Words with 0 in both columns are not projected.
    """
    lookup = Lookup(matrix.columns, vectors.lookup.reading, vectors.lookup.corpus_vocabulary)
    x_word, y_word = lookup.require_words([x_word, y_word])
    rows = vectors.vocabulary.map_ids_to(matrix.rows)
    cells = matrix.values[:, [matrix.columns.ids[x_word], matrix.columns.ids[y_word]]].toarray()[rows]
    is_projected = (rows >= 0) & cells.any(axis=1)
    coordinates = np.where(is_projected[:, None], cells, np.nan)
    projected_ids = np.flatnonzero(is_projected)
    content_ids = np.intersect1d(projected_ids, find_frequent_content_ids(vectors, len(vectors)))
    axis_labels = (
        Message("{measure} with “{word}”", measure=measure, word=x_word),
        Message("{measure} with “{word}”", measure=measure, word=y_word),
    )
    core_ids = content_ids if len(content_ids) else projected_ids
    note = Message("Angles in this plane are not the full vectors' angles.")
    return Projection(coordinates, axis_labels, core_ids, note=note, has_arrows=True)


def project_on_axes(
    vectors: WordVectors, documents: DocumentVectors | None, poles: Sequence[str]
) -> Projection:
    """Project `vectors` by their cosines with semantic axes, each running from one word list to another.

    `poles` are the typed left, right, bottom and top lists. If the last two are blank, y is word frequency.
    `documents` are projected only if both axes are semantic and the model is not LSA.
    """
    left, right, bottom, top = poles
    has_y_poles = bool(bottom.strip())
    if not left.strip() or not right.strip() or has_y_poles != bool(top.strip()):
        raise UserError(
            Message("Type a few words for both ends of an axis, such as “woman, wife” and “man, husband”.")
        )
    x_values, x_label = _compute_semantic_axis(vectors, left, right)
    if has_y_poles:
        y_values, y_label = _compute_semantic_axis(vectors, bottom, top)
    else:
        y_values, y_label = _compute_frequency_axis(vectors.vocabulary.counts)
    coordinates = np.column_stack([x_values, y_values])
    projection = Projection(coordinates, (x_label, y_label), find_frequent_content_ids(vectors))
    projection = _mask_zero_vectors(projection, vectors)
    if not has_y_poles or vectors.has_document_factors:
        return projection
    return _add_documents(projection, documents)


@cache_result
def project_by_tsne(vectors: WordVectors, words: tuple[str, ...]) -> Projection:
    """Project `words` by t-SNE, or the most frequent content words if `vectors` have none of them."""
    from embexplorer.analysis.tsne import MAX_POINT_COUNT, compute_tsne

    selected_ids = [vectors.vocabulary.ids[word] for word in words if word in vectors.vocabulary]
    if selected_ids:
        ids = np.sort(np.array(selected_ids, np.int64))[:MAX_POINT_COUNT]
        note = Message("The {count:,} lassoed words. Only nearness counts.", count=len(ids))
    else:
        ids = find_frequent_content_ids(vectors, _DEFAULT_TSNE_WORD_COUNT)
        note = Message("The {count:,} most frequent words. Only nearness counts.", count=len(ids))
    if len(ids) < 2:
        raise UserError(Message("t-SNE needs at least two words. Lasso more of them, or clear the lasso."))
    progress.start_stage(Message("Laying out by t-SNE"))
    coordinates = np.full((len(vectors), 2), np.nan)
    coordinates[ids] = compute_tsne(get_dense_unit_vectors(vectors)[ids])
    return Projection(coordinates, ("t-SNE 1", "t-SNE 2"), ids, note=note)


def _select_dimensions(matrix: np.ndarray, dimensions: tuple[int, int]) -> np.ndarray:
    """Return the 1-based columns `dimensions` of `matrix`, with zeros for a column that it lacks."""
    row_count, column_count = matrix.shape
    return np.column_stack(
        [matrix[:, number - 1] if number <= column_count else np.zeros(row_count) for number in dimensions]
    )


def _label_dimension(number: int, fraction: float) -> Message:
    return Message("Dimension {number} · {fraction:.1%} of the variance", number=number, fraction=fraction)


@cache_result
def _compute_principal_components(vectors: WordVectors) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the mean, components (as columns) and variance fractions of frequent content words' vectors."""
    unit_vectors = get_dense_unit_vectors(vectors)
    sample = unit_vectors[find_frequent_content_ids(vectors)].astype(np.float64)
    mean = sample.mean(axis=0)
    variances, eigenvectors = np.linalg.eigh((sample - mean).T @ (sample - mean))
    order = np.flatnonzero(variances > 1e-10)[::-1]
    components = eigenvectors[:, order] * compute_signs(eigenvectors[:, order])
    return mean, components.astype(unit_vectors.dtype), variances[order] / variances[order].sum()


def _compute_semantic_axis(vectors: WordVectors, low_pole: str, high_pole: str) -> tuple[np.ndarray, str]:
    """Return every word's cosine with mean(`high_pole`) - mean(`low_pole`), and the axis label."""
    low_words = vectors.lookup.require_words(low_pole)
    high_words = vectors.lookup.require_words(high_pole)
    axis = vectors.get_unit_vectors(high_words).mean(axis=0) - vectors.get_unit_vectors(low_words).mean(
        axis=0
    )
    if np.linalg.norm(axis) < 1e-9:
        raise UserError(Message("The two ends of an axis are the same. Change one of the lists."))
    label = f"← {_format_pole(vectors, low_words)}   |   {_format_pole(vectors, high_words)} →"
    return vectors.compute_cosines(axis), label


def _format_pole(vectors: WordVectors, words: list[str]) -> str:
    """Return the first `words` separated by commas, each with its count if that is known."""
    entries = []
    for word in words[:_MAX_POLE_LABEL_WORDS]:
        count = vectors.vocabulary.get_count(word)
        entries.append(f"{word} ({count:,.0f})" if count else word)
    return ", ".join(entries) + ("…" if len(words) > _MAX_POLE_LABEL_WORDS else "")


def _compute_frequency_axis(counts: np.ndarray) -> tuple[np.ndarray, str]:
    """Return log `counts` and the axis label. A vector file has no counts, so its ranks are used."""
    if counts.any():
        return np.log10(counts.clip(1)), Message("Frequency (log₁₀ of the count)")
    return -np.log10(np.arange(len(counts)) + 1), Message("Frequency (−log₁₀ of the rank)")


def _mask_zero_vectors(projection: Projection, vectors: WordVectors) -> Projection:
    """Return `projection` with NaN coordinates for the words whose `vectors` are zero."""
    coordinates = np.where((vectors.norms > 0)[:, None], projection.word_coordinates, np.nan)
    return replace(projection, word_coordinates=coordinates)


def _add_documents(projection: Projection, documents: DocumentVectors | None) -> Projection:
    """Return `projection` with coordinates for `documents`, standardised to the core words' distribution."""
    if documents is None or not documents.nonempty_mask.any():
        return projection
    sums = documents.sum_word_values(np.nan_to_num(projection.word_coordinates))
    nonempty_sums = sums[documents.nonempty_mask]
    deviations = nonempty_sums.std(axis=0)
    scale = projection.scale
    offset = projection.offset
    if len(sums) >= MIN_DOCUMENTS_TO_STANDARDISE and deviations.min() > 1e-6:
        core_points = projection.word_coordinates[projection.core_ids]
        scale = core_points.std(axis=0) / deviations
        if not documents.is_latent:
            offset = core_points.mean(axis=0) - nonempty_sums.mean(axis=0) * scale
    coordinates = np.where(documents.nonempty_mask[:, None], sums * scale + offset, np.nan)
    return replace(projection, document_coordinates=coordinates, scale=scale, offset=offset)

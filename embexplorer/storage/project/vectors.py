"""Serialisation of word vectors. Reading validates them against their training source."""

from typing import Any

import numpy as np

from embexplorer.core.memory import require_memory
from embexplorer.core.messages import Message, serialise_message
from embexplorer.core.validation import (
    StoredData,
    read_array,
    read_bounds,
    read_distinct_strings,
    read_float,
    read_floats,
    read_messages,
    read_string,
    require_valid,
)
from embexplorer.corpus.lookup import Lookup
from embexplorer.corpus.source import Source
from embexplorer.corpus.vocabulary import Vocabulary
from embexplorer.vectors.history import TrainingHistory
from embexplorer.vectors.linalg.decomposition import Factors
from embexplorer.vectors.linalg.sparse import create_csr
from embexplorer.vectors.model import Method, WordVectors
from embexplorer.vectors.space import VectorSpace


def serialise_vectors(vectors: WordVectors) -> dict[str, Any]:
    """Return `vectors`, without their language model, as JSON values and arrays."""
    return {
        "name": vectors.name,
        "notes": tuple(map(serialise_message, vectors.notes)),
        "method": None if vectors.method is None else vectors.method.to_json(),
        "words": tuple(vectors.vocabulary.words),
        "matrix": _serialise_matrix(vectors),
        "output_matrix": vectors.output_matrix,
        "factors": None if vectors.factors is None else _serialise_factors(vectors.factors),
        "history": None if vectors.history is None else _serialise_history(vectors.history),
    }


def deserialise_vectors(data: StoredData, method: Method | None, source: Source | None) -> WordVectors:
    """Invert `serialise_vectors`. Call it inside `report_damage`.

    `method` is `data["method"]` deserialised, or None for imported vectors. `source` is the training source.
    """
    words = read_distinct_strings(data["words"])
    name = read_string(data["name"])
    notes = read_messages(data["notes"])
    if method is None:
        lookup = Lookup(Vocabulary.from_words(words))
        return WordVectors(lookup, _read_dense_matrix(data, len(words)), name=name, notes=notes)
    if source is None or not method.supports(source):
        raise ValueError(Message("the text that it was trained on is missing"))
    require_valid(method.is_resolved, Message("a setting is missing"))
    rows, columns = method.get_vocabularies(source)
    require_valid(words == tuple(rows.words), Message("its words are not those of its corpus"))
    factors = None
    if data["factors"] is not None:
        factors = _deserialise_factors(data["factors"], len(rows), method.count_factor_columns(source))
    contexts = None
    if not isinstance(data["matrix"], dict):
        matrix = _read_dense_matrix(data, len(rows))
    elif factors is not None:
        matrix = _read_scaled_factor(data["matrix"], factors)
    else:
        matrix = _read_sparse_matrix(data["matrix"], len(rows), len(columns))
        contexts = columns
    history = None if data["history"] is None else _deserialise_history(data["history"])
    output_matrix = None
    if data.get("output_matrix") is not None:  # the key is optional
        output_matrix = read_floats(data, "output_matrix", *matrix.shape)
    lookup = source.create_lookup(rows)
    return WordVectors(
        lookup, matrix, method, name, notes, contexts, factors, history, output_matrix=output_matrix
    )


def serialise_spaces(spaces: tuple[VectorSpace, ...] | None, vectors: WordVectors) -> list[Any] | None:
    """Return the bootstrap models `spaces` of `vectors`, with each word as an index into its vocabulary."""
    if spaces is None:
        return None
    return [
        {
            "ids": space.vocabulary.map_ids_to(vectors.vocabulary).astype(np.int32),
            "dimensions": space.dimensions,
            "matrix": _serialise_sparse_matrix(space.matrix) if space.is_sparse else space.matrix,
        }
        for space in spaces
    ]


def deserialise_spaces(
    items: list[StoredData] | None, vectors: WordVectors
) -> tuple[VectorSpace, ...] | None:
    """Invert `serialise_spaces`. Call it inside `report_damage`."""
    return None if items is None else tuple(_deserialise_space(data, vectors) for data in items)


def _deserialise_space(data: StoredData, vectors: WordVectors) -> VectorSpace:
    ids = read_array(data, "ids", np.int32, len(data["ids"]))
    require_valid(((ids >= 0) & (ids < len(vectors))).all(), Message("“ids” names a word that is not listed"))
    if isinstance(data["matrix"], dict):
        column_count = int(data["dimensions"])
        require_valid(0 < column_count < 2**31, Message("a cell lies outside the matrix"))
        matrix = _read_sparse_matrix(data["matrix"], len(ids), column_count)
    else:
        matrix = _read_dense_matrix(data, len(ids))
    return VectorSpace(Lookup(vectors.vocabulary.select_words(ids)), matrix)


def _serialise_matrix(vectors: WordVectors) -> Any:
    """Return a dense array, its derivation from U, or CSR arrays whose columns the source can supply."""
    matrix = vectors.matrix
    if not vectors.is_sparse:
        return _serialise_scaled_factor(vectors) or matrix
    if vectors.method is None:
        byte_count = 8 * len(vectors) * vectors.dimensions
        require_memory(byte_count, Message("Saving these vectors"), Message("Save their corpus too."))
        return matrix.toarray()
    return _serialise_sparse_matrix(matrix)


def _serialise_scaled_factor(vectors: WordVectors) -> dict[str, np.ndarray] | None:
    """Return the column scales and the zero rows that turn U into exactly the matrix, or None."""
    power = None if vectors.method is None else vectors.method.get_values().get("power")
    factors = vectors.factors
    if factors is None or power is None:
        return None
    data = {
        # Stored, because a power's last bit can differ between systems.
        "scales": (factors.singular_values**power).astype(factors.u.dtype),
        "zero_rows": np.flatnonzero(vectors.norms == 0).astype(np.int64),
    }
    return data if np.array_equal(_scale_factor(factors.u, **data), vectors.matrix) else None


def _read_scaled_factor(data: StoredData, factors: Factors) -> np.ndarray:
    zero_rows = read_array(data, "zero_rows", np.int64, len(data["zero_rows"]))
    is_in_range = ((zero_rows >= 0) & (zero_rows < len(factors.u))).all()
    require_valid(is_in_range, Message("a cell lies outside the matrix"))
    matrix = _scale_factor(factors.u, read_floats(data, "scales", factors.rank), zero_rows)
    return _read_dense_matrix({"matrix": matrix}, len(matrix))


def _scale_factor(u: np.ndarray, scales: np.ndarray, zero_rows: np.ndarray) -> np.ndarray:
    matrix = u * scales
    matrix[zero_rows] = 0
    return matrix


def _serialise_sparse_matrix(matrix: Any) -> dict[str, np.ndarray]:
    return {
        "values": matrix.data,
        "columns": matrix.indices.astype(np.int32, copy=False),
        "bounds": matrix.indptr.astype(np.int64),
    }


def _read_dense_matrix(data: StoredData, row_count: int) -> np.ndarray:
    return read_floats(data, "matrix", row_count, max(data["matrix"].shape[-1], 1))


def _read_sparse_matrix(data: StoredData, row_count: int, column_count: int) -> Any:
    value_count = len(data["values"])
    columns = read_array(data, "columns", np.int32, value_count)
    row_bounds = read_bounds(data, "bounds", value_count, min_step=0)
    has_valid_columns = columns.min(initial=0) >= 0 and columns.max(initial=0) < column_count
    require_valid(
        has_valid_columns and len(row_bounds) == row_count + 1, Message("a cell lies outside the matrix")
    )
    matrix = create_csr(read_floats(data, "values", value_count), columns, row_bounds, column_count)
    require_valid(matrix.has_canonical_format, Message("the cells of its matrix are out of order"))
    return matrix


def _serialise_factors(factors: Factors) -> dict[str, Any]:
    return {
        "u": factors.u,
        "singular_values": factors.singular_values,
        "v": factors.v,
        "energy": factors.energy,
    }


def _deserialise_factors(data: StoredData, row_count: int, column_count: int) -> Factors:
    """Return the truncated SVD of a (`row_count`, `column_count`) matrix."""
    rank = max(len(data["singular_values"]), 1)
    energy = read_float(data["energy"])
    singular_values = read_floats(data, "singular_values", rank)
    is_in_range = singular_values.min() > 0 and energy >= singular_values.max() ** 2 / 2 > 0
    require_valid(is_in_range, Message("its singular values are out of range"))
    u = read_floats(data, "u", row_count, rank)
    v = read_floats(data, "v", column_count, rank)
    return Factors(u, singular_values, v, energy)


def _serialise_history(history: TrainingHistory) -> dict[str, Any]:
    return {
        "epochs": np.array(history.epochs, np.float64),
        "losses": np.array(history.losses, np.float64),
        "words_per_second": history.words_per_second,
    }


def _deserialise_history(data: StoredData) -> TrainingHistory:
    point_count = len(data["epochs"])
    epochs = tuple(read_floats(data, "epochs", point_count).tolist())
    losses = tuple(read_floats(data, "losses", point_count).tolist())
    return TrainingHistory(epochs, losses, read_float(data["words_per_second"]))

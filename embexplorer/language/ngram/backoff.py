"""A back-off model that reads its probabilities from ARPA tables and has no counts."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from embexplorer.core.explanation import Explanation
from embexplorer.core.messages import Message
from embexplorer.core.validation import StoredData, read_array, report_damage, require_valid
from embexplorer.corpus.reading import Reading
from embexplorer.language.arpa_tables import MAX_LOG_BACKOFF_WEIGHT, ArpaTables
from embexplorer.language.model import LanguageModel, SerialisedModel
from embexplorer.language.ngram.interpolation import InterpolatedModel
from embexplorer.language.ngram.smoothers.terms import build_formula
from embexplorer.language.serialisation import deserialise_common_fields, serialise_common_fields
from embexplorer.language.trie import ABSENT, TrieLevel


@dataclass(frozen=True, eq=False, repr=False)
class BackoffModel(InterpolatedModel):
    """p(w|h) is the listed probability of hw, or else the back-off weight of h times q(w)."""

    log_probabilities: tuple[np.ndarray, ...]  # for each order, (nodes,) float32: log10 p(w|h)
    log_backoff_weights: tuple[np.ndarray, ...]  # for each order, (contexts,) float32: log10 of the weight

    type_id = "backoff"
    has_counts = False

    @classmethod
    def from_model(cls, model: LanguageModel) -> Self:
        """Tabulate the probabilities of `model`. Raise UserError unless it has ARPA tables."""
        tables = model.to_arpa_tables()
        return cls(
            model.title,
            tables.tokeniser,
            model.notes,
            tables.levels,
            tables.log_probabilities,
            tables.log_backoff_weights,
        )

    def replace_reading(self, reading: Reading) -> Self:
        """Return a copy that tokenises text with `reading`."""
        return replace(self, tokeniser=replace(self.tokeniser, reading=reading))

    def has_contexts(self, order: int, contexts: np.ndarray) -> np.ndarray:
        """Return a mask of the `contexts` that are listed."""
        return contexts != ABSENT

    def estimate_order(
        self, order: int, contexts: np.ndarray, nodes: np.ndarray, lower_probabilities: np.ndarray
    ) -> np.ndarray:
        """Return the listed probability of each of `nodes`, or its weighted lower-order probability."""
        is_listed = nodes != ABSENT
        log10s = self.log_backoff_weights[order - 1].take(contexts).astype(float)
        log10s[is_listed] = self.log_probabilities[order - 1].take(nodes[is_listed])
        return 10**log10s * np.where(is_listed, 1, lower_probabilities)

    def explain_order(
        self, ids: np.ndarray, context: int, node: int, lower_order: Explanation
    ) -> Explanation:
        """Return the formula that reads the n-gram `ids` from the tables, or backs off to `lower_order`."""
        order = len(ids)
        words = self.tokeniser.get_spellings(ids)
        if node != ABSENT:
            label = Message("log10 p of “{ngram}”", ngram=" ".join(words))
            log_probability = Explanation(label, float(self.log_probabilities[order - 1][node]))
            note = Message("As the file lists it. An ARPA file has no counts.")
            return build_formula("10 ** {0}", log_probability, note=note)
        label = Message("log10 back-off of “{context}”", context=" ".join(words[:-1]))
        log_weight = Explanation(label, float(self.log_backoff_weights[order - 1][context]))
        note = Message("Not listed, so it backs off to the shorter context.")
        return build_formula("10 ** {0} * {1}", log_weight, lower_order, note=note)

    def to_arpa_tables(self) -> ArpaTables:
        """Return the model's own tables, without copying them."""
        return ArpaTables(self.tokeniser, self.levels, self.log_probabilities, self.log_backoff_weights)

    def serialise(self) -> SerialisedModel:
        """Return the JSON data and the arrays that `deserialise` reads."""
        data, arrays = serialise_common_fields(self.title, self.tokeniser, self.notes)
        data["order"] = self.order
        for order, level in enumerate(self.levels, 1):
            arrays[f"starts{order}"] = level.child_bounds
            arrays[f"words{order}"] = level.token_ids
            arrays[f"logs{order}"] = self.log_probabilities[order - 1]
            arrays[f"weights{order}"] = self.log_backoff_weights[order - 1]
        return data, arrays

    @classmethod
    def deserialise(cls, data: StoredData, arrays: Mapping[str, np.ndarray]) -> Self:
        """Restore a model from `data` and `arrays`. Raise UserError if they are incomplete or invalid."""
        with report_damage(Message("ARPA model")):
            title, tokeniser, notes = deserialise_common_fields(data, arrays)
            id_count = tokeniser.size + 1
            levels: list[TrieLevel] = []
            log_probabilities = []
            log_weights = []
            for order in range(1, data["order"] + 1):
                context_count = len(levels[-1]) if levels else 1
                child_bounds = read_array(arrays, f"starts{order}", np.int32, context_count + 1)
                node_count = child_bounds[-1]
                levels.append(
                    TrieLevel(child_bounds, read_array(arrays, f"words{order}", np.int32, node_count))
                )
                require_valid(
                    _is_valid_level(levels[-1], id_count),
                    Message("its {order}-grams are out of order", order=order),
                )
                log_probabilities.append(read_array(arrays, f"logs{order}", np.float32, node_count))
                log_weights.append(read_array(arrays, f"weights{order}", np.float32, context_count))
                require_valid(
                    (log_probabilities[-1] <= 0).all() and (log_weights[-1] <= MAX_LOG_BACKOFF_WEIGHT).all(),
                    Message("a {order}-gram probability or back-off weight is out of range", order=order),
                )
            require_valid(len(levels[0]) == id_count, Message("its unigrams do not match its vocabulary"))
            return cls(title, tokeniser, notes, tuple(levels), tuple(log_probabilities), tuple(log_weights))


def _is_valid_level(level: TrieLevel, id_count: int) -> bool:
    """Return whether `level` is sorted and its ids are in range(id_count). Kernels do not check bounds."""
    bounds = level.child_bounds
    token_ids = level.token_ids
    if bounds[0] != 0 or (bounds[1:] < bounds[:-1]).any():
        return False
    if (token_ids < 0).any() or (token_ids >= id_count).any():
        return False
    is_ascending = np.concatenate([[True], token_ids[1:] > token_ids[:-1], [True]])
    is_ascending[bounds] = True
    return bool(is_ascending.all())

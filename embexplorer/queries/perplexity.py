"""Perplexity on held-out text: of one model, and of every smoother and order."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Self

from embexplorer.core.cache import cache_result
from embexplorer.core.explanation import Explanation
from embexplorer.core.messages import Message, join_messages
from embexplorer.corpus.corpus import Corpus
from embexplorer.language.ngram.model import NGram
from embexplorer.language.perplexity_table import PerplexityTable, build_perplexity_table
from embexplorer.language.results import Perplexity
from embexplorer.queries.base import (
    DeferredExplanationQuery,
    ExplanationQuery,
    Provenance,
    Query,
    Result,
    Series,
)
from embexplorer.queries.probabilities import get_language_provenance
from embexplorer.storage.tables import Table
from embexplorer.vectors.model import Method
from embexplorer.workspace.inputs import MIXTURE_IDS, LanguageModelInputs
from embexplorer.workspace.workspace import Workspace

KNOWN_PERPLEXITY_COLUMN = 2
_MAX_PLOTTED_ORDER = 10


@dataclass(frozen=True, eq=False)
class PerplexityResult(Result):
    """The perplexity of one model on a test text."""

    perplexity: Perplexity

    def to_table(self) -> Table:
        """Return one row with both perplexities and the token counts."""
        result = self.perplexity
        headings = [Message("Known"), Message("All"), Message("Tokens"), Message("Unknown tokens")]
        return Table(
            headings, [(result.known_perplexity, result.perplexity, result.token_count, result.unknown)]
        )

    def iter_explanations(self) -> Iterator[Explanation]:
        """Yield the perplexity over all tokens, then over the known ones."""
        yield self.perplexity.explain()
        yield self.perplexity.explain(known_only=True)


@dataclass(frozen=True)
class PerplexityQuery(Query[PerplexityResult]):
    """The perplexity of `model` on the corpus `test`."""

    model: LanguageModelInputs
    test: Corpus

    def run(self) -> PerplexityResult:
        """Score the test text."""
        model = self.model.build_model()
        provenance = get_language_provenance(self.model)
        return PerplexityResult(model.perplexity(self.test), notes=model.notes, provenance=provenance)


@dataclass(frozen=True, eq=False)
class PerplexityTableResult(Result):
    """Perplexities by smoother and order. Rows are numbered as in `table.ranked_entries`."""

    table: PerplexityTable

    @property
    def series(self) -> list[Series]:
        """For each smoother, and each network, the perplexity of known words against the order."""
        series = []
        for title in self._titles:
            entries = [entry for entry in self.table.entries if entry.title == title]
            orders = [entry.order for entry in entries]
            perplexities = [entry.result.known_perplexity for entry in entries]
            if orders[0] > _MAX_PLOTTED_ORDER:  # a horizontal line, since its point would compress the others
                orders = sorted({entry.order for entry in self.table.entries if entry.settings is not None})
                perplexities *= len(orders)
            series.append(Series(title, orders, perplexities))
        return series

    @property
    def row_series(self) -> list[int]:
        """For each row, its index in `series`."""
        titles = self._titles
        return [titles.index(entry.title) for entry in self.table.ranked_entries]

    @property
    def _titles(self) -> list[str]:
        return list(dict.fromkeys(entry.title for entry in self.table.entries))

    def get_settings(self, row: int) -> NGram | None:
        """Return the n-gram settings of `row`, or None for a network."""
        return self.table.ranked_entries[row].settings

    def get_cell_query(self, row: int, column: int) -> ExplanationQuery:
        """Return the query that explains the row's perplexity, of known words in KNOWN_PERPLEXITY_COLUMN."""
        entry = self.table.ranked_entries[row]
        known_only = column == KNOWN_PERPLEXITY_COLUMN
        return DeferredExplanationQuery(partial(entry.result.explain, known_only, join_messages(entry.notes)))

    def to_table(self) -> Table:
        """Return one row for each model, best first."""
        rows = [
            (entry.title, entry.order, entry.result.known_perplexity, entry.result.perplexity)
            for entry in self.table.ranked_entries
        ]
        return Table([Message("Model"), "n", Message("Known"), Message("All")], rows)


@dataclass(frozen=True)
class PerplexityTableQuery(Query[PerplexityTableResult]):
    """Every smoother and order, and each of `networks`, tested on `test_text` or on a held-out part."""

    corpus: Corpus
    settings: NGram
    test_text: Corpus | None = None
    networks: tuple[Method, ...] = ()

    @classmethod
    def from_workspace(cls, workspace: Workspace) -> Self:
        """Include each type of network that has been trained on the unit of the n-gram models."""
        corpus = workspace.require_corpus(Message("A perplexity table"))
        trained = map(workspace.find_neural_vectors, MIXTURE_IDS)
        networks = tuple(
            vectors.method
            for vectors in trained
            if vectors is not None
            and vectors.method is not None
            and vectors.method.get_values().get("unit", "words") == workspace.ngram.unit
        )
        # The table covers every order, so changing the selected one must not change the query.
        return cls(corpus, workspace.ngram.replace(order=1), workspace.test_text, networks)

    @property
    def preparation_key(self) -> Hashable:
        """The whole query, since its table is cached."""
        return self

    def run(self) -> PerplexityTableResult:
        """Fit and test the models."""
        table = _get_perplexity_table(self.corpus, self.settings, self.test_text, self.networks)
        note = Message("“Known” leaves out the unknown words, {rate:.1%}.", rate=table.unknown_rate)
        provenance = Provenance(self.corpus.name, settings=self.settings)
        return PerplexityTableResult(table, notes=(*table.notes, note), provenance=provenance)


@cache_result
def _get_perplexity_table(
    corpus: Corpus, settings: NGram, test_text: Corpus | None, networks: tuple[Method, ...]
) -> PerplexityTable:
    return build_perplexity_table(corpus, settings, test=test_text, networks=networks)

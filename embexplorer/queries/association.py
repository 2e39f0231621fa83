"""The association test (WEAT) of two lists of target words with two lists of attribute words."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

from embexplorer.analysis.association import Association, Words, measure_association
from embexplorer.analysis.statistics import DEFAULT_SEED
from embexplorer.core.cache import cache_recent
from embexplorer.core.errors import UserError
from embexplorer.core.explanation import Explanation
from embexplorer.core.messages import Message
from embexplorer.queries import citations
from embexplorer.queries.base import MethodDescription, Query, Result
from embexplorer.queries.inputs import VectorInputs
from embexplorer.storage.tables import Table
from embexplorer.workspace.workspace import Workspace

_MIN_RELIABLE_LENGTH = 8  # the shortest target lists of Caliskan and others

_measure_association = cache_recent(measure_association)


@dataclass(frozen=True, eq=False)
class AssociationResult(Result):
    """The outcome of an association test. `p` is one-sided."""

    association: Association
    statistic: float
    effect_size: float
    p: float

    @property
    def scores(self) -> dict[str, float]:
        """s(w) for each target word."""
        return dict(zip(self.association.words, self.association.scores.tolist(), strict=True))

    def to_table(self) -> Table:
        """Return a row for each target word, and then the statistic, the effect size and p."""
        association = self.association
        list_names = [name for name, words in zip("XY", association.targets, strict=True) for _ in words]
        records = zip(list_names, self.scores.items(), association.mean_cosines.tolist(), strict=True)
        rows: list[tuple[object, ...]] = [(name, word, *cosines, s) for name, (word, s), cosines in records]
        rows += [("", item.label, None, None, item.value) for item in self.iter_explanations()]
        columns = [
            Message("List"),
            Message("Word"),
            Message("Mean cosine with A"),
            Message("Mean cosine with B"),
            Message("Value"),
        ]
        return Table(columns, rows)

    def iter_explanations(self) -> Iterator[Explanation]:
        """Yield the effect size, p and the statistic."""
        yield self.association.explain_effect_size()
        yield self.association.explain_p()
        yield self.association.explain_statistic()

    def describe_method(self) -> MethodDescription:
        """Name the test, the words that it used and its partitions."""
        association = self.association
        x, y, a, b = map(", ".join, (*association.targets, *association.attributes))
        lists = Message(
            "The word embedding association test (Caliskan et al., 2017) compared the targets X ({x}) and "
            "Y ({y}) on the attributes A ({a}) and B ({b}).",
            x=x,
            y=y,
            a=a,
            b=b,
        )
        _, count = association.partition_counts
        if association.is_exact:
            test = Message("The one-sided p-value was exact, over all {count:,} partitions.", count=count)
        else:
            test = Message(
                "The one-sided p-value was estimated from {count:,} random partitions (seed {seed}).",
                count=count - 1,
                seed=association.seed,
            )
        return MethodDescription((lists, test), (citations.WEAT,))


@dataclass(frozen=True)
class AssociationQuery(Query[AssociationResult]):
    """The test of `word_lists`, which are X, Y, A and B. A list that is a string is split at its commas."""

    inputs: VectorInputs
    word_lists: tuple[str | Words, ...]
    seed: int = DEFAULT_SEED

    @classmethod
    def from_workspace(cls, workspace: Workspace) -> Self:
        """Take the view's target lists, with the ends of the map's horizontal axis as the attributes."""
        view = workspace.view
        targets = view.association.left_targets, view.association.right_targets
        return cls(VectorInputs.from_workspace(workspace), (*targets, view.map.left, view.map.right))

    def run(self) -> AssociationResult:
        """Run the test. Raises UserError if a list has too few words with a vector."""
        vectors = self.inputs.vectors
        word_lists = tuple(
            tuple(vectors.lookup.split_entries(words)) if isinstance(words, str) else words
            for words in self.word_lists
        )
        if not all(word_lists):
            raise UserError(Message("The test needs two lists of target words and two of attribute words."))
        vectors = vectors.include_words(word for words in word_lists for word in words)
        association = _measure_association(vectors, word_lists, self.seed)
        notes = []
        if association.omitted_words:
            notes.append(
                Message("Left out, without a vector: {words}.", words=", ".join(association.omitted_words))
            )
        if min(map(len, association.targets)) < _MIN_RELIABLE_LENGTH:
            notes.append(
                Message(
                    "A target list of fewer than {count} words gives a rough effect size.",
                    count=_MIN_RELIABLE_LENGTH,
                )
            )
        return AssociationResult(
            association,
            association.statistic,
            association.effect_size,
            association.p,
            notes=tuple(notes),
            provenance=self.inputs.provenance,
        )

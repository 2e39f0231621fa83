"""A text cut into subwords, after any number of the merges that were learned from a corpus."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field

from embexplorer.core.explanation import Evidence, Explanation
from embexplorer.core.messages import Message
from embexplorer.corpus.corpus import Corpus
from embexplorer.language.subwords.bpe import BPE, Subwords
from embexplorer.queries.base import Provenance, Query, Result
from embexplorer.storage.tables import Table


@dataclass(frozen=True, eq=False)
class SubwordsResult(Result):
    """The `tokens` of a text, and the indices of the merges that change that text at any step."""

    subwords: Subwords
    tokens: Sequence[str]
    used_merges: Sequence[int]

    def explain_merge(self, index: int) -> Explanation:
        """Explain the count of merge `index`. Its passages are those of the pair just before that merge."""
        left, right, count = self.subwords.merges[index]
        return Explanation(
            f"c({left} {right})",
            count,
            note=Message("The most frequent pair at merge {number:,}, so it was joined.", number=index + 1),
            evidence=Evidence((left, right), merge_count=index),
        )

    def iter_explanations(self) -> Iterator[Explanation]:
        """Yield the count of each merge that changes the text."""
        return map(self.explain_merge, self.used_merges)

    def to_table(self) -> Table:
        """Return one row for each merge."""
        headings = [Message("Merge"), Message("Left"), Message("Right"), Message("Count")]
        return Table(headings, [(number, *merge) for number, merge in enumerate(self.subwords.merges, 1)])


@dataclass(frozen=True)
class SubwordsQuery(Query[SubwordsResult]):
    """The subwords of `text` after the first `merge_count` of the merges of `corpus`, or after all."""

    corpus: Corpus
    text: str
    settings: BPE = field(default_factory=BPE)
    merge_count: int | None = None

    @property
    def preparation_key(self) -> Hashable:
        """The inputs of the merges, which are learned once."""
        return self.corpus, self.settings

    def run(self) -> SubwordsResult:
        """Learn the merges and split the text."""
        subwords = self.settings.fit(self.corpus)
        return SubwordsResult(
            subwords,
            subwords.split(self.text, self.merge_count),
            subwords.find_used_merges(self.text),
            notes=subwords.notes,
            provenance=Provenance(self.corpus.name, settings=BPE(merges=len(subwords.merges))),
        )

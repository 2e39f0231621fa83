"""The phrases that a corpus has not joined yet, ranked by NPMI."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from embexplorer.analysis.phrases import (
    MAX_PHRASE_LENGTH,
    MIN_BRANCHING_ENTROPY,
    PhraseCandidate,
    PhrasePart,
    PhraseSettings,
    discover_phrases,
)
from embexplorer.core.arrays import create_limit_slice
from embexplorer.core.explanation import Evidence, Explanation, Supplement
from embexplorer.core.messages import Message
from embexplorer.corpus.corpus import Corpus
from embexplorer.queries import citations
from embexplorer.queries.base import MethodDescription, Provenance, Query
from embexplorer.queries.explained_table import ExplainedResult
from embexplorer.queries.listing import Column, Listing
from embexplorer.storage.tables import Table


class Phrase(NamedTuple):
    """A discovered phrase, with its occurrences, their documents and its NPMI."""

    phrase: str
    count: int  # type: ignore[assignment]  # the name is that of the JSON key
    documents: int
    score: float


@dataclass(frozen=True, eq=False)
class PhrasesResult(ExplainedResult):
    """The ranked `candidates` of a corpus of `token_count` tokens."""

    candidates: Sequence[PhraseCandidate]
    token_count: int
    min_count: int
    min_npmi: float

    @property
    def rows(self) -> list[Phrase]:
        """The ranked phrases."""
        return [
            Phrase(item.phrase, item.whole.occurrence_count, item.document_count, item.score)
            for item in self.candidates
        ]

    @property
    def phrases(self) -> list[Phrase]:
        """The rows."""
        return self.rows

    @property
    def spellings(self) -> list[str]:
        """The phrases as the text writes them, which is the form that `Reading.phrases` takes."""
        return [item.spelling for item in self.candidates]

    def to_listing(self) -> Listing:
        """Return the rows as columns."""
        rows = self.rows
        return Listing(
            [
                Column(Message("Phrase"), [row.phrase for row in rows]),
                Column(Message("Count"), [row.count for row in rows], ","),
                Column(Message("Documents"), [row.documents for row in rows], ","),
                Column(Message("NPMI"), [row.score for row in rows], ".3f"),
            ]
        )

    def to_table(self) -> Table:
        """Return one row for each phrase."""
        return self.to_listing().to_table()

    def get_evidence(self, row: int) -> Evidence:
        """Return the occurrences of the phrase in `row`."""
        return Evidence(self.candidates[row].whole.words)

    def explain(self, row: int, field: str = "score") -> Explanation:
        """Explain `field` of the phrase in `row`. The phrase itself stands for its score."""
        item = self.candidates[row]
        if field == "count":
            return _explain_count(item.whole)
        if field == "documents":
            note = Message("The documents that contain “{phrase}”.", phrase=item.phrase)
            return Explanation(
                Message("documents"), item.document_count, note=note, evidence=self.get_evidence(row)
            )
        before, after = item.entropies
        branching = Supplement(
            Message("Branching entropy"),
            (Explanation(Message("before"), before), Explanation(Message("after"), after)),
            Message(
                "How varied its neighbours are, in bits. "
                "Below {minimum}, it would be a fragment of a longer phrase.",
                minimum=MIN_BRANCHING_ENTROPY,
            ),
        )
        return Explanation(
            Message(
                "NPMI({left}, {right})", left=" ".join(item.left.words), right=" ".join(item.right.words)
            ),
            item.score,
            "ln({0} / ({1} * {2})) / ln(1 / {0})",
            tuple(map(self._explain_probability, (item.whole, item.left, item.right))),
            Message("0 means that the parts meet by chance, and 1 that they never occur apart."),
            self.get_evidence(row),
            (branching,),
        )

    def iter_explanations(self) -> Iterator[Explanation]:
        """Yield the score of each phrase."""
        return map(self.explain, range(len(self.candidates)))

    def describe_method(self) -> MethodDescription:
        """Name the measure and the thresholds."""
        sentence = Message(
            "Phrases were sequences of up to {length} tokens that began and ended with a content word, "
            "occurred at least {min_count:,} times, and had a normalised pointwise mutual information "
            "(Bouma, 2009) of at least {min_npmi:g} at every division and a branching entropy of at least "
            "{entropy:g} bits on each side.",
            length=MAX_PHRASE_LENGTH,
            min_count=self.min_count,
            min_npmi=self.min_npmi,
            entropy=MIN_BRANCHING_ENTROPY,
        )
        return MethodDescription((sentence,), (citations.NPMI,))

    def _explain_probability(self, part: PhrasePart) -> Explanation:
        parts = (_explain_count(part), Explanation(Message("tokens"), self.token_count))
        label = f"p({' '.join(part.words)})"
        return Explanation(label, part.occurrence_count / self.token_count, "{0} / {1}", parts)


@dataclass(frozen=True)
class PhrasesQuery(Query[PhrasesResult]):
    """The first `k` phrases (0 for all) that `settings` discover in `corpus`."""

    corpus: Corpus
    settings: PhraseSettings = field(default_factory=PhraseSettings)
    k: int = 0

    def run(self) -> PhrasesResult:
        """Discover and rank the phrases."""
        candidates = discover_phrases(self.corpus, self.settings)
        min_count = self.settings.get_min_count(self.corpus)
        min_npmi = self.settings.min_npmi
        thresholds = {"min_count": min_count, "min_npmi": min_npmi}
        if candidates:
            note = Message(
                "Each has at least {min_count:,} uses and an NPMI of {min_npmi:g} or more.", **thresholds
            )
        else:
            note = Message(
                "No phrase has at least {min_count:,} uses and an NPMI of {min_npmi:g} or more.", **thresholds
            )
        return PhrasesResult(
            candidates[create_limit_slice(self.k)],
            self.corpus.token_count,
            min_count,
            min_npmi,
            notes=(note,),
            provenance=Provenance(self.corpus.name),
        )


def _explain_count(part: PhrasePart) -> Explanation:
    return Explanation(f"count({' '.join(part.words)})", part.occurrence_count, evidence=Evidence(part.words))

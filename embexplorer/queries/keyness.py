"""The key words of one set of documents against another."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple, Self

import numpy as np

from embexplorer.analysis.contingency import LOG_LIKELIHOOD, LOG_RATIO, ContingencyExplainer
from embexplorer.analysis.keyness import REFERENCE, TARGET, Keyness, compute_keyness, count_words
from embexplorer.analysis.statistics import DEFAULT_SEED, SIGNIFICANCE_LEVEL, build_sampling_units
from embexplorer.core.arrays import create_limit_slice, find_top_indices
from embexplorer.core.errors import UserError
from embexplorer.core.explanation import Evidence, Explanation, Supplement
from embexplorer.core.messages import Message, PluralMessage
from embexplorer.core.settings import Settings, declare_setting
from embexplorer.corpus.corpus import Corpus
from embexplorer.corpus.metadata.rules import create_no_match_error, format_rule, match_rule
from embexplorer.queries import citations
from embexplorer.queries.base import MethodDescription, Provenance, Query
from embexplorer.queries.explained_table import ExplainedResult
from embexplorer.queries.groups import GroupInputs, describe_units
from embexplorer.queries.listing import LazyRows
from embexplorer.storage.tables import Table
from embexplorer.workspace.options.comparison import declare_keyness_order, declare_permutations
from embexplorer.workspace.workspace import Workspace

THE_REST = Message("the rest")

_MIN_RELIABLE_UNITS = 5


class KeynessSettings(Settings):
    """Which words are tested, how, and in which order they are listed."""

    title = Message("Key words")

    min_count: int | None = declare_setting(
        "min_count",
        None,
        label=Message("Minimum count"),
        help=Message("Only words that occur this often in both sets of documents together are tested."),
        minimum=1,
        maximum=10**9,
    )
    permutations: int = declare_permutations()
    seed: int = declare_setting(
        "seed",
        DEFAULT_SEED,
        label=Message("Seed"),
        help=Message("The same seed gives the same p-values."),
        minimum=0,
        maximum=2**32 - 1,
    )
    sort: str = declare_keyness_order("sort")


class KeyWord(NamedTuple):
    """One word's counts, its numbers of documents, its measures and its test."""

    word: str
    count: int  # type: ignore[assignment]  # the name is that of the JSON key
    documents: int
    reference_count: int
    reference_documents: int
    log_likelihood: float
    log_ratio: float
    p: float
    q: float


class DocumentSet(NamedTuple):
    """One side of a comparison."""

    name: str
    mask: np.ndarray  # (documents,)


@dataclass(frozen=True, eq=False)
class KeynessResult(ExplainedResult):
    """The words with the ids `ranking`, the most typical of `target` first and those of `reference` last."""

    keyness: Keyness
    ranking: np.ndarray
    target: DocumentSet
    reference: DocumentSet
    min_count: int
    group_names: tuple[str, ...] = ()  # the alternatives to the target, if it is a group
    grouping_sentences: tuple[str, ...] = ()  # for the methods paragraph

    @property
    def rows(self) -> Sequence[KeyWord]:
        """The ranked words."""
        return LazyRows(len(self.ranking), self._create_row)

    @property
    def words(self) -> list[KeyWord]:
        """The rows, as a list."""
        return list(self.rows)

    @property
    def summary(self) -> Message:
        """A sentence with the sizes of both sets, and the number of words that differ."""
        keyness = self.keyness
        return Message(
            "Documents: {target_count:,} against {reference_count:,}. Tokens: {target_size:,} against "
            "{reference_size:,}. Words with q < {level}: {significant_count:,} of {word_count:,}.",
            target_count=int(self.target.mask.sum()),
            reference_count=int(self.reference.mask.sum()),
            target_size=int(keyness.token_counts[TARGET]),
            reference_size=int(keyness.token_counts[REFERENCE]),
            level=SIGNIFICANCE_LEVEL,
            significant_count=int(np.count_nonzero(keyness.q_values < SIGNIFICANCE_LEVEL)),
            word_count=len(keyness.vocabulary),
        )

    def to_table(self) -> Table:
        """Return one row for each word."""
        columns = [Message("Word")]
        for side in (self.target, self.reference):
            columns.append(Message("Count in {group}", group=side.name))
            columns.append(Message("Documents in {group}", group=side.name))
        return Table([*columns, LOG_LIKELIHOOD, LOG_RATIO, "p", "q"], self.rows)

    def explain(self, row: int, field: str = "log_likelihood") -> Explanation:
        """Explain `field` of the word in `row`. The word itself stands for its log-likelihood."""
        item = self._create_row(row)
        cells = (*self._explain_counts(row, TARGET), *self._explain_counts(row, REFERENCE))
        if field in ("count", "documents"):
            return cells[0]
        if field in ("reference_count", "reference_documents"):
            return cells[2]
        if field == "log_ratio":
            explanation = ContingencyExplainer(cells).explain_log_ratio()
        elif field == "p":
            explanation = self._explain_p_value(row)
        elif field == "q":
            explanation = self._explain_q_value(row)
        else:
            explanation = ContingencyExplainer(cells).explain_log_likelihood()
        label = Message("{measure} of “{word}”", measure=explanation.label, word=item.word)
        evidence = cells[0].evidence if item.log_likelihood >= 0 else cells[2].evidence
        return replace(explanation, label=label, evidence=evidence)

    def iter_explanations(self) -> Iterator[Explanation]:
        """Yield the log-likelihood, the log ratio and the q-value of each word."""
        for row in range(len(self.ranking)):
            for measure in ("log_likelihood", "log_ratio", "q"):
                yield self.explain(row, measure)

    def describe_method(self) -> MethodDescription:
        """Name the two sets, the measures and the test."""
        keyness = self.keyness
        measures = Message(
            "Word frequencies in {target} were compared with those in {reference} by log-likelihood "
            "(Dunning, 1993) and log ratio (Hardie, 2014), for the {word_count:,} words with a total count "
            "of at least {min_count:,}.",
            target=self.target.name,
            reference=self.reference.name,
            word_count=len(keyness.vocabulary),
            min_count=self.min_count,
        )
        test = Message(
            "Two-sided p-values of the chi-squared statistic came from {permutation_count:,} permutations of "
            "the {unit_count:,} {units} (seed {seed}), and were adjusted for the false discovery rate "
            "(Benjamini & Hochberg, 1995).",
            permutation_count=keyness.permutation_count,
            unit_count=len(keyness.units),
            units=describe_units(keyness.units.is_blocks),
            seed=keyness.seed,
        )
        return MethodDescription(
            (*self.grouping_sentences, measures, test),
            (citations.FALSE_DISCOVERY_RATE, citations.LOG_LIKELIHOOD, citations.LOG_RATIO),
        )

    def _create_row(self, row: int) -> KeyWord:
        keyness = self.keyness
        word_id = self.ranking[row]
        measures = (keyness.log_likelihoods, keyness.log_ratios, keyness.p_values, keyness.q_values)
        return KeyWord(
            keyness.vocabulary.words[word_id],
            int(keyness.counts[word_id, TARGET]),
            int(keyness.document_counts[word_id, TARGET]),
            int(keyness.counts[word_id, REFERENCE]),
            int(keyness.document_counts[word_id, REFERENCE]),
            *(float(values[word_id]) for values in measures),
        )

    def _explain_counts(self, row: int, side: int) -> tuple[Explanation, Explanation]:
        """Explain the word's count in `side`, TARGET or REFERENCE, and the count of all other tokens."""
        keyness = self.keyness
        word_id = self.ranking[row]
        word = keyness.vocabulary.words[word_id]
        name, mask = self.target if side == TARGET else self.reference
        count = int(keyness.counts[word_id, side])
        note = Message(
            "In {documents:,} of the group's {total:,} documents.",
            documents=int(keyness.document_counts[word_id, side]),
            total=int(mask.sum()),
        )
        evidence = Evidence((word,), documents=tuple(np.flatnonzero(mask).tolist()), group_name=name)
        label = Message("“{pattern}” in {group}", pattern=word, group=name)
        other_count = int(keyness.token_counts[side]) - count
        return (
            Explanation(label, count, note=note, evidence=evidence),
            Explanation(Message("other tokens in {group}", group=name), other_count),
        )

    def _explain_p_value(self, row: int) -> Explanation:
        keyness = self.keyness
        word_id = self.ranking[row]
        extreme_note = Message("The shuffles in which the word's chi-squared was at least the observed one.")
        parts = (
            Explanation(Message("as extreme"), int(keyness.extreme_counts[word_id]), note=extreme_note),
            Explanation(Message("permutations"), keyness.permutation_count),
        )
        note = Message(
            "How often a difference this large arises when the {units} are dealt to the two sides at random.",
            units=describe_units(keyness.units.is_blocks),
        )
        return Explanation("p", float(keyness.p_values[word_id]), "(1 + {0}) / (1 + {1})", parts, note)

    def _explain_q_value(self, row: int) -> Explanation:
        """Explain q by the threshold on p, from the word's own up, with the lowest false discovery rate."""
        p_values = self.keyness.p_values
        own_p_value = self._explain_p_value(row)
        thresholds, tie_counts = np.unique(p_values, return_counts=True)
        ranks = np.cumsum(tie_counts)
        best = np.argmin(np.where(thresholds >= own_p_value.value, thresholds / ranks, np.inf))
        threshold = own_p_value
        if thresholds[best] > own_p_value.value:
            note = Message("A higher threshold than the word's own p, which gives a lower share.")
            supplement = Supplement(Message("This word"), (own_p_value,))
            threshold = Explanation(
                Message("threshold"), thresholds[best], note=note, supplements=(supplement,)
            )
        parts = (
            threshold,
            Explanation(Message("words tested"), len(p_values)),
            Explanation(Message("words with such a p or less"), int(ranks[best])),
        )
        note = Message("The expected share of false findings among all words with this q or less.")
        return Explanation(
            "q", float(self.keyness.q_values[self.ranking[row]]), "{0} * {1} / {2}", parts, note
        )


@dataclass(frozen=True)
class KeynessQuery(Query[KeynessResult]):
    """The first `k` key words (0 for all) of the rule `target` against `reference`, or "" for the rest."""

    corpus: Corpus
    target: str
    reference: str = ""
    settings: KeynessSettings = field(default_factory=KeynessSettings)
    k: int = 0

    def run(self) -> KeynessResult:
        """Match the rules, and compare their documents."""
        target = self._match_documents(self.target)
        if self.reference:
            reference = self._match_documents(self.reference)
        else:
            reference = DocumentSet(THE_REST, ~target.mask)
        result = _compare_documents(self.corpus, target, reference, self.settings)
        return replace(result, ranking=result.ranking[create_limit_slice(self.k)])

    def _match_documents(self, rule: str) -> DocumentSet:
        mask = match_rule(self.corpus, rule)
        if not mask.any():
            raise create_no_match_error(self.corpus, rule)
        return DocumentSet(format_rule(self.corpus, rule), mask)


@dataclass(frozen=True)
class GroupKeynessQuery(Query[KeynessResult]):
    """The key words of the group named `target` against that named `reference`.

    A name that no group has means the first group for `target`, and the rest for `reference`.
    """

    inputs: GroupInputs
    target: str = ""
    reference: str = ""
    settings: KeynessSettings = field(default_factory=KeynessSettings)

    @classmethod
    def from_workspace(cls, workspace: Workspace) -> Self:
        """Take the options of the Key words tab."""
        options = workspace.view.comparison
        settings = KeynessSettings(permutations=options.permutations, sort=options.keyness_order)
        return cls(GroupInputs.from_workspace(workspace), options.target, options.reference, settings)

    def run(self) -> KeynessResult:
        """Group the documents, and compare the two sets."""
        groups = self.inputs.require_several_groups()
        names = groups.names
        indices = groups.document_groups
        target_index = names.index(self.target) if self.target in names else 0
        target = DocumentSet(names[target_index], indices == target_index)
        notes: tuple[str, ...] = ()
        if self.reference in names and self.reference != target.name:
            reference = DocumentSet(self.reference, indices == names.index(self.reference))
        else:
            reference = DocumentSet(THE_REST, (indices >= 0) & ~target.mask)
            notes = groups.notes
        sentence = Message("The documents were grouped by “{grouping}”.", grouping=groups.title)
        result = _compare_documents(self.inputs.corpus, target, reference, self.settings)
        return replace(
            result,
            group_names=names,
            grouping_sentences=(sentence, *groups.describe_preparation()),
            notes=(*notes, *result.notes),
        )


def _compare_documents(
    corpus: Corpus, target: DocumentSet, reference: DocumentSet, settings: KeynessSettings
) -> KeynessResult:
    """Test and rank the words of `target` against `reference`, which must be disjoint and not empty."""
    if not reference.mask.any():
        raise UserError(
            Message("Every document is in {target}, so the reference is empty.", target=target.name)
        )
    if shared_count := int(np.count_nonzero(target.mask & reference.mask)):
        raise UserError(
            PluralMessage(
                "{count} document is in both {target} and {reference}. Choose sets that do not overlap.",
                "{count:,} documents are in both {target} and {reference}. Choose sets that do not overlap.",
                shared_count,
                target=target.name,
                reference=reference.name,
            )
        )
    units = build_sampling_units(corpus, np.select([target.mask, reference.mask], [TARGET, REFERENCE], -1))
    min_count = settings.min_count or corpus.suggest_min_count()
    unit_counts = count_words(corpus, units, min_count)
    if not len(unit_counts.vocabulary):
        raise UserError(
            Message(
                "No word reaches the minimum count of {min_count:,} in {target} and {reference} together.",
                min_count=min_count,
                target=target.name,
                reference=reference.name,
            )
        )
    keyness = compute_keyness(unit_counts, settings.permutations, settings.seed)
    notes = list(units.notes)
    for side, document_set in ((TARGET, target), (REFERENCE, reference)):
        if (unit_count := int(np.count_nonzero(units.groups == side))) < _MIN_RELIABLE_UNITS:
            notes.append(
                PluralMessage(
                    "There is only {count} sampling unit in {group}, so the test can detect little.",
                    "There are only {count} sampling units in {group}, so the test can detect little.",
                    unit_count,
                    group=document_set.name,
                )
            )
    if (keyness.q_values[keyness.extreme_counts == 0] >= SIGNIFICANCE_LEVEL).any():
        notes.append(
            Message(
                "No p can be below 1/{divisor:,}, which limits q. More permutations may find differences.",
                divisor=settings.permutations + 1,
            )
        )
    scores = keyness.log_ratios if settings.sort == "log_ratio" else keyness.log_likelihoods
    ranking = find_top_indices(scores, 0)
    return KeynessResult(
        keyness, ranking, target, reference, min_count, notes=tuple(notes), provenance=Provenance(corpus.name)
    )

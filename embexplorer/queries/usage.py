"""A word's meaning in each group of documents, and the test of whether it differs between them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from embexplorer.analysis.statistics import (
    DEFAULT_SEED,
    PERMUTATION_COUNT,
    SIGNIFICANCE_LEVEL,
    SamplingUnits,
    build_sampling_units,
    compute_p_values,
    compute_q_values,
)
from embexplorer.analysis.usage import MIN_UNITS, MIN_USES, Distance, GroupedUsage, group_usage
from embexplorer.analysis.usage_vectors import CONTEXT_WINDOW, SMOOTHING, UsageSpace, get_usage_space
from embexplorer.core import progress
from embexplorer.core.cache import cache_recent
from embexplorer.core.errors import UserError
from embexplorer.core.explanation import Evidence, Explanation, Supplement
from embexplorer.core.memory import require_memory
from embexplorer.core.messages import Message, PluralMessage
from embexplorer.core.parallel.thread_pool import map_parallel, single_blas_thread
from embexplorer.queries import citations
from embexplorer.queries.base import MethodDescription, Provenance, Query, Result
from embexplorer.queries.chart_data import ChartData, IntervalSeries
from embexplorer.queries.groups import COMPARING_GROUPS, DocumentGroups, GroupInputs
from embexplorer.storage.tables import Table
from embexplorer.vectors.model import WordVectors
from embexplorer.workspace.workspace import Workspace

_BYTES_PER_COORDINATE = 20  # of a unit's sum: three copies in single precision, and one in double

USAGE_VECTOR_METHOD = MethodDescription(
    (
        Message(
            "Each use of a word was represented by the normalised mean of the centred vectors of up to "
            "{window} words on each side (Khodak et al., 2018), weighted linearly by nearness and by smooth "
            "inverse frequency with a = {smoothing} (Arora et al., 2017).",
            window=CONTEXT_WINDOW,
            smoothing=SMOOTHING,
        ),
    ),
    (citations.SMOOTH_INVERSE_FREQUENCY, citations.A_LA_CARTE),
)


@dataclass(frozen=True)
class UsageInputs:
    """The model whose vectors represent contexts, and the grouped corpus whose uses are compared."""

    vectors: WordVectors
    groups: GroupInputs

    @classmethod
    def from_workspace(cls, workspace: Workspace, group_by: str | None = None) -> Self:
        """Take the active model, the filtered corpus, and `group_by` or else the Compare page's grouping."""
        groups = GroupInputs.from_workspace(workspace, group_by)
        return cls(workspace.vectors, groups)

    @property
    def provenance(self) -> Provenance:
        """The corpus and the model."""
        return Provenance(self.groups.corpus.name, self.vectors.title, self.vectors.method)

    def prepare(self) -> tuple[UsageSpace, DocumentGroups, SamplingUnits]:
        """Return the context vectors, the groups and their sampling units."""
        groups = self.groups.require_several_groups()
        corpus = self.groups.corpus
        return (
            get_usage_space(self.vectors, corpus),
            groups,
            build_sampling_units(corpus, groups.document_groups),
        )


@dataclass(frozen=True)
class UsageTest:
    """Whether the usage of `word` differs between the groups. `q` allows for the other words in its list."""

    word: str
    uses: int
    documents: int
    group_count: int
    distance: float
    pairwise_distance: float
    extreme_count: int
    p: float
    q: float

    def explain_distance(self) -> Explanation:
        """Describe `distance`."""
        note = Message(
            "The squared distance between two groups' mean usage vectors, minus both sampling variances. "
            "With more than two groups it is the mean over all pairs, each weighted by the product of their "
            "uses. It is about 0 if the groups do not differ."
        )
        supplement = Supplement(
            Message("Another measure of change"),
            [Explanation(Message("pairwise distance"), self.pairwise_distance)],
            Message(
                "The mean cosine distance of two uses in different groups. It agrees better with people's "
                "ratings of change, but is also high for any word with varied contexts, and has no test."
            ),
        )
        return Explanation(
            Message("distance"),
            self.distance,
            note=note,
            evidence=Evidence((self.word,)),
            supplements=(supplement,),
        )

    def explain_p(self) -> Explanation:
        """Explain `p`."""
        note = Message("Each shuffles the group labels of the sampling units that contain the word.")
        parts = (
            Explanation(Message("permutations with at least this distance"), self.extreme_count),
            Explanation(Message("permutations"), PERMUTATION_COUNT, note=note),
        )
        return Explanation("p", self.p, "(1 + {0}) / (1 + {1})", parts, evidence=Evidence((self.word,)))

    def explain_q(self) -> Explanation:
        """Describe `q`."""
        note = Message(
            "The Benjamini-Hochberg q-value: of the listed words with q up to this, the share that is "
            "expected to differ by chance alone."
        )
        return Explanation("q", self.q, note=note, evidence=Evidence((self.word,)))


@dataclass(frozen=True)
class GroupMeaning:
    """A word's meaning in one group. A group with too little evidence has only its counts."""

    name: str
    uses: int
    documents: int
    neighbours: tuple[str, ...] = ()  # the words nearest to its mean usage vector
    distinctive: tuple[str, ...] = ()  # the context words that tell it from the other groups
    distance: Distance | None = None  # from the reference; None for the reference itself

    @property
    def interval(self) -> tuple[float, float, float]:
        """The distance and the limits of its 95 % interval; NaN if there is none."""
        distance = self.distance
        return (np.nan, np.nan, np.nan) if distance is None else (distance.value, distance.low, distance.high)


@dataclass(frozen=True, eq=False)
class WordUsage:
    """One word's test, and its meaning in each group. `reference` is a group's name, or "" for the others."""

    test: UsageTest
    groups: tuple[GroupMeaning, ...]
    reference: str

    @property
    def word(self) -> str:
        """The word, as the corpus spells it."""
        return self.test.word

    @property
    def distance(self) -> float:
        """The mean corrected squared distance between the groups."""
        return self.test.distance

    @property
    def pairwise_distance(self) -> float:
        """The mean cosine distance of two uses in different groups."""
        return self.test.pairwise_distance

    @property
    def p(self) -> float:
        """The permutation p-value of `distance`."""
        return self.test.p

    @property
    def compared_names(self) -> list[str]:
        """The names of the groups with enough evidence."""
        return [group.name for group in self.groups if group.distance or group.name == self.reference]

    @property
    def distance_title(self) -> Message:
        """What the groups' distances are measured from."""
        if self.reference:
            return Message("Distance from {group}", group=self.reference)
        return Message("Distance from the other groups")

    def summarise(self) -> Message:
        """Return the outcome of the test as a sentence."""
        values = {"word": self.word, "uses": self.test.uses, "documents": self.test.documents}
        if self.p < SIGNIFICANCE_LEVEL:
            return Message(
                "The contexts of “{word}” differ between the groups ({uses:,} uses in {documents:,} "
                "documents).",
                **values,
            )
        return Message(
            "There is no clear evidence that the contexts of “{word}” differ between the groups "
            "({uses:,} uses in {documents:,} documents).",
            **values,
        )

    def explain_group(self, group: int, evidence: Evidence | None = None) -> Explanation:
        """Explain the distance of the group with index `group` from the reference, or give its uses."""
        meaning = self.groups[group]
        distance = meaning.distance
        if distance is None:
            return Explanation(
                Message("uses in {group}", group=meaning.name), meaning.uses, evidence=evidence
            )
        variance_note = Message("What chance adds to the squared distance, estimated between sampling units.")
        parts = (
            Explanation(Message("squared distance of the means"), distance.uncorrected),
            Explanation(
                Message("variance of {group}", group=meaning.name),
                distance.first_variance,
                note=variance_note,
            ),
            Explanation(Message("variance of the reference"), distance.second_variance, note=variance_note),
        )
        note = Message(
            "The 95 % jackknife interval is {low:.3f} to {high:.3f}.", low=distance.low, high=distance.high
        )
        return Explanation(self.distance_title, distance.value, "{0} - {1} - {2}", parts, note, evidence)


@dataclass(frozen=True, eq=False)
class UsageResult(Result):
    """The usage of each requested word, by group."""

    words: tuple[WordUsage, ...]
    space: UsageSpace = field(repr=False)
    groups: DocumentGroups = field(repr=False)
    units: SamplingUnits = field(repr=False)
    seed: int

    def to_table(self) -> Table:
        """Return one row for each word and group."""
        columns = [
            Message("Word"),
            self.groups.title,
            Message("Uses"),
            Message("Documents"),
            Message("Reference"),
            Message("Distance"),
            Message("Low"),
            Message("High"),
            Message("Distinctive context words"),
            Message("Nearest words"),
            Message("Distance of all groups"),
            "p",
            Message("Pairwise distance"),
        ]
        rows = []
        for usage in self.words:
            reference = usage.reference or Message("the other groups")
            for group in usage.groups:
                word_lists = map(", ".join, (group.distinctive, group.neighbours))
                rows.append(
                    (
                        usage.word,
                        group.name,
                        group.uses,
                        group.documents,
                        reference,
                        *group.interval,
                        *word_lists,
                        usage.distance,
                        usage.p,
                        usage.pairwise_distance,
                    )
                )
        return Table(columns, rows)

    def require_reference(self, reference: str) -> Self:
        """Return this result, or raise a UserError if it could not be measured from the group `reference`."""
        for usage in self.words:
            if reference and usage.reference != reference:
                raise UserError(
                    Message(
                        "reference must be a group with enough uses of “{word}” ({names}), got "
                        "“{reference}”.",
                        word=usage.word,
                        names=", ".join(usage.compared_names),
                        reference=reference,
                    )
                )
        return self

    def to_chart(self) -> ChartData:
        """Return each group's distance from the first word's reference, with its interval."""
        usage = self.words[0]
        values, low, high = np.array([group.interval for group in usage.groups]).T
        if usage.reference:
            reference = self.groups.names.index(usage.reference)
            values[reference] = low[reference] = high[reference] = 0
        tooltips = [
            Message("{group}: {words}", group=group.name, words=", ".join(group.distinctive[:5]))
            for group in usage.groups
        ]
        series = IntervalSeries(usage.word, values, low, high, tooltips)
        return ChartData(
            self.groups.names, [series], self.groups.positions, usage.distance_title, self.groups.title
        )

    def get_evidence(self, group: int, context: str = "") -> Evidence:
        """Return the first word's uses in `group`, an index; only those near `context`, if given."""
        word = self.words[0].word
        _, positions = self.space.find_uses(word)
        positions = positions[self.groups.document_groups[self.space.find_documents(positions)] == group]
        positions, _ = self.space.embed_uses(positions)
        name: str = self.groups.names[group]
        if context:
            positions = self.space.select_uses_near(positions, context)
            name = Message("{group}, near “{context}”", group=name, context=context)
        return Evidence((word,), positions=tuple(positions.tolist()), group_name=name)

    def explain_group(self, group: int) -> Explanation:
        """Explain the first word's distance in the group with index `group`, with its uses as evidence."""
        return self.words[0].explain_group(group, self.get_evidence(group))

    def explain_context_words(self, group: int) -> Explanation:
        """Count the first word's uses in `group`, and those near each of its distinctive context words."""
        meaning = self.words[0].groups[group]
        items = []
        for context in meaning.distinctive:
            evidence = self.get_evidence(group, context)
            items.append(Explanation(context, len(evidence.positions or ()), evidence=evidence))
        note = Message("They are ranked by their excess over the other groups, times their pull on the mean.")
        supplement = Supplement(Message("Uses near each distinctive word"), items, note)
        return Explanation(
            Message("uses in {group}", group=meaning.name),
            meaning.uses,
            evidence=self.get_evidence(group),
            supplements=(supplement,) if items else (),
        )

    def iter_explanations(self) -> Iterator[Explanation]:
        """Yield each word's distance and p-value, and its groups' distances."""
        for usage in self.words:
            yield usage.test.explain_distance()
            yield usage.test.explain_p()
            yield from map(usage.explain_group, range(len(usage.groups)))

    def describe_method(self) -> MethodDescription:
        """Describe the usage vectors, the test and the intervals."""
        sentences, references = describe_usage_test(self.groups, self.units, self.seed)
        intervals = Message("Intervals (95 %) came from a jackknife over the sampling units.")
        return MethodDescription((*sentences, intervals), references)


@dataclass(frozen=True)
class UsageQuery(Query[UsageResult]):
    """The meaning of `words` in each group, with `k` words to describe it.

    Distances are measured from the group called `reference`. If that is not compared, they are measured from
    the ordered group with the most documents, or from all the other groups if the groups have no order.
    """

    inputs: UsageInputs
    words: tuple[str, ...]
    k: int = 10
    reference: str = ""
    seed: int = DEFAULT_SEED

    @classmethod
    def from_workspace(cls, workspace: Workspace) -> Self:
        """Take the selected word, and the view's grouping and reference group."""
        inputs = UsageInputs.from_workspace(workspace)
        return cls(inputs, (workspace.view.selection.word,), reference=workspace.view.meaning.reference)

    @property
    def preparation_key(self) -> UsageInputs:
        """The inputs, whose context vectors are computed once."""
        return self.inputs

    def run(self) -> UsageResult:
        """Compare the groups. Raises UserError if fewer than two of them use a word enough."""
        space, groups, units = self.inputs.prepare()
        with single_blas_thread:
            words = _compare_words(space, groups.grouping, self.words, self.k, self.reference, self.seed)
        notes = (
            *groups.notes,
            *units.notes,
            *(note for word in words for note in _describe_omitted_groups(word)),
        )
        return UsageResult(
            words, space, groups, units, self.seed, notes=notes, provenance=self.inputs.provenance
        )


def run_usage_test(word: str, usage: GroupedUsage, seed: int) -> UsageTest:
    """Run the permutation test of `word`. Its q is that of a list without other words."""
    extreme_count = usage.count_extreme_permutations(seed)
    p = float(compute_p_values(np.array(extreme_count), PERMUTATION_COUNT))
    return UsageTest(
        word,
        int(usage.use_counts[usage.compared].sum()),
        int(usage.document_counts[usage.compared].sum()),
        len(usage.compared),
        usage.distance,
        usage.pairwise_distance,
        extreme_count,
        p,
        q=p,
    )


def adjust_q_values(tests: Sequence[UsageTest]) -> list[UsageTest]:
    """Return `tests` with q-values that allow for one another."""
    q_values = compute_q_values(np.array([test.p for test in tests]))
    return [replace(test, q=q) for test, q in zip(tests, q_values.tolist(), strict=True)]


def estimate_usage_memory(
    space: UsageSpace, units: SamplingUnits, word_ids: Sequence[int] | np.ndarray
) -> int:
    """Return the bytes that comparing the words `word_ids` at the same time allocates."""
    sum_count = int(np.minimum(space.corpus.vocabulary.counts[word_ids], len(units)).sum())
    return _BYTES_PER_COORDINATE * sum_count * space.matrix.shape[1]


@cache_recent
def _compare_words(
    space: UsageSpace, grouping: str, entries: tuple[str, ...], k: int, reference: str, seed: int
) -> tuple[WordUsage, ...]:
    """Return the usage of each typed word of `entries`. Two panels request it at the same time."""
    groups = GroupInputs(space.corpus, grouping).resolve()
    units = build_sampling_units(space.corpus, groups.document_groups)
    uses = dict(map(space.find_uses, entries or ("",)))
    require_memory(
        estimate_usage_memory(space, units, list(uses)),
        COMPARING_GROUPS,
        Message("Add a filter, so that there are fewer documents."),
    )
    spellings = space.corpus.vocabulary.words
    usages = {}
    for word_id, positions in uses.items():
        usages[word_id] = group_usage(space, positions, units, len(groups.names))
        _require_two_groups(spellings[word_id], usages[word_id], groups)
    progress.start_stage(Message("Shuffling the groups"))

    def test_word(word_id: int) -> UsageTest:
        return run_usage_test(spellings[word_id], usages[word_id], seed)

    tests = adjust_q_values(map_parallel(test_word, list(usages), report=len(usages) > 1))
    return tuple(
        _describe_word(space, groups, word_id, usage, test, k, reference)
        for (word_id, usage), test in zip(usages.items(), tests, strict=True)
    )


def _describe_word(
    space: UsageSpace,
    groups: DocumentGroups,
    word_id: int,
    usage: GroupedUsage,
    test: UsageTest,
    k: int,
    reference_name: str,
) -> WordUsage:
    compared_names = [groups.names[group] for group in usage.compared]
    reference = None
    if reference_name in compared_names:
        reference = compared_names.index(reference_name)
    elif groups.positions is not None:
        reference = int(usage.unit_counts[usage.compared].argmax())
    progress.check_cancelled()
    neighbours = space.find_nearest_words(usage.means, word_id, k)
    distinctive = space.find_distinctive_words(usage.positions, usage.use_labels, usage.contrasts, k)
    counts = zip(groups.names, usage.use_counts.tolist(), usage.document_counts.tolist(), strict=True)
    meanings = [GroupMeaning(*values) for values in counts]
    for label, group in enumerate(usage.compared.tolist()):
        progress.report_progress(label, len(usage.compared))
        distance = None if label == reference else usage.measure_distance(label, reference)
        meanings[group] = replace(
            meanings[group], neighbours=neighbours[label], distinctive=distinctive[label], distance=distance
        )
    return WordUsage(test, tuple(meanings), "" if reference is None else compared_names[reference])


def _require_two_groups(word: str, usage: GroupedUsage, groups: DocumentGroups) -> None:
    if len(usage.compared) < 2:
        raise UserError(
            Message(
                "“{word}” is too rare to compare by {grouping}: two groups each need {uses} uses in {units} "
                "documents, and its {use_count:,} uses give {group_count}. Choose larger groups or another "
                "word.",
                word=word,
                grouping=groups.grouping,
                uses=MIN_USES,
                units=MIN_UNITS,
                use_count=int(usage.use_counts.sum()),
                group_count=len(usage.compared),
            )
        )


def _describe_omitted_groups(usage: WordUsage) -> tuple[str, ...]:
    omitted_count = len(usage.groups) - usage.test.group_count
    if not omitted_count:
        return ()
    note = PluralMessage(
        "{count} group is left out: it has “{word}” fewer than {uses} times, or in fewer than {units} "
        "documents.",
        "{count} groups are left out: they have “{word}” fewer than {uses} times, or in fewer than {units} "
        "documents.",
        omitted_count,
        word=usage.word,
        uses=MIN_USES,
        units=MIN_UNITS,
    )
    return (note,)


def describe_usage_test(groups: DocumentGroups, units: SamplingUnits, seed: int) -> MethodDescription:
    """Describe the usage vectors and the permutation test of `units` between `groups`."""
    test = Message(
        "Documents were grouped by {grouping}, and groups with at least {uses} uses in {units} sampling "
        "units were compared by the squared distance of their mean vectors (Rodriguez et al., 2023), minus "
        "its sampling variance (Green et al., 2025).",
        grouping=groups.title,
        uses=MIN_USES,
        units=MIN_UNITS,
    )
    values = {"count": PERMUTATION_COUNT, "seed": seed}
    if units.is_blocks:
        shuffle = Message(
            "The p-value came from {count:,} permutations of blocks of sentences (seed {seed}).", **values
        )
    else:
        shuffle = Message(
            "The p-value came from {count:,} permutations of whole documents (seed {seed}).", **values
        )
    return MethodDescription(
        (*USAGE_VECTOR_METHOD.sentences, test, *groups.describe_preparation(), shuffle),
        (*USAGE_VECTOR_METHOD.references, citations.CORRECTED_DISTANCE, citations.EMBEDDING_REGRESSION),
    )

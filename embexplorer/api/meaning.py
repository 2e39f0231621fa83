"""Meaning by group, senses, topics and the association test."""

from collections.abc import Iterable, Sequence

from embexplorer.analysis.statistics import DEFAULT_SEED
from embexplorer.core.errors import UserError
from embexplorer.core.messages import Message
from embexplorer.corpus.corpus import Corpus
from embexplorer.queries.association import AssociationQuery, AssociationResult
from embexplorer.queries.groups import GroupInputs
from embexplorer.queries.inputs import VectorInputs
from embexplorer.queries.senses import SensesQuery, SensesResult
from embexplorer.queries.topics import TopicsQuery, TopicsResult
from embexplorer.queries.usage import UsageInputs, UsageQuery, UsageResult
from embexplorer.queries.usage_ranking import UsageRankingQuery, UsageRankingResult
from embexplorer.vectors.model import WordVectors

WordList = Iterable[str] | str  # a string is split at its commas


def compare_usage(
    corpus: Corpus,
    vectors: WordVectors,
    words: WordList,
    by: str = "",
    k: int = 10,
    reference: str = "",
    seed: int = DEFAULT_SEED,
) -> UsageResult:
    """Test whether the contexts of `words` differ between the groups of the grouping `by`, such as "year:10".

    Each group is described by `k` words, and by its distance from the group called `reference`.
    """
    if isinstance(words, str):
        words = corpus.create_lookup(corpus.vocabulary).split_entries(words)
    query = UsageQuery(UsageInputs(vectors, GroupInputs(corpus, by)), tuple(words), k, reference, seed)
    return query.run().require_reference(reference)


def rank_usage(
    corpus: Corpus, vectors: WordVectors, by: str = "", k: int = 0, seed: int = DEFAULT_SEED
) -> UsageRankingResult:
    """Return the `k` frequent words (0 for all) whose contexts differ most between the groups of `by`."""
    return UsageRankingQuery(UsageInputs(vectors, GroupInputs(corpus, by)), k, seed).run()


def find_senses(
    corpus: Corpus,
    vectors: WordVectors,
    word: str,
    senses: int | None = None,
    k: int = 10,
    seed: int = DEFAULT_SEED,
) -> SensesResult:
    """Cluster the uses of `word` into `senses` senses, each with `k` context words. None is automatic."""
    return SensesQuery(corpus, vectors, word, senses, k, seed).run()


def find_topics(
    corpus: Corpus, topics: int = TopicsQuery.topic_count, k: int = 10, seed: int = DEFAULT_SEED
) -> TopicsResult:
    """Cluster the documents of `corpus` into `topics` topics, each with `k` key words."""
    return TopicsQuery(corpus, topics, k, seed).run()


def compute_association(
    vectors: WordVectors,
    targets: Sequence[WordList],
    attributes: Sequence[WordList],
    seed: int = DEFAULT_SEED,
) -> AssociationResult:
    """Run WEAT on the two lists of `targets`, X and Y, and the two lists of `attributes`, A and B."""
    if len(targets) != 2 or len(attributes) != 2:
        raise UserError(
            Message(
                "targets and attributes must each be two word lists, got {target_count} and "
                "{attribute_count}.",
                target_count=len(targets),
                attribute_count=len(attributes),
            )
        )
    word_lists = tuple(words if isinstance(words, str) else tuple(words) for words in (*targets, *attributes))
    return AssociationQuery(VectorInputs(vectors), word_lists, seed).run()

"""The commands usage, senses, topics and association."""

from argparse import Namespace
from collections.abc import Sequence
from typing import Any

from embexplorer.analysis.statistics import DEFAULT_SEED
from embexplorer.cli.commands.preparation import prepare_vectors
from embexplorer.cli.output import CommandOutput, format_rows
from embexplorer.core.messages import Message, tr, translate
from embexplorer.queries.association import AssociationQuery
from embexplorer.queries.base import Query
from embexplorer.queries.clusters import ClusterResult, SharesQuery
from embexplorer.queries.groups import GroupInputs
from embexplorer.queries.inputs import VectorInputs
from embexplorer.queries.senses import FINDING_SENSES, SensesQuery
from embexplorer.queries.topics import FINDING_TOPICS, TopicsQuery
from embexplorer.queries.usage import GroupMeaning, UsageInputs, UsageQuery, UsageTest
from embexplorer.queries.usage_ranking import UsageRankingQuery
from embexplorer.workspace.word_lists import parse_word_list
from embexplorer.workspace.workspace import Workspace


def run_usage(workspace: Workspace, arguments: Namespace) -> CommandOutput:
    """Compare the words' meaning between groups or, without words, rank the words that differ most."""
    groups = GroupInputs.from_workspace(workspace, arguments.by)
    groups.resolve()  # an invalid grouping is reported before any training
    workspace, notes = prepare_vectors(workspace, arguments)
    inputs = UsageInputs(workspace.vectors, groups)
    if not arguments.word:
        ranking = UsageRankingQuery(inputs, arguments.k, _get_seed(arguments)).run()
        data = {"words": [_serialise_test(test) for test in ranking.words]}
        text = "\n".join(map(_format_test, ranking.words))
        return CommandOutput(data, text, [*notes, *ranking.notes], ranking.iter_explanations())

    query = UsageQuery(inputs, tuple(arguments.word), arguments.k, arguments.reference, _get_seed(arguments))
    result = query.run().require_reference(arguments.reference)
    entries = []
    paragraphs = []
    for usage in result.words:
        group_entries = list(map(_serialise_group, usage.groups))
        entries.append({**_serialise_test(usage.test), "reference": usage.reference, "groups": group_entries})
        lines = [_format_test(usage.test), translate(usage.distance_title), *map(_format_group, usage.groups)]
        paragraphs.append("\n".join(lines))
    return CommandOutput(
        {"words": entries}, "\n\n".join(paragraphs), [*notes, *result.notes], result.iter_explanations()
    )


def run_senses(workspace: Workspace, arguments: Namespace) -> CommandOutput:
    """List a word's senses, with their context words and numbers of uses."""
    corpus = workspace.require_corpus(FINDING_SENSES)
    workspace, notes = prepare_vectors(workspace, arguments)
    query = SensesQuery(
        corpus, workspace.vectors, arguments.word, arguments.senses, arguments.k, _get_seed(arguments)
    )
    result = query.run()
    senses = [{"words": words, "uses": size} for words, size in zip(result.words, result.sizes, strict=True)]
    data = {"word": result.word, "senses": senses, "silhouette": result.senses.silhouette}
    return _format_clusters(query, result, data, notes, arguments.by)


def run_topics(workspace: Workspace, arguments: Namespace) -> CommandOutput:
    """List the topics, with their key words and numbers of documents."""
    topic_count = TopicsQuery.topic_count if arguments.topics is None else arguments.topics
    query = TopicsQuery(
        workspace.require_corpus(FINDING_TOPICS), topic_count, arguments.k, _get_seed(arguments)
    )
    result = query.run()
    topics = [
        {"words": words, "documents": size, "typical": result.find_typical_documents(topic)}
        for topic, (words, size) in enumerate(zip(result.words, result.sizes, strict=True))
    ]
    return _format_clusters(
        query, result, {"topics": topics, "assignments": result.assignments}, (), arguments.by
    )


def run_association(workspace: Workspace, arguments: Namespace) -> CommandOutput:
    """Report the statistic, the effect size and the p-value of the association test."""
    word_lists = tuple(parse_word_list(words, "") for words in (*arguments.targets, *arguments.attributes))
    workspace, notes = prepare_vectors(workspace, arguments)
    result = AssociationQuery(VectorInputs.from_workspace(workspace), word_lists, _get_seed(arguments)).run()
    data = {
        "statistic": result.statistic,
        "effect_size": result.effect_size,
        "p": result.p,
        "exact": result.association.is_exact,
        "scores": result.scores,
        "omitted": result.association.omitted_words,
    }
    rows = [
        (Message("statistic"), result.statistic),
        (Message("effect size"), result.effect_size),
        ("p", result.p),
    ]
    return CommandOutput(data, format_rows(rows), [*notes, *result.notes], result.iter_explanations())


def _get_seed(arguments: Namespace) -> int:
    return DEFAULT_SEED if arguments.seed is None else arguments.seed


def _serialise_test(test: UsageTest) -> dict[str, Any]:
    return {
        "word": test.word,
        "distance": test.distance,
        "pairwise_distance": test.pairwise_distance,
        "p": test.p,
        "q": test.q,
        "uses": test.uses,
        "documents": test.documents,
    }


def _serialise_group(group: GroupMeaning) -> dict[str, Any]:
    distance, low, high = group.interval
    return {
        "name": group.name,
        "uses": group.uses,
        "documents": group.documents,
        "neighbours": group.neighbours,
        "distinctive": group.distinctive,
        "distance": distance,
        "low": low,
        "high": high,
    }


def _format_test(test: UsageTest) -> str:
    return tr(
        "{word}: distance {distance:.4f}, p = {p:.3f}, q = {q:.3f} ({uses:,} uses in {documents:,} "
        "documents)",
        **_serialise_test(test),
    )


def _format_group(group: GroupMeaning) -> str:
    distance = "" if group.distance is None else f"{group.distance.value:.4f}"
    description = tr(
        "{name} ({uses:,} uses in {documents:,} documents)",
        name=group.name,
        uses=group.uses,
        documents=group.documents,
    )
    return f"{distance:>7}  {description}  {', '.join(group.distinctive)}".rstrip()


def _format_clusters(
    query: Query[ClusterResult],
    result: ClusterResult,
    data: dict[str, Any],
    notes: Sequence[str],
    grouping: str,
) -> CommandOutput:
    """Return the output for `result`, with the clusters' shares of each group if there is a `grouping`."""
    labels = (f"{number}: {', '.join(words)}" for number, words in enumerate(result.words, 1))
    text = format_rows(zip(labels, result.sizes, strict=True))
    notes = [*notes, *result.notes]
    if grouping:
        shares = SharesQuery(query, GroupInputs(result.corpus, grouping)).run()
        notes += shares.notes
        data["groups"] = [
            {
                "name": name,
                "total": shares.group_sizes[group],
                "shares": [rates.rates[group] for rates in shares.estimates],
            }
            for group, name in enumerate(shares.groups.names)
        ]
        lines = [text, "", " ".join(f"{number:>4}" for number in range(1, len(result.sizes) + 1))]
        for group in data["groups"]:
            if group["total"]:
                cells = " ".join(f"{share:4.0%}" for share in group["shares"])
                lines.append(f"{cells}  {group['name']} ({group['total']:,})")
        text = "\n".join(lines)
    return CommandOutput(data, text, notes, result.iter_explanations())

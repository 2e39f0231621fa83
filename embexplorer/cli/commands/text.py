"""Commands that search and count a corpus's text, and need no model."""

from argparse import Namespace
from collections.abc import Sequence
from typing import Any

from embexplorer.analysis.phrases import PhraseSettings
from embexplorer.cli.flags import get_given_values
from embexplorer.cli.output import CommandOutput
from embexplorer.core.explanation import Evidence, Explanation, format_number
from embexplorer.core.messages import Message, join_messages, translate
from embexplorer.corpus.concordance_order import sort_concordance
from embexplorer.corpus.patterns import split_patterns
from embexplorer.queries.collocations import CollocationsQuery, create_node
from embexplorer.queries.evidence import find_passages, summarise_hits
from embexplorer.queries.explained_table import ExplainedResult
from embexplorer.queries.groups import COMPARING_GROUPS, GroupInputs
from embexplorer.queries.keyness import KeynessQuery, KeynessSettings
from embexplorer.queries.phrases import PhrasesQuery
from embexplorer.queries.trend import TrendQuery
from embexplorer.storage.tables import Table
from embexplorer.workspace.phrase_edits import FINDING_PHRASES
from embexplorer.workspace.workspace import Workspace

_CONTEXT_WIDTH = 40  # terminal cells on each side of a hit


def run_tokenise(workspace: Workspace, arguments: Namespace) -> CommandOutput:
    """List the tokens of each document; as text, one document on each line."""
    corpus = workspace.require_corpus(Message("Tokenising"))
    documents = [corpus.get_tokens(document) for document in range(corpus.document_count)]
    if arguments.json:
        return CommandOutput({"documents": documents}, "")
    lines = (" ".join([token.replace(" ", "_") for token in tokens]) for tokens in documents)
    return CommandOutput({}, "\n".join(lines))


def run_passages(workspace: Workspace, arguments: Namespace) -> CommandOutput:
    """List the hits of a pattern in their contexts."""
    from rich.cells import set_cell_size

    matrix = workspace.get_matrix_inputs()
    evidence = Evidence((" ".join(arguments.pattern),), is_pattern=True)
    hits = sort_concordance(find_passages(matrix, evidence), arguments.sort)
    summary = join_messages(summarise_hits(matrix, evidence, hits))
    passages = []
    lines = [translate(summary)]
    for hit in range(len(hits))[: arguments.k or None]:
        document, before, match, _, _, after = hits.get_passage(hit)
        name = hits.corpus.get_document_name(document)
        passages.append(
            {"document": document, "name": name, "before": before, "match": match, "after": after}
        )
        left_context = set_cell_size(before[::-1], _CONTEXT_WIDTH)[::-1]
        lines.append(f"{left_context}[{match}]{set_cell_size(after, _CONTEXT_WIDTH)}  {name}")
    data = {"hits": len(hits), "documents": hits.document_count, "passages": passages}
    explanation = Explanation(Message("hits"), len(hits), note=summary)
    return CommandOutput(data, "\n".join(lines), explanations=[explanation])


def run_collocations(workspace: Workspace, arguments: Namespace) -> CommandOutput:
    """List the words that occur near a word or a pattern."""
    matrix = workspace.get_matrix_inputs()
    node = create_node(matrix, " ".join(arguments.word))
    return _format_result("collocates", CollocationsQuery(matrix, node, arguments.sort, arguments.k).run())


def run_phrases(workspace: Workspace, arguments: Namespace) -> CommandOutput:
    """List the phrases that are not joined yet."""
    settings = workspace.view.phrases.replace(**get_given_values(arguments, [PhraseSettings]))
    query = PhrasesQuery(workspace.require_corpus(FINDING_PHRASES), settings, arguments.k)
    return _format_result("phrases", query.run())


def run_trend(workspace: Workspace, arguments: Namespace) -> CommandOutput:
    """List the frequency of each pattern in each group."""
    patterns = tuple(split_patterns(" ".join(arguments.pattern)))
    return _format_result(
        "groups", TrendQuery(GroupInputs.from_workspace(workspace, arguments.by), patterns).run()
    )


def run_keyness(workspace: Workspace, arguments: Namespace) -> CommandOutput:
    """List the words that are most typical of the target."""
    corpus = workspace.require_corpus(COMPARING_GROUPS)
    settings = KeynessSettings(**get_given_values(arguments, [KeynessSettings]))
    result = KeynessQuery(corpus, arguments.target, arguments.reference, settings, arguments.k).run()
    return _format_result("words", result, result.summary)


def _format_result(key: str, result: ExplainedResult, *notes: str) -> CommandOutput:
    """Return the rows of `result`, under `key` in the JSON, with `notes` before its own."""
    rows = list(result.rows)
    text = _format_table(Table(result.to_table().columns, rows)) if rows else ""
    data = {key: [row._asdict() for row in rows]}
    return CommandOutput(data, text, (*notes, *result.notes), result.iter_explanations())


def _format_table(table: Table) -> str:
    """Align the columns of `table` in terminal cells: text to the left, and numbers to the right."""
    from rich.cells import cell_len

    def format_column(heading: str, values: Sequence[Any]) -> list[str]:
        is_text = isinstance(values[0], str)
        texts = [translate(heading), *map(translate if is_text else format_number, values)]
        width = max(map(cell_len, texts))
        lengths = (width - cell_len(text) + len(text) for text in texts)
        return list(map(str.ljust if is_text else str.rjust, texts, lengths))

    columns = map(format_column, table.columns, zip(*table.rows, strict=True))
    return "\n".join("  ".join(cells) for cells in zip(*columns, strict=True))

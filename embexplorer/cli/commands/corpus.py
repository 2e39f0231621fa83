"""Commands that describe a corpus."""

from argparse import Namespace

from embexplorer.cli.output import CommandOutput, format_rows
from embexplorer.core.messages import tr
from embexplorer.queries.corpus import CorpusSummaryQuery
from embexplorer.workspace.workspace import Workspace


def run_corpus(workspace: Workspace, arguments: Namespace) -> CommandOutput:
    """Report the source's sizes, its most frequent words and what was skipped."""
    query = CorpusSummaryQuery.from_workspace(workspace, arguments.k)
    if arguments.part:
        query = CorpusSummaryQuery(workspace.require_documents().part, arguments.k)
    result = query.run()
    report = result.report
    lines = [
        result.name,
        format_rows(result.sizes.items()),
        "",
        tr("Most frequent"),
        format_rows(result.top_words),
    ]
    if report.encodings:
        lines += [
            "",
            tr("Read as {encodings}", encodings=", ".join(dict.fromkeys(report.encodings.values()))),
        ]
    if report.duplicates:
        lines.append(tr("Groups of identical documents: {count:,}", count=len(report.duplicates)))
    lines += [tr("Skipped {name}: {reason}", name=name, reason=reason) for name, reason in report.skipped]
    data = {**report.to_json(), **result.sizes, "top": result.top_words}
    return CommandOutput(data, "\n".join(lines), result.notes, result.iter_explanations())

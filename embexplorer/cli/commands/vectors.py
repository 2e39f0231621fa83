"""Commands that query word vectors and their matrix."""

from argparse import Namespace
from collections.abc import Sequence
from pathlib import Path

from embexplorer.cli.commands.preparation import describe_unused_flags, prepare_vectors
from embexplorer.cli.output import CommandOutput, format_rows
from embexplorer.core.messages import Message, tr
from embexplorer.queries.cells import CellQuery
from embexplorer.queries.evaluation import EvaluationQuery
from embexplorer.queries.inputs import VectorInputs
from embexplorer.queries.neighbours import AnalogyQuery, ArithmeticQuery, OddOneOutQuery, SearchQuery
from embexplorer.queries.ranking import RankingResult
from embexplorer.workspace.workspace import Workspace


def run_cell(workspace: Workspace, arguments: Namespace) -> CommandOutput:
    """Report the count, PMI and PPMI of one word and context."""
    result = CellQuery(workspace.get_matrix_inputs(), arguments.row, arguments.column).run()
    measures = {"count": result.cell.count, "pmi": result.cell.pmi, "ppmi": result.cell.ppmi}
    data = {key: measure.value for key, measure in measures.items()}
    text = format_rows((measure.label, measure.value) for measure in measures.values())
    return CommandOutput(data, text, describe_unused_flags(arguments), result.iter_explanations())


def run_neighbours(workspace: Workspace, arguments: Namespace) -> CommandOutput:
    """List the words nearest to a word or to a sum of words."""
    workspace, notes = prepare_vectors(workspace, arguments)
    query = ArithmeticQuery(
        VectorInputs.from_workspace(workspace), " ".join(arguments.word), arguments.k, metric=arguments.metric
    )
    return _format_neighbours(query.run(), notes)


def run_analogy(workspace: Workspace, arguments: Namespace) -> CommandOutput:
    """List the words nearest to b - a + c."""
    workspace, notes = prepare_vectors(workspace, arguments)
    inputs = VectorInputs.from_workspace(workspace)
    return _format_neighbours(
        AnalogyQuery(inputs, arguments.a, arguments.b, arguments.c, arguments.k, arguments.metric).run(),
        notes,
    )


def run_odd_one_out(workspace: Workspace, arguments: Namespace) -> CommandOutput:
    """Report the word with the lowest mean similarity to the others."""
    workspace, notes = prepare_vectors(workspace, arguments)
    result = OddOneOutQuery(VectorInputs.from_workspace(workspace), ",\n".join(arguments.words)).run()
    data = {"odd": result.odd_word, "fits": [neighbour._asdict() for neighbour in result.words]}
    lines = [result.odd_word, "", tr("Mean similarity to the others"), format_rows(result.words, ".4f")]
    return CommandOutput(data, "\n".join(lines), notes, result.iter_explanations())


def run_search(workspace: Workspace, arguments: Namespace) -> CommandOutput:
    """List the documents most similar to a text."""
    workspace.require_corpus(Message("Finding documents"))  # before any training
    workspace, notes = prepare_vectors(workspace, arguments)
    result = SearchQuery(VectorInputs.from_workspace(workspace), " ".join(arguments.query), arguments.k).run()
    data = {"documents": [match._asdict() for match in result.documents]}
    text = format_rows(((match.name, match.similarity) for match in result.documents), ".4f")
    return CommandOutput(data, text, [*notes, *result.omitted_terms], result.iter_explanations())


def run_evaluate(workspace: Workspace, arguments: Namespace) -> CommandOutput:
    """Report the vectors' score and coverage on an evaluation file."""
    workspace, notes = prepare_vectors(workspace, arguments)
    result = EvaluationQuery(workspace.vectors, Path(arguments.file)).run()
    evaluation = result.evaluation
    coverage = Message(
        "coverage ({answered:,} of {total:,})", answered=evaluation.answered, total=evaluation.questions
    )
    text = format_rows([(evaluation.measure, evaluation.score), (coverage, evaluation.coverage)], ".4f")
    return CommandOutput(evaluation.to_json(), text, [*notes, *result.notes], result.iter_explanations())


def _format_neighbours(result: RankingResult, notes: Sequence[str]) -> CommandOutput:
    data = {"neighbours": [neighbour._asdict() for neighbour in result.words]}
    return CommandOutput(data, format_rows(result.words, ".4f"), notes, result.iter_explanations())

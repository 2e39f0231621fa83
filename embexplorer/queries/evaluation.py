"""The scores of one or two models on an evaluation file."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from embexplorer.analysis.evaluation import Evaluation, evaluate
from embexplorer.core.errors import UserError
from embexplorer.core.explanation import Explanation
from embexplorer.core.messages import Message
from embexplorer.queries.base import Provenance, Query, Result, TableResult
from embexplorer.queries.model_pair import ModelPair
from embexplorer.storage.tables import Table
from embexplorer.vectors.model import WordVectors
from embexplorer.workspace.workspace import Workspace


@dataclass(frozen=True, eq=False)
class EvaluationResult(Result):
    """A score, and the fraction of the questions that it covers."""

    evaluation: Evaluation

    def to_table(self) -> Table:
        """Return the score and the coverage."""
        evaluation = self.evaluation
        rows = [(evaluation.measure, evaluation.score), (Message("coverage"), evaluation.coverage)]
        return Table([Message("Quantity"), Message("Value")], rows)

    def iter_explanations(self) -> Iterator[Explanation]:
        """Yield the score, then the coverage."""
        evaluation = self.evaluation
        answered = Explanation(
            Message("answered"), evaluation.answered, note=Message("The questions whose words have vectors.")
        )
        if evaluation.is_accuracy and evaluation.answered:
            correct = Explanation(Message("right"), round(evaluation.score * evaluation.answered))
            yield Explanation(evaluation.measure, evaluation.score, "{0} / {1}", (correct, answered))
        else:
            note = Message(
                "For word pairs: how well their order by cosine agrees with their order by rating."
            )
            yield Explanation(evaluation.measure, evaluation.score, note=note)
        questions = Explanation(Message("questions"), evaluation.questions)
        yield Explanation(Message("coverage"), evaluation.coverage, "{0} / {1}", (answered, questions))


@dataclass(frozen=True)
class EvaluationQuery(Query[EvaluationResult]):
    """The score of `vectors` on the word pairs, analogies or odd-one-out sets in the file at `path`."""

    vectors: WordVectors
    path: Path

    def run(self) -> EvaluationResult:
        """Read the file and score the vectors."""
        provenance = Provenance(self.path.name, self.vectors.title, self.vectors.method)
        evaluation = evaluate(self.vectors, self.path)
        return EvaluationResult(evaluation, notes=evaluation.notes, provenance=provenance)


@dataclass(frozen=True)
class EvaluationComparisonQuery(Query[TableResult]):
    """The scores of the models of `pair` on the file at `path`. A new `revision` reads the file again."""

    pair: ModelPair
    path: Path | None
    revision: int = 0

    @classmethod
    def from_workspace(cls, workspace: Workspace, path: Path | None = None, revision: int = 0) -> Self:
        """Take the view's pair."""
        return cls(ModelPair.from_workspace(workspace), path, revision)

    def run(self) -> TableResult:
        """Score model A, and model B if there is one."""
        if self.path is None or self.pair.first is None:
            raise UserError(
                Message(
                    "Choose a file to score the models on. Each line holds two words and a rating, "
                    "or the four words of an analogy."
                )
            )
        rows = []
        for side, model in (("A", self.pair.first), ("B", self.pair.second)):
            if model is not None:
                evaluation = EvaluationQuery(model.vectors, self.path).run().evaluation
                score = None if math.isnan(evaluation.score) else evaluation.score
                label = Message("{side}: {name}", side=side, name=model.name)
                rows.append((label, score, evaluation.coverage, evaluation.answered, evaluation.questions))
        headings = [
            Message("Model"),
            Message("Score"),
            Message("Coverage"),
            Message("Answered"),
            Message("Questions"),
        ]
        note = Message(
            "{file_name}: {measure}; higher is better. Each model is scored only on the questions whose "
            "words it knows, so mind the coverage.",
            file_name=self.path.name,
            measure=evaluation.measure,
        )
        notes = (note, *evaluation.notes)
        return TableResult(Table(headings, rows), notes=notes, provenance=self.pair.provenance)

"""Every language model of a workspace on one text, in bits per character."""

import math
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Self

from embexplorer.core.explanation import Explanation
from embexplorer.core.messages import Message
from embexplorer.language.bits_per_character import TextCost, compare_language_models
from embexplorer.language.ngram.smoothers import MLE, ModifiedKneserNey
from embexplorer.queries.base import DeferredExplanationQuery, ExplanationQuery, Query, Result
from embexplorer.storage.tables import Table
from embexplorer.workspace.inputs import NGRAM_MODEL_ID, LanguageModelInputs
from embexplorer.workspace.workspace import Workspace


@dataclass(frozen=True, eq=False)
class BitsPerCharacterResult(Result):
    """The cost of one text under each model, lowest first. `models` has the same order."""

    models: Sequence[LanguageModelInputs]
    costs: Sequence[TextCost]

    @property
    def model_ids(self) -> list[str]:
        """The id of each of `models`."""
        return [inputs.model_id for inputs in self.models]

    def get_row_query(self, row: int) -> ExplanationQuery:
        """Return the query that explains the bits per character in `row`."""
        return DeferredExplanationQuery(self.costs[row].explain)

    def iter_explanations(self) -> Iterator[Explanation]:
        """Yield each model's bits per character."""
        return (cost.explain() for cost in self.costs)

    def to_table(self) -> Table:
        """Return one row for each model."""
        rows = [(cost.title, cost.bits_per_character, cost.token_count) for cost in self.costs]
        return Table([Message("Model"), Message("Bits per character"), Message("Tokens")], rows)


@dataclass(frozen=True)
class BitsPerCharacterQuery(Query[BitsPerCharacterResult]):
    """The bits per character of `text` under each of `models`."""

    models: tuple[LanguageModelInputs, ...]
    text: str

    @classmethod
    def from_workspace(cls, workspace: Workspace) -> Self:
        """Take every language model, and the test text or, without one, the view's sentence."""
        model_ids = workspace.list_language_models() or [workspace.language_model_id]  # that id raises
        models = tuple(map(workspace.get_language_model_inputs, model_ids))
        test = workspace.test_text
        if test is None:
            return cls(models, workspace.view.sentence.text)
        return cls(models, "\n\n".join(map(test.get_document_text, range(test.document_count))))

    @property
    def preparation_key(self) -> Hashable:
        """The models, which are fitted once."""
        return self.models

    def run(self) -> BitsPerCharacterResult:
        """Score the text with each model."""
        costs = compare_language_models([inputs.build_model() for inputs in self.models], self.text)
        order = sorted(range(len(costs)), key=lambda index: costs[index].bits_per_character)
        note = Message(
            "The same {length:,} characters for every model. Use text that none was trained on.",
            length=len(costs[0].text),
        )
        notes = [note]
        is_changed = costs[0].text.strip() != self.text.strip()
        if is_changed and any(inputs.imported_model for inputs in self.models):
            notes.append(Message("The text omits what any model ignores, which is hard on a pretrained one."))
        if math.isinf(costs[order[-1]].bits_per_character):
            notes.append(Message("∞ means that a token has probability 0."))
        models = [self.models[index] for index in order]
        return BitsPerCharacterResult(models, [costs[index] for index in order], notes=tuple(notes))


@dataclass(frozen=True)
class ModelComparisonQuery(BitsPerCharacterQuery):
    """The same, always with maximum likelihood and modified Kneser-Ney if there is a corpus."""

    @classmethod
    def from_workspace(cls, workspace: Workspace) -> Self:
        """Add both smoothers, with the other settings of the workspace's n-gram model."""
        query = super().from_workspace(workspace)
        if workspace.corpus is None:
            return query
        inputs = workspace.get_language_model_inputs(NGRAM_MODEL_ID)
        references = [
            replace(inputs, ngram=inputs.ngram.replace(smoother=smoother))
            for smoother in (MLE(), ModifiedKneserNey())
        ]
        return replace(query, models=tuple(dict.fromkeys([*query.models, *references])))

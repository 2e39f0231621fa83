"""The diagram of the active network: a neural language model, or word2vec."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from embexplorer.core.errors import UserError
from embexplorer.core.messages import Message
from embexplorer.language.model import LanguageModel
from embexplorer.queries.base import Provenance, Query
from embexplorer.queries.diagrams.elements import create_column
from embexplorer.queries.diagrams.feed_forward import FeedForwardDiagram
from embexplorer.queries.diagrams.result import DiagramResult
from embexplorer.queries.diagrams.sentence_row import create_sentence_row
from embexplorer.queries.diagrams.transformer import TransformerDiagram
from embexplorer.queries.diagrams.word2vec import Word2VecDiagramQuery
from embexplorer.workspace.workspace import Workspace

# By `LanguageModel.type_id`. The arguments are the model, a history, and the id that follows it or None.
_DIAGRAMS: dict[str, Callable[[Any, np.ndarray, int | None], FeedForwardDiagram | TransformerDiagram]] = {
    "neural": FeedForwardDiagram,
    "transformer": TransformerDiagram,
}
_EXPORTED_TOKEN_COUNT = 40


@dataclass(frozen=True)
class NetworkDiagramQuery(Query[DiagramResult]):
    """The activations of `model` as it predicts the token of `text` at `position`, or the next if None."""

    model: LanguageModel
    text: str
    position: int | None = None
    source_name: str = ""

    @classmethod
    def from_workspace(cls, workspace: Workspace) -> Any:
        """Return the query for an imported network if chosen, the active model, or the chosen network."""
        view = workspace.view
        selection = view.selection
        inputs = workspace.get_language_model_inputs()
        if inputs.imported_model is not None and inputs.imported_model.type_id in _DIAGRAMS:
            return cls(inputs.imported_model, view.sentence.text, selection.position)
        active_vectors = None if workspace.active_model is None else workspace.vectors
        for vectors in (active_vectors, inputs.neural_vectors):
            if vectors is None or vectors.method is None:
                continue
            if vectors.language_model is not None:
                return cls(vectors.language_model, view.sentence.text, selection.position, vectors.name)
            if vectors.method.has_output_vectors:
                corpus = workspace.require_corpus(vectors.method.title)
                return Word2VecDiagramQuery(
                    vectors, corpus, view.sentence.text, selection.position, selection.word, selection.context
                )
        raise UserError(
            Message("The active model is not a network. Train Skip-gram, CBOW, Neural or Transformer.")
        )

    def run(self) -> DiagramResult:
        """Run the network, and lay out its layers below the sentence."""
        model = self.model
        tokens = [token for sequence in model.tokeniser.encode(self.text) for token in sequence]
        spellings = [token.text for token in tokens]
        target_id = None
        if self.position is not None and self.position < len(tokens):
            position = self.position
            history, target_id = model.get_step(self.text, position)
        else:
            history = model.get_history(self.text)
            has_end_token = bool(tokens) and tokens[-1].start == tokens[-1].end
            position = len(tokens) - 1 if has_end_token else len(tokens)
            spellings[position:] = ["?"]
        diagram = _DIAGRAMS[model.type_id](model, history, target_id)
        context_positions = range(position - min(len(history) - 1, model.context_length), position)
        words = {
            token.text for token in tokens if token.start < token.end and model.tokeniser.unit == "words"
        }
        sentence = create_sentence_row(spellings, position, context_positions, words)
        return DiagramResult(
            [[create_column(sentence, level, gap=0.7)] for level in diagram.list_levels()],
            diagram.prediction.tabulate(_EXPORTED_TOKEN_COUNT),
            notes=(Message("{model}: {note}", model=model.title, note=diagram.note),),
            provenance=Provenance(self.source_name, model.title),
        )

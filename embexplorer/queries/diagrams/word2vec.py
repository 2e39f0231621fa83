"""Skip-gram and CBOW on one window of a sentence: input and output vectors, dot products and sigmoids."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from embexplorer.core.errors import UserError
from embexplorer.core.explanation import Explanation, format_number, join_operands
from embexplorer.core.messages import Message
from embexplorer.corpus.corpus import Corpus
from embexplorer.language.tokeniser import END_TOKEN, Token
from embexplorer.language.training_data import build_tokeniser
from embexplorer.queries.base import Provenance, Query
from embexplorer.queries.diagrams.elements import Arrow, Bar, Element, Layout, Link, Text, Tile, create_column
from embexplorer.queries.diagrams.formulas import typeset_equation
from embexplorer.queries.diagrams.layers import (
    Stage,
    connect_stages,
    create_vector_column,
    create_vector_rows,
    explain_activation,
)
from embexplorer.queries.diagrams.result import DiagramResult, link_explanation
from embexplorer.queries.diagrams.sentence_row import create_sentence_row
from embexplorer.queries.diagrams.tables import create_caption, create_label, format_cell, select_indices
from embexplorer.storage.tables import Table
from embexplorer.vectors.methods.word2vec import compute_noise_distribution, require_word2vec
from embexplorer.vectors.model import WordVectors

_LEVELS = ((3, 4, 3), (2, 4, 2), (2, 2, 2))  # the numbers of dimensions, context words and negative samples


class _Pair(NamedTuple):
    """An output `word`, whether it is in the text (or else a negative sample), and its prediction."""

    word: str
    is_positive: bool
    score: Explanation
    probability: Explanation


@dataclass(frozen=True)
class Word2VecDiagramQuery(Query[DiagramResult]):
    """The window of `text` around `position`, or else `word`. The pair with `context` is written out."""

    vectors: WordVectors
    corpus: Corpus
    text: str
    position: int | None = None
    word: str = ""
    context: str = ""

    def run(self) -> DiagramResult:
        """Lay out the predictions for the window and for negative samples, which its centre seeds."""
        vectors = self.vectors
        assert vectors.method is not None
        method = require_word2vec(vectors.method)
        if vectors.output_matrix is None:
            raise UserError(
                Message(
                    "This model was saved without its output vectors, which the diagram needs. "
                    "Press Train to compute them."
                )
            )
        sequences = build_tokeniser(self.corpus, 1).encode(self.text)
        tokens = [token.text for sequence in sequences for token in sequence]
        centre, window = self._find_window(sequences, method.window)
        diagram = _Word2VecDiagram(
            vectors, method.averages_context, tokens[centre], [tokens[i] for i in window], method.negatives
        )
        sentence = create_sentence_row(tokens[:-1], centre, window, vectors.vocabulary.ids)
        selected_pair = next((pair for pair in diagram.pairs if pair.word == self.context), diagram.pairs[0])
        equation = typeset_equation(selected_pair.probability, has_symbols=False)
        levels = [
            [create_column(sentence, diagram.create_stages(selected_pair, *level), equation, gap=0.8)]
            for level in _LEVELS
        ]
        table = Table(
            [Message("Word"), Message("Target"), Message("Dot product"), Message("Sigmoid")],
            [
                (pair.word, int(pair.is_positive), pair.score.value, pair.probability.value)
                for pair in diagram.pairs
            ],
        )
        note = Message(
            "{method}: training moves each sigmoid σ towards its target, which is 1 for a word of the text "
            "and 0 for a negative sample, a random word.",
            method=method.title,
        )
        notes = [note]
        if skipped_words := [word for word in tokens if word != END_TOKEN and word not in vectors.vocabulary]:
            notes.append(
                Message("Words without a vector are skipped: {words}.", words=", ".join(skipped_words[:5]))
            )
        return DiagramResult(
            levels, table, notes=tuple(notes), provenance=Provenance(vectors.name, vectors.title, method)
        )

    def _find_window(self, sequences: Sequence[Sequence[Token]], radius: int) -> tuple[int, list[int]]:
        """Return the positions of the centre and its context. As in training, rare words are skipped."""
        windows = {}
        words: dict[int, str] = {}
        offset = 0
        for sequence in sequences:
            known = {
                i: token.text
                for i, token in enumerate(sequence, offset)
                if token.text in self.vectors.vocabulary
            }
            positions = list(known)
            if len(positions) > 1:
                words |= known
                for index, position in enumerate(positions):
                    windows[position] = (
                        positions[max(index - radius, 0) : index] + positions[index + 1 :][:radius]
                    )
            offset += len(sequence)
        if not windows:
            raise UserError(Message("Type a sentence with at least two words that have vectors."))
        centre = self.position
        if centre is None or centre not in windows:
            middle = list(windows)[len(windows) // 2]
            centre = next((position for position, word in words.items() if word == self.word), middle)
        return centre, sorted(windows[centre], key=lambda position: abs(position - centre))


class _Word2VecDiagram:
    """The predictions of `vectors` for `centre_word` and its `context_words`, which are nearest first."""

    def __init__(
        self,
        vectors: WordVectors,
        averages_context: bool,
        centre_word: str,
        context_words: list[str],
        negative_count: int,
    ) -> None:
        assert vectors.output_matrix is not None
        self._vectors = vectors
        self._output_matrix = vectors.output_matrix
        self._averages_context = averages_context
        self._input_words = context_words if averages_context else [centre_word]
        self._inputs = vectors.matrix[self._get_ids(self._input_words)]
        self._mean = self._inputs.mean(axis=0, dtype=float)
        positives = [centre_word] if averages_context else list(dict.fromkeys(context_words))
        negatives = self._sample_negatives([centre_word, *context_words], negative_count)
        self.pairs = [self._predict_pair(word, word in positives) for word in positives + negatives]

    def create_stages(
        self, selected_pair: _Pair, dimension_count: int, context_count: int, negative_count: int
    ) -> Element:
        """Return the layers, with at most these numbers of dimensions and words, and `selected_pair`."""
        pairs = []
        for is_positive, limit in ((True, context_count), (False, negative_count)):
            group = [pair for pair in self.pairs if pair.is_positive == is_positive]
            selected_index = group.index(selected_pair) if selected_pair in group else None
            pairs += [group[index] for index in select_indices(len(group), limit, selected_index)]
        words = self._input_words[: context_count + negative_count]
        inputs: Element = create_vector_rows(
            self._inputs[: len(words)],
            [create_label(word) for word in words],
            self._explain_input,
            dimension_count,
        )
        if len(words) < len(self._input_words):
            inputs = create_column(inputs, Text("⋮", colour="muted"))
        shape = f"{len(self._vectors):,} × {self._vectors.dimensions:,}"
        stages: list[Stage] = [(Message("Input vectors v"), shape, inputs)]
        if self._averages_context:
            mean = create_vector_column(self._mean, self._explain_mean, dimension_count)
            stages.append(("h", "", mean))
        labels = [
            create_label(
                pair.word,
                pair is selected_pair,
                Link(Message("Write out this pair."), None, {"context": pair.word}),
            )
            for pair in pairs
        ]
        outputs = create_vector_rows(
            self._output_matrix[self._get_ids([pair.word for pair in pairs])],
            labels,
            lambda row, dimension: self._explain_output(pairs[row].word, dimension),
            dimension_count,
        )
        headings = [Message("score"), "", "σ", "", Message("target")]
        predictions = Layout(
            [
                [Tile(create_caption(text)) for text in headings],
                *(_create_pair_row(pair, selected_pair) for pair in pairs),
            ]
        )
        stages += [
            (Message("Output vectors u"), shape, replace(outputs, alignment=(0.5, 1))),
            (
                Message("Prediction"),
                Message("dot product, then sigmoid"),
                replace(predictions, alignment=(0.5, 1)),
            ),
        ]
        operations = [Message("mean"), "h · u", ""] if self._averages_context else ["v · u", ""]
        return connect_stages(stages, operations)

    def _get_ids(self, words: Sequence[str]) -> list[int]:
        return [self._vectors.vocabulary.ids[word] for word in words]

    def _sample_negatives(self, window_words: list[str], count: int) -> list[str]:
        """Draw up to `count` words from the noise distribution, without `window_words`."""
        vocabulary = self._vectors.vocabulary
        ids = self._get_ids(window_words)
        weights = compute_noise_distribution(vocabulary.counts)
        weights[ids] = 0
        count = min(count, int(np.count_nonzero(weights)))
        if not count:
            return []
        rng = np.random.default_rng(ids[0])
        return list(vocabulary.get_words(rng.choice(len(weights), count, False, weights / weights.sum())))

    def _predict_pair(self, word: str, is_positive: bool) -> _Pair:
        input_name = "h" if self._averages_context else f"v({self._input_words[0]})"
        output = self._output_matrix[self._vectors.vocabulary.ids[word]]
        note = Message("The dot product: multiply the two vectors, dimension by dimension, and add up.")
        score = explain_activation(
            f"{input_name} · u({word})", input_name, self._mean, f"u({word})", output, note
        )
        probability = Explanation(
            f"σ({score.label})",
            (1 + math.tanh(score.value / 2)) / 2,  # the sigmoid, without overflow
            "1 / (1 + {0} ** -{1})",
            (Explanation("e", math.e), score),
            Message(
                "The sigmoid: the model's probability that the pair is from the text, not sampled at random."
            ),
        )
        return _Pair(word, is_positive, score, probability)

    def _explain_input(self, row: int, dimension: int) -> Explanation:
        note = Message("A learned weight. The input vector is the one that the other panels use.")
        return Explanation(
            f"v({self._input_words[row]})[{dimension + 1}]", float(self._inputs[row, dimension]), note=note
        )

    def _explain_output(self, word: str, dimension: int) -> Explanation:
        value = float(self._output_matrix[self._vectors.vocabulary.ids[word], dimension])
        note = Message("A learned weight. The output vector is used when the word is the one to predict.")
        return Explanation(f"u({word})[{dimension + 1}]", value, note=note)

    def _explain_mean(self, dimension: int) -> Explanation:
        parts = [self._explain_input(row, dimension) for row in range(len(self._inputs))]
        formula = f"({join_operands('+', parts)}) / {len(parts)}"
        note = Message("The mean of the context words' input vectors.")
        return Explanation(f"h[{dimension + 1}]", float(self._mean[dimension]), formula, tuple(parts), note)


def _create_pair_row(pair: _Pair, selected_pair: _Pair) -> list[Element]:
    """Return the dot product, the sigmoid and the target of `pair`."""
    link = replace(link_explanation(pair.probability), selection={"context": pair.word})
    value = Text(format_number(pair.probability.value, 2), colour="accent", is_bold=pair is selected_pair)
    if pair.is_positive:
        note = Message("The pair is from the text, so training raises its sigmoid.")
    else:
        note = Message("A negative sample is a random word, so training lowers its sigmoid.")
    target = Explanation(Message("target"), int(pair.is_positive), note=note)
    return [
        Tile(Text(format_cell(pair.score.value)), link_explanation(pair.score)),
        Arrow(),
        Tile(value, link, outline="warning" if pair is selected_pair else ""),
        Tile(Bar(pair.probability.value), link),
        Tile(Text(format_number(target.value), is_bold=pair.is_positive), link_explanation(target)),
    ]

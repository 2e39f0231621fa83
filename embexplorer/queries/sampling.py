"""Generated texts with their copied spans, beside what temperature, top-k and top-p did to one draw."""

import math
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from embexplorer.core.arrays import find_top_indices
from embexplorer.core.cache import cache_recent
from embexplorer.core.explanation import Explanation
from embexplorer.core.messages import Message, PluralMessage, join_messages
from embexplorer.language.copying import CopiedSpan
from embexplorer.language.model import LanguageModel
from embexplorer.language.sampling import Sample, Sampling
from embexplorer.queries.base import Query
from embexplorer.queries.diagrams.elements import Bar, Element, Layout, Link, Space, Text, Tile, create_column
from embexplorer.queries.diagrams.result import link_explanation, link_number
from embexplorer.queries.diagrams.tables import create_caption, create_label, format_cell
from embexplorer.queries.generation import GenerationQuery, GenerationResult
from embexplorer.queries.marked_text import Mark, MarkedTextResult
from embexplorer.workspace.workspace import Workspace

_ROW_COUNTS = (12, 8, 5, 3)  # of the distribution, at each level of detail
_PRETRAINED_SAMPLE_COUNT = 4  # each token of a pretrained network is slow to draw


@dataclass(frozen=True, eq=False)
class Draw:
    """The distribution of `model` after `history`, before and after `sampling`."""

    model: LanguageModel
    history: np.ndarray
    sampling: Sampling
    probabilities: np.ndarray
    weights: np.ndarray

    @classmethod
    def from_history(cls, model: LanguageModel, history: np.ndarray, sampling: Sampling) -> Self:
        """Compute both distributions."""
        weights = model.compute_sampling_distribution(history, sampling)
        return cls(model, history, sampling, model.require_distribution(history), weights)

    def explain_weight(self, token_id: int) -> Explanation:
        """Explain weights[token_id]."""
        label = Message("chance of drawing {token}", token=self.model.tokeniser.spellings[token_id])
        retained = self.probabilities[self.weights > 0]
        if not self.weights[token_id] and not self.probabilities[token_id]:
            return Explanation(label, 0, note=Message("The model gives it probability 0."))
        if not self.weights[token_id]:
            note = Message("Cut by top-k, top-p or temperature 0; or it is <unk>, or ends an empty text.")
            return Explanation(label, 0, note=note)
        if len(retained) == 1:
            return Explanation(label, 1, note=Message("Every other token was cut."))
        temperature = self.sampling.temperature
        highest = float(retained.max())
        total = float(((retained / highest) ** (1 / temperature)).sum())
        total_note = PluralMessage(
            "The sum of the numerator over the {count:,} token that remains.",
            "The sum of the numerator over the {count:,} tokens that remain.",
            len(retained),
        )
        parts = (
            self.model.explain_token(self.history, token_id),
            Explanation(Message("highest probability"), highest),
            Explanation(Message("temperature"), temperature),
            Explanation("Z", total, note=total_note),
        )
        value = math.pow(parts[0].value / highest, 1 / temperature) / total
        return Explanation(label, value, "({0} / {1}) ** (1 / {2}) / {3}", parts)

    def explain_cut_mass(self) -> Explanation:
        """Explain the model's probability of all the tokens that cannot be drawn."""
        retained = self.probabilities[self.weights > 0]
        part = Explanation(Message("probability of the remaining tokens"), float(retained.sum()))
        return Explanation(Message("probability cut"), 1 - part.value, "1 - {0}", (part,))

    def create_diagram(self, drawn_id: int, row_count: int) -> Element:
        """Return the `row_count` most probable tokens, with `drawn_id` among them, and the totals."""
        ids = find_top_indices(self.probabilities, row_count)
        if drawn_id not in ids:
            ids[-1] = drawn_id
        headings = [create_caption(Message("Model")), Space(), create_caption(Message("After cuts")), Space()]
        rows: list[list[Element]] = [[Space(), *headings]]
        limit = float(max(self.probabilities.max(), self.weights.max()))
        for token_id, token in zip(ids.tolist(), self.model.tokeniser.get_spellings(ids), strict=True):
            probability = float(self.probabilities[token_id])
            weight = float(self.weights[token_id])
            probability_link = link_number(probability, self.model.explain_token, self.history, token_id)
            is_cut = probability > 0 and weight == 0
            weight_text = Text(Message("cut"), colour="warning") if is_cut else Text(format_cell(weight, 3))
            rows.append(
                [
                    create_label(token, token_id == drawn_id),
                    Tile(Text(format_cell(probability, 3)), probability_link),
                    Bar(probability / limit),
                    Tile(weight_text, link_number(weight, self.explain_weight, token_id)),
                    Bar(weight / limit),
                ]
            )
        cut_mass = self.explain_cut_mass()
        summary = Message(
            "Tokens left: {count:,} of {size:,}. Probability cut: {mass:z.1%}",
            count=int(np.count_nonzero(self.weights)),
            size=len(self.weights),
            mass=cut_mass.value,
        )
        return create_column(Layout(rows), Tile(create_caption(summary), link_explanation(cut_mass)), gap=0.2)


@dataclass(frozen=True)
class SamplingQuery(Query[MarkedTextResult]):
    """The samples of `generation`, and the distribution of token `draw_index` of sample `sample_index`."""

    generation: GenerationQuery
    sample_index: int = 0
    draw_index: int = 0

    @classmethod
    def from_workspace(cls, workspace: Workspace) -> Self:
        """Take the view's prompt, sampling settings and selected draw."""
        options = workspace.view.sentence
        generation = GenerationQuery.from_workspace(workspace)
        model = generation.model.imported_model
        if model is not None and model.spans_sequences:
            generation = replace(generation, count=_PRETRAINED_SAMPLE_COUNT)
        return cls(generation, options.sample_index, options.draw_index)

    @property
    def preparation_key(self) -> Hashable:
        """The samples, which are drawn once."""
        return self.generation

    def run(self) -> MarkedTextResult:
        """Draw the samples, unless they are cached, and lay out the selected draw."""
        result = _run_generation(self.generation.model.build_model(), self.generation)
        sample_index = min(self.sample_index, len(result.samples) - 1)
        sample = result.samples[sample_index]
        draw_index = min(self.draw_index, max(len(sample.tokens) - 1, 0))
        history = sample.get_history(draw_index)
        drawn_id = int(sample.history[len(history)]) if sample.tokens else result.model.tokeniser.end_id
        draw = Draw.from_history(result.model, history, self.generation.sampling)
        paragraphs = [
            _mark_sample(item, index, spans, draw_index if index == sample_index else None)
            for index, (item, spans) in enumerate(zip(result.samples, result.copied_spans, strict=True))
        ]
        notes = [Message("Click a token to see how it was drawn.")]
        if any(result.copied_spans):
            notes.append(Message("Underlined: copied from the corpus."))
        return MarkedTextResult(
            [[draw.create_diagram(drawn_id, row_count)] for row_count in _ROW_COUNTS],
            result.to_table(),
            paragraphs,
            notes=tuple(notes),
            provenance=result.provenance,
        )


@cache_recent
def _run_generation(_model: LanguageModel, query: GenerationQuery) -> GenerationResult:
    """Cached on `_model`, because selecting another draw repeats `query`."""
    return query.run()


def _mark_sample(
    sample: Sample, sample_index: int, spans: Sequence[CopiedSpan], selected_index: int | None
) -> list[Mark]:
    """Return the prompt, each token, and links to the sample's score and to its copied spans' passages."""
    marks = [Mark(sample.text[: sample.tokens[0].start] if sample.tokens else sample.text, is_muted=True)]
    for index, token in enumerate(sample.tokens):
        is_copied = any(span.start < token.end and token.start < span.end for span in spans)
        tooltip = Message("Drawn with probability {value:.3g}.", value=token.sampling_probability)
        link = Link(tooltip, sentence={"sample_index": sample_index, "draw_index": index})
        text = sample.text[token.start : token.end].replace("\n", "↵")
        marks.append(Mark(text, link, is_underlined=is_copied, is_selected=index == selected_index))
    score_options = {"text": sample.text, "mode": "score"}
    score_link = Link(Message("Score this text."), None, {"position": None}, score_options)
    marks += [Mark("  "), Mark(Message("[score]"), score_link, is_muted=True)]
    if spans:
        span = max(spans, key=lambda span: span.end - span.start)
        label = f"c({sample.text[span.start : span.end]})"
        link = link_explanation(Explanation(label, span.occurrence_count, evidence=span.evidence))
        tooltip = join_messages([Message("Show the passages of the longest copied span."), label], " ")
        marks += [Mark(" "), Mark(Message("[source]"), replace(link, tooltip=tooltip), is_muted=True)]
    return marks

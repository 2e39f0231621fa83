"""A text after any number of a corpus's merges, beside the tokens of each pretrained tokeniser."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Self

from embexplorer.core.messages import Message, PluralMessage
from embexplorer.language.model import LanguageModel
from embexplorer.language.subwords.bpe import BPE
from embexplorer.queries.base import Query
from embexplorer.queries.diagrams.elements import Element, Layout, Link, Text, Tile
from embexplorer.queries.diagrams.result import link_explanation
from embexplorer.queries.diagrams.tables import create_caption, create_label
from embexplorer.queries.marked_text import Mark, MarkedTextResult
from embexplorer.queries.subwords import SubwordsQuery, SubwordsResult
from embexplorer.storage.tables import Table
from embexplorer.workspace.workspace import Workspace

_ROW_COUNTS = (13, 9, 5, 3)  # of the merges, at each level of detail
_TOKEN_SHADE = 0.08
_MERGED_SHADE = 0.6


def list_subword_models(workspace: Workspace) -> tuple[LanguageModel, ...]:
    """Return the imported models of `workspace` whose tokens are subwords."""
    models = (imported.model for imported in workspace.imported_language_models)
    return tuple(model for model in models if model.tokeniser.unit == "subwords")


@dataclass(frozen=True)
class MergeStepQuery(Query[MarkedTextResult]):
    """The tokens of `text` under `subwords`, if there is a corpus, and under each of `models`."""

    text: str
    subwords: SubwordsQuery | None = None
    models: tuple[LanguageModel, ...] = ()

    @classmethod
    def from_workspace(cls, workspace: Workspace) -> Self:
        """Take the view's sentence and merge step, and the n-gram model's number of merges."""
        options = workspace.view.sentence
        models = list_subword_models(workspace)
        if models and workspace.corpus is None:
            return cls(options.text, None, models)
        corpus = workspace.require_corpus(BPE.title)
        settings = BPE(merges=workspace.ngram.merges)
        return cls(options.text, SubwordsQuery(corpus, options.text, settings, options.merge_step), models)

    @property
    def preparation_key(self) -> Hashable:
        """The inputs of the merges, which are learned once."""
        return None if self.subwords is None else self.subwords.preparation_key

    def run(self) -> MarkedTextResult:
        """Split the text with each tokeniser, and list the merges around the step."""
        paragraphs: list[list[Mark]] = []
        rows: list[tuple[str, str]] = []
        notes: list[str] = [Message("␣ starts a word.")]
        for model in self.models:
            tokens = model.tokeniser.encode_prefix(self.text)
            paragraphs += _mark_tokens(model.title, [token.text for token in tokens])
            rows += [(model.title, token.text) for token in tokens]
            if not self.text.isascii():
                notes[1:] = [Message("[1-2/3] means bytes 1 to 2 of a character's 3.")]
        if self.subwords is None:
            table = Table([Message("Model"), Message("Token")], rows)
            return MarkedTextResult((), table, paragraphs, notes=tuple(notes))
        result = self.subwords.run()
        merges = result.subwords.merges
        step = len(merges)
        if self.subwords.merge_count is not None:
            step = min(self.subwords.merge_count, step)
        title = Message("This corpus, after merge {step:,} of {count:,}", step=step, count=len(merges))
        merged_piece = "".join(merges[step - 1][:2]) if step else ""
        return MarkedTextResult(
            [[_tabulate_merges(result, step, row_count)] for row_count in _ROW_COUNTS],
            result.to_table(),
            [*_mark_tokens(title, result.tokens, merged_piece), _link_steps(result, step), *paragraphs],
            notes=(*notes, *result.notes),
            provenance=result.provenance,
        )


def _mark_tokens(title: str, tokens: Sequence[str], merged_piece: str = "") -> list[list[Mark]]:
    heading = PluralMessage("{title}: {count:,} token", "{title}: {count:,} tokens", len(tokens), title=title)
    marks = []
    for token in tokens:
        text = token.replace("[", "\N{WORD JOINER}[")  # no line break before a range of bytes
        shade = _MERGED_SHADE if token == merged_piece else _TOKEN_SHADE
        marks += [Mark(text, shade=shade, is_large=True), Mark("  ")]
    return [[Mark(heading, is_muted=True)], marks]


def _link_steps(result: SubwordsResult, step: int) -> list[Mark]:
    """Return links to step 0, and to the adjacent steps at which the text's tokens change."""
    steps = [index + 1 for index in result.used_merges]
    targets = {
        Message("[characters]"): 0 if step else None,
        Message("[previous change]"): max((item - 1 for item in steps if item <= step), default=None),
        Message("[next change]"): min((item for item in steps if item > step), default=None),
    }
    return [
        mark
        for text, target in targets.items()
        if target is not None
        for mark in (Mark(text, _link_step(target), is_muted=True), Mark("  "))
    ]


def _link_step(step: int) -> Link:
    return Link(Message("Show the text after merge {step:,}.", step=step), sentence={"merge_step": step})


def _tabulate_merges(result: SubwordsResult, step: int, row_count: int) -> Element:
    merges = result.subwords.merges
    start = max(min(step - 1 - row_count // 2, len(merges) - row_count), 0)
    headings = (Message("Merge"), Message("Left"), Message("Right"), Message("Count"))
    rows: list[list[Element]] = [list(map(create_caption, headings))]
    for number, (left, right, count) in enumerate(merges[start : start + row_count], start + 1):
        link = _link_step(number)
        labels = [create_label(text, number == step, link, 0.5) for text in (f"{number:,}", left, right)]
        count_text = Text(f"{count:,}", colour="text" if number <= step else "muted", alignment=1)
        rows.append([*labels, Tile(count_text, link_explanation(result.explain_merge(number - 1)))])
    return Layout(rows, column_gap=0.5)

"""A whole text, coloured by surprisal or by the difference between two language models."""

import math
import re
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Self

from embexplorer.core.cache import cache_recent
from embexplorer.core.errors import UserError
from embexplorer.core.explanation import format_number
from embexplorer.core.messages import Message
from embexplorer.corpus.corpus import Corpus
from embexplorer.language.surprisal import Span, score_spans
from embexplorer.queries.base import DeferredExplanationQuery, Query
from embexplorer.queries.diagrams.elements import Link
from embexplorer.queries.marked_text import Mark, MarkedTextResult
from embexplorer.queries.probabilities import get_language_provenance
from embexplorer.storage.tables import Table
from embexplorer.workspace.inputs import LanguageModelInputs
from embexplorer.workspace.workspace import Workspace

PAGE_LENGTH = 3000  # characters
_FULL_PAGE = f".{{1,{PAGE_LENGTH}}}"
_LONG_PAGE = f".{{{PAGE_LENGTH // 2},{PAGE_LENGTH - 1}}}"
# A page ends at a line end or a space in its second half, if there is one.
_PAGE_PATTERN = re.compile(rf"{_FULL_PAGE}\Z|{_LONG_PAGE}\n|{_LONG_PAGE}\s|{_FULL_PAGE}", re.DOTALL)
_MAX_SHADED_BITS = 20
_MAX_SHADED_DIFFERENCE = 10
_END_SYMBOL = "¶"


@dataclass(frozen=True)
class SurprisalQuery(Query[MarkedTextResult]):
    """One `page` (from 1) of `text`, or of `document` of `corpus`, under one or two `models`."""

    models: tuple[LanguageModelInputs, ...]
    text: str = ""
    corpus: Corpus | None = None
    document: int = 0
    page: int = 1

    @classmethod
    def from_workspace(cls, workspace: Workspace) -> Self:
        """Take the selected model and any baseline, and the view's sentence or selected document."""
        options = workspace.view.sentence
        model_ids = [workspace.language_model_id]
        if options.baseline_id in workspace.list_language_models().keys() - model_ids:
            model_ids.append(options.baseline_id)
        models = tuple(map(workspace.get_language_model_inputs, model_ids))
        if options.text_source == "typed":
            return cls(models, options.text, page=options.text_page)
        corpus = workspace.require_corpus(Message("Colouring a document"))
        document = min(workspace.view.selection.document or 0, corpus.document_count - 1)
        return cls(models, "", corpus, document, options.text_page)

    @property
    def preparation_key(self) -> Hashable:
        """The models, which are fitted once."""
        return self.models

    def run(self) -> MarkedTextResult:
        """Score the page, without the context of earlier pages."""
        pages = (
            _split_pages(self.text) if self.corpus is None else _split_document(self.corpus, self.document)
        )
        page = min(self.page, len(pages))
        models = [inputs.build_model() for inputs in self.models]
        text, spans = score_spans(models, pages[page - 1])
        if not spans:
            raise UserError(Message("That text has no words to score. Type a sentence."))
        notes = self._describe_colours(spans)
        if len(pages) > 1:
            notes.insert(0, Message("Page {page} of {count}.", page=page, count=len(pages)))
        if self.corpus is not None:
            notes.insert(0, Message("From {name}.", name=self.corpus.get_document_name(self.document)))
        rows = [
            (text[span.start : span.end] or _END_SYMBOL, *map(span.count_bits, range(len(models))))
            for span in spans
        ]
        return MarkedTextResult(
            (),
            Table(
                [Message("Span"), *(Message("Bits: {title}", title=model.title) for model in models)], rows
            ),
            [_mark_spans(text, spans)],
            notes=tuple(notes),
            provenance=get_language_provenance(self.models[0]),
        )

    def _describe_colours(self, spans: Sequence[Span]) -> list[Message]:
        if len(self.models) == 1:
            notes = [Message("Stronger colour is more surprising, up to {bits} bits.", bits=_MAX_SHADED_BITS)]
            if any(span.start == span.end for span in spans):
                notes.append(Message("¶ ends a sentence."))
        else:
            first, second = (model.title for model in spans[0].models)
            notes = [
                Message(
                    "Blue: “{first}” predicts better. Orange: “{second}” does. "
                    "The text omits what either model ignores.",
                    first=first,
                    second=second,
                )
            ]
        if any(span.has_unknown_token for span in spans):
            notes.append(Message("Underlined: read as <unk>."))
        return notes


def _split_pages(text: str) -> list[str]:
    return _PAGE_PATTERN.findall(text.strip()) or [""]


@cache_recent
def _split_document(corpus: Corpus, document: int) -> list[str]:
    return _split_pages(corpus.get_document_text(document))


def _mark_spans(text: str, spans: Sequence[Span]) -> list[Mark]:
    marks = []
    offset = 0
    for span in spans:
        is_signed = len(span.models) > 1
        value = span.value
        limit = _MAX_SHADED_DIFFERENCE if is_signed else _MAX_SHADED_BITS
        shade = None if math.isnan(value) else max(min(value / limit, 1), -1)
        tooltip = Message("{surprisal} bits", surprisal=format_number(value, 3))
        link = Link(tooltip, DeferredExplanationQuery(span.explain))
        content = text[span.start : span.end] or _END_SYMBOL
        marks += [
            Mark(text[offset : span.start]),
            Mark(content, link, shade, is_signed, span.has_unknown_token),
        ]
        offset = span.end
    return [*marks, Mark(text[offset:])]

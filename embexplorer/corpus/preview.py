"""A preview of tokenisation whose cost does not depend on the size of the input."""

import itertools
from typing import NamedTuple

from embexplorer.core import progress
from embexplorer.core.errors import UserError
from embexplorer.corpus.corpus import Corpus
from embexplorer.corpus.reading import Reading
from embexplorer.corpus.text_buffer import TEXT_TERMINATOR, Text, TextBuffer
from embexplorer.corpus.tokenising.context_rules import classify_text
from embexplorer.corpus.tokenising.layout import LAYOUT_SAMPLE_BYTES, detect_layout

_EXCERPT_BYTES = 12_000  # tokenised from each text
_UNSTABLE_TOKEN_COUNT = 8  # the last tokens of an excerpt, which the following text could change
_MAX_CHARACTER_BYTES = 4


class DocumentPreview(NamedTuple):
    """The first sentences of a document. `is_complete` is false if the document may have more tokens."""

    name: str
    sentences: tuple[tuple[str, ...], ...]
    is_complete: bool


def preview_documents(texts: TextBuffer, reading: Reading, document_count: int = 5) -> list[DocumentPreview]:
    """Tokenise the start of the first `document_count` documents in the cleaned `texts` with `reading`."""
    reading = reading.replace(
        split_at=None, remove_pattern=None, language=reading.language or texts.detected_language
    )
    with progress.Progress().activate():  # keeps this short task out of the caller's progress
        text_indices = range(min(len(texts), 10 * document_count))
        previews_by_text = (_preview_text(texts, index, reading, document_count) for index in text_indices)
        return list(itertools.islice(itertools.chain.from_iterable(previews_by_text), document_count))


def _preview_text(
    texts: TextBuffer, text_index: int, reading: Reading, document_count: int
) -> list[DocumentPreview]:
    """Preview at most `document_count` documents of the text at `text_index`."""
    start = int(texts.bounds[text_index])
    end = int(texts.bounds[text_index + 1]) - len(TEXT_TERMINATOR)

    def extract_prefix(byte_count: int) -> TextBuffer:
        text = Text(texts.names[text_index], texts.decode_range(start, min(end, start + byte_count)))
        return TextBuffer.from_texts(texts.name, [text], is_single_text=texts.is_single_text)

    layout_sample = extract_prefix(LAYOUT_SAMPLE_BYTES + _MAX_CHARACTER_BYTES)
    layout = detect_layout(layout_sample, classify_text(layout_sample, reading))
    try:
        corpus = Corpus.from_buffer(extract_prefix(_EXCERPT_BYTES), reading, layout)
    except UserError:  # the excerpt has no words
        return []
    is_truncated = end - start > _EXCERPT_BYTES
    stable_end = max(corpus.token_count - _UNSTABLE_TOKEN_COUNT, 1) if is_truncated else corpus.token_count
    previews = []
    document_ranges = itertools.pairwise(corpus.document_bounds[: document_count + 1])
    for document, (first_token, end_token) in enumerate(document_ranges):
        is_in_document = (first_token <= corpus.sentence_bounds) & (corpus.sentence_bounds <= end_token)
        bounds = corpus.sentence_bounds[is_in_document].clip(max=stable_end)
        sentences = tuple(
            corpus.vocabulary.get_words(corpus.ids[sentence_start:sentence_end])
            for sentence_start, sentence_end in itertools.pairwise(bounds)
            if sentence_start < sentence_end
        )
        if sentences:
            is_complete = not is_truncated or bool(end_token < stable_end)
            previews.append(DocumentPreview(corpus.get_document_name(document), sentences, is_complete))
    return previews

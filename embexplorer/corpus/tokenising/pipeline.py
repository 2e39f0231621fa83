"""The tokeniser: finds spans, then sentence and document boundaries, then assigns word ids."""

import itertools
from dataclasses import replace
from functools import lru_cache

import numpy as np

from embexplorer.core import progress
from embexplorer.core.arrays import compute_bounds, concatenate_ranges
from embexplorer.core.mapped_memory import map_array, release_pages
from embexplorer.core.memory import require_memory
from embexplorer.core.messages import Message
from embexplorer.core.parallel.thread_pool import split_range
from embexplorer.corpus.reading import Reading
from embexplorer.corpus.text_buffer import Text, TextBuffer
from embexplorer.corpus.tokenising.boundaries import find_boundaries
from embexplorer.corpus.tokenising.characters import CHUNK_BYTES, UNSPACED
from embexplorer.corpus.tokenising.context_rules import classify_text, demote_periods, split_elisions
from embexplorer.corpus.tokenising.interning import SEPARATOR, decode_spans, intern_spans
from embexplorer.corpus.tokenising.layout import TextLayout, detect_layout
from embexplorer.corpus.tokenising.segmenter import merge_wrapped_runs, segment_runs
from embexplorer.corpus.tokenising.spans import find_spans, split_into_characters
from embexplorer.corpus.tokenising.tokens import PhraseList, Tokens, build_vocabulary
from embexplorer.corpus.tokenising.trie import Trie
from embexplorer.corpus.tokenising.user_lists import get_listed_words, get_preferred_spellings
from embexplorer.corpus.tokenising.word_forms import normalise_words
from embexplorer.corpus.vocabulary import NUMBER_TOKEN, SPACE_TOKEN, Vocabulary, is_number

# The peak memory for each byte of text: its class, and its share of the spans and ids.
_WORD_MEMORY_FACTOR = 3
_CHARACTER_MEMORY_FACTOR = 18
_MIN_CHECKED_BYTES = 1 << 16  # a typed sentence is not worth a system call


def tokenise_texts(
    texts: TextBuffer, reading: Reading, layout: TextLayout | None = None
) -> tuple[Vocabulary, Tokens]:
    """Tokenise `texts` with `reading`. The returned token ids index the returned vocabulary.

    `layout` is detected if it is None. For an excerpt, pass the layout of the complete text.
    """
    _require_tokenising_memory(texts, reading)
    tokens = _find_tokens(texts, reading, layout)
    tokens = _apply_user_lists(tokens, reading)
    tokens = _apply_number_mode(tokens, reading)
    vocabulary = build_vocabulary(tokens.words, tokens.ids, reading.language)
    return vocabulary, replace(tokens, ids=map_array(tokens.ids), spans=map_array(tokens.spans))


def tokenise_sentences(text: str, reading: Reading) -> list[list[str]]:
    """Return the words of each sentence of the short `text`, tokenised like a corpus with `reading`."""
    with progress.Progress().activate():  # keeps this short task out of the caller's progress
        vocabulary, tokens = tokenise_texts(TextBuffer.from_texts("", [Text("", text)]), reading)
    sentence_ranges = itertools.pairwise(tokens.sentence_bounds)
    return [list(vocabulary.get_words(tokens.ids[start:end])) for start, end in sentence_ranges]


def tokenise_words(text: str, reading: Reading) -> list[str]:
    """Return the words of the short `text`, tokenised like a corpus with `reading`."""
    return list(itertools.chain.from_iterable(tokenise_sentences(text, reading)))


def _require_tokenising_memory(texts: TextBuffer, reading: Reading) -> None:
    if len(texts.data) >= _MIN_CHECKED_BYTES:
        factor = _CHARACTER_MEMORY_FACTOR if reading.tokens == "characters" else _WORD_MEMORY_FACTOR
        require_memory(
            factor * len(texts.data),
            Message("Tokenising {name}", name=texts.name),
            Message("Close other programs, or open a part of it."),
        )


def _find_tokens(texts: TextBuffer, reading: Reading, layout: TextLayout | None) -> Tokens:
    """Return the normalised tokens of `texts`, before phrases, spellings and numbers are merged."""
    progress.start_stage(Message("Finding words"))
    spans, sentence_bounds, document_bounds = _split_texts(texts, reading, layout)

    progress.start_stage(Message("Counting words"))
    ids, unique_spans = intern_spans(texts.array, spans)
    words: list[str] = []
    for batch in decode_spans(texts.array, unique_spans):
        progress.check_cancelled()
        words += normalise_words(batch, reading)
    tokens = Tokens([], ids, spans, sentence_bounds, document_bounds)
    return tokens.rename_words([word or SPACE_TOKEN for word in words])


def _split_texts(
    texts: TextBuffer, reading: Reading, layout: TextLayout | None
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return (spans, sentence_bounds, document_bounds) for `texts`."""
    classes = classify_text(texts, reading)
    layout = layout or detect_layout(texts, classes)
    spans = find_spans(texts, classes, reading.tokens == "whitespace", reading.keep_punctuation)
    release_pages(texts.array)  # the next steps copy the spans, and read little of the text
    if reading.tokens == "words" and _has_unspaced_letters(classes):
        if "lines" not in (reading.sentences, reading.documents):
            spans = merge_wrapped_runs(texts, classes, spans, layout.is_wrapped)
        spans = segment_runs(texts, classes, spans, reading)
    if reading.tokens == "words":
        spans = split_elisions(texts.array, classes, spans, reading.language_rules)
    demote_periods(texts.array, classes, spans, reading)
    sentence_bounds, document_bounds = find_boundaries(texts, classes, spans, layout, reading)
    if reading.tokens != "characters":
        return spans, sentence_bounds, document_bounds
    starts_sentence = np.zeros(len(spans) + 1, bool)
    starts_sentence[sentence_bounds] = True
    spans, first_characters = split_into_characters(texts.array, classes, spans, starts_sentence)
    return spans, first_characters[sentence_bounds], first_characters[document_bounds]


def _has_unspaced_letters(classes: np.ndarray) -> bool:
    return any(UNSPACED in classes[start:end] for start, end in split_range(len(classes), CHUNK_BYTES))


def _apply_user_lists(tokens: Tokens, reading: Reading) -> Tokens:
    """Merge the phrases and the spelling variants that `reading` lists."""
    if reading.tokens == "characters" or not get_listed_words(reading):
        return tokens
    preferred_spellings = get_preferred_spellings(reading)
    tokens = tokens.merge_phrases(_split_phrases(reading))
    return tokens.rename_words([preferred_spellings.get(word, word) for word in tokens.words])


def _apply_number_mode(tokens: Tokens, reading: Reading) -> Tokens:
    """Keep, merge or drop numbers according to `reading.numbers`."""
    if reading.numbers == "merge":
        return tokens.rename_words([NUMBER_TOKEN if is_number(word) else word for word in tokens.words])
    if reading.numbers == "drop":
        return tokens.select_tokens(~np.fromiter(map(is_number, tokens.words), bool)[tokens.ids])
    return tokens


@lru_cache(maxsize=8)
def _split_phrases(reading: Reading) -> PhraseList:
    """Return the listed words that tokenise as several words, the longest first."""
    listed_words = get_listed_words(reading)
    # All entries are tokenised as one text, each on a line that starts with SEPARATOR.
    content = SEPARATOR + f"\n{SEPARATOR}".join(listed_words.values())
    texts = TextBuffer.from_texts("", [Text("", content)])
    with progress.Progress().activate():
        parts = _find_tokens(texts, reading, TextLayout(np.zeros(1, bool), has_paragraphs=False))
    entry_offsets = np.append(np.flatnonzero(texts.array == ord(SEPARATOR)), len(texts.data))
    bounds = np.searchsorted(parts.spans[:, 0], entry_offsets)
    lengths = np.diff(bounds)
    entries = np.argsort(-lengths, kind="stable")[: np.count_nonzero(lengths > 1)]
    symbols = parts.ids[concatenate_ranges(bounds[entries], bounds[entries + 1])]
    words = list(listed_words)
    return PhraseList(
        [words[entry] for entry in entries.tolist()],
        {part: part_id for part_id, part in enumerate(parts.words)},
        Trie.from_sequences(symbols, compute_bounds(lengths[entries])),
    )

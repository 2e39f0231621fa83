"""The user's lists of stop words, phrases and spelling variants, normalised like the words of a corpus."""

import itertools
import re
from collections.abc import Iterable
from functools import lru_cache

from embexplorer.corpus.reading import Reading
from embexplorer.corpus.stop_lists import LANGUAGE_STOP_LIST, get_stop_list
from embexplorer.corpus.tokenising.characters import MARK, UNSPACED, classify_character
from embexplorer.corpus.tokenising.interning import SEPARATOR
from embexplorer.corpus.tokenising.word_forms import convert_script, normalise_words

_VARIANT_SEPARATOR = re.compile("[=＝,，、\t]")


def normalise_word(text: str, reading: Reading) -> str:
    """Return `text` as one word, in the form that a corpus tokenised with `reading` would list it."""
    (word,) = _normalise_entries([text], reading)
    return get_preferred_spellings(reading).get(word, word)


@lru_cache(maxsize=8)
def get_stop_words(reading: Reading) -> frozenset[str]:
    """Return the stop words of `reading`, in the form that a corpus would list them."""
    entries = set(reading.stop_words)
    if LANGUAGE_STOP_LIST in entries:
        entries = entries - {LANGUAGE_STOP_LIST} | get_stop_list(reading.language)
    preferred_spellings = get_preferred_spellings(reading)
    return frozenset(preferred_spellings.get(word, word) for word in _normalise_entries(entries, reading))


@lru_cache(maxsize=8)
def get_preferred_spellings(reading: Reading) -> dict[str, str]:
    """Return the mapping from each variant in `reading.spellings` to the first variant of its group."""
    preferred_spellings = {}
    for group in reading.spellings:
        variants = list(filter(None, _normalise_entries(_VARIANT_SEPARATOR.split(group), reading)))
        for variant in variants:
            preferred_spellings[variant] = variants[0]
    return preferred_spellings


@lru_cache(maxsize=8)
def get_listed_words(reading: Reading) -> dict[str, str]:
    """Return the distinct phrases and spelling variants of `reading`. Each must become one token.

    Each normalised word maps to the text whose tokens it replaces. That is the word itself unless
    `reading.lemmas` is set, since a lemma can depend on the case in which the entry was written.
    """
    entries = [
        *reading.phrases,
        *itertools.chain.from_iterable(map(_VARIANT_SEPARATOR.split, reading.spellings)),
    ]
    words = _normalise_entries(entries, reading)
    texts = [entry.replace(SEPARATOR, " ") for entry in entries] if reading.lemmas else words
    listed_words = dict(zip(words, texts, strict=True))
    listed_words.pop("", None)
    return listed_words


@lru_cache(maxsize=8)
def get_protected_runs(reading: Reading) -> tuple[str, ...]:
    """Return the runs of unspaced letters in the listed words, which the segmenter must not split."""
    words = list(itertools.filterfalse(str.isascii, get_listed_words(reading)))
    if reading.chinese_script != "keep":  # the text can spell a word in either script
        words += [convert_script(word, script) for script in ("simplified", "traditional") for word in words]
        words += reading.phrases
    text = " ".join(words)
    separators = {ord(character): " " for character in set(text) if not _is_unspaced_or_mark(character)}
    return tuple(text.translate(separators).split())


def _is_unspaced_or_mark(character: str) -> bool:
    return classify_character(character) in (UNSPACED, MARK)


def _normalise_entries(entries: Iterable[str], reading: Reading) -> list[str]:
    """Collapse the white space in each of `entries`, and normalise it as a word."""
    separated_entries = [entry.replace(SEPARATOR, " ") for entry in entries]
    batch = " ".join(SEPARATOR.join(separated_entries).split())
    batch = batch.replace(f" {SEPARATOR}", SEPARATOR).replace(f"{SEPARATOR} ", SEPARATOR)
    return normalise_words(batch, reading) if separated_entries else []

"""Search by pattern: words in a row, wildcards, alternatives, and strings of unspaced scripts."""

import fnmatch
import glob
import itertools
import re
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from embexplorer.core import progress
from embexplorer.core.arrays import compute_bounds, concatenate_ranges
from embexplorer.core.cache import cache_recent, cache_result
from embexplorer.core.errors import UserError
from embexplorer.core.messages import Message
from embexplorer.corpus.concordance import Concordance, get_token_positions
from embexplorer.corpus.corpus import Corpus
from embexplorer.corpus.lookup import ENTRY_SEPARATOR
from embexplorer.corpus.tokenising.characters import MARK, UNSPACED, classify_character
from embexplorer.corpus.tokenising.pipeline import tokenise_words
from embexplorer.corpus.tokenising.user_lists import get_preferred_spellings, normalise_word
from embexplorer.corpus.vocabulary import Vocabulary

MAX_ALTERNATIVES = 200
MAX_ALTERNATIVE_LENGTH = 200  # characters

_WILDCARD = "*"
_WILDCARD_LETTER = "ǂ"  # replaces the wildcard during tokenisation, which would discard an asterisk
_OPERATORS = str.maketrans("＊｜（）“”", '*|()""')
_ALTERNATIVE_GROUP = re.compile(r"\(([^()]*\|[^()]*)\)")
_MAX_MERGED_WORDS = 2000  # for more words, a scan of the corpus is faster than merging their positions


class _Atom(NamedTuple):
    """A part of a pattern that no token boundary can divide: a word, or one unspaced letter."""

    text: str
    is_joined: bool = False  # it continues the previous atom's string, with or without a token boundary
    is_unspaced: bool = False  # its string may start and end inside a token


@cache_recent
def find_pattern(corpus: Corpus, pattern: str) -> Concordance:
    """Return the hits of `pattern` in corpus order. A hit is within one sentence, and not inside another hit.

    `*` is any letters within a word, or alone any word. `|` separates alternatives, of the whole pattern or
    within parentheses. Unspaced text matches regardless of word boundaries, unless it is in double quotes.
    """
    alternatives = [_parse_alternative(corpus, text) for text in _expand_alternatives(pattern)]
    alternatives = [atoms for atoms in alternatives if atoms]
    if not alternatives:
        raise UserError(Message("Give a word to find."))
    matches = [match for atoms in alternatives for match in _match_atoms(corpus, atoms)]
    first_tokens, last_tokens = _merge_matches(matches)
    hits = Concordance(corpus, first_tokens, last_tokens)
    highlight = _compile_highlight(alternatives)
    return hits if highlight is None else _narrow_hits(hits, highlight)


def split_patterns(text: str) -> list[str]:
    """Split the typed list `text` into distinct patterns, at commas other than that in 1,000."""
    entries = (entry.strip() for entry in ENTRY_SEPARATOR.split(text))
    return list(dict.fromkeys(filter(None, entries)))


def _expand_alternatives(pattern: str) -> list[str]:
    """Return the alternatives of `pattern`: "a (b|c)|d" -> ["a b", "a c", "d"]."""
    pending = [pattern.translate(_OPERATORS)]
    alternatives: dict[str, None] = {}
    expansion_count = 0
    while pending:
        text = pending.pop()
        if group := _ALTERNATIVE_GROUP.search(text):
            pending += [
                text[: group.start()] + option + text[group.end() :] for option in group[1].split("|")
            ]
        else:
            alternatives |= dict.fromkeys(part.strip() for part in text.split("|"))
            expansion_count += 1
        if max(expansion_count + len(pending), len(alternatives)) > MAX_ALTERNATIVES:
            raise UserError(
                Message("A pattern may have at most {limit} alternatives.", limit=MAX_ALTERNATIVES)
            )
    if (length := max(map(len, alternatives))) > MAX_ALTERNATIVE_LENGTH:
        raise UserError(
            Message(
                "Each alternative of a pattern may have at most {limit} characters, got {length:,}.",
                limit=MAX_ALTERNATIVE_LENGTH,
                length=length,
            )
        )
    return list(alternatives)


def _parse_alternative(corpus: Corpus, text: str) -> list[_Atom]:
    """Split `text` into atoms, normalised like the words of `corpus`."""
    text = re.sub(r"\*+", _WILDCARD, text)
    if corpus.reading.tokens == "characters":
        return _tokenise_term(corpus, text)
    is_quoted = len(text) > 2 and text[0] == text[-1] == '"' and text not in corpus.vocabulary
    atoms = []
    for term in (text[1:-1] if is_quoted else text).split():
        word = normalise_word(term, corpus.reading)
        if not is_quoted and any(classify_character(letter) == UNSPACED for letter in word):
            atoms += _split_unspaced_term(word)
        elif word in corpus.vocabulary or (word.replace(_WILDCARD, "a").isalpha() and _WILDCARD in word):
            atoms.append(_Atom(word))
        else:
            atoms += _tokenise_term(corpus, term)
    return atoms


def _tokenise_term(corpus: Corpus, term: str) -> list[_Atom]:
    words = tokenise_words(term.replace(_WILDCARD, _WILDCARD_LETTER), corpus.reading)
    return [_Atom(word.replace(_WILDCARD_LETTER, _WILDCARD)) for word in words]


def _split_unspaced_term(term: str) -> list[_Atom]:
    """Return an atom for each letter of `term`. Punctuation ends a string, as a space does."""
    atoms = []
    is_joined = False
    for letter in term:
        is_letter = letter == _WILDCARD or classify_character(letter) <= MARK
        if is_letter:
            atoms.append(_Atom(letter, is_joined, is_unspaced=True))
        is_joined = is_letter
    return atoms


def _match_atoms(corpus: Corpus, atoms: list[_Atom]) -> list[np.ndarray]:
    """Return arrays of shape (2, hits), with the first and last token of each match of `atoms`."""
    # Starting from a wildcard would visit every token, so leading ones are matched last.
    leading_count = 0
    while leading_count < len(atoms) - 1 and atoms[leading_count] == _Atom(_WILDCARD):
        leading_count += 1
    atoms = atoms[leading_count:]
    is_sentence_start = _mark_sentence_starts(corpus)

    # partial_matches[stop] holds the matches of atoms[:stop] that end at a token boundary.
    partial_matches: list[list[np.ndarray]] = [[] for _ in range(len(atoms) + 1)]
    for start, atom in enumerate(atoms):
        progress.check_cancelled()
        if start and not partial_matches[start]:
            continue
        if start:
            candidates = np.hstack(partial_matches[start])
            candidates[1] += 1
            candidates = candidates.compress(~is_sentence_start[candidates[1]], axis=1)
            if atom.is_joined:
                candidates = candidates.compress(_is_adjacent(corpus, candidates[1]), axis=1)
            next_ids = corpus.ids[candidates[1]]
        for stop in range(start + 1, len(atoms) + 1):
            word_ids = _find_word_ids(corpus, atoms, start, stop)
            if not len(word_ids):
                continue
            if start:
                matches = candidates.compress(np.isin(next_ids, word_ids, kind="table"), axis=1)
            else:
                matches = np.tile(_find_positions(corpus, word_ids), (2, 1))
            if matches.size:
                partial_matches[stop].append(matches)

    complete_matches = partial_matches[-1]
    for _ in range(leading_count):
        complete_matches = [
            matches.compress(~is_sentence_start[matches[0]], axis=1) - np.array([[1], [0]], np.uint32)
            for matches in complete_matches
        ]
    return complete_matches


def _find_word_ids(corpus: Corpus, atoms: list[_Atom], start: int, stop: int) -> np.ndarray:
    """Return the ids of the words that match atoms[start:stop] as one token, which may be a listed phrase."""
    text = atoms[start].text
    for atom in atoms[start + 1 : stop]:
        text += atom.text if atom.is_joined else f" {atom.text}"
    is_open_at_start = start == 0 and atoms[0].is_unspaced
    is_open_at_end = stop == len(atoms) and atoms[-1].is_unspaced
    text = get_preferred_spellings(corpus.reading).get(text, text)
    if is_open_at_start:
        text = _WILDCARD + text
    if is_open_at_end:
        text += _WILDCARD
    return _match_words(corpus.vocabulary, text)


def _match_words(vocabulary: Vocabulary, word_pattern: str) -> np.ndarray:
    """Return the ids of the words of `vocabulary` that match `word_pattern`, in which * is any letters."""
    if _WILDCARD not in word_pattern:
        return np.array([vocabulary.ids[word_pattern]] if word_pattern in vocabulary else [], np.int64)
    if not word_pattern.strip(_WILDCARD):
        return np.arange(len(vocabulary))
    # A search for the longest literal part in one string is much faster than a match against each word.
    joined_words, bounds = _join_words(vocabulary)
    literal = max(f"\n{word_pattern}\n".split(_WILDCARD), key=lambda part: (len(part.strip("\n")), len(part)))
    offsets = [
        match.start() + literal.startswith("\n") for match in re.finditer(re.escape(literal), joined_words)
    ]
    candidate_ids = np.unique(np.searchsorted(bounds, offsets) - 1)
    expression = _compile_word_pattern(word_pattern)
    return candidate_ids[[bool(expression.match(word)) for word in vocabulary.get_words(candidate_ids)]]


@lru_cache(maxsize=256)
def _compile_word_pattern(word_pattern: str) -> re.Pattern[str]:
    """Translate `word_pattern` with fnmatch, whose expressions cannot backtrack exponentially."""
    return re.compile(fnmatch.translate(_WILDCARD.join(map(glob.escape, word_pattern.split(_WILDCARD)))))


@cache_result
def _join_words(vocabulary: Vocabulary) -> tuple[str, np.ndarray]:
    """Return the words between line breaks, and the offset of the break before each word."""
    lengths = np.fromiter(map(len, vocabulary.words), np.int64, len(vocabulary))
    return "\n".join(["", *vocabulary.words, ""]), compute_bounds(lengths + 1)


@cache_result
def _mark_sentence_starts(corpus: Corpus) -> np.ndarray:
    """Return whether each token, and the position after the last one, starts a sentence."""
    is_sentence_start = np.zeros(corpus.token_count + 1, bool)
    is_sentence_start[corpus.sentence_bounds] = True
    return is_sentence_start


def _find_positions(corpus: Corpus, word_ids: np.ndarray) -> np.ndarray:
    """Return the ascending positions of the tokens whose id is in `word_ids`."""
    if len(word_ids) == 1:
        return get_token_positions(corpus, word_ids[0])
    if len(word_ids) <= _MAX_MERGED_WORDS:
        return np.sort(
            np.concatenate([get_token_positions(corpus, word_id) for word_id in word_ids.tolist()])
        )
    is_selected = np.zeros(len(corpus.vocabulary), bool)
    is_selected[word_ids] = True
    return np.flatnonzero(is_selected[corpus.ids]).astype(np.uint32)


def _is_adjacent(corpus: Corpus, positions: np.ndarray) -> np.ndarray:
    """Return whether at most a space or a line break precedes each of the tokens at `positions`."""
    previous_ends = corpus.spans[positions - 1, 1]
    gaps = corpus.spans[positions, 0] - previous_ends
    return (gaps == 0) | ((gaps == 1) & (corpus.texts.array[previous_ends] <= ord(" ")))


def _merge_matches(matches: list[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """Return the first and last tokens of `matches` in corpus order, without those inside another match."""
    if len(matches) == 1 and (matches[0][0, 1:] > matches[0][0, :-1]).all():
        return matches[0][0], matches[0][1]
    first_tokens, last_tokens = np.hstack([np.zeros((2, 0), np.uint32), *matches])
    # One sort key: by first token, and the longest match first.
    keys = np.sort(first_tokens.astype(np.uint64) << 32 | ~last_tokens)
    first_tokens = (keys >> 32).astype(np.uint32)
    last_tokens = ~keys.astype(np.uint32)
    is_outermost = np.ones(len(keys), bool)
    is_outermost[1:] = last_tokens[1:] > np.maximum.accumulate(last_tokens)[:-1]
    return first_tokens[is_outermost], last_tokens[is_outermost]


def _narrow_hits(hits: Concordance, highlight: re.Pattern[str]) -> Concordance:
    """Narrow `hits` to the matches of `highlight`. A word with several matches becomes as many hits."""
    word_ids, word_indices = np.unique(hits.corpus.ids[hits.first_tokens], return_inverse=True)
    words = hits.corpus.vocabulary.get_words(word_ids)
    match_counts = np.array([max(len(highlight.findall(word)), 1) for word in words], np.int64)
    repeats = np.where(hits.first_tokens == hits.last_tokens, match_counts[word_indices], 1)
    repeated_hits = hits.select_hits(np.repeat(np.arange(len(hits)), repeats))
    return replace(
        repeated_hits, highlight=highlight, ordinals=concatenate_ranges(np.zeros_like(repeats), repeats)
    )


def _compile_highlight(alternatives: list[list[_Atom]]) -> re.Pattern[str] | None:
    """Return an expression for the unspaced strings within their tokens, if all `alternatives` are such."""
    atoms = list(itertools.chain.from_iterable(alternatives))
    if any(not atom.is_unspaced or atom.text == _WILDCARD for atom in atoms):
        return None
    longest_first = sorted(alternatives, key=len, reverse=True)
    expressions = (r"\W*".join(re.escape(atom.text) for atom in atoms) for atoms in longest_first)
    return re.compile("|".join(expressions), re.IGNORECASE)

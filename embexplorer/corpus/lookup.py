"""Resolution of typed queries to vocabulary words, with a diagnosis when there is no match."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property

from embexplorer.core.errors import InsufficientText
from embexplorer.core.messages import Message, PluralMessage, join_messages
from embexplorer.corpus.reading import Reading
from embexplorer.corpus.tokenising.characters import normalise_text
from embexplorer.corpus.tokenising.pipeline import tokenise_words
from embexplorer.corpus.tokenising.user_lists import get_stop_words, normalise_word
from embexplorer.corpus.vocabulary import Vocabulary

ENTRY_SEPARATOR = re.compile(r"(?<!\d),|,(?!\d{3})|[，、;；\n]")  # not the comma in 1,000
_ARITHMETIC_OPERATOR = re.compile("[-+−＋－]")


class UnknownWord(InsufficientText):
    """A query matches no word. `reason` explains why, and `suggestions` lists similar words."""

    def __init__(self, reason: Message, suggestions: Iterable[str] = ()) -> None:
        self.reason = reason
        self.suggestions = tuple(suggestions)
        message = reason
        if self.suggestions:
            hint = Message("Near spellings: {words}.", words=", ".join(self.suggestions))
            message = join_messages([reason, hint])
        super().__init__(message)


@dataclass(frozen=True, eq=False)
class Lookup:
    """Finds the words of `vocabulary` from queries, which are normalised according to `reading`."""

    vocabulary: Vocabulary
    reading: Reading = field(default_factory=Reading)
    corpus_vocabulary: Vocabulary | None = None  # before filtering; None for a table or a vector file

    def find_word(self, query: str) -> str | None:
        """Return the word that matches `query`, or None."""
        query = query.strip()
        candidates = (
            query,
            normalise_word(query, self.reading),
            normalise_word(query.replace("_", " "), self.reading),
        )
        for candidate in candidates:
            if candidate in self.vocabulary:
                return candidate
        if self.corpus_vocabulary is None:  # the words of a table or a vector file are not normalised
            return self._words_by_match_key.get(_to_match_key(query))
        return None

    def require_word(self, query: str) -> str:
        """Return the word that matches `query`, ignoring surrounding punctuation, or raise UnknownWord."""
        if word := self.find_word(query):
            return word
        tokens = tokenise_words(query, self.reading)
        if len(tokens) != 1:
            raise self._create_error(normalise_word(query, self.reading), tokens)
        if word := self.find_word(tokens[0]):
            return word
        raise self._create_error(tokens[0], tokens)

    def require_words(self, queries: Iterable[str] | str) -> list[str]:
        """Return the word for each of `queries`, or raise one UnknownWord that covers all failures.

        A single string is first split with `split_entries`.
        """
        words = []
        errors = []
        for query in self.split_entries(queries) if isinstance(queries, str) else queries:
            try:
                words.append(self.require_word(query))
            except UnknownWord as error:
                errors.append(error)
        if errors:
            raise UnknownWord(join_messages([error.reason for error in errors]), errors[0].suggestions)
        return words

    def split_entries(self, text: str) -> list[str]:
        """Split the typed list `text` at commas, then at spaces within entries that match no word."""
        entries = []
        for entry in filter(str.strip, ENTRY_SEPARATOR.split(text)):
            if self.find_word(entry):
                entries.append(entry.strip())
            else:
                entries.extend(entry.split())
        return entries

    def replace_unknown_word(self, text: str, word: str) -> str:
        """Return the typed list or expression `text` with its first unknown entry replaced by `word`."""
        listed_text = _ARITHMETIC_OPERATOR.sub(",", text)  # has the same offsets
        end = 0
        for entry in self.split_entries(listed_text):
            start = listed_text.index(entry, end)
            end = start + len(entry)
            if not self.find_word(entry):
                return text[:start] + word + text[end:]
        return text

    def _create_error(self, word: str, tokens: list[str]) -> UnknownWord:
        """Diagnose why the normalised query `word`, which tokenises as `tokens`, has no match."""
        count = self.corpus_vocabulary.get_count(word) if self.corpus_vocabulary else 0
        suggestions = self.vocabulary.find_similar_spellings(word)
        if not word:
            reason = Message("Type a word.")
        elif count and word in get_stop_words(self.reading):
            reason = Message(
                "“{word}” is a stop word, so it was left out. Take it off the list to see it.", word=word
            )
        elif count:
            reason = PluralMessage(
                "“{word}” is too rare: it occurs once. Lower the minimum count to {count:,} to see it.",
                "“{word}” is too rare: it occurs {count:,} times. "
                "Lower the minimum count to {count:,} to see it.",
                int(count),
                word=word,
            )
        elif not self.corpus_vocabulary:
            reason = Message("“{word}” does not occur in the vocabulary.", word=word)
        elif len(tokens) > 1:
            reason = Message(
                "“{word}” is read as {token_count} tokens ({tokens}). List it as a phrase to keep it whole.",
                word=word,
                token_count=len(tokens),
                tokens=" | ".join(tokens),
            )
            suggestions = [token for token in tokens if token in self.vocabulary] + suggestions
        else:
            reason = Message("“{word}” does not occur in the corpus.", word=word)
        return UnknownWord(reason, dict.fromkeys(suggestions))

    @cached_property
    def _words_by_match_key(self) -> dict[str, str]:
        """The mapping from match key to the first word that has that key."""
        words = self.vocabulary.words[::-1]
        # Normalising one joined string is much faster. A NUL inside a word would misalign the split.
        joined = "\0".join([word.replace("\0", "") for word in words])
        return dict(zip(_to_match_key(joined).split("\0"), words, strict=False))


def _to_match_key(text: str) -> str:
    """Normalise `text` to lower case, with spaces for underscores."""
    return normalise_text(text).replace("_", " ")

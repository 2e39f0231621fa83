"""The built-in lists of function words."""

from functools import cache
from importlib import resources

from embexplorer.corpus.languages import OTHER_LANGUAGE, get_language_rules

LANGUAGE_STOP_LIST = "<language>"  # an entry of Reading.stop_words that stands for the language's own list


def _load_stop_list(language: str) -> tuple[str, ...]:
    resource = resources.files("embexplorer.resources") / "stop-words" / f"{language}.txt"
    return tuple(resource.read_text(encoding="utf-8").split())


STOP_LISTS = {language: _load_stop_list(language) for language in ("english", "chinese")}
FUNCTION_WORDS = frozenset(word for words in STOP_LISTS.values() for word in words)


@cache
def get_stop_list(language: str | None) -> frozenset[str]:
    """Return the function words for the code `language`. English, Chinese and None share FUNCTION_WORDS."""
    if language in ("en", "zh", OTHER_LANGUAGE, None):
        return FUNCTION_WORDS
    import stopwordsiso

    rules = get_language_rules(language)
    elided_words = {f"{word}'" for word in rules.elisions}
    words = stopwordsiso.stopwords(language or "") | rules.extra_stop_words | elided_words
    return frozenset(words - rules.content_words)

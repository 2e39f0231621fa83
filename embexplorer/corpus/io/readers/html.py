"""The reader for HTML: the visible text, without navigation and scripts."""

import math
import re
from collections import Counter
from collections.abc import Mapping

from embexplorer.corpus.io.input_file import InputFile
from embexplorer.corpus.io.readers.markup import ElementRole, TextBuilder, index_roles_by_tag
from embexplorer.corpus.text_buffer import Text

_ROLES_BY_TAG = index_roles_by_tag(
    {
        ElementRole.WORD: "td th img button label",
        ElementRole.LINE: "br li dt dd tr option",
        ElementRole.PARAGRAPH: (
            "p div h1 h2 h3 h4 h5 h6 ul ol dl table caption blockquote figure figcaption hr address "
            "article section main aside header footer form fieldset details summary center"
        ),
        ElementRole.VERBATIM: "pre",
        # <head> is not listed: without its optional end tag, it can enclose the whole page.
        ElementRole.IGNORED: "title script style noscript template nav svg iframe xml rt rp",
    }
)
_HIDING_STYLE_PATTERN = re.compile(r"display\s*:\s*none", re.IGNORECASE)
# The tags whose start implies the end of an open element, where libxml2 does not know the rule.
_IMPLIED_END_TAGS = {
    "rt": {"rb", "rt", "rp"},
    "rp": {"rb", "rt", "rp"},
    "p": {tag for tag, role in _ROLES_BY_TAG.items() if role is ElementRole.PARAGRAPH},
    "nav": {"main"},
}
# libxml2 compares each stray end tag with every open element, so deeper markup is read without such tags.
_MAX_UNFILTERED_DEPTH = 500
_MARKUP_PATTERN = re.compile(
    rb"<!--.*?(?:-->|\Z)|<(script|style)\b.*?(?:</\1|\Z)|<(?P<end>/)?(?P<tag>[a-z][^\s/<>]*+)[^<>]*+>",
    re.IGNORECASE | re.DOTALL,
)


def read_html(file: InputFile) -> Text:
    """Return the visible text of the HTML `file`."""
    return parse_html(file.name, file.read_utf8())


def parse_html(name: str, markup: bytes) -> Text:
    """Return the visible text of the UTF-8 `markup` as a text called `name`, with its title as metadata."""
    try:
        target = _run_parser(markup, _MAX_UNFILTERED_DEPTH)
    except _DepthError:
        target = _run_parser(_remove_stray_end_tags(markup), math.inf)
    title = " ".join(target.title.split())
    return Text(name, target.builder.build_text(), {"title": title} if title else {})


class _DepthError(Exception):
    """The markup is nested more deeply than the parser's target allows."""


def _run_parser(markup: bytes, max_depth: float) -> "_ParserTarget":
    from lxml import etree

    target = _ParserTarget(max_depth)
    if markup.strip():
        etree.fromstring(markup, etree.HTMLParser(encoding="utf-8", huge_tree=True, target=target))
    return target


def _remove_stray_end_tags(markup: bytes) -> bytes:
    """Return `markup` without the end tags that outnumber the earlier start tags of their name."""
    open_counts = Counter[bytes]()

    def filter_tag(match: re.Match[bytes]) -> bytes:
        if match["tag"]:
            tag = match["tag"].lower()
            if match["end"] and not open_counts[tag]:
                return b""
            open_counts[tag] += -1 if match["end"] else 1
        return match[0]

    return _MARKUP_PATTERN.sub(filter_tag, markup)


class _ParserTarget:
    """Receives the events of lxml's parser. It raises _DepthError beyond `max_depth` open elements."""

    def __init__(self, max_depth: float) -> None:
        self._max_depth = max_depth
        self.builder = TextBuilder()
        self.title = ""
        self._open_tags: list[str] = []  # "" for an element whose end was implied
        self._chunks: list[str] = []  # the parser splits character data at entities

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        self._flush_text()
        if self._open_tags and tag in _IMPLIED_END_TAGS.get(self._open_tags[-1], ()):
            self.builder.end_element()
            self._open_tags[-1] = ""
        self._open_tags.append(tag)
        if len(self._open_tags) > self._max_depth:
            raise _DepthError
        is_hidden = "hidden" in attributes or _HIDING_STYLE_PATTERN.search(attributes.get("style", ""))
        if is_hidden and tag not in ("html", "body"):  # scripts reveal a hidden page once it has loaded
            self.builder.start_element(ElementRole.IGNORED)
        else:
            self.builder.start_element(_ROLES_BY_TAG.get(tag, ElementRole.INLINE))

    def end(self, tag: str) -> None:
        self._flush_text()
        if self._open_tags and self._open_tags.pop():
            self.builder.end_element()

    def data(self, text: str) -> None:
        self._chunks.append(text)

    def close(self) -> None:
        self._flush_text()

    def _flush_text(self) -> None:
        text = "".join(self._chunks)
        self._chunks.clear()
        if not self.title and self._open_tags[-1:] == ["title"]:
            self.title = text
        self.builder.append_text(text)

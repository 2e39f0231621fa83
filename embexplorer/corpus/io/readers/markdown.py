"""The reader for Markdown."""

import html
import re
from functools import cache
from itertools import pairwise
from typing import Any

from embexplorer.core import progress
from embexplorer.corpus.io.input_file import InputFile
from embexplorer.corpus.io.readers.html import parse_html
from embexplorer.corpus.text_buffer import Text

_FRONT_MATTER_PATTERN = re.compile(
    r"\A\s*+(?:---[^\S\n]*+\n[\w-]+:.*?\n---|\+\+\+[^\S\n]*+\n.*?\n\+\+\+)[^\S\n]*+\n", re.DOTALL
)
# In HTML, each of these consumes all text up to its end tag.
_RAW_TAGS = "script|style|textarea|title|iframe|xmp|plaintext|noscript|noembed|noframes|template|nav|svg"
_RAW_START_PATTERN = re.compile(rf"<(?:({_RAW_TAGS})(?![\w-])|!--)", re.IGNORECASE)
_RAW_END_PATTERN = re.compile(rf"</({_RAW_TAGS})\s*>|-->", re.IGNORECASE)
_MAX_NESTING = 60  # markdown-it discards the rest of the input at this level


def read_markdown(file: InputFile) -> Text:
    """Return the text of the Markdown `file` without front matter, fenced code or link targets."""
    return parse_markdown(file.name, _FRONT_MATTER_PATTERN.sub("", file.read_text()))


def parse_markdown(name: str, markdown: str) -> Text:
    """Return the prose of `markdown` as a text called `name`."""
    markdown = markdown.replace("\u00a0", " ")  # pasted text has these after "#" and list markers
    markup = _get_parser().render(_disable_unclosed_tags(markdown).removesuffix("\n") + "\n")
    # Rendering escapes the end tags in code, which can leave more start tags unclosed.
    return parse_html(name, _disable_unclosed_tags(markup).encode(errors="replace"))


def _disable_unclosed_tags(markup: str) -> str:
    """Return `markup` with a space after the "<" of each comment or raw text element that is not closed."""
    open_offsets: dict[str, int] = {}
    unclosed_offsets = []
    matches = [*_RAW_START_PATTERN.finditer(markup), *_RAW_END_PATTERN.finditer(markup)]
    for match in sorted(matches, key=re.Match.start):
        tag = (match[1] or "").lower()
        previous_offset = open_offsets.pop(tag, None)
        if match.re is _RAW_START_PATTERN:
            open_offsets[tag] = match.start() + 1
            if previous_offset is not None:
                unclosed_offsets.append(previous_offset)
    bounds = [0, *sorted([*unclosed_offsets, *open_offsets.values()]), len(markup)]
    return " ".join(markup[start:end] for start, end in pairwise(bounds))


@cache
def _get_parser() -> Any:
    from markdown_it import MarkdownIt

    parser = MarkdownIt("commonmark", {"maxNesting": _MAX_NESTING}).enable(["table", "strikethrough"])
    parser.add_render_rule("fence", _render_fence)
    parser.block.ruler.before("table", "cancel", _check_cancelled)
    parser.block.ruler.before("table", "flatten", _parse_deep_block)
    parser.inline.ruler.before("text", "cancel", _check_cancelled)
    return parser


def _render_fence(_renderer: Any, tokens: Any, index: int, *_: Any) -> str:
    """Omit fenced code. A fence that is never closed encloses the remaining prose, so that is retained."""
    token = tokens[index]
    is_closed = token.map[1] - token.map[0] == token.content.count("\n") + 2
    return "" if is_closed else f"<pre>{html.escape(token.content)}</pre>"


def _parse_deep_block(state: Any, start_line: int, end_line: int, is_silent: bool) -> bool:
    """A parser rule that reads a block as a paragraph if one more list would reach _MAX_NESTING."""
    if state.level < _MAX_NESTING - 3:
        return False
    from markdown_it.rules_block import paragraph

    return paragraph(state, start_line, end_line, is_silent)


def _check_cancelled(*_: Any) -> bool:
    """A parser rule that never matches. The parser tries it at every step, which allows cancellation."""
    progress.check_cancelled()
    return False

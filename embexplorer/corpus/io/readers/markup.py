"""Extraction of running text from an HTML or XML element tree."""

import re
from collections.abc import Callable, Mapping
from enum import Enum, auto
from typing import Any

from embexplorer.core import progress


class ElementRole(Enum):
    """How an element's content is separated from the surrounding text."""

    INLINE = auto()
    WORD = auto()  # a space on each side
    LINE = auto()
    PARAGRAPH = auto()
    VERBATIM = auto()  # a paragraph that keeps its line breaks
    IGNORED = auto()
    JOINER = auto()  # a line break inside a word: the white space and the hyphen around it are removed


_SEPARATORS = {
    ElementRole.WORD: " ",
    ElementRole.LINE: "\n",
    ElementRole.PARAGRAPH: "\n\n",
    ElementRole.VERBATIM: "\n\n",
}
_SEPARATOR_PRECEDENCE = ("", " ", "\n", "\n\n")
_WHITESPACE_PATTERN = re.compile(r"[ \t\r]*\n[ \t\r\n]*|[ \t\r]{2,}")
_CJK_LINE_BREAK_PATTERN = re.compile(r"(?<=[\u3000-\u9fff\uff00-\uff65])\n(?=[\u3000-\u9fff\uff00-\uff65])")


class TextBuilder:
    """Builds running text from the start, text and end events of a markup parser, in linear time.

    Line breaks in the markup are treated as spaces, except in VERBATIM elements.
    """

    def __init__(self) -> None:
        self._segments: list[str] = []
        self._roles: list[ElementRole] = []
        self._ignored_depth = 0
        self._verbatim_depth = 0
        self._separator = ""  # the strongest separator since the last segment
        self._is_joining = False

    def start_element(self, role: ElementRole) -> None:
        """Open an element that has `role`."""
        progress.check_cancelled()
        self._roles.append(role)
        self._cross_boundary(role, 1)

    def end_element(self) -> None:
        """Close the innermost open element."""
        if self._roles:
            self._cross_boundary(self._roles.pop(), -1)

    def append_text(self, text: str | None) -> None:
        """Add the character data `text` to the innermost open element."""
        if not text or self._ignored_depth:
            return
        if not self._verbatim_depth and ("\n" in text or "  " in text):
            text = _WHITESPACE_PATTERN.sub(lambda match: "\n" if "\n" in match[0] else " ", text)
            text = _CJK_LINE_BREAK_PATTERN.sub("", text).replace("\n", " ")
        if self._separator or self._is_joining:
            if text.isspace():
                return
            text = self._separator + text.lstrip(" ")
            self._separator = ""
            self._is_joining = False
        self._segments.append(text)

    def build_text(self) -> str:
        """Return the text so far."""
        return "".join(self._segments).strip()

    def _cross_boundary(self, role: ElementRole, depth_change: int) -> None:
        if role is ElementRole.IGNORED:
            self._ignored_depth += depth_change
        elif role is ElementRole.VERBATIM:
            self._verbatim_depth += depth_change
        if self._ignored_depth:
            return
        if role in _SEPARATORS:
            self._separator = max(self._separator, _SEPARATORS[role], key=_SEPARATOR_PRECEDENCE.index)
        elif role is ElementRole.JOINER and not self._is_joining:
            self._is_joining = True
            while self._segments and self._segments[-1].isspace():
                self._segments.pop()
            if self._segments:
                self._segments[-1] = self._segments[-1].rstrip().rstrip("-‐¬\u00ad")


def extract_text(root: Any, get_role: Callable[[Any], ElementRole]) -> str:
    """Return the text of the lxml element `root`, with separators according to `get_role(element)`."""
    from lxml import etree

    builder = TextBuilder()
    for event, element in etree.iterwalk(root, events=("start", "end")):
        if event == "start":
            builder.start_element(get_role(element) if isinstance(element.tag, str) else ElementRole.IGNORED)
            builder.append_text(element.text)
        else:
            builder.end_element()
            if element is not root:
                builder.append_text(element.tail)
    return builder.build_text()


def parse_xml(markup: bytes, encoding: str | None = None) -> Any:
    """Return the root element of `markup`, or raise XMLSyntaxError. External entities are never loaded."""
    from lxml import etree

    parser = etree.XMLParser(
        encoding=encoding, remove_comments=True, remove_pis=True, resolve_entities="internal", huge_tree=True
    )
    return etree.fromstring(markup, parser)


def get_local_name(element: Any) -> str:
    """Return the tag of `element` without its namespace."""
    return element.tag.rpartition("}")[2]


def get_attribute(element: Any, local_name: str) -> str | None:
    """Return the attribute of `element` called `local_name` in any namespace, or None."""
    return next((value for name, value in element.items() if name.rpartition("}")[2] == local_name), None)


def index_roles_by_tag(tags_by_role: Mapping[ElementRole, str]) -> dict[str, ElementRole]:
    """Invert `tags_by_role`, whose values are space-separated tag names."""
    return {tag: role for role, tags in tags_by_role.items() for tag in tags.split()}

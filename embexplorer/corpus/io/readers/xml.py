"""The reader for TEI and generic XML."""

import html
import re
from collections import Counter
from html.entities import html5
from typing import Any

from embexplorer.core.errors import UserError
from embexplorer.core.messages import Message
from embexplorer.corpus.io.input_file import InputFile
from embexplorer.corpus.io.readers.html import parse_html
from embexplorer.corpus.io.readers.json import build_record_texts
from embexplorer.corpus.io.readers.markup import (
    ElementRole,
    extract_text,
    get_local_name,
    index_roles_by_tag,
    parse_xml,
)
from embexplorer.corpus.text_buffer import Text

_TEI_ROLES_BY_TAG = index_roles_by_tag(
    {
        ElementRole.WORD: "w cell lb pb cb note",
        ElementRole.LINE: "l s item row speaker stage",
        ElementRole.PARAGRAPH: "p ab div head lg sp u list table text body front back opener closer",
        ElementRole.IGNORED: "teiHeader facsimile standOff fw del rdg figDesc",
    }
)
_SUPERSEDED_TAGS = ("sic", "orig", "abbr")  # in <choice>, the corrected or expanded form is used instead
_WORD_TAGS = ("w", "word", "token", "tok")
# The parts of one document, which are not records even if they repeat.
_PROSE_TAGS = {*_TEI_ROLES_BY_TAG, *_WORD_TAGS, "para", "paragraph", "line", "sec", "section", "chapter"} - {
    "item",
    "row",
    "text",
    "note",
    "body",
}
_REFERENCE_PATTERN = re.compile(rb"<!\[CDATA\[.*?(?:\]\]>|\Z)|&(?!#)(?:([\w.-]{1,40});)?", re.DOTALL)
_ENTITY_DECLARATION_PATTERN = re.compile(rb"<!ENTITY\s+([\w.-]+)")
_PARAMETER_ENTITY_PATTERN = re.compile(rb"(<!ENTITY\s+%[^<>]*>\s*)%[\w.-]+;")
_XML_DECLARATION_PATTERN = re.compile(rb"<\?xml\s[^<>]*>")


def read_xml(file: InputFile) -> Text | list[Text]:
    """Return the text of the XML `file`, or a text for each of its records or TEI documents."""
    markup = file.read_utf8().lstrip()
    root = _parse_document(markup)
    root_tag = get_local_name(root).lower()
    if root_tag == "html":
        return parse_html(file.name, markup)
    if root_tag == "teicorpus" and (documents := list(root.iter("{*}TEI", "{*}TEI.2"))):
        return [_read_tei(str(number), document) for number, document in enumerate(documents, 1)]
    if root_tag.startswith("tei"):
        return _read_tei(file.name, root)
    if records := _find_records(root):
        return build_record_texts(file, map(_extract_fields, records))
    return Text(file.name, extract_text(root, _infer_role))


def _parse_document(markup: bytes) -> Any:
    """Parse the UTF-8 `markup`, which may have several root elements or rely on an external DTD."""
    from lxml import etree

    markup = _resolve_undeclared_entities(markup)
    try:
        try:
            return parse_xml(markup, "utf-8")
        except etree.XMLSyntaxError as error:
            if error.code != etree.ErrorTypes.ERR_DOCUMENT_END:
                raise
            return parse_xml(b"<root>%b</root>" % _XML_DECLARATION_PATTERN.sub(b"", markup), "utf-8")
    except etree.XMLSyntaxError as error:
        raise UserError(Message("It is not well-formed XML: {details}.", details=error.msg)) from error


def _resolve_undeclared_entities(markup: bytes) -> bytes:
    """Replace the standard entities that external DTDs declare, such as &eacute;, and escape a bare "&"."""
    declared_names = set(_ENTITY_DECLARATION_PATTERN.findall(markup))

    def resolve_reference(match: re.Match[bytes]) -> bytes:
        if match[0].startswith(b"<") or match[1] in declared_names:
            return match[0]
        characters = html5.get(match[0][1:].decode()) if match[1] else "&"
        return html.escape(characters).encode() if characters else match[0]

    return _REFERENCE_PATTERN.sub(resolve_reference, _PARAMETER_ENTITY_PATTERN.sub(rb"\1", markup))


def _find_records(root: Any) -> list[Any]:
    """Return the repeated elements with fields that hold nearly all text of `root`, or []."""
    container = root
    while len(container) == 1:
        container = container[0]
    if not len(container):
        return []
    tag, count = Counter(child.tag for child in container).most_common(1)[0]
    records = container.findall(tag)
    if (
        count < 2
        or get_local_name(records[0]) in _PROSE_TAGS
        or _infer_role(records[0]) is ElementRole.INLINE
    ):
        return []
    has_fields = all(record.attrib or len(_extract_fields(record)) > 1 for record in records[:2])
    other_length = _count_characters(root) - sum(map(_count_characters, records))
    return records if has_fields and other_length <= 0.2 * _count_characters(root) else []


def _count_characters(element: Any) -> int:
    return sum(len(text.strip()) for text in element.itertext())


def _extract_fields(record: Any) -> dict[str, str]:
    """Return the attributes and the unique children of `record` by name, and its other content as "text"."""
    fields = {name.rpartition("}")[2]: value for name, value in record.items()}
    tag_counts = Counter(child.tag for child in record)
    field_elements = {
        child
        for child in record
        if tag_counts[child.tag] == 1
        and get_local_name(child) not in _PROSE_TAGS
        and _infer_role(child) is ElementRole.PARAGRAPH
    }
    for child in filter(field_elements.__contains__, record):
        fields[get_local_name(child)] = extract_text(child, _infer_role)
    other_text = extract_text(
        record, lambda element: ElementRole.IGNORED if element in field_elements else _infer_role(element)
    )
    if other_text:
        has_text_field = any(name.lower() in ("text", "body", "content", "description") for name in fields)
        fields["other" if has_text_field else "text"] = other_text
    return fields


def _read_tei(name: str, root: Any) -> Text:
    return Text(name, extract_text(root, _get_tei_role), _extract_tei_metadata(root))


def _extract_tei_metadata(root: Any) -> dict[str, str]:
    metadata = {}
    for tag in ("title", "author"):
        element = root.find(f".//{{*}}titleStmt/{{*}}{tag}")
        if element is not None:
            metadata[tag] = " ".join("".join(element.itertext()).split())
    return metadata


def _infer_role(element: Any) -> ElementRole:
    """Return the role of a generic XML `element`: a paragraph, unless it is in mixed content."""
    parent = element.getparent()
    previous_sibling = element.getprevious()
    adjacent_texts = [] if parent is None else [parent.text, element.tail]
    if previous_sibling is not None:
        adjacent_texts.append(previous_sibling.tail)
    if any(text and not text.isspace() for text in adjacent_texts):
        return ElementRole.INLINE if element.text or len(element) else ElementRole.WORD
    return ElementRole.WORD if get_local_name(element) in _WORD_TAGS else ElementRole.PARAGRAPH


def _get_tei_role(element: Any) -> ElementRole:
    tag = get_local_name(element)
    if element.get("break") == "no" or element.get("type") == "inWord":
        return ElementRole.JOINER
    if tag in _SUPERSEDED_TAGS and get_local_name(element.getparent()) == "choice":
        return ElementRole.IGNORED
    return _TEI_ROLES_BY_TAG.get(tag, ElementRole.INLINE)

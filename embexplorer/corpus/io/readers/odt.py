"""The reader for OpenDocument text."""

from typing import Any

from embexplorer.core.errors import UserError
from embexplorer.core.messages import Message
from embexplorer.corpus.io.input_file import InputFile
from embexplorer.corpus.io.readers.markup import (
    ElementRole,
    extract_text,
    get_attribute,
    get_local_name,
    index_roles_by_tag,
)
from embexplorer.corpus.io.readers.package import Package
from embexplorer.corpus.text_buffer import Text

_ROLES_BY_TAG = index_roles_by_tag(
    {
        ElementRole.WORD: "s tab",
        ElementRole.LINE: "line-break",
        ElementRole.PARAGRAPH: "p h",
        ElementRole.IGNORED: (
            "tracked-changes annotation note-citation ruby-text title desc binary-data table-of-content forms"
        ),
    }
)


def read_odt(file: InputFile) -> Text:
    """Return the visible text of `file` with tracked changes accepted, followed by its notes and frames."""
    from lxml import etree

    package = Package(file.data)
    manifest_name = "META-INF/manifest.xml"
    if manifest_name in package.part_names and b"encryption-data" in package.read_part(manifest_name):
        raise UserError(Message("It is protected by a password. Save a copy without one."))
    content = package.parse_part("content.xml")
    roots = [content, package.parse_part("styles.xml")] if "styles.xml" in package.part_names else [content]
    hidden_styles = {
        get_attribute(properties.getparent(), "name") or ""
        for root in roots
        for properties in root.iter("{*}text-properties")
        if _is_hidden(properties)
    }
    body = content.find("{*}body")
    hidden_elements = [
        element
        for element in body.iter("{*}span", "{*}p", "{*}h", "{*}section")
        if _is_hidden(element) or get_attribute(element, "style-name") in hidden_styles
    ]
    for element in hidden_elements:
        element.clear(keep_tail=True)
    if hidden_elements:
        file.add_note(Message("hidden text was left out."))
    etree.strip_elements(body, "{*}tracked-changes", with_tail=False)
    for element in list(body.iter("{*}note-body", "{*}text-box")):  # they would interrupt a sentence
        body.extend(element)
    return Text(file.name, extract_text(body, _get_role))


def _is_hidden(element: Any) -> bool:
    return get_attribute(element, "display") == "none"


def _get_role(element: Any) -> ElementRole:
    return _ROLES_BY_TAG.get(get_local_name(element), ElementRole.INLINE)

"""The reader for Word documents. Tags match in any namespace, because Strict files use their own."""

from collections.abc import Iterator
from typing import Any

from embexplorer.core import progress
from embexplorer.core.messages import Message
from embexplorer.corpus.io.input_file import InputFile
from embexplorer.corpus.io.readers.markup import get_attribute, get_local_name
from embexplorer.corpus.io.readers.package import Package
from embexplorer.corpus.text_buffer import Text

_REPLACEMENTS_BY_TAG = {"p": "\n\n", "br": "\n", "cr": "\n", "tab": " ", "ptab": " ", "noBreakHyphen": "-"}
# Fallback copies of text boxes, deleted text, the old position of moved text, ruby annotations, equations,
# and the formatting before a tracked change.
_OMITTED_TAGS = ("Fallback", "del", "moveFrom", "rt", "oMath", "rPrChange", "pPrChange", "tabs")


def read_docx(file: InputFile) -> Text:
    """Return the visible text of `file` with tracked changes accepted, followed by its notes."""
    from lxml import etree

    package = Package(file.data)
    relationships = package.parse_part("_rels/.rels")
    targets = [item.get("Target") for item in relationships if item.get("Type").endswith("/officeDocument")]
    document = package.parse_part(targets[0].lstrip("/"))
    hidden_styles = _find_hidden_styles(package)
    texts = []
    hidden_runs = []
    for root in _iter_stories(package, document):
        etree.strip_elements(root, *(f"{{*}}{tag}" for tag in _OMITTED_TAGS))
        for run in _find_hidden_runs(root, hidden_styles):
            hidden_runs.append(any(element.text for element in run.iter("{*}t")))
            run.clear()
        _move_text_boxes(root)
        texts.append(_join_runs(root))
    if any(hidden_runs):
        file.add_note(Message("hidden text was left out."))
    return Text(file.name, "\n\n".join(filter(None, texts)))


def _iter_stories(package: Package, document: Any) -> Iterator[Any]:
    """Yield `document`, then the footnotes and endnotes that it still refers to when iteration resumes."""
    yield document
    for tag in ("footnote", "endnote"):
        note_ids = {get_attribute(reference, "id") for reference in document.iter(f"{{*}}{tag}Reference")}
        if note_ids and f"word/{tag}s.xml" in package.part_names:
            notes = package.parse_part(f"word/{tag}s.xml")
            yield from (note for note in notes if get_attribute(note, "id") in note_ids)


def _get_value(element: Any, path: str) -> str | None:
    """Return the w:val of the property at `path` under `element`: "true" if omitted, None if no property."""
    child = element.find(path)
    return None if child is None else get_attribute(child, "val") or "true"


def _get_vanish(element: Any) -> bool | None:
    """Return whether the run or style `element` is hidden, or None if it inherits that property."""
    value = _get_value(element, "{*}rPr/{*}vanish")
    return None if value is None else value not in ("0", "false", "off")


def _find_hidden_styles(package: Package) -> set[str | None]:
    """Return the ids of the styles that hide text, directly or by inheritance."""
    if "word/styles.xml" not in package.part_names:
        return set()
    pending_ids = []
    derived_ids: dict[str | None, list[str | None]] = {}
    for style in package.parse_part("word/styles.xml").iter("{*}style"):
        style_id = get_attribute(style, "styleId") or ""
        is_hidden = _get_vanish(style)
        if is_hidden is None:
            derived_ids.setdefault(_get_value(style, "{*}basedOn"), []).append(style_id)
        elif is_hidden:
            pending_ids.append(style_id)
    hidden_ids: set[str | None] = set()
    while pending_ids:
        base_id = pending_ids.pop()
        hidden_ids.add(base_id)
        pending_ids += filter(None, derived_ids.pop(base_id, []))
    return hidden_ids


def _find_hidden_runs(root: Any, hidden_styles: set[str | None]) -> list[Any]:
    if not hidden_styles and root.find(".//{*}vanish") is None:
        return []
    hidden_runs = []
    for paragraph in root.iter("{*}p"):
        progress.check_cancelled()
        is_paragraph_hidden = _get_value(paragraph, "{*}pPr/{*}pStyle") in hidden_styles
        for run in paragraph.iter("{*}r"):
            is_hidden = _get_vanish(run)
            if is_hidden is None:
                is_hidden = is_paragraph_hidden or _get_value(run, "{*}rPr/{*}rStyle") in hidden_styles
            if is_hidden:
                hidden_runs.append(run)
    return hidden_runs


def _move_text_boxes(root: Any) -> None:
    """Move each text box after the paragraph that anchors it, so that it interrupts no sentence."""
    for text_box in reversed(list(root.iter("{*}txbxContent"))):
        paragraph = next(text_box.iterancestors("{*}p"), None)
        if paragraph is not None:
            paragraph.addnext(text_box)


def _join_runs(root: Any) -> str:
    segments = []
    for element in root.iter("{*}t", *(f"{{*}}{tag}" for tag in _REPLACEMENTS_BY_TAG)):
        progress.check_cancelled()
        segments.append(_REPLACEMENTS_BY_TAG.get(get_local_name(element)) or element.text or "")
    return "".join(segments).strip()

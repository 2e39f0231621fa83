"""The reader for EPUB books."""

import posixpath
from dataclasses import replace
from urllib.parse import unquote

from embexplorer.core.errors import UserError
from embexplorer.core.messages import Message
from embexplorer.corpus.io.import_log import ImportLog
from embexplorer.corpus.io.input_file import InputFile
from embexplorer.corpus.io.readers.html import read_html
from embexplorer.corpus.io.readers.package import Package
from embexplorer.corpus.reading import Reading
from embexplorer.corpus.text_buffer import Text


def read_epub(file: InputFile) -> Text:
    """Return the chapters of `file` in reading order, with its title and author as metadata."""
    package = Package(file.data)
    root_path = package.parse_part("META-INF/container.xml").find(".//{*}rootfile").get("full-path")
    root = package.parse_part(root_path)
    items = {item.get("id"): item for item in root.iter("{*}item")}
    encrypted_paths = _find_encrypted_paths(package)
    chapters = []
    for reference in root.iter("{*}itemref"):
        item = items[reference.get("idref")]
        path = posixpath.normpath(posixpath.join(posixpath.dirname(root_path), unquote(item.get("href"))))
        if path in encrypted_paths:
            raise UserError(Message("It is protected by DRM. Open a copy without it."))
        if path not in package.part_names:
            file.log.add_skipped(f"{file.name}/{path}", Message("The chapter is missing from the book."))
        elif "nav" not in item.get("properties", "").split() and "html" in item.get("media-type", "html"):
            chapter = replace(
                file, data=package.read_part(path), reading=Reading(), log=ImportLog(), is_only_file=False
            )
            chapters.append(read_html(chapter).to_utf8())
    fields = {"title": root.findtext(".//{*}title"), "author": root.findtext(".//{*}creator")}
    metadata = {name: " ".join(value.split()) for name, value in fields.items() if value}
    return Text(file.name, b"\n\n".join(filter(None, chapters)), metadata)


def _find_encrypted_paths(package: Package) -> set[str]:
    if "META-INF/encryption.xml" not in package.part_names:
        return set()
    references = package.parse_part("META-INF/encryption.xml").iter("{*}CipherReference")
    return {unquote(reference.get("URI", "")) for reference in references}

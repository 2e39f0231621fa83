"""Recognition of file formats by their content. The ids are those of `formats.py`."""

import io
import re
import zipfile
from typing import IO

from embexplorer.corpus.io.compression import READ_ERRORS

HEAD_BYTES = 1 << 14  # holds two rows of a vector file

_ARCHIVE_PATTERN = re.compile(
    rb"(?P<zip>PK\x03\x04)|(?P<gz>\x1f\x8b\x08)|(?P<bz2>BZh[1-9](?:1AY&SY|\x17rE8P))|(?P<xz>\xfd7zXZ\0)"
    rb"|(?P<tar>.{257}ustar(?:\0|  \0))",
    re.DOTALL,
)
_BINARY_PATTERN = re.compile(
    rb"(?:\xef\xbb\xbf)?\s{0,9}(?:(?P<pdf>%PDF-\d)|(?P<rtf>\{\\rtf))|(?P<package>PK\x03\x04)"
    rb"|(?P<office>\xd0\xcf\x11\xe0\xa1\xb1)|(?P<pickle>\x80[\x02-\x05][\x95\]}(cX]|\([dl]p\d\n)"
)
_FORMAT_IDS_BY_MEMBER = {
    "word/document.xml": "docx",
    "word/document2.xml": "docx",
    "xl/workbook.xml": "spreadsheet",
    "xl/workbook.bin": "spreadsheet",
    "ppt/presentation.xml": "office",
    "META-INF/container.xml": "epub",
}
_FORMAT_IDS_BY_MEDIA_TYPE = {
    b"application/vnd.oasis.opendocument.text": "odt",
    b"application/vnd.oasis.opendocument.spreadsheet": "spreadsheet",
    b"application/vnd.oasis.opendocument.presentation": "office",
}
_NUMBER = r"[ \t]-?\d+\.\d+(?:[eE][-+]?\d+)?"
_MAIL_HEADER = r"(?:Return-Path|Received|Message-I[Dd]|MIME-Version|Delivered-To|Content-Type): "
_HEADER_LINES = r"(?:[\w-]++:.*+\n(?:[ \t].*+\n)*+){0,40}?"
# Each matches at the start of the file; the first match wins.
_TEXT_SIGNATURES = {
    "subtitles": r"WEBVTT\b|\d+ *\n\d+:\d\d:\d\d[,.]\d+ *-->",
    "conllu": r"(?:#.*+\n)*+1(?:-\d+)?(?:\t[^\t\n]++){9}\n",
    "html": r"(?i:(?:<\?xml[^>]*+>\s*+)?(?:<!--(?s:.*?)-->\s*+)?"
    r"<(?:!doctype html|html|head|body|meta|p|div|h1)[\s>])",
    "xml": r"<\?xml\s|<TEI\b|<teiCorpus\b|<!DOCTYPE\s|<doc id=",
    "latex": r"(?:%.*+\n\s*+)*+\\(?:documentclass|documentstyle|usepackage|chapter|section|begin)\*?[\[{]",
    "notebook": r'\{\s*+"cells"\s*+:\s*+\[',
    "json_lines": r'\{"[^"\n]++" ?:.*\}\n\{"',
    "json": r'(?:\[\s*+)?\{\s*+"[^"\n]++"\s*+:',
    "mailbox": r"From \S++ .*+\n" + _HEADER_LINES + _MAIL_HEADER,
    "email": _HEADER_LINES + _MAIL_HEADER,
    "arpa": r"(?:.*+\n){0,5}?\\data\\\s++ngram ",
    "vectors": rf"\d+ \d+ *\n\S++(?:{_NUMBER}){{2}}|(?:\S++(?:{_NUMBER}){{2,}}+ ?(?:\n|\Z)){{2}}",
    "code": r"#! ?/",
    "tsv": r"(?:[^\t\n]{0,40}+\t)++(?i:text)[\t\n]|(?i:text)\t",
    "csv": r'(?:"?\w{0,40}+"?,)++"?(?i:text)"?(?:,"?\w++"?)*+\n|"?(?i:text)"?(?:,"?\w++"?)++\n',
}
_TEXT_PATTERN = re.compile("|".join(f"(?P<{name}>{pattern})" for name, pattern in _TEXT_SIGNATURES.items()))


def detect_archive_suffix(head: bytes) -> str | None:
    """Return the suffix of the archive or compression format of a file that starts with `head`, or None."""
    match = _ARCHIVE_PATTERN.match(head)
    return f".{match.lastgroup}" if match else None


def detect_binary_format(data: bytes) -> str | None:
    """Return the id of the format whose magic number starts `data`, or None."""
    match = _BINARY_PATTERN.match(data)
    format_id = match.lastgroup if match else None
    return detect_package_format(io.BytesIO(data)) if format_id == "package" else format_id


def detect_package_format(stream: IO[bytes]) -> str | None:
    """Return the id of the document format in the zip container `stream`, or None for any other content."""
    try:
        with zipfile.ZipFile(stream) as archive:
            names = set(archive.namelist())
            for name, format_id in _FORMAT_IDS_BY_MEMBER.items():
                if name in names:
                    return format_id
            with archive.open("mimetype") as member:
                return _FORMAT_IDS_BY_MEDIA_TYPE.get(member.read(100).strip())
    except (*READ_ERRORS, KeyError, ValueError):
        return None


def detect_text_format(data: bytes) -> str | None:
    """Return the id of the text format whose signature starts `data`, or None."""
    # The signatures are ASCII, so deleting NUL bytes makes them match in UTF-16 and UTF-32 too.
    head = data[:HEAD_BYTES].translate(None, b"\0\r").lstrip(b"\xef\xbb\xbf\xff\xfe \t\n")
    match = _TEXT_PATTERN.match(head.decode("ascii", "replace"))
    return match.lastgroup if match else None

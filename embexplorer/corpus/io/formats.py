"""The registry of input formats. To add one, write a module in `readers/` and list it in FORMATS."""

import mimetypes
from collections.abc import Callable
from functools import lru_cache, partial
from typing import NamedTuple

from embexplorer.core.errors import UserError
from embexplorer.core.messages import Message
from embexplorer.corpus.count_table import CountTable
from embexplorer.corpus.io.input_file import InputFile
from embexplorer.corpus.io.readers.conllu import read_conllu
from embexplorer.corpus.io.readers.delimited import read_csv, read_tsv
from embexplorer.corpus.io.readers.docx import read_docx
from embexplorer.corpus.io.readers.email import read_email
from embexplorer.corpus.io.readers.epub import read_epub
from embexplorer.corpus.io.readers.html import read_html
from embexplorer.corpus.io.readers.json import read_json
from embexplorer.corpus.io.readers.json_lines import read_json_lines
from embexplorer.corpus.io.readers.markdown import read_markdown
from embexplorer.corpus.io.readers.notebook import read_notebook
from embexplorer.corpus.io.readers.odt import read_odt
from embexplorer.corpus.io.readers.pdf import read_pdf
from embexplorer.corpus.io.readers.plain_text import read_plain_text
from embexplorer.corpus.io.readers.rtf import read_rtf
from embexplorer.corpus.io.readers.spreadsheet import read_spreadsheet
from embexplorer.corpus.io.readers.subtitles import read_subtitles
from embexplorer.corpus.io.readers.xml import read_xml
from embexplorer.corpus.io.sniffing import detect_binary_format, detect_text_format
from embexplorer.corpus.text_buffer import Text

FileContent = Text | list[Text] | CountTable  # running text, the rows of a table, or counts


class FileFormat(NamedTuple):
    """An input format and its reader."""

    format_id: str
    title: Message
    suffixes: tuple[str, ...]
    read: Callable[[InputFile], FileContent]
    is_binary: bool = False
    is_tabular: bool = False


_PLAIN_TEXT = FileFormat("text", Message("Text"), (".txt", ".text"), read_plain_text)

FORMATS = (
    _PLAIN_TEXT,
    FileFormat("markdown", Message("Markdown"), (".md", ".markdown"), read_markdown),
    FileFormat("html", Message("HTML"), (".html", ".htm", ".xhtml"), read_html),
    FileFormat("xml", Message("XML and TEI"), (".xml", ".tei"), read_xml),
    FileFormat("pdf", Message("PDF"), (".pdf",), read_pdf, is_binary=True),
    FileFormat("docx", Message("Word"), (".docx",), read_docx, is_binary=True),
    FileFormat("odt", Message("OpenDocument text"), (".odt",), read_odt, is_binary=True),
    FileFormat("rtf", Message("RTF"), (".rtf",), read_rtf, is_binary=True),
    FileFormat("epub", Message("EPUB"), (".epub",), read_epub, is_binary=True),
    FileFormat("subtitles", Message("Subtitles"), (".srt", ".vtt"), read_subtitles),
    FileFormat("conllu", Message("CoNLL-U"), (".conllu",), read_conllu),
    FileFormat("notebook", Message("Jupyter notebook"), (".ipynb",), read_notebook),
    FileFormat("email", Message("Email"), (".eml", ".mht", ".mhtml"), read_email),
    FileFormat("csv", Message("CSV"), (".csv",), read_csv, is_tabular=True),
    FileFormat("tsv", Message("TSV"), (".tsv", ".tab"), read_tsv, is_tabular=True),
    FileFormat(
        "spreadsheet",
        Message("Excel"),
        (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"),
        read_spreadsheet,
        is_binary=True,
        is_tabular=True,
    ),
    FileFormat("json", Message("JSON"), (".json",), read_json, is_tabular=True),
    FileFormat("json_lines", Message("JSON Lines"), (".jsonl", ".ndjson"), read_json_lines, is_tabular=True),
)

_FORMATS_BY_SUFFIX = {suffix: file_format for file_format in FORMATS for suffix in file_format.suffixes}
_FORMATS_BY_ID = {file_format.format_id: file_format for file_format in FORMATS}

# Formats that are recognised but not read, by the ids that `sniffing` returns.
_SKIP_REASONS_BY_ID = {
    "office": Message(
        "It is a presentation, an old Office file or protected by a password. "
        "Save it as .docx, .xlsx, PDF or plain text."
    ),
    "latex": Message("It is LaTeX source. Open the PDF made from it."),
    "code": Message("It is source code or configuration, not prose."),
    "pickle": Message("It is a Python pickle, which is never opened because it can run code."),
    "vectors": Message("It holds word vectors or rows of numbers, not prose. Open a vector file on its own."),
    "arpa": Message("It is an ARPA language model, not prose. Open it on its own."),
    "mailbox": Message("It is a mailbox. Export its messages as .eml files."),
}
_SKIPPED_IDS_BY_SUFFIX = {
    suffix: format_id
    for format_id, suffixes in {
        "office": ".pages .ppt .pptx .odp",
        "latex": ".tex .sty .cls .bib",
        "code": ".py .js .css .java .cpp .sh .sql .yaml .yml .toml .ini .ass .ssa .ps .eps",
        "pickle": ".pkl .pickle",
        "mailbox": ".mbox",
    }.items()
    for suffix in suffixes.split()
}
_SKIP_REASONS_BY_MEDIA_TYPE = {
    "image": Message("It is an image; text in a picture needs OCR first."),
    "audio": Message("It is a sound."),
    "video": Message("It is a video."),
}


def get_suffix(name: str) -> str:
    """Return the lower-case suffix of the /-separated path `name`, or "". It is faster than pathlib."""
    dot_index = name.rfind(".")
    return name[dot_index:].lower() if dot_index > name.rfind("/") + 1 else ""


def get_format(name: str) -> FileFormat:
    """Return the format of the file `name` by its suffix. The default is plain text."""
    return _FORMATS_BY_SUFFIX.get(get_suffix(name), _PLAIN_TEXT)


def detect_format(file: InputFile) -> FileFormat:
    """Return the format of `file` by its content, or else by its suffix.

    The reader of a format that holds no prose raises UserError with the reason.
    """
    named_format = get_format(file.name)
    format_id = detect_binary_format(file.data)
    if format_id == "office" and named_format.format_id == "spreadsheet":  # .xls has the same container
        return named_format
    # The signatures of text formats are weaker evidence than the suffix of another text format.
    if not format_id and (named_format is _PLAIN_TEXT or named_format.is_binary):
        format_id = detect_text_format(file.data)
    if format_id in _SKIP_REASONS_BY_ID:
        reason = _SKIP_REASONS_BY_ID[format_id]
        return FileFormat(format_id, reason, (), partial(_reject_file, reason))
    return _FORMATS_BY_ID[format_id] if format_id else named_format


def _reject_file(reason: Message, _: InputFile) -> FileContent:
    raise UserError(reason)


@lru_cache(maxsize=256)
def get_skip_reason(suffix: str) -> Message | None:
    """Return why files with `suffix` are skipped without being opened, or None if they are read."""
    if suffix in _FORMATS_BY_SUFFIX:
        return None
    if suffix in _SKIPPED_IDS_BY_SUFFIX:
        return _SKIP_REASONS_BY_ID[_SKIPPED_IDS_BY_SUFFIX[suffix]]
    media_type = mimetypes.types_map.get(suffix, "").partition("/")[0]
    return _SKIP_REASONS_BY_MEDIA_TYPE.get(media_type)

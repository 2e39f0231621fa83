"""The readers of the individual formats, and the contract that they share."""

import csv
import gzip
import io
import json

import docx
import openpyxl
import pytest
from document_samples import create_conllu, create_epub, create_odt, create_positioned_pdf, get_sentences
from mutation import check_mutations

from embexplorer.core.errors import Cancelled, UserError
from embexplorer.core.progress import Progress
from embexplorer.corpus.corpus import Corpus
from embexplorer.corpus.io.files import SUPPORTED_SUFFIXES
from embexplorer.corpus.io.formats import FORMATS
from embexplorer.corpus.reading import Reading

PARAGRAPHS = ["The ferry left, late.", "Gulls followed it home."]
SENTENCES = ["the ferry left late", "gulls followed it home"]


def create_pdf(pages):
    """Return a minimal PDF with one page for each string in `pages`."""
    return create_positioned_pdf([[(20, 100, text)] for text in pages])


def serialise_document(document):
    file = io.BytesIO()
    document.save(file)
    return file.getvalue()


def create_docx(paragraphs):
    document = docx.Document()
    document.add_paragraph(paragraphs[0])
    document.add_table(1, 1).cell(0, 0).text = paragraphs[1]
    return serialise_document(document)


def create_xlsx(**sheets):
    workbook = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = workbook.create_sheet(name)
        for row in rows:
            sheet.append(row)
    return serialise_document(workbook)


def create_csv(rows, delimiter):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows(rows)
    return text.getvalue().encode()


ROWS = [["year", "text"], *([1900 + i, text] for i, text in enumerate(PARAGRAPHS))]
RECORDS = [dict(zip(ROWS[0], row, strict=True)) for row in ROWS[1:]]
SAMPLES = {
    "text": "\n\n".join(PARAGRAPHS).encode(),
    "markdown": b"---\ntitle: x\n---\n# The *fer*ry [left](a.html), late\n"
    b"```\ncode\n```\nGulls followed\nit home",
    "html": b"<html><title>T</title><nav>Menu</nav><p>The <b>fer</b>ry<!-- x -->\nleft&nbsp;late"
    b"<script>x</script><p>Gulls followed it home",
    "xml": b'<TEI xmlns="http://www.tei-c.org/ns/1.0"><teiHeader>Edition</teiHeader><text><p>The '
    b'fer<lb break="no"/>ry <choice><sic>lfet</sic><corr>left</corr></choice> late</p>'
    b"<p><w>Gulls</w><w>followed</w> it home</p></text></TEI>",
    "pdf": create_pdf(PARAGRAPHS),
    "docx": create_docx(PARAGRAPHS),
    "odt": create_odt("<h>{}</h><p>{}</p>".format(*PARAGRAPHS)),
    "rtf": rb"{\rtf1\ansi{\fonttbl{\f0 Arial;}}The {\b fer}ry left late\par Gulls followed it home}",
    "epub": create_epub(PARAGRAPHS),
    "subtitles": b"1\n00:00:01,000 --> 00:00:02,500\n<i>The ferry</i>\nleft late.\n\n"
    b"2\n00:00:03,000 --> 00:00:04,000\nGulls followed it home.\n",
    "conllu": create_conllu(PARAGRAPHS),
    "notebook": json.dumps(
        {
            "cells": [
                {"cell_type": cell_type, "source": [text]}
                for text in PARAGRAPHS
                for cell_type in ("code", "markdown")
            ]
        }
    ).encode(),
    "email": b"Subject: Tides\nMIME-Version: 1.0\nContent-Transfer-Encoding: quoted-printable\n\n"
    b"The fer=\nry left late=2E\n\nGulls followed it home.",
    "csv": create_csv(ROWS, ","),
    "tsv": create_csv(ROWS, "\t"),
    "spreadsheet": create_xlsx(Notes=[["Collected in May"]], Data=ROWS),
    "json": json.dumps(RECORDS).encode(),
    "json_lines": "\n".join(map(json.dumps, RECORDS)).encode(),
}
parametrise_formats = pytest.mark.parametrize(
    "file_format", FORMATS, ids=lambda file_format: file_format.format_id
)


@parametrise_formats
def test_format_is_read_with_and_without_compression(file_format, read_bytes):
    name = "sample" + file_format.suffixes[0]
    data = SAMPLES[file_format.format_id]
    for texts in read_bytes(name, data), read_bytes(name.upper() + ".gz", gzip.compress(data)):
        assert get_sentences(texts) == SENTENCES
        assert Corpus.from_buffer(texts, Reading()).document_count == 2
        assert texts.metadata.get("year") == (("1900", "1901") if file_format.is_tabular else None)
    assert set(file_format.suffixes) <= set(SUPPORTED_SUFFIXES)


@parametrise_formats
def test_content_decides_format_when_suffix_is_missing_or_misleading(file_format, read_bytes):
    if file_format.format_id == "markdown":
        return  # it has no signature, and is readable as plain text
    names = ["sample", "sample.txt", "sample.doc", *(["sample.csv"] if file_format.is_binary else [])]
    for name in names:
        assert get_sentences(read_bytes(name, SAMPLES[file_format.format_id])) == SENTENCES


@parametrise_formats
@pytest.mark.parametrize("mutation_count", [15, pytest.param(300, marks=pytest.mark.slow)])
def test_mutated_file_gives_text_or_error_with_file_name(file_format, mutation_count, read_bytes):
    name = "sample" + file_format.suffixes[0]

    def read_text(data):
        assert get_sentences(read_bytes(name, data))

    with pytest.raises(UserError, match=name):
        read_text(b"")
    check_mutations(SAMPLES[file_format.format_id], read_text, mutation_count, name=name)


@parametrise_formats
def test_reader_checks_for_cancellation(file_format, read_bytes, monkeypatch):
    progress = Progress()

    def cancel_then_read(file):
        progress.is_cancelled = True
        file_format.read(file)
        pytest.fail("the reader did not check for cancellation")

    monkeypatch.setattr(
        "embexplorer.corpus.io.files.detect_format", lambda _: file_format._replace(read=cancel_then_read)
    )
    with progress.activate(), pytest.raises(Cancelled):
        read_bytes("sample" + file_format.suffixes[0], SAMPLES[file_format.format_id])


@pytest.mark.parametrize(
    ("name", "data", "reason"),
    [
        ("scan.pdf", create_pdf([""]), "scan"),
        ("photo.png", b"\x89PNG\r\n\x1a\n" + bytes(50), "image"),
        ("program", bytes(range(256)) * 4, "binary"),
        ("slides.pptx", b"PK", "Save it as"),
        ("cut.txt.gz", gzip.compress(b"some words" * 99)[:-12], "cut short"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_error_for_unreadable_file_includes_reason(name, data, reason, read_bytes):
    with pytest.raises(UserError, match=f"No text found in {name}.*{reason}"):
        read_bytes(name, data)


def test_generic_xml_elements_are_paragraphs_except_in_mixed_content(read_bytes):
    texts = read_bytes("a.xml", b"<a><b>The <i>fer</i>ry left late</b><c>Gulls followed it home</c></a>")
    assert get_sentences(texts) == SENTENCES


@pytest.mark.parametrize(
    "value",
    [
        PARAGRAPHS,
        ROWS,
        {"version": 2, "data": RECORDS},
        {"a": PARAGRAPHS[0], "b": PARAGRAPHS[1]},
        {"a": RECORDS[0], "b": RECORDS[1]},
        {"year": [1, 2], "text": PARAGRAPHS},
        {"year": {"0": 1, "1": 2}, "text": dict(enumerate(PARAGRAPHS))},
        [{"post": {"body": text, "tags": ["x"]}} for text in PARAGRAPHS],
    ],
)
def test_common_json_layouts_give_same_documents(value, read_bytes):
    texts = read_bytes("a.json", json.dumps(value, indent=1).encode())
    assert (len(texts), get_sentences(texts)) == (2, SENTENCES)


def test_invalid_json_line_is_skipped(read_bytes):
    texts = read_bytes("a.jsonl", SAMPLES["json_lines"] + b'\n{"text": "cut sho')
    assert get_sentences(texts) == SENTENCES
    assert [skipped.name for skipped in texts.skipped] == ["a.jsonl, line 3"]


def test_trailing_commas_in_json_lines_are_ignored(read_bytes):
    clean = SAMPLES["json_lines"] + b"\n"
    expected = read_bytes("a.jsonl", clean)
    texts = read_bytes("a.jsonl", clean.replace(b"\n", b",\n"))
    assert (texts.data, texts.names, texts.metadata) == (expected.data, expected.names, expected.metadata)
    assert get_sentences(texts) == SENTENCES
    assert not texts.skipped


def test_json_syntax_error_reports_line_and_column(read_bytes):
    with pytest.raises(UserError, match="Line 1 is not valid JSON at character 8"):
        read_bytes("a.json", b'["one" "two"]')


def test_spreadsheet_error_cell_is_rejected_as_count(read_bytes):
    with pytest.raises(UserError, match="holds “#DIV/0!”"):
        read_bytes("a.xlsx", create_xlsx(Counts=[["", "milk"], ["goat", "#DIV/0!"], ["cow", 2]]))


def test_sheets_with_same_header_are_merged(read_bytes):
    texts = read_bytes(
        "a.xlsx", create_xlsx(May=ROWS[:2], June=[["Title"], [], ROWS[0], ROWS[2]], Key=[["x"]])
    )
    assert (get_sentences(texts), texts.metadata["sheet"]) == (SENTENCES, ("May", "June"))
    assert "Key" in texts.skipped[0].name

"""Builders of small documents for the tests of the readers."""

import io
import struct
import zipfile

from embexplorer.corpus.corpus import Corpus
from embexplorer.corpus.reading import Reading

WORD_NAMESPACE = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"


def get_sentences(texts):
    return list(map(" ".join, Corpus.from_buffer(texts, Reading()).iter_sentences()))


def create_zip(files):
    """Return a zip archive of `files`, a mapping from member name to content."""
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED)
    return stream.getvalue()


def create_positioned_pdf(pages):
    """Return a PDF of `pages`, each a list of (x, y, text) in 12-point Helvetica."""
    page_references = " ".join(f"{4 + 2 * i} 0 R" for i in range(len(pages)))
    objects = [
        "<< /Type /Catalog /Pages 2 0 R >>",
        f"<< /Type /Pages /Count {len(pages)} /Kids [{page_references}] >>",
        "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>",
    ]
    for lines in pages:
        page = "/Type /Page /Parent 2 0 R /MediaBox [0 0 600 800] /Resources << /Font << /F 3 0 R >> >>"
        stream = "\n".join(f"BT /F 12 Tf {x} {y} Td ({text}) Tj ET" for x, y, text in lines)
        objects.append(f"<< {page} /Contents {len(objects) + 2} 0 R >>")
        objects.append(f"<< /Length {len(stream)} >>\nstream\n{stream}\nendstream")
    body = "".join(f"{i} 0 obj\n{content}\nendobj\n" for i, content in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer\n<< /Root 1 0 R >>\n%%EOF".encode()


def create_word_package(body, namespace=WORD_NAMESPACE, **parts):
    """Return a .docx whose body is the markup `body`, with the other `parts` such as footnotes."""
    files = {
        f"word/{name}.xml": f'<{name} xmlns="{namespace}" xmlns:w="{namespace}">{markup}</{name}>'
        for name, markup in {"document": f"<body>{body}</body>", **parts}.items()
    }
    relationship = '<Relationship Type="relationships/officeDocument" Target="word/document.xml"/>'
    return create_zip({"_rels/.rels": f"<Relationships>{relationship}</Relationships>", **files})


def create_odt(body, styles=""):
    content = (
        '<document-content xmlns="urn:oasis:names:tc:opendocument:xmlns:text:1.0">'
        f"<automatic-styles>{styles}</automatic-styles><body><text>{body}</text></body></document-content>"
    )
    return create_zip({"mimetype": "application/vnd.oasis.opendocument.text", "content.xml": content})


def create_epub(chapters, extra_files=()):
    """Return an EPUB of `chapters`, which are stored in reverse order after a table of contents."""
    indices = range(len(chapters))
    items = "".join(f'<item id="c{i}" href="part%20{i}.xhtml"/>' for i in indices)
    references = "".join(f'<itemref idref="c{i}"/>' for i in indices)
    page = '<?xml version="1.0"?><html><head><title/><script src="a.js"/></head><body><p>{}</p></body></html>'
    return create_zip(
        {
            "mimetype": "application/epub+zip",
            "META-INF/container.xml": '<container><rootfile full-path="book/a.opf"/></container>',
            "book/a.opf": "<package><title>Tides</title><creator>Lin</creator>"
            f'<item id="n" href="nav.xhtml" properties="nav"/>{items}'
            f'<itemref idref="n"/>{references}</package>',
            "book/nav.xhtml": page.format("Contents"),
            **{f"book/part {i}.xhtml": page.format(chapters[i]) for i in reversed(indices)},
            **dict(extra_files),
        }
    )


def create_conllu(sentences):
    """Return a treebank with one document for each of `sentences`."""
    rows = []
    for sentence in sentences:
        rows += ["# newdoc", "# sent_id = a"]
        rows += [
            f"{i}\t{word}\tlemma\tNOUN\t_\t_\t0\troot\t_\t_" for i, word in enumerate(sentence.split(), 1)
        ]
        rows.append("")
    return "\n".join(rows).encode()


def create_ods(rows, hidden_row, hidden_column):
    """Return an OpenDocument spreadsheet of `rows`, with one hidden row and one hidden column."""

    def format_element(tag, is_hidden, content=""):
        visibility = "collapse" if is_hidden else "visible"
        repeats = f'table:number-{tag}s-repeated="1"'
        return f'<table:table-{tag} table:visibility="{visibility}" {repeats}>{content}</table:table-{tag}>'

    cell = (
        '<table:table-cell office:value-type="string" table:number-columns-repeated="1">'
        "<text:p>{}</text:p></table:table-cell>"
    )
    elements = [format_element("column", index == hidden_column) for index in range(len(rows[0]))]
    for index, row in enumerate(rows):
        elements.append(format_element("row", index == hidden_row, "".join(map(cell.format, row))))
    namespaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "table", "text")
    )
    content = (
        f'<office:document-content {namespaces}><office:body><office:spreadsheet><table:table table:name="S">'
        f"{''.join(elements)}</table:table></office:spreadsheet></office:body></office:document-content>"
    )
    media_type = "application/vnd.oasis.opendocument.spreadsheet"
    return create_zip(
        {"mimetype": media_type, "META-INF/manifest.xml": "<manifest/>", "content.xml": content}
    )


def create_xls(rows, hidden_row, hidden_column):
    """Return an Excel 97 workbook of `rows`, with one hidden row and one hidden column."""
    import xlwt

    workbook = xlwt.Workbook()
    sheet = workbook.add_sheet("S")
    for row_index, row in enumerate(rows):
        for column_index, cell in enumerate(row):
            sheet.write(row_index, column_index, cell)
    sheet.row(hidden_row).hidden = True
    sheet.col(hidden_column).hidden = True
    stream = io.BytesIO()
    workbook.save(stream)
    return stream.getvalue()


def create_xlsb(rows, hidden_row, hidden_column, row_step=1, column_step=1):
    """Return a binary workbook (MS-XLSB) of `rows`, whose indices are multiplied by the steps."""

    def encode_integer(value):
        return bytes([value]) if value < 128 else bytes([value & 127 | 128, value >> 7])

    def encode_record(record_type, payload=b""):
        return encode_integer(record_type) + encode_integer(len(payload)) + payload

    def encode_string(text):
        return struct.pack("<I", len(text)) + text.encode("utf-16-le")

    records = [
        encode_record(129),
        encode_record(148, struct.pack("<4I", 0, len(rows) - 1, 0, len(rows[0]) - 1)),
        encode_record(390),
        encode_record(60, struct.pack("<4IH", hidden_column, hidden_column, 2000, 0, 1)),
        encode_record(391),
        encode_record(145),
    ]
    for index, row in enumerate(rows):
        flags = 0x1000 if index == hidden_row else 0
        records.append(encode_record(0, struct.pack("<2I2HBI", index * row_step, 0, 300, flags, 0, 0)))
        for column, cell in enumerate(row):
            records.append(
                encode_record(6, struct.pack("<2I", column * column_step, 0) + encode_string(cell))
            )
    sheet_entry = encode_record(156, struct.pack("<2I", 0, 1) + encode_string("rId1") + encode_string("S"))
    relationship = '<Relationship Id="rId1" Type="relationships/worksheet" Target="worksheets/sheet1.bin"/>'
    return create_zip(
        {
            "xl/workbook.bin": b"".join(
                [encode_record(131), encode_record(143), sheet_entry, encode_record(144), encode_record(132)]
            ),
            "xl/_rels/workbook.bin.rels": f"<Relationships>{relationship}</Relationships>",
            "xl/worksheets/sheet1.bin": b"".join([*records, encode_record(146), encode_record(130)]),
        }
    )

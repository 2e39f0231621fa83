"""Documents keep their prose, and markup is never counted as words."""

import pickle

import pytest
from document_samples import (
    WORD_NAMESPACE,
    create_epub,
    create_odt,
    create_positioned_pdf,
    create_word_package,
    get_sentences,
)

from embexplorer.core.errors import UserError
from embexplorer.corpus.io.files import read_paths
from embexplorer.corpus.io.readers import package
from embexplorer.corpus.io.readers.pdf_layout import Line, join_lines
from embexplorer.corpus.reading import Reading


def get_paragraphs(texts):
    return texts.data.decode().strip().split("\n\n")


def stack_lines(*texts, x=50, y=700):
    return [(x, y - 14 * index, text) for index, text in enumerate(texts)]


def test_pdf_wraps_end_neither_sentence_nor_paragraph(read_bytes):
    first = ["The harbour board met on a cold morning in", "November to discuss the pier. It was rotten."]
    second = ["Nobody wanted to pay for the timber, so the", "pier stayed shut."]
    page = stack_lines("Minutes", *first, "All agreed.", *second)
    assert get_paragraphs(read_bytes("a.pdf", create_positioned_pdf([page]))) == [
        "Minutes",
        " ".join([*first, "All agreed."]),
        " ".join(second),
    ]


def test_pdf_columns_continue_and_spacing_ends_paragraph(read_bytes):
    left = stack_lines("The ferry left the port at", "dawn with the mail aboard.") + stack_lines(
        "Gulls followed it to the bay", "and then flew back to the", y=655
    )
    right = stack_lines("Northern Cliffs to sleep.", x=320)
    assert get_paragraphs(read_bytes("a.pdf", create_positioned_pdf([left + right]))) == [
        "The ferry left the port at dawn with the mail aboard.",
        "Gulls followed it to the bay and then flew back to the Northern Cliffs to sleep.",
    ]


def test_pdf_running_lines_are_removed_and_hyphens_are_resolved(read_bytes):
    bodies = [
        stack_lines("The old light-", "house had a well-", "known keeper and two pas-"),
        stack_lines("sengers came to stay."),
        stack_lines("They left in May."),
    ]
    pages = [
        [(50, 770, "Coastal Review, vol. 3"), *body, (300, 30, f"- {i} -")]
        for i, body in enumerate(bodies, 1)
    ]
    texts = read_bytes("a.pdf", create_positioned_pdf(pages))
    assert get_paragraphs(texts) == [
        "The old lighthouse had a well-known keeper and two passengers came to stay.",
        "They left in May.",
    ]
    assert "running headers" in texts.notes[0]


def test_pdf_letter_spacing_and_wraps_do_not_split_chinese_words():
    lines = [Line("渡 輪 每 天 從 港", 50, 200, 700, 12), Line("口 出 發 。", 50, 150, 686, 12)]
    assert join_lines([lines]) == "渡輪每天從港口出發。"
    assert join_lines([[Line("渡輪 每天 出發", 50, 200, 700, 12)]]) == "渡輪 每天 出發"


def test_pdf_text_outside_page_is_not_read(read_bytes):
    page = [(50, 900, "A clipped copy."), *stack_lines("The visible line.")]
    assert get_paragraphs(read_bytes("a.pdf", create_positioned_pdf([page]))) == ["The visible line."]


def test_pdf_pages_without_text_are_listed(read_bytes):
    texts = read_bytes("a.pdf", create_positioned_pdf([[], stack_lines("One page."), [(300, 30, "3")]]))
    assert [item.name for item in texts.skipped] == ["a.pdf, page 1", "a.pdf, page 3"]
    assert "OCR" in texts.skipped[0].reason


@pytest.mark.parametrize("namespace", [WORD_NAMESPACE, "http://purl.oclc.org/ooxml/wordprocessingml/main"])
def test_docx_notes_and_text_boxes_are_read_and_hidden_text_is_not(namespace, read_bytes):
    body = (
        "<p><r><pict><txbxContent><p><r><t>Caption</t></r></p></txbxContent></pict></r>"
        '<r><t>The fer</t></r><r><footnoteReference w:id="2"/></r><r><rPr><vanish/></rPr><t>secret</t></r>'
        '<r><rPr><rStyle w:val="Derived"/></rPr><t>secret</t><footnoteReference w:id="3"/></r>'
        '<del><r><br/><delText>old</delText></r></del><r><rPr><vanish w:val="0"/></rPr><t>ry</t></r></p>'
    )
    footnotes = "".join(
        f'<footnote w:id="{i}"><p><r><t>{text}</t></r></p></footnote>'
        for i, text in [(2, "A note"), (3, "secret")]
    )
    styles = (
        '<style w:styleId="Base"><rPr><vanish/></rPr></style>'
        '<style w:styleId="Derived"><basedOn w:val="Base"/></style>'
    )
    texts = read_bytes("a.docx", create_word_package(body, namespace, footnotes=footnotes, styles=styles))
    assert get_paragraphs(texts) == ["The ferry", "Caption", "A note"]
    assert texts.notes == ("a.docx: hidden text was left out.",)


def test_package_beyond_markup_limit_is_rejected_before_parsing(read_bytes, monkeypatch):
    monkeypatch.setattr(package, "MAX_MARKUP_BYTES", 10_000)
    with pytest.raises(UserError, match="markup, which is the limit"):
        read_bytes("a.docx", create_word_package("<p/>" * 5000 + "<not-well-formed"))


def test_odt_notes_follow_body_without_hidden_or_deleted_text(read_bytes):
    body = (
        "<tracked-changes><p>old</p></tracked-changes><p>The<s/>fer<note><note-citation>1</note-citation>"
        '<note-body><p>A note</p></note-body></note>ry<span style-name="H">secret</span> left'
        "<annotation><p>comment</p></annotation></p>"
    )
    texts = read_bytes("a.odt", create_odt(body, '<style name="H"><text-properties display="none"/></style>'))
    assert get_paragraphs(texts) == ["The ferry left", "A note"]
    assert "hidden" in texts.notes[0]


def test_rtf_code_pages_footnotes_and_hidden_text(read_bytes):
    source = (
        rb"{\rtf1\ansi\ansicpg950{\fonttbl{\f0\fcharset136 MingLiU;}}\f0 \'a4\'73\'a6\'cf\par "
        rb"The fer{\footnote A note}ry{\v secret} \u-10179?\u-8704?\par}"
    )
    assert get_paragraphs(read_bytes("a.rtf", source)) == ["山羊", "The ferry 😀", "A note"]


def test_epub_metadata_and_drm(read_bytes):
    assert read_bytes("a.epub", create_epub(["One"])).metadata == {"title": ("Tides",), "author": ("Lin",)}
    encryption = {"META-INF/encryption.xml": '<e><CipherReference URI="book/part%200.xhtml"/></e>'}
    with pytest.raises(UserError, match="DRM"):
        read_bytes("a.epub", create_epub(["One"], encryption))


PROSE_CASES = {
    "nested.md": ("".join(f"{'  ' * i}- a\n" for i in range(80)) + "\nend", "a " * 80 + "end"),
    "quotes.md": (">" * 300 + " a\n\nend", "a end"),
    "script.md": ("a <script> b\n\n<style>\n\n*c* `</script>`\n\n<!-- end", "a script b style c script end"),
    "closed.md": ("a\n\n<script>\nx\n</script>\n\n<!-- y -->\nend", "a end"),
    "fence.md": ("a\n\n```\nend", "a end"),
    "optional.html": ("<head><title>T</title><main>a<p hidden>x<section>b<ul><li>c<li>end", "a b c end"),
    "open.html": ("<div><font>a " * 3000 + "<p>end", "a " * 3000 + "end"),
    "trailing.html": ("<html><body>a</body></html><p>end", "a end"),
    "ruby.html": ('<ruby>a<rp>(<rt>x<rp>)</ruby> <b style="display: none">y</b>end', "a end"),
    "spaces.html": ("<p>a" + " " * 300_000 + "b\nend", "a b end"),
    "entities.xml": (
        '<!DOCTYPE a SYSTEM "a.dtd" [<!ENTITY boat "ferry"><!ENTITY % iso SYSTEM "iso.ent">%iso;]>'
        "<a>&boat; caf&eacute; & &lt;end</a>",
        "ferry café end",
    ),
    "deep.xml": ("<a>" * 1000 + "end" + "</a>" * 1000, "end"),
    "broken.tei": ('<TEI><text><p>fer-\n  <lb break="no"/>\n ry<lb/>end</p></text></TEI>', "ferry end"),
    "rolling.vtt": (
        "WEBVTT\nKind: captions\n\nSTYLE\n::cue {color: red}\n\nintro\n00:01.000 --> 00:02.000 align:start\n"
        "<v Ann>a<00:01.500><c> b</c>\n\nNOTE x\ny\n\n00:02.000 --> 00:03.000\na b\n&amp; end\n",
        "a b end",
    ),
    "numbers.srt": ("1\n0:00:01,0 --> 0:00:02,0\n{\\an8}a\n\n2\n0:00:03,0 --> 0:00:04,0\n1984\n", "a 1984"),
    "merged.conllu": (
        "".join(f"{row}" + "\t_" * 8 + "\n" for row in ["1-2\tdu", "1\tde", "2\tle", "2.1\tx", "3\tport"]),
        "du port",
    ),
    "front.md": ("--- \ntitle: x \n--- \n-\u00a0a\n\n1.\u00a0end", "a end"),
    "colour.txt": ("\x1b[1;32ma\x1b[0m end", "a end"),
    "table.xls": ("<html><table><tr><td>a<td>end</table>", "a end"),
    "prose.txt": ("From: the shore\nSubject: a < b", "from the shore subject a b"),
}


@pytest.mark.parametrize("name", PROSE_CASES)
def test_deep_or_sloppy_markup_gives_all_prose(name, read_bytes):
    source, expected = PROSE_CASES[name]
    assert " ".join(get_sentences(read_bytes(name, source))) == expected


def test_sentence_continues_across_subtitle_cues(read_bytes):
    source = "1\n00:00:01,000 --> 00:00:02,000\nWe sail\n\n2\n00:00:03,000 --> 00:00:04,000\nat dawn.\n"
    assert get_paragraphs(read_bytes("a.srt", source)) == ["We sail at dawn."]


def test_xml_text_node_may_exceed_ten_megabytes(read_bytes):
    assert len(read_bytes("a.xml", b"<a>" + b"word " * 2_100_000 + b"</a>").data) > 10_000_000


def test_xml_external_entity_is_not_loaded(read_bytes, tmp_path):
    (tmp_path / "other.txt").write_text("private")
    with pytest.raises(UserError, match="not well-formed"):
        read_bytes("a.xml", f'<!DOCTYPE a [<!ENTITY x SYSTEM "{tmp_path.as_uri()}/other.txt">]><a>&x;</a>')


@pytest.mark.parametrize(
    ("root", "record"),
    [
        ("<posts>{}</posts>", "<post><author>{}</author><body>{}</body></post>"),
        ("<rss><channel><title>T</title>{}</channel></rss>", '<item author="{}"><p>{}</p></item>'),
        ("{}", '<doc author="{}">{}</doc>\n'),
        (
            "<teiCorpus>{}</teiCorpus>",
            "<TEI><teiHeader><titleStmt><author>{}</author></titleStmt></teiHeader>{}</TEI>",
        ),
    ],
)
def test_each_xml_record_is_a_document(root, record, read_bytes):
    records = record.format("Ann", "The ferry left late.") + record.format("Bo", "Gulls followed it home.")
    texts = read_bytes("a.xml", root.format(records))
    assert get_paragraphs(texts) == ["The ferry left late.", "Gulls followed it home."]
    assert texts.metadata["author"] == ("Ann", "Bo")


def test_non_prose_in_directory_is_skipped_with_reason(tmp_path):
    latex = b"% draft\n\\documentclass{article}\n"
    files = {
        "paper.tex": (latex, "LaTeX"),
        "paper.txt": (latex, "LaTeX"),
        "model": (pickle.dumps({"goat": 1}), "pickle"),
        "model.dat": (pickle.dumps({"goat": 1}, 0), "pickle"),
        "glove.txt": (b"goat 0.1 -0.2 0.3\nsheep 0.2 0.1 1.0e-3\n", "vectors"),
        "a.vec": ("1 2\n山羊 0.1 0.2\n".encode(), "vectors"),
        "a.lm": (b"\n\\data\\\nngram 1=2\n", "ARPA"),
        "old.doc": (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(99), "Save it as"),
        "run": (b"#!/bin/sh\necho", "source code"),
    }
    for name, (data, _) in {**files, "prose.txt": (b"Words.", "")}.items():
        (tmp_path / name).write_bytes(data)
    texts = read_paths([tmp_path], Reading())
    assert texts.names == ("prose.txt",)
    reasons = dict(texts.skipped)
    assert [name for name, (_, reason) in files.items() if reason not in reasons[name]] == []

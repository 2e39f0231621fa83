"""Tables of documents and tables of counts."""

import pytest
from shared_data import get_shared_path

from embexplorer.core.errors import UserError
from embexplorer.corpus.corpus import Corpus
from embexplorer.corpus.count_table import CountTable
from embexplorer.corpus.io.count_parser import parse_count_table
from embexplorer.corpus.io.files import read_pasted_text, read_paths
from embexplorer.corpus.reading import Reading

CSV_TEXT = 'id,topic,story\n7,sea,"The ferry left, late"\n8,air,Gulls followed it\n9,sea,"It said ""no"""\n'
STORIES = ["The ferry left, late", "Gulls followed it", 'It said "no"']


@pytest.fixture
def read_table(tmp_path):
    def write_and_read(text, name="table.csv", **reading):
        (tmp_path / name).write_bytes(text.encode())
        return read_paths([tmp_path / name], Reading(**reading))

    return write_and_read


def get_contents(texts):
    return texts.data.decode().split("\n\n")[:-1]


@pytest.mark.parametrize(
    "text",
    [
        CSV_TEXT,
        "\ufeff" + CSV_TEXT.replace("\n", "\r\n"),
        *(
            CSV_TEXT.replace(",", delimiter).replace(f"left{delimiter}", "left,")
            for delimiter in (";", "\t", "|", ", ")
        ),
        "sep=,\n" + CSV_TEXT,
        f"```csv\n{CSV_TEXT}```\n",
        "Harbour survey\n\n" + CSV_TEXT,
        "Harbour survey,,\nExported:,1 May,\n,,\n" + CSV_TEXT,
        CSV_TEXT.replace("\n", "\n,,\n\n"),
        CSV_TEXT.replace("\n", ",,\n"),
        "".join("," + line for line in CSV_TEXT.splitlines(keepends=True)),
        CSV_TEXT + "id,topic,story\n",
    ],
)
def test_csv_dialects_give_same_documents(text, read_table):
    texts = read_table(text)
    assert (get_contents(texts), texts.names) == (STORIES, ("7", "8", "9"))
    assert texts.metadata == {"id": ("7", "8", "9"), "topic": ("sea", "air", "sea")}


def test_line_break_in_quoted_cell_is_preserved(read_table):
    assert get_contents(read_table(CSV_TEXT.replace("left, ", "left,\r\n")))[0] == "The ferry left,\nlate"


def test_text_column_is_detected_and_can_be_overridden(read_table):
    assert read_table(CSV_TEXT).text_columns == ("story", "topic")
    assert get_contents(read_table(CSV_TEXT, text_column="Topic")) == ["sea", "air", "sea"]
    with pytest.raises(UserError, match=r"no column “body”.*id, topic, story"):
        read_table(CSV_TEXT, text_column="body")


def test_first_row_is_data_when_header_is_missing(read_table):
    texts = read_table('ham\t"Go" now\nspam\tWin a prize\nham\tSee "you\n', "a.tsv")
    assert get_contents(texts) == ['"Go" now', "Win a prize", 'See "you']


def test_single_column_is_not_split_at_commas(read_table):
    assert get_contents(read_table("text\nlate, again\ngulls, mostly\n")) == ["late, again", "gulls, mostly"]


def test_texts_with_numeric_labels_are_not_counts(read_table):
    assert get_contents(read_table("text,label\ngood,1\nbad,0\n")) == ["good", "bad"]


def test_sentences_with_ratings_are_documents_unless_corner_cell_is_empty(read_table):
    rows = ",stars,year\nThe ferry left late,2,1999\nGulls followed it home,5,2001\n"
    texts = read_table("story" + rows)
    assert get_contents(texts) == ["The ferry left late", "Gulls followed it home"]
    assert "clear the heading “story”" in texts.notes[0]
    assert isinstance(read_table(rows), CountTable)
    assert isinstance(read_table("play,fool,wit\nAs You Like It,36,20\nHenry V,4,3\n"), CountTable)


def test_malformed_rows_are_reported_with_their_numbers(read_table):
    with pytest.raises(UserError, match=r"^Cannot read table\.csv\. .*line 5 is never closed"):
        read_table(CSV_TEXT + '10,sea,"Open\nand never closed\n')
    assert read_table(CSV_TEXT + "10,sea,one,two\n").skipped[0].name == "table.csv, row 4"


@pytest.mark.parametrize(
    "text",
    [
        ",milk,wool\ngoat,1200,0\nsheep,2,5\n",
        'word,milk,wool\ngoat,"1,200",\nsheep,2.0,5\n',
        "Counts;;\n\n;milk;wool\ngoat;1.200;0\nsheep;2,0;5\n",
        "milk,wool\ngoat,1200,0\nsheep,2,5\n",
        ",milk,wool,Total\ngoat,1200,0,1200\nsheep,2,5,7\nTotal,1202,5,1207\n",
    ],
)
def test_count_table_notations_give_same_counts(text, read_table):
    table = read_table(text)
    assert (table.rows, table.columns) == (("goat", "sheep"), ("milk", "wool"))
    assert table.counts.tolist() == [[1200, 0], [2, 5]]


@pytest.mark.parametrize("cell", ["x", "-1", "nan", "inf", "1.200"])
def test_invalid_count_error_names_row_column_and_value(cell, read_table):
    with pytest.raises(UserError, match=f"^In table.csv, row “sheep”, column “wool” holds “{cell}”"):
        read_table(f",milk,wool\ngoat,1,0\nsheep,2,{cell}\n")


def test_counts_with_annotation_column_are_documents_with_note(read_table):
    assert (
        "remove column “remarks”" in read_table(",milk,wool,remarks\ngoat,1,0,checked\nsheep,2,5,\n").notes[0]
    )


def test_empty_rows_and_columns_are_removed_from_counts():
    table = parse_count_table("grid", [["", "a", ""], ["x", " 2 ", ""], ["", "", ""]])
    assert (table.rows, table.columns, table.counts.tolist()) == (("x",), ("a",), [[2]])
    with pytest.raises(UserError, match="needs words"):
        parse_count_table("grid", [["", ""], ["", ""]])


def test_pasted_counts_are_distinguished_from_prose():
    assert isinstance(read_pasted_text("\ta\tb\r\nx\t1\t2\r\ny\t0\t3\r\n", "pasted"), CountTable)
    for prose in ["\tIt rained.\n\tIt stopped in 1999.", '\t"Open', "1\tOne\n2\tTwo", "貓喜歡魚。"]:
        assert read_pasted_text(prose, "pasted").data == prose.encode() + b"\n\n"


@pytest.mark.parametrize(
    ("name", "document_count", "column"),
    [("bbc-news.csv.xz", 2225, "label"), ("zh-hant-wikipedia.jsonl.xz", 761, "title")],
)
def test_public_data_sets_load_with_default_settings(name, document_count, column):
    corpus = Corpus.from_buffer(read_paths([get_shared_path(name)], Reading()), Reading())
    assert (corpus.document_count, corpus.texts.text_columns[0]) == (document_count, "text")
    assert all(corpus.get_metadata_column(column))

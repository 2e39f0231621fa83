"""Tables as survey tools, scripts and spreadsheet programs export them."""

import csv
import io
import json
import random
import zipfile

import openpyxl
import pytest
from document_samples import create_ods, create_xls, create_xlsb, create_zip
from mutation import check_mutations

from embexplorer.core.errors import UserError
from embexplorer.corpus.io.files import read_paths
from embexplorer.corpus.reading import Reading

ANSWERS = ["The tram is often late", "More benches would help", "Fares are too high", "Drivers are kind"]


@pytest.fixture
def read_file(tmp_path):
    def write_and_read(content, name="table.csv", **reading):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_paths([tmp_path / name], Reading(**reading))

    return write_and_read


def get_contents(texts):
    return [texts.decode_range(*texts.bounds[index : index + 2]).strip() for index in range(len(texts))]


def format_csv(rows, delimiter=","):
    output = io.StringIO()
    csv.writer(output, delimiter=delimiter).writerows(rows)
    return output.getvalue()


def create_workbook(**rows_by_sheet):
    workbook = openpyxl.Workbook()
    workbook.remove(workbook.active)
    for name, rows in rows_by_sheet.items():
        sheet = workbook.create_sheet(name)
        for row in rows:
            sheet.append(row)
    return workbook


def save_workbook(workbook):
    output = io.BytesIO()
    workbook.save(output)
    return output.getvalue()


@pytest.mark.parametrize("template", ["{},{}", "{},{},north,", "{},south,{}"])
@pytest.mark.parametrize("comma_count", [1, 4])
def test_unquoted_commas_in_prose_are_text(template, comma_count, read_file):
    stories = [f"{answer}, sadly" if index < comma_count else answer for index, answer in enumerate(ANSWERS)]
    header = template.format("id", "story").replace("north,", "area,notes").replace("south", "area")
    texts = read_file("\n".join([header, *(template.format(*row) for row in enumerate(stories))]))
    assert (get_contents(texts), texts.skipped) == (stories, ())
    assert "unquoted separators" in texts.notes[0]


def test_row_shifted_into_empty_last_column_is_reported(read_file):
    texts = read_file("id,text,area,notes\n1,電車很慢,北,\n2,車票太貴,不想搭,南,\n3,司機很親切,北,\n")
    assert get_contents(texts) == ["電車很慢", "司機很親切"]
    assert [item.name for item in texts.skipped] == ["table.csv, row 2"]


@pytest.mark.parametrize("delimiter", ",\t;")
@pytest.mark.parametrize("third", ['Seats of 15"', 'Seats of 15" only', "Narrow seats"])
def test_stray_quotation_marks_do_not_merge_rows(delimiter, third, read_file):
    stories = ['"Never again he said', "The door stuck", third, "Clean windows"]
    lines = [f"{key}{delimiter}{story}" for key, story in [("id", "text"), *enumerate(stories)]]
    assert get_contents(read_file("\n".join(lines))) == stories


def test_quoted_cell_with_commas_on_each_line_is_one_document(read_file):
    letter = "Dear all\nThanks, Kim"
    assert get_contents(read_file(format_csv([["id", "text"], [1, letter], [2, "Bye"]]))) == [letter, "Bye"]


@pytest.mark.parametrize(
    "extra_rows",
    [
        [["Start Date", "Response ID", "Your age", "Tell us more."], ['{"ImportId":"a"}'] * 4],
        [["Start Date", "Response ID", "Your age", "Tell us more."]],
        [["", "", "Response", "Open-Ended Response"]],
    ],
)
@pytest.mark.parametrize("interval", [1, 150])
def test_survey_export_gives_answers_under_named_columns(extra_rows, interval, read_file):
    rows = [["2023-05-01 09:00", f"R_xQ{index}bTzLmPwKe", 30, ""] for index in range(4 * interval)]
    for row, answer in zip(rows[::interval], ANSWERS, strict=True):
        row[3] = answer
    texts = read_file(format_csv([["StartDate", "ResponseId", "Q1", "Q2"], *extra_rows, *rows]))
    assert (list(filter(None, get_contents(texts))), len(texts)) == (ANSWERS, len(rows))
    assert list(texts.metadata) == ["StartDate", "ResponseId", "Q1"]


def test_first_row_with_missing_values_is_not_a_header(read_file):
    rows = [["age", "score", "story"], ["NA", "NA", ANSWERS[0]], [3, 4, ANSWERS[1]], [5, 6, ANSWERS[2]]]
    assert get_contents(read_file(format_csv(rows))) == ANSWERS[:3]


@pytest.mark.parametrize("heading", ["評論", "心得"])
def test_chinese_sentences_with_ratings_are_documents(heading, read_file):
    assert len(read_file(f"{heading},星數\n這班電車常常誤點,2\n司機的態度非常親切,5\n")) == 2


def test_entities_and_formatting_tags_are_decoded(read_file):
    texts = read_file("id,text\n1,salt &amp;amp; <b>oil</b><br />it&#39;s &gt; x <unk> a&copy=1\n")
    assert get_contents(texts) == ["salt & oil\nit's > x <unk> a&copy=1"]


def test_sheet_with_most_text_is_read_and_others_are_listed(read_file):
    workbook = create_workbook(
        People=[["id", "name", "age", "town"], *([i, f"Kim {'ABCDEF'[i]}", 20, "Ely"] for i in range(6))],
        Replies=[["id", "reply"], *enumerate(ANSWERS)],
        Draft=[["id", "reply"], [9, "An unfinished reply"]],
    )
    workbook["Draft"].sheet_state = "hidden"
    data = save_workbook(workbook)
    texts = read_file(data, "a.xlsx")
    assert get_contents(texts) == ANSWERS
    assert [item.name for item in texts.skipped] == ["a.xlsx, sheet “People”", "a.xlsx, sheet “Draft”"]
    assert get_contents(read_file(data, "a.xlsx", sheet="draft")) == ["An unfinished reply"]
    with pytest.raises(UserError, match=r"no sheet “May”.*People, Replies, Draft"):
        read_file(data, "a.xlsx", sheet="May")


def test_removed_totals_are_reported(read_file):
    assert "totals" in read_file(",a,b\nx,1,2\ny,3,4\nTotal,4,6\n").notes[0]
    assert not read_file(",a,b,\nx,1,2,\ny,3,4,\n").notes


def create_xlsx(rows, hidden_row, hidden_column):
    workbook = create_workbook(S=rows)
    workbook["S"].merge_cells("A2:A5")
    workbook["S"].row_dimensions[hidden_row + 1].hidden = True
    workbook["S"].column_dimensions["ABC"[hidden_column]].hidden = True
    return save_workbook(workbook)


WORKBOOK_ROWS = [["area", "email", "text"], *(["north", "kim@example.org", text] for text in ANSWERS)]
parametrise_workbooks = pytest.mark.parametrize(
    ("name", "create_file"),
    [("a.xlsx", create_xlsx), ("a.xlsb", create_xlsb), ("a.xls", create_xls), ("a.ods", create_ods)],
)


@parametrise_workbooks
def test_hidden_row_and_column_are_left_out_of_each_workbook_format(name, create_file, read_file):
    texts = read_file(create_file(WORKBOOK_ROWS, hidden_row=2, hidden_column=1), name)
    assert get_contents(texts) == [ANSWERS[0], *ANSWERS[2:]]
    assert list(texts.metadata) == ["area"]
    assert [item.name.rpartition(", ")[2] for item in texts.skipped] == ["row 3", "column B"]


@parametrise_workbooks
def test_mutated_workbook_gives_result_or_user_error(name, create_file, read_file):
    data = create_file(WORKBOOK_ROWS, hidden_row=2, hidden_column=1)
    assert 0 < check_mutations(data, lambda mutated: read_file(mutated, name), 50, name=name) < 1


def test_count_table_reports_omitted_sheet(read_file):
    workbook = create_workbook(
        About=[["Counted by hand in the spring"]], Counts=[["", "a"], ["x", 1], ["y", 2]]
    )
    table = read_file(save_workbook(workbook), "a.xlsx")
    assert (table.rows, table.skipped[0].name) == (("x", "y"), "a.xlsx, sheet “About”")


@pytest.mark.parametrize("is_sparse", [False, True])
def test_merged_metadata_is_repeated_and_hidden_cells_are_left_out(is_sparse, read_file):
    workbook = create_workbook(S=[["area", "phone", "text"], *(["north", "555", text] for text in ANSWERS)])
    sheet = workbook["S"]
    sheet.merge_cells("A2:A5")
    sheet.row_dimensions[3].hidden = True
    sheet.column_dimensions["B"].hidden = True
    if is_sparse:  # read densely, it would need 550 GB
        sheet["XFD1048576"] = "x"
    texts = read_file(save_workbook(workbook), "a.xlsx")
    assert get_contents(texts)[:3] == [ANSWERS[0], *ANSWERS[2:]]
    assert texts.metadata["area"][:3] == ("north",) * 3 and "phone" not in texts.metadata
    assert [item.name.rpartition(", ")[2] for item in texts.skipped] == ["row 3", "column B"]


def test_merged_text_cell_is_read_once(read_file):
    workbook = create_workbook(S=[["code", "text"], ["a", ANSWERS[0]], ["b"], ["c", ANSWERS[1]]])
    workbook["S"].merge_cells("B2:B3")
    assert get_contents(read_file(save_workbook(workbook), "a.xlsx")) == [ANSWERS[0], "", ANSWERS[1]]


def test_json_lines_with_distinct_keys_have_bounded_metadata(read_file):
    lines = [json.dumps({"text": f"story {index}", f"key{index}": "x", "area": "n"}) for index in range(2000)]
    texts = read_file("\n".join(lines), "a.jsonl")
    assert len(texts) == 2000 and len(texts.metadata) < 200 and "area" in texts.metadata
    assert "columns were left out (1,802)" in texts.notes[0]


def test_code_fence_and_colour_codes_are_removed_from_json(read_file):
    text = json.dumps([{"text": "\x1b[32mgreen\x1b[0m tram"}])
    assert get_contents(read_file(f"```json\n{text}\n```\n", "a.json")) == ["green tram"]


def test_json_lists_are_joined_or_listed(read_file):
    records = [{"text": answer} for answer in ANSWERS]
    texts = read_file(json.dumps({"train": records[:3], "test": records[3:], "users": [{"a": 1}]}), "a.json")
    assert (get_contents(texts), texts.metadata["list"][2:]) == (ANSWERS, ("train", "test"))
    assert texts.skipped[0].name == "a.json, list “users”"


@pytest.mark.parametrize(
    ("name", "table"),
    [
        ("index.csv", "file,year\nA.txt,1990\nb.txt,1991\nlost.txt,1992\n"),
        ("index.tsv", "year\tid\tauthor\n1990\ta\tKim\n1991\tb\tLee\n1992\tlost\tMo\n"),
        ("index.json", '{"a.txt": {"year": 1990}, "b.txt": {"year": 1991}, "lost.txt": {"year": 1992}}'),
    ],
)
def test_table_beside_texts_is_their_metadata(name, table, tmp_path):
    for file_name, text in {name: table, "a.txt": ANSWERS[0], "b.txt": ANSWERS[1], "README.md": "Hi"}.items():
        (tmp_path / file_name).write_text(text)
    texts = read_paths([tmp_path], Reading())
    assert (get_contents(texts), texts.metadata["year"]) == (ANSWERS[:2], ("1990", "1991"))
    assert [item.name for item in texts.skipped] == ["README.md", f"{name}, row 3"]


@pytest.mark.parametrize("delimiter", ",\t")
def test_rows_read_plus_rows_reported_equals_rows_written(delimiter, read_file):
    generator = random.Random(0)
    for _ in range(150):
        lines = [delimiter.join(["id", "text", "area"])]
        row_count = generator.randint(3, 12)
        for index in range(row_count):
            template = generator.choice(["{}", "{}", "{}", '"{}"', '"{}', '{}"', "{}, too", "{},too", ""])
            lines.append(delimiter.join([str(index), template.format(generator.choice(ANSWERS)), "north"]))
        try:
            texts = read_file("\n".join(lines))
        except UserError as error:
            assert "quotation mark" in error.message
        else:
            assert len(texts) + len(texts.skipped) == row_count, lines


def test_workbook_that_would_expand_to_millions_of_cells_is_refused(read_file):
    with pytest.raises(UserError, match="empty cells"):
        read_file(create_xlsb(WORKBOOK_ROWS, 2, 1, row_step=100_000, column_step=5000), "a.xlsb")
    with zipfile.ZipFile(io.BytesIO(create_ods(WORKBOOK_ROWS, 2, 1))) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    members["content.xml"] = members["content.xml"].replace(
        b'rows-repeated="1"', b'rows-repeated="999999"', 1
    )
    with pytest.raises(UserError, match="repeated cells"):
        read_file(create_zip(members), "a.ods")

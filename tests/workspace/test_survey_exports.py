"""A survey export, from its file to its groups and its methods paragraph."""

import pytest

import embexplorer as ee
from embexplorer.corpus.import_notes import summarise_import
from embexplorer.corpus.metadata.grouping import group_documents, list_groupings
from embexplorer.queries.corpus import DocumentListQuery
from embexplorer.queries.methods_text import compose_methods_text
from embexplorer.queries.split_columns import SplitColumnsQuery
from embexplorer.workspace import metadata_edits
from embexplorer.workspace.import_checks import find_import_warning
from embexplorer.workspace.loading import open_workspace
from embexplorer.workspace.project import save_project

HEADER = """StartDate,Duration (in seconds),Finished,Progress,Q1,Q2,Q3
Start Date,Duration (in seconds),Finished,Progress,Your  team?,What is good?,What would you change?
"""
ROWS = """2024-01-0{day},61,True,100,,The people here are kind,The night shifts are far too long for us
2024-02-0{day},75,True,100,nursing,The hours are very flexible,More staff on the ward at the weekend
2024-03-0{day},82,True,100,Nursing,N/A,None
2024-04-0{day},90,True,100,Admin,The office is calm and quiet,The new software is slow and it crashes
2024-05-0{day},99,True,100,Admin,,N/A
2024-06-0{day},60,True,100,Admin,,-99
"""


@pytest.fixture
def survey_path(tmp_path):
    path = tmp_path / "survey.csv"
    path.write_text(HEADER + "".join(ROWS.format(day=day) for day in range(1, 6)))
    return path


def test_missing_value_codes_are_listed_instead_of_counted(survey_path):
    corpus = open_workspace([survey_path]).corpus
    assert (corpus.document_count, len(corpus.skipped)) == (20, 10)
    assert corpus.skipped[0] == ("survey.csv, row 5", "Its text is “N/A”, a code for a missing answer.")
    assert {"n", "99", "none"} & set(corpus.vocabulary.words) == {"none"}


def test_second_open_question_is_reported_unless_the_column_was_chosen(survey_path):
    corpus = open_workspace([survey_path]).corpus
    warning = find_import_warning(corpus)
    assert warning.startswith("“Q3: What would you change?” is read as the text, but “Q2: What is good?”")
    assert summarise_import(corpus)[0] == warning
    assert warning not in summarise_import(open_workspace([survey_path], {"text_column": "Q3"}).corpus)


def test_questions_precede_bookkeeping_and_the_text_is_in_view(survey_path):
    corpus = open_workspace([survey_path]).corpus
    assert corpus.metadata_columns[-2:] == ("Q1", "Q2")  # although the first row has no Q1
    assert list_groupings(corpus)[:2] == ["Q1:caseless", "Q1"]
    columns = DocumentListQuery(corpus).run().to_table().columns
    assert list(columns[:3]) == ["Document", "Q1", "Q2"] and columns.index("Begins") == 5


def test_case_variants_merge_and_the_methods_name_the_questions_after_saving(survey_path, tmp_path):
    save_project(open_workspace([survey_path]), tmp_path / "a.embx")
    workspace = open_workspace([tmp_path / "a.embx"])
    result = ee.compute_trend(workspace.corpus, "the", by="Q1:caseless")
    assert [(group.name, group.group_documents) for group in result.groups] == [("Admin", 5), ("Nursing", 10)]
    assert ee.part_of(workspace.corpus, "Q1:caseless=Nursing").document_count == 10
    text = compose_methods_text(result, workspace)
    for expected in (
        "column “Q3: What would you change?”",
        "(Q1: Your team?)",
        "10 further",
        "case were merged",
        "5 documents without",
    ):
        assert expected in text


def test_year_is_derived_from_file_or_directory_names():
    names = ["2020/report 1998.pdf", "2021/notes.pdf", "minutes_20190604.pdf", "scan 120207.pdf"]
    corpus = ee.Corpus.from_texts(["a b"] * 4, names=names)
    assert metadata_edits.can_derive_years(corpus)
    edited = metadata_edits.add_year_column(ee.Workspace.from_source(corpus)).corpus
    assert edited.get_metadata_column("year").tolist() == ["1998", "2021", "2019", ""]
    assert not metadata_edits.can_derive_years(edited)
    assert not metadata_edits.can_derive_years(ee.Corpus.from_texts(["a b"] * 4))


def test_decomposed_accents_are_one_category_and_full_width_letters_are_a_case_variant():
    corpus = ee.Corpus.from_texts(["a b"] * 3, metadata={"town": ["Ｔé", "Te\u0301", "Té"]})
    assert group_documents(corpus, "town").document_counts.tolist() == [2, 1]
    assert ee.part_of(corpus, "town=Té").document_count == 2
    assert group_documents(corpus, "town:caseless").names == ("Té",)


def test_split_starts_with_a_question_and_offers_no_threshold_within_one_year(survey_path):
    columns = SplitColumnsQuery(open_workspace([survey_path]).corpus).run().columns
    assert next(iter(columns)) == "Q1" and not columns["StartDate"].threshold


def test_timestamp_is_not_taken_for_a_second_question(tmp_path):
    rows = [f"2025/3/{day} 下午 2:15:07,希望老師可以減少作業{day}" for day in range(1, 9)]
    (tmp_path / "a.csv").write_text("\n".join(["時間戳記,您的建議？", *rows]), encoding="utf-8")
    assert find_import_warning(open_workspace([tmp_path / "a.csv"]).corpus) is None

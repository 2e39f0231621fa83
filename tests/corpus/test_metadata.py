"""Typed metadata: spellings, rules, groupings, and edits."""

import random
import re
from datetime import date, timedelta

import pytest

import embexplorer as ee
from embexplorer.corpus.document_filter import DocumentFilter
from embexplorer.corpus.metadata.grouping import group_documents, list_groupings
from embexplorer.corpus.metadata.rules import match_rule
from embexplorer.workspace.copies import create_copy
from embexplorer.workspace.edits import retokenise_workspace
from embexplorer.workspace.metadata_edits import remove_column, set_metadata_value
from embexplorer.workspace.project import open_project, save_project
from embexplorer.workspace.workspace import Workspace

ISO_DATES = ["2019-03-01", "2020-03-01", "2020-09-01", "2021-03-01"]
US_DATES = ["3/1/2019", "3/1/2020", "9/1/2020", "3/1/2021"]
DATE_FORMATS = [
    *("%Y-%m-%d", "%Y/%m/%d", "%Y%m%d", "%d/%m/%Y", "%m/%d/%Y", "%m/%d/%y", "%d.%m.%Y", "%d %B %Y"),
    *("%b %d, %Y", "%d-%b-%y", "%Y-%m-%dT09:30:00Z", "%Y-%m-%d 23:30:00.5+08:00", "%m/%d/%Y 1:05 PM"),
    *("%a, %d %b %Y 10:00:00 GMT", "%a %b %d 10:00:00 +0000 %Y", "%Y年%m月%d日", "%Y/%m/%d 下午 3:04:05"),
]


def create_corpus(values):
    return ee.Corpus.from_texts([f"cow w{index}" for index in range(len(values))], metadata={"x": values})


def find_matches(values, rule):
    return match_rule(create_corpus(values), rule).nonzero()[0].tolist()


@pytest.mark.parametrize(
    ("values", "rule", "expected"),
    [
        (ISO_DATES, "x<2020-06-01", [0, 1]),
        (ISO_DATES, "x!=2020", [0, 3]),
        (ISO_DATES, "x=2020", [1, 2]),
        (ISO_DATES, "x<=2020", [0, 1, 2]),
        (ISO_DATES, "x:quarter=2020-Q3", [2]),
        (US_DATES, "x<2021", [0, 1, 2]),
        (US_DATES, "x:mdy<2020-06-01", [0, 1]),
        (US_DATES, "x:dmy<2020-06-01", [0, 1, 2]),
        (["2019-03-01", "3/1/2020", "2020/9/1", "2021-03-01"], "x<2021", [0, 1, 2]),
        (["民國109年6月1日", "110/01/05", "", "n/a"], "x<2021", [0]),
        (["2020", "2020-07-01", "2019"], "x<2020-06", [2]),
        (["1,200", "$950", "−3", "１２", "1e4", ""], "x>=950", [0, 1, 4]),
        (["1.200,5", "3,5", "1.500"], "x>1000", [0, 2]),
        (["1900.0", "1900", "1901", "n/a"], "x=1900", [0, 1]),
        (["1899", "1900", "1909", "1910"], "x:10=1900", [1, 2]),
        (["1899", "1900", "1909", "1910"], "x:10=1900–1909", [1, 2]),
        (["12345678901234567891", "12345678901234567892"], "x=12345678901234567891", [0]),
        (["a", "b", "c", ""], "x!=a|b", [2]),
        (["https://www.bbc.co.uk/a", "http://BBC.co.uk:80", "cna.com.tw/b"], "x:host=bbc.co.uk", [0, 1]),
    ],
)
def test_rule_compares_values_by_type(values, rule, expected):
    assert find_matches(values, rule) == expected


@pytest.mark.parametrize("date_format", DATE_FORMATS)
def test_date_spellings_agree_with_datetime(date_format):
    generator = random.Random(0)
    dates = [date(2018, 1, 1) + timedelta(generator.randrange(1500)) for _ in range(40)]
    # Each directive is formatted alone: on Windows, strftime accepts only the locale's characters.
    parts = re.split(r"(%.)", date_format)
    texts = ["".join(day.strftime(part) if "%" in part else part for part in parts) for day in dates]
    corpus = create_corpus(texts)
    assert match_rule(corpus, "x<2020-06-15").tolist() == [day < date(2020, 6, 15) for day in dates]
    groups = group_documents(corpus, "x:month")
    assert [groups.names[index] for index in groups.indices] == [f"{day:%Y-%m}" for day in dates]


@pytest.mark.parametrize(
    ("values", "rule", "message"),
    [
        (US_DATES, "x<2020-06-01", "“9/1/2020” is ambiguous"),
        (US_DATES, "x:month=2020-03", "ambiguous"),
        (ISO_DATES, "x<5/2/2020", "2020-02-05, 2020-05-02"),
        (ISO_DATES, "x<soon", "holds dates"),
        (["1", "2"], "x:month=1", "does not apply"),
        (["1", "2"], "x:0=1", "does not apply"),
    ],
)
def test_undecidable_rule_names_cause(values, rule, message):
    with pytest.raises(ee.UserError, match=message):
        find_matches(values, rule)


def test_groups_are_ordered_by_value_and_match_their_rules():
    corpus = create_corpus(["1910", "95", "", "1903", "1905"])
    groups = group_documents(corpus, "x:10")
    assert groups.names == ("90–99", "1900–1909", "1910–1919")
    assert groups.indices.tolist() == [2, 0, -1, 1, 1]
    for index in range(len(groups)):
        assert (match_rule(corpus, f"x:10={groups.values[index]}") == (groups.indices == index)).all()
    assert list_groupings(create_corpus(US_DATES)) == ["x:dmy", "x:year", "x:decade"]


def test_part_reads_dates_like_whole_corpus():
    part = ee.part_of(create_corpus(["3/1/2020", "9/1/2020", "9/25/2021"]), "x=2020")
    assert ee.part_of(part, "x<2020-06").document_count == 1


def test_part_keeps_paragraph_numbers():
    workspace = Workspace(ee.Corpus.from_texts("one cow\n\ntwo cows\n\nthree cows"))
    assert workspace.set_filter(DocumentFilter(excluded=frozenset({0}))).corpus.get_document_name(0) == "¶2"


def test_metadata_edit_keeps_caches_and_survives_retokenising():
    workspace = Workspace(create_corpus(["a", "b", "c"])).train_and_add_model(ee.PPMI())
    edited = set_metadata_value(workspace, "x", [1], "a")
    assert edited.corpus.filter_vocabulary(1) is workspace.corpus.filter_vocabulary(1)
    assert edited.vectors.is_trained_on(edited.corpus)
    filtered = edited.set_filter(DocumentFilter(("x=a",), frozenset({0})))
    assert list(retokenise_workspace(filtered, ee.Reading(keep_case=True)).corpus.iter_sentences()) == [
        ("cow", "w1")
    ]


def test_replaced_and_removed_values_are_not_saved(tmp_path):
    workspace = Workspace(create_corpus(["secret", "public"]))
    edited = set_metadata_value(workspace, "x", [0], "other")
    for saved in (edited, remove_column(workspace, "x"), create_copy(edited, edited.corpus, columns=[])):
        save_project(saved, tmp_path / "work.embx")
        corpus = open_project(tmp_path / "work.embx").corpus
        assert corpus.metadata_columns == saved.corpus.metadata_columns
        assert "secret" not in corpus.texts.metadata.get("x", ())

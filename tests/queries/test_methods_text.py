import re

import pytest
from samples import get_topic_corpus

import embexplorer as ee
from embexplorer.language.ngram.smoothers import SMOOTHERS
from embexplorer.queries.collocations import CollocationsQuery, create_node
from embexplorer.queries.methods_text import compose_methods_text
from embexplorer.queries.settings_text import describe_settings
from embexplorer.workspace.methods import METHODS


def test_work_cited_by_both_settings_and_result_is_listed_once():
    workspace = ee.Workspace.from_source(get_topic_corpus())
    matrix = workspace.get_matrix_inputs()
    result = CollocationsQuery(matrix, create_node(matrix, "cow")).run()
    assert compose_methods_text(result, workspace).count("Church, K. W.") == 1


@pytest.mark.parametrize(
    "settings",
    [
        *(method_class() for method_class in METHODS),
        *(ee.NGram(smoother=smoother_class()) for smoother_class in SMOOTHERS),
    ],
    ids=repr,
)
def test_settings_are_prose_that_cites_each_reference(settings):
    is_method = settings.name in {method_class.name for method_class in METHODS}
    description = describe_settings(settings.resolve(get_topic_corpus()) if is_method else settings)
    text = " ".join(description.sentences)
    assert not re.search("=|None|The setting|The method was", text)
    for reference in description.references:
        author, year = re.match(r"([^,]+),.*?\((\d{4})\)", reference).groups()
        assert re.search(f"{author}[^()]*{year}", text)


def test_only_settings_that_have_an_effect_are_stated():
    text = " ".join(
        describe_settings(ee.SVD(weighting="counts", alpha=0.75, min_count=1, window=1)).sentences
    )
    assert "raw counts" in text and "1 word on each side" in text
    assert "0.75" not in text and "fewer than" not in text


def test_reading_states_the_lists_and_patterns():
    reading = ee.Reading(language="de", stop_words=("<language>", "ja"), remove_pattern="a\nb", sheet="May")
    text = " ".join(describe_settings(reading).sentences)
    for expected in (
        "was German",
        "built-in stop list",
        "excluded (ja)",
        "“a”, “b” were removed",
        "sheet “May”",
    ):
        assert expected in text

"""A query is its own cache key: it changes exactly when one of its inputs does."""

import subprocess
import sys
from dataclasses import replace

import pytest
from samples import get_topic_corpus

from embexplorer.language.ngram.backoff import BackoffModel
from embexplorer.language.ngram.model import NGram
from embexplorer.queries.comparison import DifferingWordsQuery, NeighbourComparisonQuery
from embexplorer.queries.corpus import CorpusSummaryQuery
from embexplorer.queries.map import MapQuery
from embexplorer.queries.matrix import MatrixQuery
from embexplorer.queries.neighbour_modes import build_neighbours_query
from embexplorer.queries.passages import PassagesQuery
from embexplorer.queries.selection import build_explanation_query
from embexplorer.queries.sentence import build_sentence_query
from embexplorer.vectors.methods.ppmi import PPMI
from embexplorer.vectors.methods.svd import SVD
from embexplorer.workspace.workspace import Workspace

BUILDERS = {
    "matrix": MatrixQuery.from_workspace,
    "map": MapQuery.from_workspace,
    "neighbours": build_neighbours_query,
    "sentence": build_sentence_query,
    "explanation": build_explanation_query,
    "passages": PassagesQuery.from_workspace,
    "neighbour_comparison": NeighbourComparisonQuery.from_workspace,
    "differing_words": DifferingWordsQuery.from_workspace,
    "summary": CorpusSummaryQuery.from_workspace,
}


@pytest.fixture(scope="module")
def workspace():
    workspace = Workspace.from_source(get_topic_corpus())
    workspace = workspace.train_and_add_model(PPMI()).train_and_add_model(SVD(dimensions=5))
    return workspace.update_view(selection={"word": "cow"}, sentence={"text": "cow hay"})


def find_changed_queries(before, after):
    return {name for name, build_query in BUILDERS.items() if build_query(before) != build_query(after)}


@pytest.mark.parametrize("build_query", BUILDERS.values(), ids=BUILDERS)
def test_queries_with_equal_inputs_are_equal_and_hashable(workspace, build_query):
    first = build_query(workspace)
    second = build_query(workspace.update_view(layout={"is_dock_open": True}))
    assert first == second
    assert hash(first) == hash(second)
    assert hash(first.preparation_key) == hash(second.preparation_key)


@pytest.mark.parametrize("build_query", BUILDERS.values(), ids=BUILDERS)
def test_result_has_table_and_provenance(workspace, build_query):
    result = build_query(workspace).run()
    table = result.to_table()
    assert {len(row) for row in table.rows} == {len(table.columns)}
    assert result.provenance.source_name or result.provenance.model_name


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"selection": {"word": "hay"}}, BUILDERS.keys() - {"differing_words", "summary"}),
        ({"matrix": {"mode": "counts"}}, {"matrix"}),
        ({"matrix": {"rank": 2}}, set()),
        ({"map": {"x_dimension": 3}}, {"map"}),
        ({"neighbours": {"min_count": 10}}, {"neighbours", "map"}),
        ({"sentence": {"text": "hay"}}, {"sentence"}),
        ({"sentence": {"seed": 2}}, set()),
    ],
)
def test_view_option_changes_only_dependent_queries(workspace, options, expected):
    assert find_changed_queries(workspace, workspace.update_view(**options)) == expected


def test_active_model_changes_vector_queries(workspace):
    other = workspace.activate_model(workspace.models[0])
    assert find_changed_queries(workspace, other) == BUILDERS.keys() - {"sentence", "passages", "summary"}


def test_ngram_settings_change_explanation_only_for_selected_token(workspace):
    assert find_changed_queries(workspace, replace(workspace, ngram=NGram(order=1))) == {"sentence"}
    workspace = workspace.update_view(selection={"position": 1, "explanation_type": "token"})
    changed_queries = find_changed_queries(workspace, replace(workspace, ngram=NGram(order=1)))
    assert changed_queries == {"sentence", "explanation", "passages"}


def test_replacing_imported_language_model_changes_token_queries(workspace):
    workspace = workspace.update_view(selection={"position": 1, "explanation_type": "token"})
    unigram, bigram = (
        workspace.add_language_model(
            "model.arpa", BackoffModel.from_model(NGram(order=n).fit(workspace.corpus))
        )
        for n in (1, 2)
    )
    assert find_changed_queries(unigram, bigram) == {"sentence", "explanation", "passages"}
    assert build_explanation_query(unigram).explain().value != build_explanation_query(bigram).explain().value


def test_reconstruction_explanation_tracks_rank(workspace):
    workspace = workspace.update_view(matrix={"mode": "svd", "rank": 2})
    result = MatrixQuery.from_workspace(workspace).run()
    corner_size = result.grid.corner_size
    clicked_query = result.get_cell_query(*result.get_ids(corner_size, corner_size), 2)
    for rank in (1, 4):
        query = build_explanation_query(workspace.update_view(matrix={"rank": rank}), clicked_query)
        expected = result.replace_rank(rank).grid.get_value(corner_size, corner_size)
        assert query.explain().value == pytest.approx(expected, abs=1e-6)


def test_package_imports_no_qt():
    script = (
        "import importlib, pkgutil, sys\n"
        "from embexplorer import queries\n"
        "for module in pkgutil.iter_modules(queries.__path__, 'embexplorer.queries.'):\n"
        "    importlib.import_module(module.name)\n"
        "qt_packages = ('PySide6', 'pyqtgraph', 'embexplorer.gui')\n"
        "print([name for name in sys.modules if name.startswith(qt_packages)])"
    )
    process = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    assert process.stdout.strip() == "[]"

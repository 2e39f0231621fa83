import pickle
import sys
import threading

import numpy as np
import psutil
import pytest
from samples import generate_topic_texts

import embexplorer as ee
from embexplorer.analysis.documents import get_document_vectors
from embexplorer.core import mapped_memory, memory
from embexplorer.core.cache import measure_arrays
from embexplorer.core.errors import UserError
from embexplorer.core.mapped_memory import MappedBytes, iter_blocks, map_array, map_bytes
from embexplorer.vectors.linalg import decomposition
from embexplorer.workspace.loading import create_workspace
from embexplorer.workspace.project import open_project, save_project


@pytest.fixture
def mapping_directory(tmp_path, monkeypatch):
    monkeypatch.setattr("platformdirs.user_cache_path", lambda *_, **__: tmp_path)
    with mapped_memory.set_mapping_threshold(100):
        yield tmp_path


def compute_results():
    corpus = ee.Corpus.from_texts(generate_topic_texts())
    vectors = ee.SVD(dimensions=8).fit(corpus)
    level = ee.NGram(order=3).fit(corpus).levels[-1]
    documents = get_document_vectors(corpus, vectors)
    return corpus, [corpus.ids, corpus.spans, documents.matrix, level.counts, level.token_ids, vectors.matrix]


def test_mapped_results_equal_those_in_memory(mapping_directory, monkeypatch):
    monkeypatch.setattr(decomposition, "_MAX_LAPACK_COST", 0)
    corpus, results = compute_results()
    with mapped_memory.set_mapping_threshold(10**12):
        expected_corpus, expected_results = compute_results()
    assert all(isinstance(array.base, MappedBytes) for array in results[:-1])
    for result, expected in zip(results, expected_results, strict=True):
        np.testing.assert_array_equal(result, expected)
    assert corpus.get_document_text(3) == expected_corpus.get_document_text(3)
    assert pickle.loads(pickle.dumps(corpus)).texts.data == expected_corpus.texts.data
    save_project(create_workspace(corpus), mapping_directory / "mapped.embx")
    assert open_project(mapping_directory / "mapped.embx").corpus.texts.data == expected_corpus.texts.data


def test_mapped_bytes_search_and_compare_like_bytes(mapping_directory):
    data = b"one two\n" * 200 + b"three"
    mapped = map_bytes(data)
    assert isinstance(mapped, MappedBytes)
    assert (b"three" in mapped, b"four" in mapped) == (True, False)
    assert mapped.index(b"\n", 8) == 15
    assert mapped.startswith(b"two", 4)
    assert mapped == data
    assert mapped != data[:-1] + b"x"
    with pytest.raises(ValueError, match="four"):
        mapped.index(b"four")


@pytest.mark.skipif(sys.platform != "linux", reason="other systems choose when to reclaim pages")
def test_released_pages_are_not_resident_and_keep_their_values(mapping_directory):
    array = map_array(np.ones(5_000_000))
    array[-1] = 2
    assert array.sum() == 5_000_001
    resident_bytes = psutil.Process().memory_info().rss
    mapped_memory.release_pages(array[1:])
    assert resident_bytes - psutil.Process().memory_info().rss > 0.8 * array.nbytes
    assert array.sum() == 5_000_001
    assert not list(mapping_directory.iterdir())


def test_mapped_array_counts_a_quarter_in_the_cache_budget(mapping_directory):
    assert list(measure_arrays(map_array(np.ones(1001))[1:]).values()) == [2000]


def test_array_stays_in_memory_without_a_usable_directory(mapping_directory):
    mapping_directory.rmdir()
    array = np.arange(1000)
    assert map_array(array) is array


@pytest.mark.parametrize("array", [np.zeros((0, 2)), np.array(3), np.arange(12).reshape(3, 4)[:, :2]])
def test_blocks_hold_the_bytes_in_c_order(array):
    assert b"".join(iter_blocks(array)) == array.tobytes()


def test_large_stages_do_not_overlap(mapping_directory):
    has_entered = threading.Event()

    def enter_stage():
        with mapped_memory.run_exclusively(10**6):
            has_entered.set()

    with mapped_memory.run_exclusively(10**6):
        thread = threading.Thread(target=enter_stage)
        thread.start()
        assert not has_entered.wait(0.1)
    thread.join()
    assert has_entered.is_set()


@pytest.mark.parametrize(
    ("available_bytes", "message"), [(100_000, "Opening.*200.0 kB"), (250_000, "Tokenising.*300.0 kB")]
)
def test_text_that_cannot_fit_is_refused_with_the_estimate(tmp_path, monkeypatch, available_bytes, message):
    path = tmp_path / "text.txt"
    path.write_text("word " * 20_000, encoding="utf-8")
    monkeypatch.setattr(memory, "get_available_memory", lambda: available_bytes)
    with pytest.raises(UserError, match=message):
        ee.load(path)

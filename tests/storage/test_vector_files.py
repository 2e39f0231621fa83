import gzip
import lzma

import numpy as np
import pytest
from mutation import check_mutations
from scipy import sparse

from embexplorer.core.errors import UserError
from embexplorer.corpus.lookup import Lookup
from embexplorer.corpus.vocabulary import Vocabulary
from embexplorer.storage import vector_files, vector_reader
from embexplorer.storage.vector_files import read_vectors, write_vectors
from embexplorer.storage.vector_reader import is_vector_file
from embexplorer.vectors.model import WordVectors

WORDS = ("cat", "貓", "1999", "Éé", "<unk>", "-", *(f"w{i}" for i in range(40)))
MATRIX = np.random.default_rng(0).normal(size=(len(WORDS), 7)).astype(np.float32)


def create_vectors(words=WORDS, matrix=MATRIX):
    return WordVectors(Lookup(Vocabulary(words, np.arange(len(words), 0, -1))), matrix)


@pytest.fixture
def write_file(tmp_path):
    def write_bytes(name, data):
        (tmp_path / name).write_bytes(data)
        return tmp_path / name

    return write_bytes


@pytest.mark.parametrize("name", ["a.vec", "a.txt", "a.bin"])
@pytest.mark.parametrize("block_size", [5, 100, 1 << 20])
def test_vectors_round_trip_exactly_with_and_without_compression(
    name, block_size, tmp_path, write_file, monkeypatch
):
    monkeypatch.setattr(vector_reader, "_BLOCK_BYTES", block_size)
    monkeypatch.setattr(vector_files, "_BLOCK_VALUE_COUNT", block_size)
    [path] = write_vectors(create_vectors(), tmp_path / name)
    data = path.read_bytes()
    for source in (
        path,
        write_file(name + ".gz", gzip.compress(data)),
        write_file(name + ".xz", lzma.compress(data)),
    ):
        vectors = read_vectors(source)
        assert is_vector_file(source)
        assert vectors.vocabulary.words == WORDS and np.array_equal(vectors.matrix, MATRIX)


def test_any_finite_float_round_trips_as_text(tmp_path):
    numbers = np.random.default_rng(0).integers(0, 2**32, 50_000, np.uint32).view(np.float32)
    limits = np.finfo(np.float32)
    extremes = np.float32([0, 1, 1e9, limits.max, limits.tiny, 1e-45])
    numbers = np.append(numbers[np.isfinite(numbers)], extremes)
    [path] = write_vectors(create_vectors(["a"], numbers[None]), tmp_path / "a.vec")
    assert np.array_equal(np.float32(list(map(float, path.read_text().split()[3:]))), numbers)
    assert np.array_equal(read_vectors(path).matrix[0], numbers)


@pytest.mark.parametrize("name", ["a.vec", "a.bin"])
def test_files_are_interchangeable_with_gensim(name, tmp_path):
    keyed_vectors_class = pytest.importorskip("gensim.models").KeyedVectors
    [path] = write_vectors(create_vectors(), tmp_path / name)
    gensim_vectors = keyed_vectors_class.load_word2vec_format(path, binary=name == "a.bin")
    gensim_vectors.save_word2vec_format(str(path), binary=name == "a.bin")
    vectors = read_vectors(path)
    assert np.array_equal(vectors.matrix, MATRIX)
    assert [word for word, _ in vectors.neighbours("貓")] == [
        word for word, _ in gensim_vectors.most_similar("貓")
    ]


def test_headerless_glove_and_trailing_spaces_are_parsed(write_file):
    glove = write_file(
        "glove.txt", b"\xef\xbb\xbfthe 0.5 -1e-2\r\n7 1.5 .25\r\n\r\n, 1 2\r\nof 3 4\r\n. . . 0 +1"
    )
    assert is_vector_file(glove)
    vectors = read_vectors(glove)
    assert vectors.vocabulary.words == ("the", "7", ",", "of", ". . .")
    assert np.array_equal(vectors.matrix, np.float32([[0.5, -0.01], [1.5, 0.25], [1, 2], [3, 4], [0, 1]]))
    assert read_vectors(write_file("a.vec", b"1 2\n\xc2\xa0 1 2 \n")).vocabulary.words == ("\u00a0",)


@pytest.mark.parametrize(
    "text", [b"", b"In 1999 2.5 fell\nIt 1.5 2.5 rose\n", b"a 1 2\nb 3 4\n", b"1 2\nBuckle"]
)
def test_prose_is_not_detected_as_vectors(text, write_file):
    assert not is_vector_file(write_file("a.txt", text))


def test_duplicate_word_keeps_first_vector(write_file):
    vectors = read_vectors(write_file("a.vec", b"a 1 2\na 3 4\nb 5 6\n"))
    assert vectors.matrix.tolist() == [[1, 2], [5, 6]] and "1 left out" in vectors.notes[0]


def test_spaces_are_replaced_without_collisions(tmp_path):
    [path] = write_vectors(
        create_vectors(["new york", "new_york", "new\tyork"], MATRIX[:3]), tmp_path / "a.vec"
    )
    assert read_vectors(path).vocabulary.words == ("new_york_", "new_york", "new_york__")


def test_projector_export_writes_values_and_metadata(tmp_path):
    values_path, metadata_path = write_vectors(create_vectors(), tmp_path / "a.tsv")
    assert np.array_equal(np.loadtxt(values_path, np.float32, delimiter="\t"), MATRIX)
    assert metadata_path.read_text(encoding="utf-8").splitlines()[:3] == ["word\tcount", "cat\t46", "貓\t45"]


def test_sparse_vectors_are_densified_up_to_size_limit(tmp_path, monkeypatch):
    vectors = create_vectors(["a", "b"], sparse.csr_array([[0, 120], [0.5, 0]]))
    assert write_vectors(vectors, tmp_path / "a.vec")[0].read_text() == "2 2\na 0 120\nb 0.5 0\n"
    monkeypatch.setattr(vector_files, "MAX_DENSE_EXPORT_BYTES", 8)
    with pytest.raises(UserError, match="would take about"):
        write_vectors(vectors, tmp_path / "a.vec")


@pytest.mark.parametrize(
    ("name", "data", "message"),
    [
        ("a.vec", b"", "Line 1 should"),
        ("a.vec", b"2 2\na 1 2\nb 1\n", "Line 3 has 1 numbers where 2"),
        ("a.vec", b"a 1 2\n\nb 1 2 3\n", "Line 3 has 3 numbers where 2"),
        ("a.vec", b"a 1 2\nb 1 nan\n", "Line 2 .* not a finite number"),
        ("a.vec", b"a 1 2\nb 1 1e39\n", "Line 2 .* not a finite number"),
        ("a.vec", b"3 2\na 1 2\n", "declares 3 words, but there are 1"),
        ("a.vec", b"999999999999 300\n", "memory"),
        ("a.bin", b"2 2\na " + bytes(8) + b"b " + bytes(3), "cut short or damaged at vector 2"),
        ("a.bin", b"\xba\x16\x4f\x2f\x0c", "fastText model"),
        ("a.vec.gz", gzip.compress(b"a 1 2\n" * 50)[:-10], "cut short"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_errors_name_file_and_line(name, data, message, write_file):
    with pytest.raises(UserError, match=f"{name}.*{message}"):
        read_vectors(write_file(name, data))


@pytest.mark.parametrize("name", ["a.vec", "a.bin"])
def test_mutated_file_gives_vectors_or_user_error(name, tmp_path, write_file):
    original = write_vectors(create_vectors(WORDS[:4], MATRIX[:4, :3]), tmp_path / name)[0].read_bytes()

    def read_file(data):
        vectors = read_vectors(write_file(name, data))
        assert np.isfinite(vectors.matrix).all() and len(vectors.matrix) == len(vectors) > 0

    check_mutations(original, read_file, 400, name=name)

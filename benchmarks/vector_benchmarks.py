"""Tokenising, counting and training word vectors: our side of each benchmark, then the peer's."""

import re
import subprocess
import tempfile
from collections import Counter
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from measurement import Inputs, Result, UnavailableError

import embexplorer as ee
from embexplorer.core.parallel.thread_pool import CORE_COUNT
from embexplorer.corpus.lookup import Lookup
from embexplorer.corpus.token_stream import build_token_stream
from embexplorer.corpus.vocabulary import Vocabulary
from embexplorer.storage.vector_files import write_vectors
from embexplorer.vectors.linalg.decomposition import compute_svd
from embexplorer.vectors.methods.word2vec import suggest_subsampling
from embexplorer.vectors.model import Method

COMMON_SETTINGS = {"min_count": 5, "window": 5, "dimensions": 100}
_WARM_UP = " ".join(f"w{i * i % 701} w{i % 997}" + ("" if i % 9 else ".") for i in range(20_000))


def load_tokenised(path: Path) -> ee.Corpus:
    """Load the text at `path`, which has one sentence on each line."""
    return ee.load(path, tokens="whitespace", sentences="lines")


def warm_up(method: Method | None = None) -> None:
    """Load the kernels of reading and of `method`, as a peer's import loads its compiled code."""
    with tempfile.TemporaryDirectory() as directory:
        Path(directory, "text.txt").write_text(_WARM_UP + " 自然語言", encoding="utf-8")
        for reading in ({"tokens": "whitespace"}, {}):
            corpus = ee.load(Path(directory, "text.txt"), **reading)
    if method:
        method.fit(corpus)


def evaluate_vectors(vectors: ee.WordVectors, inputs: Inputs, result: Result) -> None:
    """Record the score of `vectors` on each evaluation file."""
    result.quality = {path.stem: ee.evaluate(vectors, path).score for path in inputs.evaluation}


def create_vectors(words: list[str], matrix: np.ndarray) -> ee.WordVectors:
    """Wrap a peer's `words` and `matrix` as WordVectors."""
    return ee.WordVectors(Lookup(Vocabulary(words, np.zeros(len(words)))), matrix)


def time_tokenising(inputs: Inputs, result: Result) -> None:
    """Time loading the raw text."""
    warm_up()
    result.measure_fastest(3, lambda: result.quality.update(tokens=ee.load(inputs.raw).token_count))


def time_regex_tokenising(inputs: Inputs, result: Result) -> None:
    """Time tokenising with a regular expression and a Counter."""

    def run_once() -> None:
        tokens = re.findall(r"\w+(?:'\w+)*", inputs.raw.read_text(encoding="utf-8").lower())
        ids = {word: i for i, (word, _) in enumerate(Counter(tokens).most_common())}
        result.quality["tokens"] = len(np.fromiter(map(ids.__getitem__, tokens), np.int32, len(tokens)))

    result.measure_fastest(3, run_once)


def time_counting(inputs: Inputs, result: Result) -> None:
    """Time building the co-occurrence matrix."""
    warm_up(ee.Counts())
    corpus = load_tokenised(inputs.tokenised)

    def run_once() -> None:
        fresh = replace(corpus)  # a copy has none of the cached stages
        result.quality["cells"] = ee.Counts(min_count=5).fit(fresh).matrix.nnz

    result.measure_fastest(3, run_once)


def time_scipy_counting(inputs: Inputs, result: Result) -> None:
    """Time summing shifted pairs with scipy."""
    from scipy.sparse import coo_array

    corpus = load_tokenised(inputs.tokenised)
    filtered = corpus.filter_vocabulary(5)
    stream = build_token_stream(corpus, filtered)
    size = len(filtered.vocabulary)

    def run_once() -> None:
        sentence = np.cumsum(stream < 0, dtype=np.int32)[stream >= 0]
        total = 0
        ids = stream[stream >= 0]
        for shift in range(1, 6):
            same_sentence = sentence[shift:] == sentence[:-shift]
            pairs = ids[shift:][same_sentence], ids[:-shift][same_sentence]
            total = total + coo_array((np.ones(len(pairs[0]), np.float32), pairs), (size, size)).tocsr()
        result.quality["cells"] = (total + total.T).nnz

    result.measure_fastest(3, run_once)


def _compute_ppmi(inputs: Inputs) -> object:
    return ee.PPMI(min_count=5).fit(load_tokenised(inputs.tokenised)).matrix


def _sample_spectrum(values: np.ndarray) -> dict[str, float]:
    return {f"σ{rank}": float(np.sort(values)[-rank]) for rank in (1, 50, 100)}


def time_svd(inputs: Inputs, result: Result) -> None:
    """Time a rank-100 SVD of the PPMI matrix."""
    warm_up(ee.SVD())
    matrix = _compute_ppmi(inputs)
    with result.measure_time():
        result.quality = _sample_spectrum(compute_svd(matrix, 100).singular_values)


def time_scipy_svd(inputs: Inputs, result: Result) -> None:
    """Time the faster of two of scipy's solvers."""
    from scipy.sparse.linalg import svds

    matrix = _compute_ppmi(inputs)
    runs = []
    for solver in ("propack", "arpack"):
        with result.measure_time():
            result.quality = _sample_spectrum(svds(matrix, 100, solver=solver, rng=0)[1])
        runs.append(result.seconds)
    result.seconds = min(runs)


def time_training(method: Method, inputs: Inputs, result: Result) -> None:
    """Time loading the tokenised text and fitting `method`."""
    warm_up(method.replace(epochs=1))
    with result.measure_time():
        vectors = method.fit(load_tokenised(inputs.tokenised))
    evaluate_vectors(vectors, inputs, result)


def time_gensim_training(skip_gram: bool, inputs: Inputs, result: Result) -> None:
    """Time gensim's skip-gram or CBOW, with the subsampling that our side selects."""
    from gensim.models import Word2Vec

    with inputs.tokenised.open(encoding="utf-8") as file:
        sample = suggest_subsampling(sum(len(line.split()) for line in file))
    with result.measure_time():
        vectors = Word2Vec(
            corpus_file=str(inputs.tokenised), sg=skip_gram, sample=sample, workers=CORE_COUNT, epochs=5
        ).wv
    evaluate_vectors(create_vectors(vectors.index_to_key, vectors.vectors), inputs, result)


GLOVE = ee.GloVe(**COMMON_SETTINGS, epochs=5)


def time_glove(inputs: Inputs, result: Result) -> None:
    """Time GloVe, from the counts."""
    warm_up(GLOVE.replace(epochs=1))
    corpus = load_tokenised(inputs.tokenised)
    GLOVE.get_counts(corpus)
    with result.measure_time():
        vectors = GLOVE.fit(corpus)
    evaluate_vectors(vectors, inputs, result)


_GLOVE_PYTHON = """
import sys, time, numpy, scipy.sparse, glove
counts = scipy.sparse.load_npz(sys.argv[1]).tocoo()
start_time = time.perf_counter()
model = glove.Glove(no_components=100, learning_rate=0.05, max_count=10, random_state=0)
model.fit(counts, epochs=5, no_threads=int(sys.argv[3]))
print(time.perf_counter() - start_time)
numpy.save(sys.argv[2], model.word_vectors)
"""


def time_peer_glove(inputs: Inputs, result: Result) -> None:
    """Time glove-python, in its own interpreter."""
    from scipy.sparse import csr_matrix, save_npz, triu

    if not inputs.glove_python:
        raise UnavailableError("give --glove-python")
    counts = GLOVE.get_counts(load_tokenised(inputs.tokenised))
    files = [inputs.temporary_directory / name for name in ("counts.npz", "glove.npy")]
    # It ties word and context vectors same_sentence, so it is given, as it expects, only the upper triangle.
    save_npz(files[0], csr_matrix(triu(counts.values, 1)), compressed=False)
    with result.measure_time():
        output = subprocess.check_output([inputs.glove_python, "-c", _GLOVE_PYTHON, *files, str(CORE_COUNT)])
    result.seconds = float(output)
    evaluate_vectors(create_vectors(list(counts.rows), np.load(files[1])), inputs, result)


def _ensure_vector_file(inputs: Inputs, suffix: str) -> Path:
    path = inputs.temporary_directory / f"pretrained{suffix}"
    if not path.exists():
        matrix = np.random.default_rng(0).standard_normal((400_000, 300), np.float32)
        write_vectors(create_vectors([f"word{i}" for i in range(len(matrix))], matrix), path)
    return path


def time_vector_loading(suffix: str, inputs: Inputs, result: Result) -> None:
    """Time loading a vector file that ends in `suffix`."""
    path = _ensure_vector_file(inputs, suffix)
    small = inputs.temporary_directory / f"small{suffix}"
    write_vectors(create_vectors(["a", "b"], np.eye(2, dtype=np.float32)), small)
    ee.load_vectors(small)
    result.measure_fastest(3, lambda: ee.load_vectors(path))


def time_gensim_vector_loading(suffix: str, inputs: Inputs, result: Result) -> None:
    """Time gensim on the same file."""
    from gensim.models import KeyedVectors

    path = _ensure_vector_file(inputs, suffix)
    binary = suffix == ".bin"
    result.measure_fastest(3 if binary else 1, lambda: KeyedVectors.load_word2vec_format(path, binary=binary))


_time_gensim_skipgram = partial(time_gensim_training, True)
_time_gensim_cbow = partial(time_gensim_training, False)

BENCHMARKS = {
    "tokens": (time_tokenising, "re + Counter", time_regex_tokenising),
    "counts": (time_counting, "scipy", time_scipy_counting),
    "svd": (time_svd, "svds", time_scipy_svd),
    "skipgram": (
        partial(time_training, ee.SkipGram(**COMMON_SETTINGS, epochs=5)),
        "gensim",
        _time_gensim_skipgram,
    ),
    "cbow": (partial(time_training, ee.CBOW(**COMMON_SETTINGS, epochs=5)), "gensim", _time_gensim_cbow),
    # With fewer epochs, for a comparison at the peer's quality.
    "skipgram-short": (
        partial(time_training, ee.SkipGram(**COMMON_SETTINGS, epochs=4)),
        "gensim",
        _time_gensim_skipgram,
    ),
    "cbow-short": (partial(time_training, ee.CBOW(**COMMON_SETTINGS, epochs=3)), "gensim", _time_gensim_cbow),
    "glove": (time_glove, "glove-python", time_peer_glove),
    "open-vec": (partial(time_vector_loading, ".vec"), "gensim", partial(time_gensim_vector_loading, ".vec")),
    "open-bin": (partial(time_vector_loading, ".bin"), "gensim", partial(time_gensim_vector_loading, ".bin")),
}

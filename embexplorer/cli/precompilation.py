"""Compiles the first view's later kernels in a second process, while the window compiles the tokeniser's.

numba compiles one kernel at a time in each process. The two processes share only the kernel cache.
"""

import gc
import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from embexplorer import __version__
from embexplorer.core.parallel.cache_directory import get_cache_directory


@contextmanager
def precompile_in_background() -> Iterator[None]:
    """On this release's first launch, run `compile_kernels` in a process that ends with the context."""
    process = _start_process()
    try:
        yield
    finally:
        if process is not None:
            process.kill()  # cache files are written atomically
            process.wait()


def compile_kernels() -> None:
    """Run the stages that follow tokenising on a two-word corpus, in the order in which they are needed."""
    import numpy as np

    from embexplorer.corpus import concordance
    from embexplorer.corpus.corpus import Corpus
    from embexplorer.corpus.duplicates import find_duplicate_documents
    from embexplorer.corpus.reading import Reading
    from embexplorer.corpus.text_buffer import Text, TextBuffer
    from embexplorer.corpus.vocabulary import Vocabulary
    from embexplorer.gui.plotting.raster import prepare_scatter
    from embexplorer.language.ngram.model import NGram
    from embexplorer.vectors.bag_of_words import count_bags_of_words
    from embexplorer.vectors.linalg.sparse_product import multiply_dense
    from embexplorer.vectors.methods.counts import Counts

    ids = np.array([0, 1], np.int32)
    bounds = np.array([0, 2], np.int64)
    texts = TextBuffer.from_texts("", [Text("", "a b")])
    vocabulary = Vocabulary(("a", "b"), np.ones(2, np.int64))
    spans = np.array([[0, 1], [2, 3]], np.uint32)
    corpus = Corpus(texts, Reading(language="en"), vocabulary, ids, spans, bounds, bounds)
    find_duplicate_documents(ids, bounds)
    multiply_dense(Counts().get_counts(corpus).values, np.ones((2, 2), np.float32))
    count_bags_of_words(corpus, ids, 2)
    NGram().fit(corpus).perplexity(corpus)
    prepare_scatter()
    concordance.prepare_index(corpus)


def _get_marker_path() -> Path:
    return get_cache_directory() / f"launched-{__version__}-{sys.implementation.cache_tag}"


def _start_process() -> subprocess.Popen[bytes] | None:
    """Start this module as a process, unless an earlier launch has or it could not help."""
    if (os.cpu_count() or 1) < 2:
        return None
    try:
        marker_path = _get_marker_path()
        marker_path.parent.mkdir(parents=True, exist_ok=True)
        marker_path.touch(exist_ok=False)
        # -P keeps the working directory, which may hold a user's files, off the import path.
        command = [sys.executable, "-P", "-m", __name__]
        return subprocess.Popen(command, stdin=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    except OSError:  # the marker exists, or the cache is read-only
        return None


if __name__ == "__main__":
    gc.disable()
    compile_kernels()

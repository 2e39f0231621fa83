"""Seeded corpora of demanding shapes, made of the default corpus's sentences."""

import csv
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date, timedelta
from pathlib import Path
from typing import NamedTuple

import numpy as np

import embexplorer as ee
from embexplorer.workspace.metadata_edits import set_metadata_column
from embexplorer.workspace.workspace import Workspace


class CorpusShape(NamedTuple):
    """The sizes of a generated corpus."""

    document_count: int
    sentences_per_document: int
    author_count: int


CORPUS_SHAPES = {
    "one-line-documents": CorpusShape(200_000, 1, 20_000),
    "500-groups": CorpusShape(5_000, 12, 500),
}
THRESHOLDS = range(1800, 2000, 20)  # of the filters on the year column
_PARTIES = ("Republican", "Democratic", "Whig")
_FIRST_DATE = date(2000, 1, 1)
_DAY_COUNT = 9000


def write_corpus(path: Path, shape: CorpusShape) -> None:
    """Write a CSV file of `shape` to `path`, with the columns text, author, party and date."""
    source = ee.load("example:sotu")
    sentences = [" ".join(source.get_sentence(index)) + "." for index in range(source.sentence_count)]
    generator = np.random.default_rng(1)
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["text", "author", "party", "date"])
        for document in range(shape.document_count):
            author = document % shape.author_count
            indices = generator.integers(len(sentences), size=shape.sentences_per_document)
            # The last word keeps the documents distinct, so that none is reported as a copy.
            text = " ".join(sentences[index] for index in indices)[:-1] + f" tag{document % 997}."
            day = _FIRST_DATE + timedelta(document * _DAY_COUNT // shape.document_count)
            writer.writerow([text, f"author {author}", _PARTIES[author % len(_PARTIES)], day.isoformat()])


def ensure_year_column(workspace: Workspace) -> Workspace:
    """Return `workspace` with a year column, drawn at random if its corpus has none."""
    corpus = workspace.require_documents().corpus
    if "year" in corpus.metadata_columns:
        return workspace
    years = np.random.default_rng(0).integers(1790, 2026, corpus.document_count)
    return set_metadata_column(workspace, "year", list(map(str, years)))


@contextmanager
def provide_source(name: str) -> Iterator[str]:
    """Yield the path of a temporary corpus if `name` is in CORPUS_SHAPES, and otherwise `name` itself."""
    if name not in CORPUS_SHAPES:
        yield name
        return
    with tempfile.TemporaryDirectory() as directory:
        path = Path(directory, f"{name}.csv")
        write_corpus(path, CORPUS_SHAPES[name])
        yield str(path)

"""How well usage vectors rank words by their change of meaning: the Spearman correlation on DWUG.

    python benchmarks/semantic_change.py USES CHANGE MODEL...

USES is tab-separated with the columns lemma, period, start, end and text, where start and end are the word's
character offsets; it may be compressed with xz. CHANGE has the columns lemma and change. A MODEL is anything
that the commands accept as a SOURCE of vectors; a corpus is first trained on with the default method.
"""

import argparse
import csv
import lzma
from pathlib import Path

import numpy as np
from scipy.stats import spearmanr

from embexplorer.analysis.statistics import build_sampling_units
from embexplorer.analysis.usage import group_usage
from embexplorer.analysis.usage_vectors import get_usage_space
from embexplorer.corpus.corpus import Corpus
from embexplorer.vectors.model import WordVectors
from embexplorer.workspace.loading import open_workspace

Rows = list[dict[str, str]]


def read_rows(path: Path) -> Rows:
    """Return the rows of the tab-separated file at `path`."""
    open_file = lzma.open if path.suffix == ".xz" else open
    with open_file(path, "rt", encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))


def measure_correlations(vectors: WordVectors, uses: Rows, changes: Rows) -> dict[str, float]:
    """Return the Spearman correlation of the gold `changes` with each distance between the two periods."""
    corpus = Corpus.from_texts([row["text"] for row in uses])
    offsets = corpus.texts.bounds[:-1] + [len(row["text"][: int(row["start"])].encode()) for row in uses]
    positions = np.searchsorted(corpus.spans[:, 1], offsets, side="right")
    lemmas = np.array([row["lemma"] for row in uses])
    _, periods = np.unique([row["period"] for row in uses], return_inverse=True)
    units = build_sampling_units(corpus, periods[corpus.text_indices])
    space = get_usage_space(vectors, corpus)
    usages = [group_usage(space, positions[lemmas == row["lemma"]], units, 2) for row in changes]
    distances = {
        "distance": [usage.distance for usage in usages],
        "pairwise distance": [usage.pairwise_distance for usage in usages],
    }
    gold = [float(row["change"]) for row in changes]
    return {name: float(spearmanr(values, gold).statistic) for name, values in distances.items()}


def main() -> None:
    """Print each model's correlations for the two distances that `usage` reports."""
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("uses", type=Path)
    parser.add_argument("change", type=Path)
    parser.add_argument("models", nargs="+")
    arguments = parser.parse_args()
    uses = read_rows(arguments.uses)
    changes = read_rows(arguments.change)
    print(f"{len(changes)} words, {len(uses):,} uses")
    for model in arguments.models:
        workspace = open_workspace([model])
        if workspace.active_model is None:
            workspace = workspace.train_and_add_model()
        for name, correlation in measure_correlations(workspace.vectors, uses, changes).items():
            print(f"{correlation:6.3f}  {name}, {model}")


if __name__ == "__main__":
    main()

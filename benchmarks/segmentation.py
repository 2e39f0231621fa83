"""Chinese word F1 against reference word boundaries.

    python benchmarks/segmentation.py FILE

FILE is tab-separated with the columns `text` and `words`; the words are separated by spaces.
A word is correct if both of its ends are. Reference tokens without a letter or digit do not count.
"""

import argparse
import csv
from pathlib import Path

from embexplorer.corpus.corpus import Corpus


def find_reference_spans(text: str, words: list[str]) -> set[tuple[int, int]]:
    """Return the byte spans in `text` of those `words` that are not punctuation."""
    data = text.encode()
    spans = set()
    end = 0
    for word in words:
        start = data.index(word.encode(), end)
        end = start + len(word.encode())
        if any(map(str.isalnum, word)):
            spans.add((start, end))
    return spans


def main() -> None:
    """Print precision, recall and F1."""
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("file", type=Path)
    with parser.parse_args().file.open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
    corpus = Corpus.from_texts([row["text"] for row in rows])
    actual = set(map(tuple, corpus.spans.tolist()))
    expected = {
        (offset + start, offset + end)
        for row, offset in zip(rows, corpus.texts.bounds[:-1].tolist(), strict=True)
        for start, end in find_reference_spans(row["text"], row["words"].split())
    }
    correct_count = len(actual & expected)
    print(f"{len(rows):,} sentences, {len(expected):,} reference words")
    print(f"precision {correct_count / len(actual):.3f}, recall {correct_count / len(expected):.3f}")
    print(f"F1 {2 * correct_count / (len(actual) + len(expected)):.3f}")


if __name__ == "__main__":
    main()

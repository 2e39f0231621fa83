"""Corpora shared by the language model tests."""

import lzma
import random

import pytest
from shared_data import get_shared_path

from embexplorer.corpus.corpus import Corpus


@pytest.fixture(scope="session")
def john_corpus():
    """The three sentences of Chen and Goodman's worked example."""
    return Corpus.from_texts("JOHN READ MOBY DICK\nMARY READ A DIFFERENT BOOK\nSHE READ A BOOK BY CHER")


@pytest.fixture(scope="session")
def synthetic_corpus():
    """400 generated sentences in which the subject determines the verb, and some names occur only once."""
    rng = random.Random(1)
    animals = ["cat", "dog", "goat", "cow"]
    people = ["farmer", "baker", "teacher", "doctor"]

    def generate_sentence():
        if rng.random() < 0.5:
            return f"the {rng.choice(animals)} eats {rng.choice(['grass', 'meat', 'hay'])}"
        return f"the {rng.choice(people)} greets guest{int(rng.paretovariate(0.4))}"

    return Corpus.from_texts("\n".join(generate_sentence() for _ in range(400)))


@pytest.fixture(scope="session")
def treebank():
    """The training, validation and test corpora of the Penn Treebank."""
    paths = (get_shared_path(f"ptb/ptb.{part}.txt.xz") for part in ("train", "valid", "test"))
    texts = (lzma.decompress(path.read_bytes()).decode() for path in paths)
    return [Corpus.from_texts(text, tokens="whitespace", sentences="lines") for text in texts]

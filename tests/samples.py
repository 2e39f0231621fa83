"""Small model-written corpora with a known structure, and vectors trained on them."""

from functools import cache

import numpy as np

import embexplorer as ee
from embexplorer.corpus.corpus import Corpus
from embexplorer.corpus.lookup import Lookup
from embexplorer.corpus.vocabulary import Vocabulary

TOPICS = {
    "farm": ["cow", "goat", "sheep", "barn", "hay", "milk", "meadow", "herd"],
    "sea": ["ship", "sail", "harbour", "wave", "anchor", "crew", "tide", "mast"],
    "bank": ["money", "loan", "coin", "debt", "credit", "vault", "price", "profit"],
}

TWENTY_SENTENCES = """The cat chased the mouse. The dog chased the mouse.
The cat sleeps on the rug. The dog sleeps on the rug.
My cat has soft fur. My dog has soft fur.
A hungry cat eats meat. A hungry dog eats meat.
We drink hot tea at breakfast. We drink hot coffee at breakfast.
She poured tea into a cup. She poured coffee into a cup.
Strong tea needs sugar. Strong coffee needs sugar.
He drove his car down the road. He drove his truck down the road.
That car has four wheels. That truck has four wheels.
Our old car burns petrol. Our old truck burns petrol."""


def generate_topic_texts(document_count=30, sentence_count=6, seed=0):
    """Return `document_count` texts of `sentence_count` sentences. Text i uses the words of topic i % 3."""
    rng = np.random.default_rng(seed)
    topic_words = list(TOPICS.values())
    return [
        " ".join(f"The {' '.join(rng.choice(topic_words[index % 3], 5))}." for _ in range(sentence_count))
        for index in range(document_count)
    ]


@cache
def get_topic_corpus():
    """Return 30 single-topic documents with the metadata columns "topic" and "year"."""
    metadata = {"topic": list(TOPICS) * 10, "year": range(1885, 1915)}
    return Corpus.from_texts(generate_topic_texts(), name="topics", metadata=metadata)


@cache
def get_mixed_topic_corpus():
    """Return 30 documents in which 10% of the words are drawn from a random topic.

    GloVe needs this, because it learns only from pairs that co-occur.
    """
    rng = np.random.default_rng(0)
    topic_words = np.array(list(TOPICS.values()))
    has_random_topic = rng.random((30, 100)) < 0.1
    topic_ids = np.where(has_random_topic, rng.integers(3, size=(30, 100)), np.arange(30)[:, None] % 3)
    documents = topic_words[topic_ids, rng.integers(8, size=topic_ids.shape)].reshape(30, 20, 5)
    return Corpus.from_texts(["\n".join(map(" ".join, sentences)) for sentences in documents])


@cache
def get_trained_vectors(method_class, get_corpus=get_topic_corpus):
    """Return the vectors of `method_class` with default settings, trained on `get_corpus()`."""
    return method_class().fit(get_corpus())


@cache
def get_default_corpus():
    """Return the State of the Union example corpus."""
    return ee.load("example:sotu")


def create_vectors(words, matrix):
    """Return vectors with one row of `matrix` for each of `words`, as if imported from a file."""
    vocabulary = Vocabulary(tuple(words), np.zeros(len(words), np.int64))
    return ee.WordVectors(Lookup(vocabulary), np.array(matrix, np.float32), name="made.vec")

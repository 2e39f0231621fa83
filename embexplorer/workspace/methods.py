"""The registry of word-vector methods."""

from collections.abc import Mapping
from typing import Any

from embexplorer.core.settings import find_by_name
from embexplorer.language.neural.method import Neural
from embexplorer.language.transformer.method import Transformer
from embexplorer.vectors.methods.counts import Counts
from embexplorer.vectors.methods.glove import GloVe
from embexplorer.vectors.methods.lsa import LSA
from embexplorer.vectors.methods.ppmi import PPMI
from embexplorer.vectors.methods.svd import SVD
from embexplorer.vectors.methods.word2vec import CBOW, SkipGram
from embexplorer.vectors.model import Method

# In the order in which the window and the command line list them.
METHODS: list[type[Method]] = [Counts, PPMI, SVD, LSA, SkipGram, CBOW, GloVe, Neural, Transformer]


def deserialise_method(data: Mapping[str, Any]) -> Method:
    """Return the method that `data["name"]` identifies, with the settings stored in `data`."""
    return find_by_name(METHODS, data["name"]).from_json(data)

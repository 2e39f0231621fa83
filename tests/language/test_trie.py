"""The batched search of the n-gram trie, against a dictionary."""

import numpy as np
import pytest

from embexplorer.language.trie import ABSENT, TrieLevel


@pytest.mark.parametrize("density", [0, 0.02, 0.5, 1])
def test_find_nodes_matches_a_dictionary(density):
    rng = np.random.default_rng(0)
    is_listed = rng.random((30, 70)) < density
    is_listed[[0, 7, 29]] = False
    pairs = np.argwhere(is_listed)
    child_bounds = np.searchsorted(pairs[:, 0], np.arange(31))
    level = TrieLevel(child_bounds.astype(np.int32), pairs[:, 1].astype(np.int32))
    nodes_by_pair = {tuple(pair): node for node, pair in enumerate(pairs.tolist())}
    contexts = rng.integers(ABSENT, 30, 1500, np.int32)  # spans several batches
    token_ids = rng.integers(0, 72, 1500, np.int32)
    expected = [nodes_by_pair.get(pair, ABSENT) for pair in zip(contexts, token_ids, strict=True)]
    assert level.find_nodes(contexts, token_ids).tolist() == expected

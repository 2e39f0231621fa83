"""Segmentation of one word by a ranked list of merges."""

import heapq
import itertools
from collections.abc import Mapping

MergeRanks = Mapping[tuple[str, str], int]  # from a pair of pieces to the index of its merge


def apply_merges(word: str, ranks: MergeRanks, merge_count: int | None = None) -> list[str]:
    """Split `word` into characters, and join adjacent pieces by the first `merge_count` merges, or by all.

    The pair of lowest rank is joined first, from left to right.
    """
    pieces = [*word, ""]  # by offset in `word`; a piece is empty once it has joined the one before it
    previous_offsets = list(range(-1, len(word)))
    queue = [(ranks[pair], offset) for offset, pair in enumerate(itertools.pairwise(word)) if pair in ranks]
    heapq.heapify(queue)
    while queue and (merge_count is None or queue[0][0] < merge_count):
        rank, left = heapq.heappop(queue)
        right = left + len(pieces[left])
        if ranks.get((pieces[left], pieces[right])) != rank:  # one of the two has been merged since
            continue
        pieces[left] += pieces[right]
        pieces[right] = ""
        following = left + len(pieces[left])
        previous_offsets[following] = left
        for first, second in ((previous_offsets[left], left), (left, following)):
            if (pair := (pieces[first], pieces[second])) in ranks:
                heapq.heappush(queue, (ranks[pair], first))
    return [piece for piece in pieces if piece]

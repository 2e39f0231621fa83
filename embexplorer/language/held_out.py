"""Held-out text for a network in training, and the selection of its best epoch."""

import math
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple, Protocol, Self, TypeVar

import numpy as np

from embexplorer.core import progress
from embexplorer.core.messages import Message, PluralMessage
from embexplorer.corpus.corpus import Corpus
from embexplorer.language.training_data import (
    build_tokeniser,
    build_training_stream,
    count_values,
    select_held_out_positions,
)


class _Copyable(Protocol):
    def copy(self) -> Self: ...


NetworkType = TypeVar("NetworkType", bound=_Copyable)


class EpochResult(NamedTuple):
    """The perplexities of one training epoch."""

    training_perplexity: float  # with dropout, and estimated by the sampled softmax
    held_out_perplexity: float | None  # exact; None if the epoch was not evaluated


def read_epoch_results(data: Any) -> tuple[EpochResult, ...]:
    """Return the epochs stored in `data`, a list of pairs. Call it in `report_damage`."""
    return tuple(
        EpochResult(float(training), None if held_out is None else float(held_out))
        for training, held_out in data
    )


def split_streams(
    corpus: Corpus, held_out: Corpus | None, unk_below: int, seed: int, run_length: int = 1
) -> tuple[np.ndarray, np.ndarray | None, Message]:
    """Return the training stream, the held-out stream (None if there is none) and a note on the split.

    Without `held_out`, runs of `run_length` sentences, chosen by `seed`, are removed from `corpus`.
    """
    tokeniser = build_tokeniser(corpus, unk_below)
    stream = build_training_stream(corpus, unk_below)
    if held_out is not None:
        note = Message("Each epoch was tested on {name}.", name=held_out.name)
        return stream, tokeniser.encode_corpus(held_out), note
    positions = select_held_out_positions(corpus, seed, run_length)
    if positions is None:
        return (stream, None, Message("There is too little text to hold any out, so the last epoch is kept."))
    training_stream = np.delete(stream, positions)
    held_out_stream = stream[positions]
    note = PluralMessage(
        "{count:,} sentence was held out of training, to test each epoch on.",
        "{count:,} sentences were held out of training, to test each epoch on.",
        int(np.count_nonzero(held_out_stream == tokeniser.start_id)),
    )
    # Words that occur only in the held-out sample are unknown to the network, as in any new text.
    training_counts = count_values(training_stream, tokeniser.size + 1)
    held_out_stream[training_counts[held_out_stream] == 0] = tokeniser.unknown_id
    return training_stream, held_out_stream, note


def select_best_epoch(
    network: NetworkType, training_perplexities: Iterable[float], evaluate: Callable[[], float | None]
) -> tuple[NetworkType, tuple[EpochResult, ...], tuple[str, ...]]:
    """Return `network` as it was after its best epoch, the record of all epochs, and notes.

    Iterating over `training_perplexities` trains it for an epoch at a time. `evaluate` returns its held-out
    perplexity, or None. After a stop request, the weights on display are returned unevaluated.
    """
    epochs: list[EpochResult] = []
    best_network = network
    best_epoch = None
    best_perplexity = math.inf
    for training_perplexity in training_perplexities:
        if progress.get_current().is_stop_requested:
            return network, (*epochs, EpochResult(training_perplexity, None)), ()
        held_out_perplexity = evaluate()
        epochs.append(EpochResult(training_perplexity, held_out_perplexity))
        if held_out_perplexity is not None and held_out_perplexity < best_perplexity:
            best_network = network.copy()
            best_epoch = len(epochs)
            best_perplexity = held_out_perplexity
    if best_epoch is None:
        return network, tuple(epochs), ()
    note = Message(
        "Kept epoch {epoch} of {epoch_count}, with held-out perplexity {perplexity:,.1f}.",
        epoch=best_epoch,
        epoch_count=len(epochs),
        perplexity=best_perplexity,
    )
    return best_network, tuple(epochs), (note,)

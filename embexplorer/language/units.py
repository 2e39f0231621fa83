"""The units that a language model can predict: words, characters or subwords."""

from typing import Any

from embexplorer.core.messages import Message
from embexplorer.core.settings import declare_setting
from embexplorer.corpus.corpus import Corpus
from embexplorer.language.subwords.bpe import BPE
from embexplorer.language.subwords.corpus import convert_to_subwords


def declare_unit() -> Any:
    """Declare the `unit` setting, which n-gram models and the transformer share."""
    return declare_setting(
        "unit",
        "words",
        label=Message("Unit"),
        help=Message("Predict words, single characters, or subwords learned by byte-pair encoding."),
        choices={
            "words": Message("Words"),
            "characters": Message("Characters"),
            "subwords": Message("Subwords"),
        },
    )


def convert_to_unit(corpus: Corpus, unit: str, merges: int | None) -> Corpus:
    """Return `corpus` tokenised in `unit`. `merges` applies to subwords; None selects it by the corpus."""
    if unit == "subwords":
        return convert_to_subwords(corpus, BPE(merges=merges).get_merge_count(corpus))
    return corpus.to_characters() if unit == "characters" else corpus

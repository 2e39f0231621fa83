"""The reader of static embedding models in Model2Vec's format, such as the potion family."""

import json
from pathlib import Path
from typing import Any

import numpy as np
import regex

from embexplorer.core import progress
from embexplorer.core.errors import UserError
from embexplorer.core.memory import require_memory
from embexplorer.core.messages import Message
from embexplorer.core.tensor_file import map_tensors
from embexplorer.core.validation import StoredData, report_damage, require_valid
from embexplorer.corpus.lookup import Lookup
from embexplorer.corpus.tokenising.characters import normalise_text
from embexplorer.corpus.vocabulary import Vocabulary
from embexplorer.storage.pretrained.catalogue import TOKENISER_FILE, WEIGHTS_FILE
from embexplorer.vectors.pretrained import PretrainedVectors, SubwordEmbeddings

MAX_LISTED_WORDS = 120_000  # of the scripts that put spaces between words
_MAX_COMPONENT = 1e12  # its square can be summed in float32
_WORD_START = "▁"  # SentencePiece's mark of a preceding space
_SPACED_WORD = regex.compile(r"\p{L}[\p{L}\p{M}]+")
_UNSPACED_WORD = regex.compile(r"\p{Han}[\p{Han}\p{Hiragana}]*|[\p{Katakana}ー]{2,}")


def read_static_embeddings(directory: Path, name: str) -> PretrainedVectors:
    """Read the model in `directory`, and call it `name`. Raise UserError if it is unsupported or damaged."""
    progress.start_stage(Message("Opening {name}", name=name))
    with report_damage(Message("{file} of {name}", file=TOKENISER_FILE, name=name)):
        text = (directory / TOKENISER_FILE).read_text("utf-8")
        description = json.loads(text)["model"]
        list_words = _WORD_LISTERS.get(description["type"])
        tokeniser = _parse_tokeniser(text)
        word_ids = list_words(description) if list_words else {}
        unknown_id = description.get("unk_id", tokeniser.token_to_id(description.get("unk_token") or ""))
        token_count = max(tokeniser.get_vocab().values()) + 1
    with report_damage(Message("{file} of {name}", file=WEIGHTS_FILE, name=name)):
        tensors = map_tensors(directory / WEIGHTS_FILE)
    if not word_ids or tensors.keys() != {"embeddings"}:
        raise UserError(
            Message(
                "{name} is not supported: a static model needs a WordPiece or Unigram tokeniser with whole "
                "words, and one tensor called “embeddings”.",
                name=name,
            )
        )
    table = tensors["embeddings"]
    require_memory(table.nbytes, Message("This model"), Message("Choose a smaller one."))
    with report_damage(Message("{file} of {name}", file=WEIGHTS_FILE, name=name)):
        is_valid = table.ndim == 2 and table.size > 0 and len(table) == token_count
        require_valid(is_valid, Message("its number of tokens differs from that of the tokeniser"))
        is_in_range = float(table.min()) > -_MAX_COMPONENT and float(table.max()) < _MAX_COMPONENT
        require_valid(is_in_range, Message("“{key}” has a number out of range", key="embeddings"))
        matrix = table[list(word_ids.values())].astype(np.float32, copy=False)
    subwords = SubwordEmbeddings(tokeniser, table, unknown_id, tokeniser.token_to_id(_WORD_START), directory)
    vocabulary = Vocabulary.from_words(word_ids)
    return PretrainedVectors(
        Lookup(vocabulary), matrix, name=name, subwords=subwords, listed_count=len(vocabulary)
    )


def _parse_tokeniser(text: str) -> Any:
    from tokenizers import Tokenizer

    try:
        tokeniser = Tokenizer.from_str(text)
    except Exception as error:  # the library raises no more specific class
        raise ValueError(str(error)) from error
    tokeniser.no_padding()
    tokeniser.no_truncation()
    return tokeniser


def _list_wordpiece_words(description: StoredData) -> dict[str, int]:
    """Return the token id of each whole word, in id order, which is by descending frequency."""
    tokens = sorted(description["vocab"].items(), key=lambda item: item[1])
    return dict([item for item in tokens if _is_spaced_word(item[0])][:MAX_LISTED_WORDS])


def _list_unigram_words(description: StoredData) -> dict[str, int]:
    """Return the token id of each token that starts a word or is a CJK word, by descending probability."""
    tokens = description["vocab"]
    word_ids: dict[str, int] = {}
    spaced_count = 0
    for token_id in np.argsort([-score for _, score in tokens], kind="stable").tolist():
        token = tokens[token_id][0]
        word = token.removeprefix(_WORD_START)
        if _UNSPACED_WORD.fullmatch(word):
            word_ids.setdefault(word, token_id)
        elif spaced_count < MAX_LISTED_WORDS and word != token and _is_spaced_word(word):
            word_ids[word] = token_id
            spaced_count += 1
    return word_ids


def _is_spaced_word(token: str) -> bool:
    """Return whether `token` has two or more letters, and is spelled as a typed word is after normalising."""
    return bool(_SPACED_WORD.fullmatch(token)) and token == normalise_text(token)


_WORD_LISTERS = {"WordPiece": _list_wordpiece_words, "Unigram": _list_unigram_words}

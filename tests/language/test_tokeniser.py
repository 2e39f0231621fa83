"""Token offsets, and the independence of LanguageModel from any one tokeniser."""

from dataclasses import dataclass

import numpy as np
import pytest

from embexplorer.core.errors import UserError
from embexplorer.core.explanation import Explanation
from embexplorer.corpus.corpus import Corpus
from embexplorer.corpus.reading import Reading
from embexplorer.language.model import LanguageModel
from embexplorer.language.ngram.model import NGram
from embexplorer.language.tokeniser import Token


@pytest.mark.parametrize(
    ("text", "settings", "expected"),
    [
        ("John  READ, a zebra. Mary!", {}, ["John", "READ", "a", "zebra", "", "Mary", ""]),
        (
            "Café 😀 naïve\r\n\r\nﬁne\rend",
            {"sentences": "lines"},
            ["Café", "😀", "naïve", "", "ﬁne", "", "end", ""],
        ),
        ("in New  York now", {"phrases": ["new york"]}, ["in", "New  York", "now", ""]),
        ("a 12 b", {"numbers": "merge"}, ["a", "12", "b", ""]),
        ("a 12 b", {"numbers": "drop"}, ["a", "b", ""]),
        ("我們é", {"tokens": "characters"}, ["我", "們", "é", ""]),
        ("Ab c, d", {"tokens": "characters"}, ["A", "b", " ", "c", ", ", "d", ""]),
    ],
)
def test_scored_tokens_have_character_offsets(text, settings, expected):
    tokens = NGram().fit(Corpus.from_texts("a b", **settings)).score(text).tokens
    assert [text[token.start : token.end] for token in tokens] == expected
    assert tokens[-1].start == tokens[-2].end


def test_decode_inverts_encode(john_corpus):
    tokeniser = NGram().fit(john_corpus).tokeniser
    [tokens] = tokeniser.encode("John read a book")
    assert tokens[-1].id == tokeniser.end_id == tokeniser.get_id("</s>")
    assert tokeniser.decode([token.id for token in tokens[:-1]]) == "john read a book"
    assert tokeniser.get_id("zebra") == tokeniser.unknown_id


class LetterTokeniser:
    """Encodes a whole text of the letters a and b as one sequence, with no end token and no unknown id."""

    reading = Reading()
    unit = "letters"
    size = 3
    start_id = 3
    end_id = 2
    unknown_id = None
    spellings = ("a", "b", "<eos>", "<eos>")
    max_sequence_length = 4

    def encode(self, text):
        return [self.encode_prefix(text)] if text else []

    def encode_prefix(self, text):
        return tuple(
            Token(self.get_id(letter), letter, index, index + 1) for index, letter in enumerate(text)
        )

    def encode_corpus(self, corpus):
        return np.array([self.start_id, *map(self.get_id, corpus)], np.int32)

    def decode(self, ids, prefix=()):
        return "".join(self.spellings[token_id] for token_id in (*(token.id for token in prefix), *ids))

    def get_spellings(self, ids):
        return tuple(self.spellings[token_id] for token_id in ids)

    def get_id(self, spelling):
        return self.spellings.index(spelling)


@dataclass(frozen=True, eq=False, repr=False)
class ConstantModel(LanguageModel):
    """Predicts the same distribution after every history."""

    type_id = "constant"
    context_length = 0

    def compute_probabilities(self, stream):
        return self.compute_distribution(stream)[stream[stream != self.tokeniser.start_id]]

    def compute_distribution(self, history):
        return np.array([0.5, 0.25, 0.25])

    def explain_token(self, history, token_id):
        return Explanation("p", self.compute_distribution(history)[token_id], is_probability=True)


def test_model_supports_a_tokeniser_without_end_or_unknown_tokens():
    model = ConstantModel("Constant", LetterTokeniser(), ())
    score = model.score("aba")
    result = model.perplexity("aba")
    assert [(token.token, token.start, token.probability) for token in score.tokens] == [
        ("a", 0, 0.5),
        ("b", 1, 0.25),
        ("a", 2, 0.5),
    ]
    assert (result.token_count, result.unknown) == (3, 0)
    assert result.known_perplexity == result.perplexity == pytest.approx(score.perplexity)
    assert model.explain_perplexity("aba").value == score.perplexity
    assert model.next("b", 1) == [("a", 0.5)]
    assert model.generate(1, temperature=0, start="b") == ["baaaa"]


def test_export_is_unsupported_by_default():
    model = ConstantModel("Constant", LetterTokeniser(), ())
    assert (model.get_word_vectors(), model.get_refit_settings()) == (None, None)
    with pytest.raises(UserError, match="“Constant” cannot be saved in a project"):
        model.serialise()
    with pytest.raises(UserError, match="ARPA files hold only n-gram models"):
        model.to_arpa_tables()

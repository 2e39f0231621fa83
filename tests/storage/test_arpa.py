import gzip
import io
import json
from pathlib import Path

import numpy as np
import pytest
from checks import assert_recomputes
from hypothesis import given, settings
from hypothesis import strategies as st

from embexplorer.core.errors import UserError
from embexplorer.corpus.corpus import Corpus
from embexplorer.language.ngram.backoff import BackoffModel
from embexplorer.language.ngram.model import NGram
from embexplorer.language.ngram.smoothers import MLE, SMOOTHERS
from embexplorer.storage.arpa import scanner, writer
from embexplorer.storage.arpa.reader import read_arpa
from embexplorer.storage.arpa.writer import write_arpa

TEXT = "the cat sat on the mat\nthe dog sat on the cat\na dog ate the fish\nthe cat ate"
SENTENCES = ["the cat sat on the mat", "a cat ate a zebra on the dog", "fish"]
EXPORTABLE_SMOOTHERS = [smoother for smoother in SMOOTHERS if not smoother.has_zero_probabilities]
SMALL_FILE = b"""\\data\\
ngram 1=4
ngram 2=2

\\1-grams:
-99 <s> -0.5
-5e-1 </s>
-1 <unk>
-.25 Hi -0.125

\\2-grams:
-0.1 Hi </s>
-0.2 <s> Hi

\\end\\
"""


def fit_model(**ngram_settings):
    return NGram(**ngram_settings).fit(Corpus.from_texts(TEXT))


def encode_arpa(model):
    file = io.BytesIO()
    write_arpa(model, file)
    return file.getvalue()


def decode_arpa(data):
    return read_arpa(io.BytesIO(data), "toy.arpa")


def score_tokens(model, sentences=SENTENCES):
    return [token.log10 for sentence in sentences for token in model.score(sentence).tokens]


@pytest.mark.parametrize("order", [1, 2, 3, 8])
@pytest.mark.parametrize("smoother", EXPORTABLE_SMOOTHERS)
def test_probabilities_round_trip(smoother, order):
    model = fit_model(order=order, smoother=smoother())
    restored = decode_arpa(encode_arpa(model))
    assert score_tokens(restored) == pytest.approx(score_tokens(model), abs=1e-6)
    assert dict(restored.next("The cat", 0)) == pytest.approx(dict(model.next("The cat", 0)), rel=1e-5)
    assert_recomputes(restored.explain_log10(SENTENCES[1]))


def test_block_size_does_not_affect_output(monkeypatch):
    model = fit_model()
    data = encode_arpa(model)
    monkeypatch.setattr(writer, "_BLOCK_LINE_COUNT", 3)
    monkeypatch.setattr(scanner, "_BLOCK_BYTES", 50)
    assert encode_arpa(model) == data == encode_arpa(decode_arpa(data))


def test_maximum_likelihood_export_is_rejected_with_reason():
    with pytest.raises(UserError, match=r"probability 0.*--smoother"):
        encode_arpa(fit_model(smoother=MLE()))


def test_spaces_and_markers_get_unique_spellings():
    text = "new york is not new_york\nnor <s> or </s> here"
    model = NGram().fit(Corpus.from_texts(text, tokens="whitespace", phrases=["new york"]))
    data = encode_arpa(model)
    assert all(f"\t{word}\t".encode() in data for word in ("new_york", "new_york_", "<s>_", "</s>_"))
    assert score_tokens(decode_arpa(data), [text]) == pytest.approx(score_tokens(model, [text]), abs=1e-6)


@pytest.mark.parametrize("smoother", EXPORTABLE_SMOOTHERS)
def test_kenlm_gives_same_scores_for_exported_file(smoother, tmp_path):
    kenlm = pytest.importorskip("kenlm")
    model = fit_model(smoother=smoother())
    (tmp_path / "toy.arpa").write_bytes(encode_arpa(model))
    kenlm_model = kenlm.Model(str(tmp_path / "toy.arpa"))
    expected = [model.score(sentence).log10 for sentence in SENTENCES]
    assert [kenlm_model.score(sentence) for sentence in SENTENCES] == pytest.approx(expected, abs=1e-4)


def test_lmplz_file_matches_fitted_model():
    """The file is the output of `lmplz -o 3 --discount_fallback` on TEXT."""
    lmplz_model = decode_arpa((Path(__file__).parents[1] / "language" / "lmplz.arpa").read_bytes())
    assert score_tokens(lmplz_model) == pytest.approx(score_tokens(fit_model()), abs=1e-5)


@pytest.mark.parametrize(
    "data", [SMALL_FILE, SMALL_FILE.replace(b"\n", b"\r\n"), b"Made by hand.\n" + SMALL_FILE.strip()]
)
def test_third_party_file_applies_backoff_weights(data):
    assert score_tokens(decode_arpa(data), ["Hi Hi", "hi"]) == pytest.approx([-0.2, -0.375, -0.1, -1.5, -0.5])


def test_closed_vocabulary_gives_zero_probability_and_note():
    model = decode_arpa(SMALL_FILE.replace(b"-1 <unk>\n", b"").replace(b"1=4", b"1=3"))
    assert model.score("zebra").probability == 0
    assert "no <unk>" in model.notes[0]


@pytest.mark.parametrize(
    ("original", "replacement", "message"),
    [
        (b"\\data\\", b"", "line 15: .*data"),
        (b"ngram 2=2", b"ngram 3=2", "line 3: expected “ngram 2=”"),
        (b"2=2", b"2=3", "line 15: the header declares 3"),
        (b"-5e-1", b"-5x", "line 7: expected a log probability"),
        (b"-.25", b"0.25", "line 9: .*above 0"),
        (b"-1 <unk>", b"-1 caf\xe9", "line 8: .*UTF-8"),
        (b"<s> Hi", b"<s> Ho", "line 13: .*not among the unigrams"),
        (b"<s> Hi", b"Hi </s>", "line 13: .*twice"),
        (b"<s> Hi\n\n\\end\\\n", b"<s>", "line 13: expected a log probability"),
        (b"\\end\\\n", b"", "ends without"),
    ],
)
def test_errors_name_file_and_line(original, replacement, message):
    with pytest.raises(UserError, match=f"^toy.arpa, .*{message}"):
        decode_arpa(SMALL_FILE.replace(original, replacement))


def test_truncated_gzip_file_raises_user_error():
    with (
        gzip.open(io.BytesIO(gzip.compress(SMALL_FILE)[:-20])) as file,
        pytest.raises(UserError, match="cut short"),
    ):
        read_arpa(file, "toy.arpa.gz")


# A relative position, the number of bytes to remove there, and the bytes to insert.
MUTATIONS = st.tuples(
    st.floats(0, 1), st.integers(0, 12), st.binary(max_size=3) | st.sampled_from([b"\n", b"9", b" "])
)


@settings(max_examples=300)
@given(st.lists(MUTATIONS, min_size=1, max_size=3))
def test_mutated_file_gives_model_or_user_error(mutations):
    data = encode_arpa(fit_model())
    for relative_position, removed_count, inserted in mutations:
        offset = int(relative_position * len(data))
        data = data[:offset] + inserted + data[offset + removed_count :]
    try:
        model = decode_arpa(data)
    except UserError as error:
        assert str(error).startswith("toy.arpa, line ")
    else:
        assert not np.isnan(score_tokens(model)).any()


def test_serialised_model_round_trips_and_is_validated():
    model = decode_arpa(SMALL_FILE)
    data, arrays = model.serialise()
    data = json.loads(json.dumps(data))
    assert BackoffModel.deserialise(data, arrays).score("Hi there") == model.score("Hi there")
    for name, array in arrays.items():
        for damaged in (array[:-1], array + 1000):
            if name != "counts" or len(damaged) < len(array):
                with pytest.raises(UserError, match="damaged"):
                    BackoffModel.deserialise(data, {**arrays, name: damaged})
    with pytest.raises(UserError, match="'order' is missing"):
        BackoffModel.deserialise({key: data[key] for key in data if key != "order"}, arrays)

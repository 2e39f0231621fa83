import unicodedata

from embexplorer.corpus.normalisation import normalise_nfkc
from embexplorer.corpus.tokenising.characters import normalise_text


def test_ordinary_text_equals_nfkc():
    text = "ﬁne e\u0301 a\u0301\u0323 ｶﾞ ㎡ " * 20 + "─" * 70
    assert normalise_nfkc(text) == unicodedata.normalize("NFKC", text)


def test_long_run_of_marks_is_sorted_in_bounded_groups():
    sorted_group = "\u0316" * 15 + "\u0305" * 15
    assert normalise_text("x" + "\u0305\u0316" * 15_000) == "x" + sorted_group * 1000

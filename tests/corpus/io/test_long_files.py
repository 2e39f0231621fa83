"""The encoding of a long file is detected from its start, and the rest is validated."""

import pytest

from embexplorer.core.errors import UserError
from embexplorer.corpus.io import decoding
from embexplorer.corpus.io.files import read_paths
from embexplorer.corpus.reading import Reading

ASCII_TEXT = "The cat sat on the mat.\n" * 100


@pytest.fixture
def path(tmp_path, monkeypatch):
    monkeypatch.setattr(decoding, "_MAX_DETECTION_BYTES", 256)
    return tmp_path / "long.txt"


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (ASCII_TEXT, "ascii"),
        (ASCII_TEXT + "貓坐在墊子上。\n", "utf-8"),
        ("貓坐在墊子上。\n" * 100, "utf-8"),
        ("café\n" + ASCII_TEXT, "utf-8-sig"),
        (ASCII_TEXT, "utf-16-le"),
    ],
    ids=["ascii", "late-utf8", "split-character", "byte-order-mark", "utf-16"],
)
def test_text_after_the_examined_bytes_is_decoded(path, text, encoding):
    path.write_bytes(text.encode(encoding))
    assert read_paths([path], Reading()).data.decode() == text + "\n\n"


@pytest.mark.parametrize("first_line", ["cafe\n", "café\n"])
@pytest.mark.parametrize("suffix", [".txt", ".csv"])
def test_invalid_byte_after_the_examined_bytes_is_refused(path, first_line, suffix):
    path = path.with_suffix(suffix)
    path.write_bytes((first_line + ASCII_TEXT).encode() + "déjà vu\n".encode("cp1252"))
    with pytest.raises(UserError, match="line 102 has an invalid byte"):
        read_paths([path], Reading())

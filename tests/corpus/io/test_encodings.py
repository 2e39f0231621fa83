"""A file is decoded correctly or rejected; garbled text is never returned."""

import random
from contextlib import suppress

import pytest

from embexplorer.core.errors import UserError
from embexplorer.corpus.io.files import read_paths
from embexplorer.corpus.reading import Reading

CHINESE = (
    "渡輪每天清晨從港口出發，海鷗跟著船飛到對岸的小島。島上的居民靠捕魚為生，孩子們放學以後在沙灘上玩耍。"
)
ENGLISH = "The ferry’s captain didn’t wait for the tide, and the gulls followed the boat to the island. "
POLISH = "Każdego ranka prom odpływa z portu, a mewy lecą za nim aż do wyspy, gdzie śpiewają dzieci rybaków. "
RUSSIAN = "Каждое утро паром уходит из порта, и чайки летят за ним до самого острова. "
SAMPLES = [
    (CHINESE, "big5"),
    (CHINESE + "恒裏", "cp950"),
    (CHINESE, "gb18030"),
    (ENGLISH, "windows-1252"),
    (POLISH, "iso-8859-2"),
    (POLISH, "windows-1250"),
    (RUSSIAN, "koi8-r"),
    (RUSSIAN, "windows-1251"),
    (RUSSIAN, "cp866"),
    ("Κάθε πρωί το πλοίο φεύγει από το λιμάνι και οι γλάροι το ακολουθούν ως το νησί. ", "iso-8859-7"),
    ("Her sabah vapur limandan kalkıyor ve martılar onu adaya kadar izliyor, değil mi? ", "windows-1254"),
    ("매일 아침 배가 항구를 떠나고 갈매기들이 섬까지 따라간다. ", "euc-kr"),
    ("A valid replacement character \ufffd and ~{tildes~}. ", "utf-8"),
    ("Only ASCII with ~{tildes~}. ", "ascii"),
]


@pytest.mark.parametrize(("text", "encoding"), SAMPLES, ids=[encoding for _, encoding in SAMPLES])
def test_encoding_gives_same_text_as_utf8(text, encoding, read_bytes):
    texts = read_bytes("a.txt", (text * 3).encode(encoding))
    assert (texts.data.decode(), texts.notes, texts.has_decoding_errors) == (text * 3 + "\n\n", (), False)


@pytest.mark.parametrize(
    ("name", "template"),
    [
        ("a.html", '<meta charset="iso-8859-2"><p>{}'),
        ("a.xml", '<?xml version="1.0" encoding="iso-8859-2"?><p>{}</p>'),
    ],
)
def test_declared_encoding_is_used(name, template, read_bytes):
    assert read_bytes(name, template.format("śpiewa").encode("iso-8859-2")).data.decode().strip() == "śpiewa"


@pytest.mark.parametrize(
    ("text", "encoding"),
    [(CHINESE, "utf-8"), (CHINESE, "big5"), (CHINESE, "gb18030"), (ENGLISH, "utf-8"), (POLISH, "utf-8")],
    ids=["zh-utf8", "big5", "gb18030", "en-utf8", "pl-utf8"],
)
def test_invalid_byte_is_rejected_unless_encoding_is_selected(text, encoding, read_bytes):
    data = (text * 3).encode(encoding) + b"\n\xff " + text.encode(encoding)
    with pytest.raises(UserError, match=r"a\.txt.*encoding.*--encoding"):
        read_bytes("a.txt", data)
    texts = read_bytes("a.txt", data, encoding=encoding)
    assert texts.data.decode().split() == [*(text * 3).split(), "\ufffd", *text.split()]
    assert texts.has_decoding_errors


def test_wrong_selected_encoding_is_rejected(read_bytes):
    with pytest.raises(UserError, match="Much of it is not valid utf-8"):
        read_bytes("a.txt", CHINESE.encode("big5"), encoding="utf-8")


@pytest.mark.parametrize("encoding", ["big5", "gb18030"])
def test_each_short_file_is_correct_or_skipped(encoding, tmp_path):
    rng = random.Random(0)
    starts = [rng.randrange(30) for _ in range(60)]
    expected = {f"{i}.txt": CHINESE[start : start + 1 + i % 20] for i, start in enumerate(starts)}
    for name, text in expected.items():
        (tmp_path / name).write_bytes(text.encode(encoding))
    texts = read_paths([tmp_path], Reading())
    assert texts.data.decode().split() == [expected[name] for name in texts.names]
    assert len(texts) + len(texts.skipped) == len(expected)
    assert len(texts) > 30


def test_utf8_after_long_ascii_prefix_is_detected(read_bytes):
    text = "plain words\n" * 30_000 + CHINESE
    assert read_bytes("a.txt", text).data.decode() == text + "\n\n"
    with pytest.raises(UserError, match="encoding"):
        read_bytes("a.txt", text.encode("big5") + b"\xff")


def test_text_garbled_before_saving_is_reported(read_bytes):
    assert "garbled before" in read_bytes("a.txt", ENGLISH.encode().decode("windows-1252")).notes[0]


@pytest.mark.parametrize(
    "prefix", [b"", b'<meta charset="utf-8">', b"\xef\xbb\xbf", CHINESE.encode() * 9000], ids=len
)
@pytest.mark.parametrize("invalid", [b"\xff\n", b"\xed\xa0\x80\n", b"\xc0\x80\n", b"\xe4\xb8\n", b"\xe4\xb8"])
def test_buffer_is_valid_utf8_despite_late_invalid_bytes(prefix, invalid, read_bytes):
    with suppress(UserError):
        texts = read_bytes("a.txt", prefix + b"plain words\n" * 25_000 + CHINESE.encode() + invalid)
        assert texts.data.decode().rstrip().endswith("\ufffd")
        assert texts.has_decoding_errors

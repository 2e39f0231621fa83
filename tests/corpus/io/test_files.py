"""Encodings, directories, archives and limits."""

import bz2
import gzip
import lzma
import shutil
import subprocess
import sys

import pytest
from document_samples import create_zip

from embexplorer.core.errors import UserError
from embexplorer.core.messages import Message
from embexplorer.corpus.corpus import Corpus
from embexplorer.corpus.io import input_file, walker
from embexplorer.corpus.io.compression import get_content_suffix, open_decompressed
from embexplorer.corpus.io.files import read_paths, read_word_list
from embexplorer.corpus.reading import Reading

FRENCH = (
    "Le café de la gare était fermé, mais l’élève a trouvé une crêperie près du théâtre.\nDéjà vu à Noël.\n"
)
TRADITIONAL = (
    "這所大學的圖書館每天早上八點開門，學生們喜歡在這裡讀書。\n臺灣的夏天非常炎熱，我們常常去海邊游泳。\n"
)
SIMPLIFIED = (
    "这所大学的图书馆每天早上八点开门，学生们喜欢在这里读书。\n北京的夏天非常炎热，我们常常去公园散步。\n"
)
JAPANESE = "私は毎朝七時に起きて、電車で学校に行きます。\n図書館で本を読むのが好きです。\n"
DIRECTORY_TREE = {
    "sea/2.txt": b"two",
    "sea/10.txt": b"ten",
    "air/high/a.md": b"*gulls*",
    "empty.txt": b"",
    "bad.docx": b"not a zip",
    "noise.dat": bytes(range(256)),
    **dict.fromkeys([".DS_Store", "__MACOSX/sea/._2.txt", "sea/~$lock.docx", "Thumbs.db"], b"ignored"),
}


def write_files(directory, files):
    """Write `files`, a mapping from relative path to bytes, and return `directory`."""
    for name, data in files.items():
        (directory / name).parent.mkdir(parents=True, exist_ok=True)
        (directory / name).write_bytes(data)
    return directory


@pytest.fixture
def write_file(tmp_path):
    return lambda name, data: write_files(tmp_path, {name: data}) / name


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        *((FRENCH, encoding) for encoding in ("utf-8", "utf-8-sig", "utf-16", "windows-1252")),
        (TRADITIONAL, "big5"),
        (TRADITIONAL, "utf-16"),
        (SIMPLIFIED, "gb18030"),
        (JAPANESE, "shift-jis"),
    ],
    ids=lambda value: value[:12],
)
@pytest.mark.parametrize("line_ending", ["\n", "\r\n", "\r"])
def test_encoding_is_detected_and_line_endings_are_normalised(
    text, encoding, line_ending, write_file, monkeypatch
):
    monkeypatch.setattr(input_file, "_CHUNK_CHARACTERS", 7)
    path = write_file("a.txt", text.replace("\n", line_ending).encode(encoding))
    texts = read_paths([path], Reading())
    assert texts.data.decode() == text + "\n\n"
    assert path.read_bytes().decode(texts.encodings["a.txt"]).split() == text.split()
    assert read_word_list(path) == tuple(text.splitlines())


def test_encoding_setting_overrides_detection(write_file):
    path = write_file("a.txt", FRENCH.encode("mac-roman"))
    assert read_paths([path], Reading(encoding="mac-roman")).data.decode().startswith(FRENCH)
    assert not read_paths([path], Reading(encoding="mac-roman")).has_decoding_errors
    texts = read_paths([write_file("a.txt", b"caf\x8e")], Reading(encoding="utf-8"))
    assert texts.notes == ("a.txt: some characters are not valid utf-8; check the encoding.",)
    assert texts.has_decoding_errors
    with pytest.raises(UserError, match="no encoding called “klingon”"):
        read_paths([path], Reading(encoding="klingon"))


@pytest.mark.parametrize("archive_format", [None, "zip", "gztar", "xztar"])
def test_directory_and_its_archive_give_same_documents(archive_format, tmp_path):
    path = write_files(tmp_path / "tree", DIRECTORY_TREE)
    if archive_format:
        path = tmp_path / shutil.make_archive(str(tmp_path / "archive"), archive_format, tmp_path, "tree")
    corpus = Corpus.from_buffer(read_paths([path], Reading()), Reading())
    documents = range(corpus.document_count)
    metadata = {corpus.get_document_name(index): corpus.document_metadata(index) for index in documents}
    assert metadata == {
        "air/high/a.md": {"folder": "air", "subfolder": "high"},
        "sea/2.txt": {"folder": "sea"},
        "sea/10.txt": {"folder": "sea"},
    }
    reasons = {name.rpartition("/")[2]: reason for name, reason in corpus.skipped}
    assert reasons.keys() == {"bad.docx", "noise.dat", "empty.txt"}
    assert "damaged" in reasons["bad.docx"]
    assert "binary" in reasons["noise.dat"]
    assert all(isinstance(reason, Message) for reason in reasons.values())


def test_files_are_in_natural_order_with_unique_names(tmp_path):
    write_files(tmp_path, {"a/10.txt": b"x", "a/9.txt": b"x", "b/9.txt": b"x"})
    assert read_paths([tmp_path / "a"], Reading()).names == ("9.txt", "10.txt")
    assert read_paths([tmp_path / "a/9.txt", tmp_path / "b/9.txt"], Reading()).names == ("a/9.txt", "b/9.txt")


@pytest.mark.skipif(sys.platform == "win32", reason="links need privileges")
def test_symlink_cycle_is_read_once(tmp_path):
    write_files(tmp_path, {"a.txt": b"one"})
    (tmp_path / "loop").symlink_to(tmp_path)
    (tmp_path / "broken.txt").symlink_to(tmp_path / "missing")
    texts = read_paths([tmp_path], Reading())
    assert (texts.names, [skipped.name for skipped in texts.skipped]) == (("a.txt",), ["broken.txt"])


COMPRESSORS = {
    "a.vec.gz": gzip.compress,
    "a.vec.bz2": bz2.compress,
    "a.vec.xz": lzma.compress,
    "a.zip": lambda data: create_zip({"a.vec": data}),
    "a.vec": bytes,
}


@pytest.mark.parametrize("name", COMPRESSORS)
def test_compressed_file_is_read_and_checked_against_size_limit(name, write_file, monkeypatch):
    path = write_file(name, COMPRESSORS[name](b"word\n" * 1000))
    with open_decompressed(path) as stream:
        assert (stream.read(), get_content_suffix(path)) == (b"word\n" * 1000, ".vec")
    assert Corpus.from_buffer(read_paths([path], Reading()), Reading()).document_count == 1000
    monkeypatch.setattr(walker, "MAX_TOTAL_BYTES", 4000)
    with pytest.raises(UserError, match="the limit"):
        read_paths([path], Reading())


def test_archive_depth_and_file_count_are_limited(tmp_path, write_file, monkeypatch):
    data = create_zip({"a.txt": b"x"})
    for _ in range(walker.MAX_ARCHIVE_DEPTH):
        data = create_zip({"a.zip": data})
    with pytest.raises(UserError, match="archives nested more than 5 levels deep"):
        read_paths([write_file("a.zip", data)], Reading())
    monkeypatch.setattr(walker, "MAX_FILE_COUNT", 3)
    with pytest.raises(UserError, match="more than 3 files"):
        read_paths([write_files(tmp_path / "tree", DIRECTORY_TREE)], Reading())


def test_project_gutenberg_boilerplate_is_removed(write_file):
    marker = "*** {} OF THE PROJECT GUTENBERG EBOOK TIDES ***"
    book = f"Title: Tides\n{marker.format('START')}\nThe story.\n{marker.format('END')}\nThe licence."
    texts = read_paths([write_file("a.txt", book.encode())], Reading())
    assert texts.data.strip() == b"The story."
    assert "Gutenberg" in texts.notes[0]


def test_missing_or_empty_input_raises_user_error(tmp_path):
    with pytest.raises(UserError, match=r"no file or directory named .*missing"):
        read_paths([tmp_path / "missing"], Reading())
    with pytest.raises(UserError, match="It is empty"):
        read_paths([tmp_path], Reading())
    with pytest.raises(UserError, match="missing"):
        read_word_list(tmp_path / "missing")


def test_readers_import_their_libraries_lazily():
    lazy_modules = "{'pandas', 'numba', 'lxml', 'docx', 'chardet', 'pypdfium2'}"
    script = f"import sys, embexplorer.corpus.io.files; print({lazy_modules} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"

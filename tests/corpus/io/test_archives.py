"""Member names, concatenated members and damage in archives."""

import bz2
import gzip
import io
import lzma
import tarfile

import pytest
from document_samples import create_zip
from mutation import check_mutations, mutate_byte

from embexplorer.core.errors import UserError

FILES = {f"{i}.txt": f"The ferry number {i} left late.".encode() for i in range(4)}
EXPECTED = b"".join(data + b"\n\n" for data in FILES.values())
COMPRESSORS = {"gz": lambda data: gzip.compress(data, mtime=0), "bz2": bz2.compress, "xz": lzma.compress}


def create_tar(names=FILES):
    stream = io.BytesIO()
    with tarfile.open(fileobj=stream, mode="w") as archive:
        for name in names:
            member = tarfile.TarInfo(name)
            member.size = len(FILES[name])
            archive.addfile(member, io.BytesIO(FILES[name]))
    return stream.getvalue()


@pytest.mark.parametrize(
    ("encoding", "directories", "separator"),
    [
        ("big5", ["成功的故事", "新聞報導"], "/"),  # 功 ends in the byte of a backslash
        ("gbk", ["成功的故事", "新闻报道"], "\\"),
        ("utf-8", ["小說", "Bücher"], "/"),
        ("ascii", ["sea", "air"], "\\"),
    ],
)
def test_undeclared_zip_member_names_are_decoded(encoding, directories, separator, read_bytes):
    raw_names = [f"{directory}{separator}a.txt".encode(encoding) for directory in directories]
    placeholders = [letter * len(name) for letter, name in zip("XY", raw_names, strict=True)]
    data = create_zip(dict.fromkeys(placeholders, "words"))
    for placeholder, raw_name in zip(placeholders, raw_names, strict=True):
        data = data.replace(placeholder.encode(), raw_name)
    assert read_bytes("a.zip", data).metadata["folder"] == tuple(directories)


@pytest.mark.parametrize("suffix", COMPRESSORS)
def test_multi_member_archive_is_read_whole_or_reported_as_damaged(suffix, read_bytes):
    compress = COMPRESSORS[suffix]
    tar = create_tar()
    first, second = compress(tar[:2048]), compress(tar[2048:])
    assert read_bytes(f"a.tar.{suffix}", first + second).data == EXPECTED
    for damaged in first, first + second[:-9], first + b"?" + second[1:]:
        with pytest.raises(UserError, match="damaged"):
            read_bytes(f"a.tar.{suffix}", damaged)
    with pytest.raises(UserError, match="damaged"):
        read_bytes(f"a.txt.{suffix}", compress(b"one") + b"?" + compress(b"two")[1:])


def test_concatenated_tar_is_read_and_damaged_header_is_reported(read_bytes):
    names = list(FILES)
    assert read_bytes("a.tar", create_tar(names[:2]) + create_tar(names[2:])).data == EXPECTED
    tar = create_tar()
    with pytest.raises(UserError, match="damaged"):
        read_bytes("a.tar", tar[:1024] + b"?" + tar[1025:])


@pytest.mark.parametrize("name", ["download", "a.txt", "a.zip", "a.tgz", "a.tar.bz2"])
def test_archive_type_is_detected_from_content(name, read_bytes):
    for data in create_zip(FILES), create_tar(), gzip.compress(create_tar()):
        assert read_bytes(name, data).data == EXPECTED


def test_uncompressed_file_with_compression_suffix_is_read(read_bytes):
    assert read_bytes("a.txt.gz", b"plain words").data == b"plain words\n\n"


@pytest.mark.parametrize("suffix", ["zip", *COMPRESSORS])
def test_mutated_archive_never_gives_altered_text(suffix, read_bytes):
    data = create_zip(FILES) if suffix == "zip" else COMPRESSORS[suffix](create_tar())
    name = "a.zip" if suffix == "zip" else f"a.tar.{suffix}"

    def read_archive(mutated):
        texts = read_bytes(name, mutated)
        assert set(texts.data.split(b"\n\n")[:-1]) <= set(FILES.values())
        assert texts.data == EXPECTED or texts.skipped

    check_mutations(data, read_archive, 60, name=name, mutate=mutate_byte)


def test_zip_whose_directory_entry_absorbs_the_others_is_damaged(read_bytes):
    data = bytearray(create_zip(FILES))
    data[data.index(b"PK\x01\x02") + 33] = 1  # the high byte of the comment's length
    with pytest.raises(UserError, match="damaged"):
        read_bytes("a.zip", data)

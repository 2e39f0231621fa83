"""Member names of zip archives, and integrity checks for zip and tar archives."""

import os
import struct
import tarfile
import zipfile
from collections.abc import Iterator, Sequence
from typing import IO, Any, Self

from embexplorer.core.errors import UserError
from embexplorer.corpus.io.credibility import validate_detection
from embexplorer.corpus.io.decoding import detect_encoding

_DIRECTORY_ENTRY_MAGIC = b"PK\x01\x02"
_UTF8_FLAG = 0x800
_UNICODE_PATH_FIELD = 0x7075  # Info-ZIP's extra field: a version byte, a CRC-32 and the name in UTF-8


def validate_directory(members: Sequence[zipfile.ZipInfo]) -> None:
    """Raise BadZipFile if a wrong field length made one of `members` absorb the entries that follow it."""
    for member in members:
        if _DIRECTORY_ENTRY_MAGIC in member.orig_filename.encode() + member.extra + member.comment:
            raise zipfile.BadZipFile(f"the directory entry of {member.filename!r} overlaps the next one")


def decode_member_names(members: Sequence[zipfile.ZipInfo]) -> tuple[list[str], bool]:
    """Return the /-separated name of each of `members`, and whether their encoding is credible.

    Windows writes names in its local code page without declaring it, and zipfile assumes cp437.
    """
    names = list(map(_get_stored_name, members))
    legacy_names = [name for name in names if isinstance(name, bytes)]
    components = (part for name in legacy_names for part in name.split(b"/") if not part.isascii())
    sample = b"\n".join(dict.fromkeys(part.rsplit(b".", 1)[0] for part in components))
    encoding = "utf-8"
    is_credible = True
    if sample:
        detected = detect_encoding(sample)
        encoding = detected.name or "cp437"
        try:
            validate_detection(sample, detected)
        except UserError:
            is_credible = False
    # A backslash can be the second byte of a Big5 character, so it is replaced after decoding.
    decoded_names = (name if isinstance(name, str) else name.decode(encoding, "replace") for name in names)
    return [name.replace("\\", "/") for name in decoded_names], is_credible


def _get_stored_name(member: zipfile.ZipInfo) -> str | bytes:
    """Return the name of `member`, as bytes if the archive does not declare its encoding."""
    if member.flag_bits & _UTF8_FLAG or member.orig_filename.isascii():
        return member.filename
    offset = 0
    while offset + 4 <= len(member.extra):
        field_id, size = struct.unpack_from("<HH", member.extra, offset)
        if field_id == _UNICODE_PATH_FIELD:
            return member.extra[offset + 9 : offset + 4 + size].decode(errors="replace")
        offset += 4 + size
    return member.orig_filename.encode("cp437")


class _StrictTarInfo(tarfile.TarInfo):
    """Raises ReadError for a damaged header, which tarfile would treat as padding or as the end."""

    @classmethod
    def fromtarfile(cls, archive: Any) -> Self:
        try:
            return super().fromtarfile(archive)
        except tarfile.HeaderError as error:
            if type(error).__name__ in ("EOFHeaderError", "EmptyHeaderError"):  # undocumented classes
                raise
            raise tarfile.ReadError(str(error)) from error


def open_tar(stream: IO[bytes]) -> tarfile.TarFile:
    """Open the seekable, uncompressed `stream`, which may hold several concatenated tar archives."""
    return tarfile.open(fileobj=stream, mode="r:", ignore_zeros=True, tarinfo=_StrictTarInfo)


def iter_tar_members(archive: tarfile.TarFile, stream: IO[bytes]) -> Iterator[tarfile.TarInfo]:
    """Yield the members of `archive`, and raise ReadError if its `stream` is damaged or truncated."""
    yield from archive
    size = stream.seek(0, os.SEEK_END)
    stream.seek(max(size - tarfile.BLOCKSIZE, 0))
    if any(stream.read()):
        raise tarfile.ReadError("the end-of-archive marker is missing")

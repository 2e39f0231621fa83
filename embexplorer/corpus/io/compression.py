"""Reading compressed files without extracting them."""

import bz2
import gzip
import lzma
import zipfile
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path, PurePath
from typing import IO, Any, BinaryIO, cast

from embexplorer.core.errors import UserError
from embexplorer.core.messages import Message

DECOMPRESSORS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}

# Raised for a missing, locked or corrupt file. zipfile raises RuntimeError for an encrypted one.
READ_ERRORS = (OSError, EOFError, RuntimeError, zlib.error, lzma.LZMAError, zipfile.BadZipFile)

_IGNORED_NAMES = {"__macosx", "thumbs.db", "desktop.ini", "icon\r", "$recycle.bin", "__pycache__"}


def is_ignored_name(name: str) -> bool:
    """Return whether `name` is that of a hidden file, a lock file or a file manager's metadata."""
    return name.startswith((".", "~$")) or name.lower() in _IGNORED_NAMES


def is_ignored_path(path: str) -> bool:
    """Return whether any component of the /-separated `path` is an ignored name."""
    return any(is_ignored_name(component) for component in path.split("/") if component not in (".", ".."))


def list_zip_members(archive: zipfile.ZipFile) -> list[zipfile.ZipInfo]:
    """Return the files in `archive` whose paths are not ignored."""
    # A corrupt archive can list a member without a name, for which `is_dir` raises an exception.
    files = (member for member in archive.infolist() if member.filename and not member.is_dir())
    return [member for member in files if not is_ignored_path(member.filename)]


def iter_decompressed_chunks(stream: IO[bytes], suffix: str, chunk_size: int) -> Iterator[bytes]:
    """Yield the content of all concatenated members of `stream`, whose format is the key `suffix`.

    Raises READ_ERRORS if one is damaged. bz2.open and lzma.open would ignore a damaged later member.
    """
    if suffix == ".gz":
        with gzip.open(stream) as file:
            yield from iter(lambda: file.read(chunk_size), b"")
        return
    pending = b""
    while pending or (pending := stream.read(chunk_size)):
        pending = pending.lstrip(b"\0")  # padding between members
        if not pending:
            continue
        decompressor = bz2.BZ2Decompressor() if suffix == ".bz2" else lzma.LZMADecompressor()
        while not decompressor.eof:
            if decompressor.needs_input and not (pending := pending or stream.read(chunk_size)):
                raise EOFError("the end-of-stream marker is missing")
            yield decompressor.decompress(pending, chunk_size)
            pending = b""
        pending = decompressor.unused_data


def get_content_suffix(path: PurePath) -> str:
    """Return the lower-case suffix of the uncompressed content of `path`: ".vec" for x.vec.gz.

    For a zip archive of one file, it is that file's suffix.
    """
    suffix = path.suffix.lower()
    if suffix in DECOMPRESSORS:
        return PurePath(path.stem).suffix.lower()
    if suffix == ".zip" and len(names := _list_zip_names(path)) == 1:
        return PurePath(names[0]).suffix.lower()
    return suffix


def open_decompressed(path: Path) -> BinaryIO:
    """Open `path` for binary reading, decompressing gz, bz2, xz or a zip archive of one file.

    Raises UserError if it cannot be opened. Reading the stream may raise READ_ERRORS.
    """
    suffix = path.suffix.lower()
    try:
        if suffix != ".zip":
            return DECOMPRESSORS.get(suffix, open)(path, "rb")
        with zipfile.ZipFile(path) as archive:  # an open member remains valid after its archive is closed
            members = list_zip_members(archive)
            if len(members) == 1:
                return cast(BinaryIO, archive.open(members[0]))
    except (*READ_ERRORS, ValueError) as error:
        raise create_read_error(path.name, error) from error
    raise UserError(
        Message(
            "{name} contains {file_count:,} files. Extract it and open one of them.",
            name=path.name,
            file_count=len(members),
        )
    )


def create_read_error(name: str, error: Exception) -> UserError:
    """Return a UserError stating that the file `name` cannot be read because of `error`."""
    return UserError(Message("Cannot read {name}. {reason}", name=name, reason=describe_read_error(error)))


def describe_read_error(error: Exception) -> str:
    """Return a Message that explains `error`, which was raised while reading a file."""
    if isinstance(error, UserError):
        return error.message
    if isinstance(error, OSError) and error.strerror:
        return Message("{system_error}.", system_error=error.strerror)
    if "password" in str(error).lower():  # the libraries share no exception type for encryption
        return Message("It is protected by a password. Save a copy without one.")
    details = str(error).rstrip(".") or Message("no details")
    return Message("It is damaged, cut short, or not what its name says ({details}).", details=details)


def _list_zip_names(path: PurePath) -> list[str]:
    """Return the member names of the zip archive at `path`, or [] if it cannot be read."""
    try:
        with zipfile.ZipFile(path) as archive:
            return [member.filename for member in list_zip_members(archive)]
    except (*READ_ERRORS, ValueError):
        return []

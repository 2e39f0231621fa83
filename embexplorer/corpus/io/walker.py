"""Traversal of directories and archives, with limits on size, file count and nesting."""

import io
import os
import stat
import tarfile
import zipfile
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import IO, NamedTuple, cast

from embexplorer.core import progress
from embexplorer.core.errors import UserError
from embexplorer.core.memory import format_size, require_memory
from embexplorer.core.messages import Message
from embexplorer.corpus.io.archives import decode_member_names, iter_tar_members, open_tar, validate_directory
from embexplorer.corpus.io.compression import (
    DECOMPRESSORS,
    READ_ERRORS,
    describe_read_error,
    is_ignored_name,
    is_ignored_path,
    iter_decompressed_chunks,
)
from embexplorer.corpus.io.decoding import replace_surrogates
from embexplorer.corpus.io.formats import get_format, get_skip_reason, get_suffix
from embexplorer.corpus.io.import_log import ImportLog
from embexplorer.corpus.io.sniffing import HEAD_BYTES, detect_archive_suffix, detect_package_format
from embexplorer.corpus.normalisation import to_natural_sort_key

MAX_TOTAL_BYTES = 2_000_000_000
MAX_FILE_COUNT = 1_000_000
MAX_ARCHIVE_DEPTH = 5

_COMPRESSED_TAR_SUFFIXES = (".tgz", ".tbz2", ".txz")
ARCHIVE_SUFFIXES = (".zip", ".tar", *_COMPRESSED_TAR_SUFFIXES, *DECOMPRESSORS)

_CHUNK_BYTES = 1 << 19  # read between cancellation checks; small, because bz2 is slow
_MIN_ESTIMATION_BYTES = 100 * _CHUNK_BYTES  # decompressed before the compression ratio is extrapolated
_MEMORY_FACTOR = 2  # a file is read, and then copied into the buffer

NamedContent = tuple[str, bytes]


class ImportLimitError(UserError):
    """The input exceeds a limit. This aborts the import, whereas other errors only skip one file."""


class _Entry(NamedTuple):
    """A file on disk or in a zip archive that has been listed but not read."""

    name: str
    size: int  # in bytes
    open_stream: Callable[[], IO[bytes]]


class FileWalker:
    """Reads the files of the import `name`, and records those that it skips in `log`.

    Sizes are counted when files are listed, so most oversized inputs are rejected before they are read.
    In the private methods, `size` is a stream's length in bytes (0 if unknown), and `depth` is the number
    of archives that enclose it.
    """

    def __init__(self, name: str, log: ImportLog) -> None:
        self._name = name
        self._log = log
        self._byte_count = 0
        self._file_count = 0
        self._visited_directories: set[object] = set()
        self.is_single_file = True  # until a listing of several files is encountered

    def iter_files(self, paths: Sequence[Path]) -> Iterator[NamedContent]:
        """Return an iterator over the name and decompressed content of each file under `paths`.

        Names are /-separated and have no compression suffix.
        """
        progress.start_stage(Message("Listing files"))
        entries: list[_Entry] = []
        for path, name in zip(paths, _shorten_paths(paths), strict=True):
            is_root_directory = len(paths) == 1 and path.is_dir()
            entries += self._list_entries(str(path), "" if is_root_directory else name)
        require_memory(
            _MEMORY_FACTOR * self._byte_count,
            Message("Opening {name}", name=self._name),
            Message("Close other programs, or open a part of it."),
        )
        progress.start_stage(Message("Reading files"))
        return self._read_entries(entries, 0)

    def validate_size(self, byte_count: float) -> None:
        """Raise ImportLimitError if `byte_count` exceeds MAX_TOTAL_BYTES."""
        if byte_count > MAX_TOTAL_BYTES:
            raise ImportLimitError(
                Message(
                    "{name} contains more than {max_size} uncompressed, which is the limit. "
                    "Open a part of it.",
                    name=self._name,
                    max_size=format_size(MAX_TOTAL_BYTES),
                )
            )

    def _count_bytes(self, byte_count: int) -> None:
        self._byte_count += byte_count
        self.validate_size(self._byte_count)

    def _skip_file(self, name: str, reason: str) -> None:
        self._log.add_skipped(replace_surrogates(name), reason)

    def _accept_file(self, name: str) -> bool:
        """Count the file `name`, and return whether to read it. An unsupported file is logged."""
        progress.check_cancelled()
        self._file_count += 1
        if self._file_count > MAX_FILE_COUNT:
            raise ImportLimitError(
                Message(
                    "{name} contains more than {max_count:,} files, which is the limit. Open a part of it.",
                    name=self._name,
                    max_count=MAX_FILE_COUNT,
                )
            )
        if reason := get_skip_reason(get_suffix(name)):
            self._skip_file(name, reason)
            return False
        return True

    def _list_entries(self, root_path: str, root_name: str) -> list[_Entry]:
        """List the files under `root_path` depth-first, with names that start with `root_name`."""
        entries = []
        stack = [(root_path, root_name)]
        while stack:
            path, name = stack.pop()
            try:
                status = os.stat(path)  # noqa: PTH116 - creating a Path for each of many small files is slow
                if stat.S_ISDIR(status.st_mode):
                    identity = (status.st_dev, status.st_ino) if status.st_ino else os.path.realpath(path)
                    if identity not in self._visited_directories:
                        self._visited_directories.add(identity)
                        stack += reversed(_list_directory(path, name))
                elif not stat.S_ISREG(status.st_mode):
                    self._skip_file(name, Message("It is a device or a pipe, not a file."))
                elif self._accept_file(name):
                    self.validate_size(status.st_size)
                    # A binary format is mostly not text, and an archive is counted as it is extracted.
                    if not get_format(name).is_binary and get_suffix(name) not in ARCHIVE_SUFFIXES:
                        self._count_bytes(status.st_size)
                    entries.append(_Entry(name, status.st_size, partial(io.FileIO, path)))
            except OSError as error:
                self._skip_file(name or self._name, describe_read_error(error))
        return entries

    def _read_entries(self, entries: list[_Entry], depth: int) -> Iterator[NamedContent]:
        """Yield the files in `entries`. The outermost listing of several files reports the progress."""
        reports_progress = self.is_single_file and len(entries) > 1
        if reports_progress:
            self.is_single_file = False
        for index, entry in enumerate(entries):
            if reports_progress:
                progress.report_progress(index, len(entries))
            try:
                with entry.open_stream() as stream:
                    yield from self._extract_files(entry.name, entry.size, stream, depth)
            except ImportLimitError:
                raise
            except (*READ_ERRORS, ValueError, tarfile.TarError) as error:
                self._skip_file(entry.name, describe_read_error(error))

    def _extract_files(self, name: str, size: int, stream: IO[bytes], depth: int) -> Iterator[NamedContent]:
        """Yield the file `name` itself or, if it is an archive, the files that it contains."""
        suffix = get_suffix(name)
        if suffix in ARCHIVE_SUFFIXES:
            stem = name[: -len(suffix)] + (".tar" if suffix in _COMPRESSED_TAR_SUFFIXES else "")
            if depth:  # only a file on disk can seek efficiently
                stream = io.BytesIO(_read_stream(stream, size))
            detected_suffix = detect_archive_suffix(stream.read(HEAD_BYTES))
            stream.seek(0)
            if not detected_suffix and suffix not in (".zip", ".tar"):
                # Browsers decompress some downloads without renaming them.
                self._count_bytes(0 if depth else size)
                yield stem, _read_stream(stream, size)
                return
            yield from self._extract_archive(stem, detected_suffix or suffix, size, stream, depth)
            return
        data = _read_stream(stream, size)
        detected_suffix = detect_archive_suffix(data[:HEAD_BYTES])
        if detected_suffix == ".zip" and (
            get_format(name).is_binary or detect_package_format(io.BytesIO(data))
        ):
            detected_suffix = None
        if detected_suffix:
            yield from self._extract_archive(name, detected_suffix, len(data), io.BytesIO(data), depth)
        else:
            yield name, data

    def _extract_archive(
        self, stem: str, suffix: str, size: int, stream: IO[bytes], depth: int
    ) -> Iterator[NamedContent]:
        """Yield the files in `stream`, an archive of the type `suffix`, with names that start with `stem`."""
        if depth == MAX_ARCHIVE_DEPTH:
            raise ImportLimitError(
                Message(
                    "{name} has archives nested more than {max_depth} levels deep. Extract it first.",
                    name=self._name,
                    max_depth=MAX_ARCHIVE_DEPTH,
                )
            )
        if suffix == ".zip":
            yield from self._extract_zip(stem, size, stream, depth)
        elif suffix == ".tar":
            yield from self._extract_tar(stem.removesuffix(".tar"), stream, depth)
        elif self._accept_file(stem):
            # The checksum is at the end, so no content is used before all of it has been decompressed.
            content = self._decompress_stream(suffix, stream, size)
            yield from self._extract_files(stem, len(content), io.BytesIO(content), depth + 1)

    def _extract_zip(self, name: str, size: int, stream: IO[bytes], depth: int) -> Iterator[NamedContent]:
        if detect_package_format(stream):  # a document that was renamed to .zip
            stream.seek(0)
            yield name, _read_stream(stream, size)
            return
        with zipfile.ZipFile(stream) as archive:
            validate_directory(archive.infolist())
            entries = []
            member_paths, is_certain = decode_member_names(archive.infolist())
            if not is_certain:
                note = Message("the encoding of its file names is uncertain; check the names.")
                self._log.add_note(replace_surrogates(name), note)
            for member, path in zip(archive.infolist(), member_paths, strict=True):
                is_file = path and not path.endswith("/")
                if is_file and not is_ignored_path(path) and self._accept_file(f"{name}/{path}"):
                    entries.append(_Entry(f"{name}/{path}", member.file_size, partial(archive.open, member)))
            self._count_bytes(sum(entry.size for entry in entries))
            yield from self._read_entries(entries, depth + 1)

    def _extract_tar(self, name: str, stream: IO[bytes], depth: int) -> Iterator[NamedContent]:
        with open_tar(stream) as archive:
            entries = []
            for member in iter_tar_members(archive, stream):
                progress.check_cancelled()
                if not depth or member.issparse():  # otherwise the enclosing archive has counted it
                    self._count_bytes(member.size)
                member_name = f"{name}/{member.name.removeprefix('./')}"
                if member.isdir() or is_ignored_path(member.name) or not self._accept_file(member_name):
                    continue
                if member.isfile():
                    open_member = cast(Callable[[], IO[bytes]], partial(archive.extractfile, member))
                    entries.append(_Entry(member_name, member.size, open_member))
                else:
                    self._skip_file(member_name, Message("It is a link or a device, not a file."))
            yield from self._read_entries(entries, depth + 1)

    def _decompress_stream(self, suffix: str, compressed_stream: IO[bytes], compressed_size: int) -> bytes:
        """Return the content of `compressed_stream`, whose type is `suffix`, within the size limit."""
        content = io.BytesIO()
        for chunk in iter_decompressed_chunks(compressed_stream, suffix, _CHUNK_BYTES):
            self._count_bytes(content.write(chunk))
            fraction = compressed_stream.tell() / compressed_size if compressed_size else 1
            if content.tell() > _MIN_ESTIMATION_BYTES:
                estimated_size = content.tell() / fraction
                self.validate_size(estimated_size / 2)  # allows for a varying compression ratio
            if self.is_single_file:
                progress.report_progress(fraction, 1)
            else:
                progress.check_cancelled()
        return content.getvalue()


def _read_stream(stream: IO[bytes], size: int) -> bytes:
    """Read all of `stream`, checking for cancellation. `size` is its length in bytes, or 0 if unknown."""
    if isinstance(stream, io.BytesIO):
        return stream.getvalue()
    if isinstance(stream, io.FileIO):  # one call, without a copy; it releases the GIL
        return stream.readall()
    chunk_size = min(size + 1, _CHUNK_BYTES) if size else _CHUNK_BYTES
    content = io.BytesIO()
    while chunk := stream.read(chunk_size):
        progress.check_cancelled()
        content.write(chunk)
    return content.getvalue()


def _list_directory(directory: str, name: str) -> list[tuple[str, str]]:
    """Return (path, `name`/child name) for each child of `directory`, in natural order."""
    prefix = f"{name}/" if name else ""
    with os.scandir(directory) as entries:
        children = [(entry.path, prefix + entry.name) for entry in entries if not is_ignored_name(entry.name)]
    return sorted(children, key=lambda child: (to_natural_sort_key(child[1]), child[1]))


def _shorten_paths(paths: Sequence[Path]) -> list[str]:
    """Return the last components of each of `paths`: as few as are needed to distinguish the paths."""
    # Path.resolve would replace the name of a symbolic link with that of its target.
    component_lists = [Path(os.path.abspath(path)).parts for path in paths]  # noqa: PTH100
    length = 1
    while len({components[-length:] for components in component_lists}) < len(set(component_lists)):
        length += 1
    return ["/".join(components[-length:]) for components in component_lists]

"""Reading of files, directories, archives and pasted text as a text buffer or a count table."""

import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from embexplorer.core.errors import UserError
from embexplorer.core.messages import Message, PluralMessage, join_messages
from embexplorer.corpus.count_table import CountTable, CountTableError
from embexplorer.corpus.io.companions import FileTexts, join_metadata_tables, remove_documentation
from embexplorer.corpus.io.compression import (
    READ_ERRORS,
    create_read_error,
    describe_read_error,
    open_decompressed,
)
from embexplorer.corpus.io.count_parser import is_count_table, parse_count_table
from embexplorer.corpus.io.credibility import EncodingError
from embexplorer.corpus.io.decoding import replace_surrogates, validate_encoding
from embexplorer.corpus.io.formats import FORMATS, FileContent, detect_format
from embexplorer.corpus.io.gutenberg import strip_boilerplate
from embexplorer.corpus.io.import_log import ImportLog, summarise_names
from embexplorer.corpus.io.input_file import InputFile
from embexplorer.corpus.io.readers.delimited import read_rows
from embexplorer.corpus.io.readers.headers import trim_table
from embexplorer.corpus.io.walker import ARCHIVE_SUFFIXES, FileWalker, ImportLimitError
from embexplorer.corpus.reading import Reading
from embexplorer.corpus.text_buffer import SkippedItem, Text, TextBuffer

SUPPORTED_SUFFIXES = (
    *(suffix for file_format in FORMATS for suffix in file_format.suffixes),
    *ARCHIVE_SUFFIXES,
)

_MAX_LISTED_REASONS = 3


def read_paths(paths: Sequence[Path], reading: Reading) -> TextBuffer | CountTable:
    """Read the files, directories and archives at `paths`.

    Only the encoding, the text column and the sheet of `reading` are used. Unreadable files are listed in
    the result's `skipped`; if no text remains, UserError is raised.
    """
    _validate_paths(paths)
    validate_encoding(reading.encoding or "utf-8")  # otherwise every file would be skipped
    name = summarise_names(replace_surrogates(paths[0].name or paths[0].resolve().name), len(paths))
    log = ImportLog()
    walker = FileWalker(name, log)
    files: list[FileTexts] = []
    total_size = 0
    for file_name, data in walker.iter_files(paths):
        file = InputFile(replace_surrogates(file_name), data, reading, log, walker.is_single_file)
        content = _read_file(file, walker)
        if isinstance(content, CountTable):
            if walker.is_single_file:
                return replace(content, skipped=tuple(log.skipped), notes=log.get_notes())
            log.add_skipped(file.name, Message("It is a table of counts. Open it on its own."))
        elif content:
            files.append((file.name, content))
            texts = [content] if isinstance(content, Text) else content
            total_size += sum(len(text.content) for text in texts)
            walker.validate_size(total_size)
        elif content is not None and not walker.is_single_file:
            log.add_skipped(file.name, Message("It is empty, or has only a header."))
    if not walker.is_single_file:
        if len(paths) == 1:  # a file that the user named is always read
            files = remove_documentation(files, log)
        files = join_metadata_tables(files, log)
    if not files:
        raise UserError(_describe_empty_import(name, log.skipped))
    is_single_text = walker.is_single_file and isinstance(files[0][1], Text) and not paths[0].is_dir()
    return log.build_buffer(name, _add_path_metadata(files), is_single_text=is_single_text)


def read_pasted_text(text: str, name: str) -> TextBuffer | CountTable:
    """Read `text` as a count table if it is a tab-separated grid of counts, otherwise as running text."""
    data = text.encode(errors="replace")
    file = InputFile(name, data, Reading(encoding="utf-8"), ImportLog(), is_only_file=True)
    if "\t" in text[:1000]:
        with suppress(UserError):  # running text may fail to parse as a table
            rows = trim_table(read_rows(file, "\t"))
            if is_count_table(rows):
                return parse_count_table(name, rows)
    log = ImportLog()  # separate from the file's log, because pasted text has no encoding to report
    content = strip_boilerplate(Text(name, file.read_utf8()), log)
    return log.build_buffer(name, [content], is_single_text=True, is_typed=True)


def read_word_list(path: Path, deduplicate: bool = True) -> tuple[str, ...]:
    """Return the stripped non-blank lines of the file at `path`, without repeats if `deduplicate` is set."""
    with open_decompressed(path) as stream:
        try:
            text = InputFile(path.name, stream.read(), Reading(), ImportLog(), is_only_file=False).read_text()
        except (*READ_ERRORS, UserError) as error:
            reason = describe_read_error(error)
            raise UserError(
                Message("Cannot read the list {name}. {reason}", name=path.name, reason=reason)
            ) from error
    entries = filter(None, map(str.strip, text.splitlines()))
    return tuple(dict.fromkeys(entries) if deduplicate else entries)


def _validate_paths(paths: Sequence[Path]) -> None:
    """Raise UserError if `paths` is empty or one of them does not exist."""
    if not paths:
        raise UserError(Message("Specify at least one file or directory to read."))
    for path in paths:
        if not os.path.lexists(path):
            raise UserError(
                Message(
                    "There is no file or directory named {path}. Check the name.",
                    path=replace_surrogates(str(path)),
                )
            )


def _read_file(file: InputFile, walker: FileWalker) -> FileContent | None:
    """Parse `file`, or log it as skipped and return None. A UserError in a lone table is raised instead."""
    file_format = detect_format(file)
    try:
        if file_format.is_binary:
            walker.validate_size(file.get_uncompressed_size())
        content = file_format.read(file)
    except MemoryError:
        raise
    except Exception as error:  # each library raises its own exception types for a corrupt file
        if isinstance(error, EncodingError) and file.is_only_file:
            raise EncodingError(create_read_error(file.name, error).message) from error
        if isinstance(error, UserError) and file.is_only_file and file_format.is_tabular:
            if isinstance(error, CountTableError | ImportLimitError):  # these already name the input
                raise
            raise create_read_error(file.name, error) from error
        file.log.add_skipped(file.name, describe_read_error(error))
        return None
    return strip_boilerplate(content, file.log) if isinstance(content, Text) else content


def _add_path_metadata(files: list[FileTexts]) -> list[Text]:
    """Flatten `files`, adding their directories as metadata, and the file name for the rows of a table.

    Directories that all files share are omitted from the metadata and the names.
    """
    paths = [name.split("/") for name, _ in files]
    common_length = len(os.path.commonprefix([path[:-1] for path in paths]))  # noqa: RUF071 - compares lists
    texts = []
    for path, (_, content) in zip(paths, files, strict=True):
        name = "/".join(path[common_length:])
        directories = path[common_length:-1]
        metadata = {_get_directory_column(level): directory for level, directory in enumerate(directories)}
        if isinstance(content, Text):
            texts.append(Text(name, content.content, {**metadata, **content.metadata}))
        elif len(files) == 1:
            texts += content
        else:
            metadata["file"] = path[-1]
            texts += [
                Text(f"{name}: {row.name}", row.content, {**metadata, **row.metadata}) for row in content
            ]
    return texts


def _get_directory_column(level: int) -> str:
    """Return the name of the metadata column for directories at nesting `level`."""
    return ("folder", "subfolder")[level] if level < 2 else f"subfolder {level}"


def _describe_empty_import(name: str, skipped: list[SkippedItem]) -> Message:
    """Explain why the import `name` produced no text, given the `skipped` files."""
    sentences: list[str] = [Message("No text found in {name}.", name=name)]
    if not skipped:
        sentences.append(Message("It is empty, or has only a header."))
    elif len(skipped) == 1 and name.startswith(skipped[0].name):  # `name` may add a compression suffix
        sentences.append(skipped[0].reason)
    else:
        for item in skipped[:_MAX_LISTED_REASONS]:
            sentences.append(Message("{name}: {reason}", name=item.name, reason=item.reason))
        unlisted_count = len(skipped) - _MAX_LISTED_REASONS
        if unlisted_count > 0:
            sentences.append(
                PluralMessage("{count:,} more was skipped.", "{count:,} more were skipped.", unlisted_count)
            )
    return join_messages(sentences)

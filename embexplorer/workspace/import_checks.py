"""Detection of uncertain encodings and text columns, and rereading of files with other choices."""

from pathlib import Path

from embexplorer.core.errors import UserError
from embexplorer.core.messages import Message
from embexplorer.corpus.io.files import read_paths
from embexplorer.corpus.reading import Reading
from embexplorer.corpus.source import Source
from embexplorer.corpus.text_buffer import TextBuffer
from embexplorer.corpus.text_columns import describe_column_choice
from embexplorer.workspace.examples import EXAMPLE_PREFIX
from embexplorer.workspace.workspace import Workspace

_MIN_RELIABLE_DETECTION_BYTES = 1000  # in shorter text, legacy encodings are easily confused


def find_import_warning(source: Source | None) -> Message | None:
    """Return what the user should confirm before `source` opens, or None if nothing is uncertain."""
    corpus = None if source is None else source.as_corpus()
    if corpus is None:
        return None
    texts = corpus.texts
    # An explicit encoding applies to every file, so it cannot correct one file among several.
    if len(texts.encodings) == 1:
        (encoding,) = texts.encodings.values()
        is_short = len(texts.data) < _MIN_RELIABLE_DETECTION_BYTES
        is_legacy_encoding = not encoding.startswith(("utf", "ascii"))
        if (is_short and is_legacy_encoding) or texts.has_decoding_errors:
            return Message(
                "The encoding, {encoding}, is a guess. If the text looks wrong, choose another.",
                encoding=encoding,
            )
    return describe_column_choice(texts)


def has_source_files(workspace: Workspace) -> bool:
    """Return whether the files of `workspace.origin` exist, so the encoding and column can be changed."""
    origin = workspace.origin
    if not origin or origin[0].startswith(EXAMPLE_PREFIX):
        return False
    return all(path.is_absolute() and path.exists() for path in map(Path, origin))


def reread_texts(
    origin: tuple[str, ...], encoding: str | None, text_column: str | None, sheet: str | None
) -> TextBuffer:
    """Read the paths of `origin` with `encoding`, `text_column` and `sheet`; None detects the value."""
    content = read_paths(
        list(map(Path, origin)), Reading(encoding=encoding, text_column=text_column, sheet=sheet)
    )
    texts = content.as_buffer()
    if texts is None:
        raise UserError(
            Message(
                "Read in this way, {name} is a table of counts. Choose its text column.", name=content.name
            )
        )
    return texts

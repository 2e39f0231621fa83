"""Files that accompany the texts of a directory: tables of their metadata, a README and a licence."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Mapping
from itertools import chain, islice

from embexplorer.core.messages import Message, PluralMessage
from embexplorer.corpus.io.import_log import ImportLog
from embexplorer.corpus.text_buffer import Text

FileTexts = tuple[str, Text | list[Text]]  # a file's name, and its running text or its rows

_DOCUMENTATION_PATTERN = re.compile(
    r"(read[ _-]?me|licen[cs]e|copying|citation|changelog)(\.(txt|md|rst|html?|pdf|cff))?", re.IGNORECASE
)
_SAMPLE_ROW_COUNT = 200


def remove_documentation(files: list[FileTexts], log: ImportLog) -> list[FileTexts]:
    """Return `files` without a top-level README or licence, unless no other file would remain."""
    top_depth = min((name.count("/") for name, _ in files), default=0)
    names = [
        name
        for name, _ in files
        if name.count("/") == top_depth and _DOCUMENTATION_PATTERN.fullmatch(name.rpartition("/")[2])
    ]
    # Several of one name, as in project-a/README.md and project-b/README.md, are the corpus itself.
    if len(names) == len(files) or len({name.rpartition("/")[0] for name in names}) > 1:
        return files
    for name in names:
        log.add_skipped(name, Message("It describes the corpus. To read it, open it on its own."))
    return [file for file in files if file[0] not in names]


def join_metadata_tables(files: list[FileTexts], log: ImportLog) -> list[FileTexts]:
    """Return `files` with each table of `log.tables` that lists the other files as their metadata."""
    texts = {name: content for name, content in files if isinstance(content, Text)}
    if not texts or not log.tables:
        return files
    names_by_key: defaultdict[str, set[str]] = defaultdict(set)
    for name in texts:
        components = _normalise_path(name).split("/")
        for start in range(len(components)):
            path = "/".join(components[start:])
            names_by_key[path].add(name)
            names_by_key[path.rpartition(".")[0]].add(name)
    name_by_key = {key: min(names) for key, names in names_by_key.items() if key and len(names) == 1}
    table_names = {
        table_name
        for table_name, records in log.tables.items()
        if _join_table(table_name, records, name_by_key, texts, log)
    }
    return [(name, texts.get(name, content)) for name, content in files if name not in table_names]


def _join_table(
    table_name: str,
    records: Iterable[Mapping[str, str]],
    name_by_key: Mapping[str, str],
    texts: dict[str, Text],
    log: ImportLog,
) -> bool:
    """Add `records` to the metadata of `texts` and return True, if one of their columns names the files."""
    remaining_records = iter(records)
    sample = list(islice(remaining_records, _SAMPLE_ROW_COUNT))
    names_by_heading: defaultdict[str, set[str]] = defaultdict(set)
    for record in sample:
        for heading, cell in record.items():
            if matched_name := name_by_key.get(_normalise_path(cell)):
                names_by_heading[heading].add(matched_name)
    key_heading = max(names_by_heading, key=lambda heading: len(names_by_heading[heading]), default="")
    if 2 * len(names_by_heading[key_heading]) <= min(len(sample), len(texts)):
        return False
    log.remove_skipped(table_name)  # read as documents, it may have been rejected
    joined_names = set()
    for row_number, record in enumerate(chain(sample, remaining_records), 1):
        name = name_by_key.get(_normalise_path(record.get(key_heading, "")))
        if name is None or name in joined_names:
            location = Message("{name}, row {number:,}", name=table_name, number=row_number)
            log.add_skipped(
                location, Message("It names no file that was read, or one that has a row already.")
            )
            continue
        joined_names.add(name)
        metadata = {heading: cell for heading, cell in record.items() if heading != key_heading}
        texts[name] = texts[name]._replace(metadata={**texts[name].metadata, **metadata})
    log.add_note(
        table_name,
        PluralMessage(
            "read as the metadata of {count:,} file of {total:,}.",
            "read as the metadata of {count:,} files of {total:,}.",
            len(joined_names),
            total=len(texts),
        ),
    )
    return True


def _normalise_path(path: str) -> str:
    return unicodedata.normalize("NFC", path).casefold().replace("\\", "/").removeprefix("./")

"""The short form of the import report, which every command, the API and the window deliver unasked."""

from collections import defaultdict

import numpy as np

from embexplorer.core.cache import cache_result
from embexplorer.core.messages import Message, PluralMessage
from embexplorer.corpus.corpus import Corpus
from embexplorer.corpus.duplicates import find_duplicate_documents
from embexplorer.corpus.io.import_log import summarise_names
from embexplorer.corpus.source import Source
from embexplorer.corpus.text_buffer import SkippedItem
from embexplorer.corpus.text_columns import describe_column_choice

MIN_DUPLICATE_FRACTION = 0.05  # of the tokens; fewer duplicates appear only in the full report

_MAX_NOTE_COUNT = 12


@cache_result
def summarise_import(source: Source) -> tuple[str, ...]:
    """Return a few sentences on what was skipped, changed or doubtful when `source` was read."""
    corpus = source.as_corpus()
    corpus_notes = [*_describe_text_column(corpus), *_describe_duplicates(corpus)] if corpus else []
    notes = [*corpus_notes, *_describe_skipped(source.skipped), *get_reading_notes(source)]
    if len(notes) <= _MAX_NOTE_COUNT:
        return tuple(notes)
    remainder = Message(
        "The import report (the corpus command) has {count:,} more entries.",
        count=len(notes) - _MAX_NOTE_COUNT + 1,
    )
    return (*notes[: _MAX_NOTE_COUNT - 1], remainder)


def get_reading_notes(source: Source) -> tuple[str, ...]:
    """Return what the readers and the cleaning noted about `source`."""
    if corpus := source.as_corpus():
        return corpus.texts.notes
    table = source.as_table()
    return table.notes if table else ()


def _describe_skipped(items: tuple[SkippedItem, ...]) -> list[Message]:
    """Return one sentence for each type of reason among `items`, with its first item as the example."""
    items_by_template: defaultdict[str, list[SkippedItem]] = defaultdict(list)
    for item in items:
        items_by_template[getattr(item.reason, "template", "") or item.reason].append(item)
    return [
        Message(
            "Left out {names}: {reason}",
            names=summarise_names(group[0].name, len(group)),
            reason=group[0].reason,
        )
        for group in items_by_template.values()
    ]


def _describe_text_column(corpus: Corpus) -> list[Message]:
    """Return a note if the text column was chosen automatically among several plausible ones."""
    note = None if corpus.reading.text_column else describe_column_choice(corpus.texts)
    return [note] if note else []


def _describe_duplicates(corpus: Corpus) -> list[Message]:
    """Return a note if copies of files or rows inflate the counts. Repeated lines of one text are normal."""
    if corpus.texts.is_single_text or corpus.document_count > len(corpus.texts):
        return []
    groups = find_duplicate_documents(corpus.ids, corpus.document_bounds)
    copies = [copy for _, *group_copies in groups for copy in group_copies]
    if np.diff(corpus.document_bounds)[copies].sum() < MIN_DUPLICATE_FRACTION * corpus.token_count:
        return []
    note = PluralMessage(
        "{count:,} of the {total:,} documents is a copy of another, so its words count twice. "
        "Remove duplicates (--remove-duplicates) to count it once.",
        "{count:,} of the {total:,} documents are copies of others, so their words count again. "
        "Remove duplicates (--remove-duplicates) to count each once.",
        len(copies),
        total=corpus.document_count,
    )
    return [note]

"""The import report as listings: skipped items, duplicates, encodings and notes."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from embexplorer.core import progress
from embexplorer.core.messages import Message, PluralMessage, join_messages
from embexplorer.corpus.corpus import Corpus
from embexplorer.corpus.report import ImportReport
from embexplorer.queries.base import Provenance, Query, Result
from embexplorer.queries.listing import Column, Listing
from embexplorer.storage.tables import Table


@dataclass(frozen=True, eq=False)
class ImportReportResult(Result):
    """The report, and its `listings` by id: "skipped", "duplicates", "encodings" and "notes"."""

    report: ImportReport
    listings: dict[str, Listing]

    @property
    def size_summary(self) -> str:
        """The numbers of documents, sentences, tokens and types, on one line."""
        report = self.report
        sizes = [
            PluralMessage("{count:,} document", "{count:,} documents", report.document_count),
            PluralMessage("{count:,} sentence", "{count:,} sentences", report.sentence_count),
            PluralMessage("{count:,} token", "{count:,} tokens", report.token_count),
            PluralMessage("{count:,} type", "{count:,} types", report.type_count),
        ]
        return join_messages(sizes, " · ")

    def to_table(self) -> Table:
        """Return the skipped items."""
        return self.listings["skipped"].to_table()


@dataclass(frozen=True)
class ImportReportQuery(Query[ImportReportResult]):
    """What was read into `corpus`, in which encodings, and what was skipped or is duplicated."""

    corpus: Corpus

    def run(self) -> ImportReportResult:
        """Find the duplicates and build the listings."""
        progress.start_stage(Message("Looking for duplicates"))
        report = ImportReport.from_corpus(self.corpus)
        duplicates = []
        for original, *copies in report.duplicates:
            progress.check_cancelled()
            original_name = self.corpus.get_document_name(original)
            duplicates += [(self.corpus.get_document_name(copy), original_name) for copy in copies]
        listings = {
            "skipped": _create_listing([Message("Name"), Message("Reason")], report.skipped),
            "duplicates": _create_listing([Message("Document"), Message("Repeats")], duplicates),
            "encodings": _create_listing([Message("File"), Message("Encoding")], [*report.encodings.items()]),
            "notes": _create_listing([Message("Note")], [(note,) for note in report.notes]),
        }
        provenance = Provenance(self.corpus.name)
        return ImportReportResult(report, listings, notes=_summarise_report(report), provenance=provenance)


def _create_listing(titles: Sequence[Message], rows: Sequence[Sequence[str]]) -> Listing:
    return Listing([Column(title, [row[index] for row in rows]) for index, title in enumerate(titles)])


def _summarise_report(report: ImportReport) -> tuple[Message, ...]:
    notes = []
    file_counts = [
        PluralMessage(
            "{count:,} file in {encoding}", "{count:,} files in {encoding}", count, encoding=encoding
        )
        for encoding, count in Counter(report.encodings.values()).most_common()
    ]
    if file_counts:
        notes.append(Message("Read: {file_counts}.", file_counts=join_messages(file_counts, ", ")))
    if not report.skipped:
        notes.append(Message("Nothing was skipped."))
    if not report.duplicates:
        notes.append(Message("No document repeats another."))
    notes.append(Message("Tokens are the running words, and types the different ones."))
    return tuple(notes)

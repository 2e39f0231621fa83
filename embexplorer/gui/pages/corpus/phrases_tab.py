"""The Phrases tab: the discovered phrases, to inspect and to join into words."""

from functools import partial

from embexplorer.analysis.phrases import PhraseSettings
from embexplorer.core.messages import Message, join_messages, tr, translate
from embexplorer.core.settings import get_specs
from embexplorer.corpus.corpus import Corpus
from embexplorer.gui.pages.corpus.listing_view import ListingView
from embexplorer.gui.pages.corpus.phrase_joining import request_join
from embexplorer.gui.services import Services
from embexplorer.gui.widgets.editors import NumberEditor, describe_editor
from embexplorer.gui.widgets.factories import create_label, create_link
from embexplorer.gui.widgets.layouts import FlowWidget, create_row
from embexplorer.queries.explained_table import FieldExplanationQuery
from embexplorer.queries.listing import Listing, ListingOrderQuery
from embexplorer.queries.phrases import Phrase, PhrasesQuery, PhrasesResult


class PhrasesTab(ListingView):
    """Lists the phrases by NPMI. A click opens the explanation and the passages of one."""

    def __init__(self, services: Services) -> None:
        super().__init__(
            services,
            Message("Phrases"),
            Message("Click a phrase for its arithmetic and its passages."),
            "phrases",
        )
        self._query: PhrasesQuery | None = None
        self._result: PhrasesResult | None = None
        self.join_link = create_link(
            Message("Join selected"),
            Message("Count the selected phrase as one word, and train again. Edit > Undo separates it."),
            self._join_selected,
        )
        self.join_all_link = create_link(
            Message("Join all"),
            Message("Count each listed phrase as one word, and train again. Edit > Undo separates them."),
            lambda: self._join_records(self.listed_records.tolist()),
        )
        self.joined_link = create_link(
            Message("Edit the joined phrases…"),
            Message("Add or remove phrases in the import settings."),
            lambda: services.actions.trigger("file.preview"),
        )
        self.editors = {
            spec.name: describe_editor(NumberEditor(spec), spec) for spec in get_specs(PhraseSettings)
        }
        threshold_rows = []
        for spec in get_specs(PhraseSettings):
            self.editors[spec.name].edited.connect(partial(self._set_option, spec.name))
            threshold_rows.append(create_row(create_label(spec.label, "muted"), self.editors[spec.name]))
        self.note_label = create_label(role="muted", wrap=True)
        self.add_footer(FlowWidget(self.join_link, self.join_all_link, self.joined_link))
        self.add_footer(FlowWidget(*threshold_rows))
        self.add_footer(self.note_label)
        self.rows_changed.connect(self._update_controls)
        self._update_controls()

    def set_corpus(self, corpus: Corpus | None, settings: PhraseSettings) -> None:
        """List the phrases that `settings` discover in `corpus`, or release the previous corpus for None."""
        query = None if corpus is None else PhrasesQuery(corpus, settings)
        if query == self._query:
            return
        self._query = query
        self._result = None
        self.selected_record = None
        job_key = (self, "discovery")
        if query is None:
            self._services.jobs.cancel(job_key)
            self.set_listing(Listing())
            return
        for name, editor in self.editors.items():
            editor.set_value(getattr(settings, name))
        self.editors["min_phrase_count"].set_automatic_value(
            PhraseSettings().get_min_count(query.corpus), is_compact=True
        )
        self._services.jobs.start(job_key, query.run, self._show_phrases, self._show_error)
        self._update_controls()

    def _set_option(self, name: str, value: float | None) -> None:
        self._services.store.update_view(phrases={name: value})

    def _show_phrases(self, result: PhrasesResult) -> None:
        """List `result` with the current filter and scroll position, which a join must not reset."""
        self._result = result
        self.reload_listing(ListingOrderQuery(result.to_listing()))

    def _update_controls(self) -> None:
        listed_count = 0 if self._result is None or self.is_loading else len(self.listed_records)
        joined_count = len(self._query.corpus.reading.phrases) if self._query else 0
        self.join_link.setEnabled(self.selected_record in self.listed_records)
        self.join_all_link.setEnabled(listed_count > 0)
        self.join_all_link.setText(tr("Join all {count:,}", count=listed_count))
        self.joined_link.setVisible(joined_count > 0)
        self.joined_link.setText(tr("Edit the {count:,} joined…", count=joined_count))
        self.note_label.setText(
            translate(join_messages(self._result.notes)) if self._result else tr("Loading…")
        )
        self.note_label.setVisible(not (self._result and self._result.candidates))

    def _activate_row(self, row: int, column: int) -> None:
        if self._result is None or self.is_loading:
            return
        record = int(self.listed_records[row])
        self.select_record(record)
        store = self._services.store
        store.update_state(
            workspace=store.workspace.update_view(layout={"is_dock_open": True}),
            explanation_query=FieldExplanationQuery(self._result, record, Phrase._fields[column]),
            evidence=self._result.get_evidence(record),
        )

    def _join_selected(self) -> None:
        if self.selected_record is not None:
            self._join_records([self.selected_record])

    def _join_records(self, records: list[int]) -> None:
        if self._result is not None and not self.is_loading:
            request_join(self._services, [self._result.candidates[record].spelling for record in records])

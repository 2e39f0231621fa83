"""The vocabulary tab: every word with its frequency, above the rank-frequency curve."""

from PySide6.QtWidgets import QWidget

from embexplorer.core.messages import Message, tr
from embexplorer.corpus.corpus import Corpus
from embexplorer.gui.pages.corpus.listing_view import ListingView
from embexplorer.gui.plotting.chart import LineChart
from embexplorer.gui.services import Services
from embexplorer.gui.widgets import theme
from embexplorer.gui.widgets.accessibility import describe_widget
from embexplorer.gui.widgets.factories import create_label
from embexplorer.gui.widgets.layouts import make_shrinkable, set_column_layout
from embexplorer.queries.base import Series
from embexplorer.queries.corpus import VocabularyQuery, VocabularyResult
from embexplorer.queries.listing import Listing


class VocabularyTab(QWidget):
    """Lists the words of a corpus. Clicking one selects it."""

    def __init__(self, services: Services) -> None:
        super().__init__()
        self._store = services.store
        self._result: VocabularyResult | None = None
        self.listing_view = ListingView(
            services,
            Message("Vocabulary"),
            Message("Click a word to follow it through every panel."),
            "vocabulary",
        )
        self.listing_view.record_activated.connect(self._select_word)
        self.chart = describe_widget(
            LineChart(Message("Rank"), Message("Count"), "xy"),
            Message("Count against rank"),
            Message("Both axes are logarithmic."),
        )
        self.chart.setFixedHeight(round(13 * theme.get_em_size(self)))
        self._caption_label = create_label(role="muted", wrap=True)
        set_column_layout(self, (self.listing_view, 1), make_shrinkable(self.chart), self._caption_label)

    def set_corpus(self, corpus: Corpus | None) -> None:
        """List the words of `corpus`, or release the previous corpus if it is None."""
        self._result = None
        self.chart.set_series([])
        if corpus is None:
            self.listing_view.set_listing(Listing())
        else:
            self.listing_view.load_listing(VocabularyQuery(corpus).run, self._show_result)

    def mark_selected_word(self) -> None:
        """Highlight the selected word in the list and on the curve."""
        if self._result is None:
            return
        vocabulary = self._result.vocabulary
        word = self._store.state.view.selection.word
        word_id = vocabulary.ids.get(word)
        self.listing_view.select_record(word_id)
        if word_id is None:
            self.chart.set_series([self._result.curve])
            self._caption_label.setText(tr("A few words are very common, and most are rare."))
            return
        rank = word_id + 1
        count = vocabulary.get_count(word)
        self.chart.set_series([self._result.curve, Series(word, [rank], [count])])
        self._caption_label.setText(
            tr(
                "The marked point is “{word}”: rank {rank:,}, count {count:,}.",
                word=word,
                rank=rank,
                count=count,
            )
        )

    def _show_result(self, result: VocabularyResult) -> None:
        self._result = result
        self.listing_view.set_listing(result.listing)
        self.mark_selected_word()

    def _select_word(self, word_id: int) -> None:
        if self._result is not None:
            self._store.select({"word": self._result.vocabulary.words[word_id]})

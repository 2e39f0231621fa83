"""The most probable next words, beside their maximum-likelihood estimates."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from typing import Self

from embexplorer.core.explanation import Explanation
from embexplorer.core.messages import Message
from embexplorer.corpus.corpus import Corpus
from embexplorer.language.comparison import NextWordComparison, compare_next_words
from embexplorer.language.model import LanguageModel
from embexplorer.language.ngram.model import NGram
from embexplorer.language.ngram.smoothers import MLE
from embexplorer.language.results import NextWord
from embexplorer.language.tokeniser import END_TOKEN
from embexplorer.queries.base import ExplanationQuery, Query, Result
from embexplorer.queries.probabilities import (
    NextTokenExplanationQuery,
    create_ngram_inputs,
    get_language_provenance,
)
from embexplorer.queries.scoring import score_text
from embexplorer.storage.tables import Table
from embexplorer.workspace.inputs import LanguageModelInputs
from embexplorer.workspace.workspace import Workspace

PANEL_CANDIDATE_COUNT = 40
_FIRST_MLE_COLUMN = 2  # of the next-word table, after the word and the model's probability


@dataclass(frozen=True, eq=False)
class NextWordsResult(Result):
    """The most probable next words, and their maximum-likelihood estimates if there is a `comparison`."""

    query: "NextWordsQuery"
    model: LanguageModel
    words: Sequence[NextWord]
    position: int | None  # the token that the words would replace; None if they follow the text
    comparison: NextWordComparison | None = None
    mle_model: LanguageModelInputs | None = None

    @property
    def max_probability(self) -> float:
        """The largest probability in the table, or 1 if all are 0."""
        probabilities = [word.probability for word in self.words]
        if self.comparison is not None and self.comparison.context_count:
            probabilities += [candidate.mle_probability for candidate in self.comparison.candidates]
        return max(probabilities, default=0) or 1

    def get_cell_query(self, row: int, column: int) -> ExplanationQuery:
        """Return the query that explains the probability of `words[row]` under the model of `column`."""
        model = self.query.model
        if column >= _FIRST_MLE_COLUMN and self.mle_model is not None:
            model = self.mle_model
        return NextTokenExplanationQuery(model, self.query.text, self.words[row].word, self.position)

    def extend_text(self, row: int) -> str | None:
        """Return the text up to `position`, followed by `words[row]`; None for the end token."""
        word = self.words[row].word
        if word == END_TOKEN:
            return None
        return self.model.append_token(self.query.text, word, self.position)

    def iter_explanations(self) -> Iterator[Explanation]:
        """Yield the model's probability of each word."""
        for word in self.words:
            yield self.model.explain_next(self.query.text, word.word, self.position)

    def to_table(self) -> Table:
        """Return one row for each word."""
        heading = Message("Next")
        if self.comparison is None:
            return Table([heading, Message("This model")], self.words)
        if self.position is not None and self.comparison.context:
            heading = Message("After {word}", word=self.comparison.context[-1])
        headings = [heading, Message("This model"), Message("MLE"), Message("Seen")]
        return Table(headings, self.comparison.candidates)


@dataclass(frozen=True)
class NextWordsQuery(Query[NextWordsResult]):
    """The `k` most probable words after `text`, or in place of its token at `position`.

    Given `corpus` and `settings`, they are compared with the maximum-likelihood model of that order.
    """

    model: LanguageModelInputs
    text: str
    k: int = 10
    position: int | None = None
    corpus: Corpus | None = None
    settings: NGram | None = None

    @classmethod
    def from_workspace(cls, workspace: Workspace) -> Self:
        """Take the view's sentence and selected token."""
        view = workspace.view
        return cls(
            workspace.get_language_model_inputs(),
            view.sentence.text,
            PANEL_CANDIDATE_COUNT,
            view.selection.position,
            workspace.corpus,
            workspace.ngram,
        )

    @property
    def preparation_key(self) -> Hashable:
        """The model, which is fitted once."""
        return self.model

    def run(self) -> NextWordsResult:
        """Rank the words. The notes describe the comparison, or else are the model's."""
        model = self.model.build_model()
        position = self._validate_position(model)
        provenance = get_language_provenance(self.model)
        unit_settings = model.tokeniser.get_unit_settings()
        if self.corpus is None or self.settings is None or unit_settings is None:
            words = model.next(self.text, self.k, position)
            return NextWordsResult(self, model, words, position, notes=model.notes, provenance=provenance)
        settings = self.settings.replace(**unit_settings)
        comparison = compare_next_words(self.corpus, settings, model, self.text, position, self.k)
        return NextWordsResult(
            self,
            model,
            [NextWord(candidate.word, candidate.probability) for candidate in comparison.candidates],
            position,
            comparison,
            create_ngram_inputs(self.corpus, settings.replace(smoother=MLE()), None),
            notes=(_describe_unseen_mass(comparison),),
            provenance=provenance,
        )

    def _validate_position(self, model: LanguageModel) -> int | None:
        """Return `position` if the text has a token there, otherwise None."""
        if self.position is None or not self.text.strip():
            return None
        return self.position if self.position < len(score_text(model, self.text).tokens) else None


def _describe_unseen_mass(comparison: NextWordComparison) -> Message:
    """Say how often the context was seen, and how much probability goes to words that never followed it."""
    arguments = {"mass": comparison.unseen_mass.value, "word_count": comparison.unseen_word_count}
    if not comparison.context:
        return Message("With no context, {mass:.1%} goes to the {word_count:,} unseen words.", **arguments)
    if comparison.context_count == 0:
        return Message(
            "“{context}” was never seen, so MLE is 0 / 0, which is undefined.",
            context=" ".join(comparison.context),
        )
    if comparison.context_count == 1:
        frequency = Message("seen once")
    else:
        frequency = Message("seen {context_count:,} times", context_count=comparison.context_count)
    return Message(
        "After “{context}” ({frequency}), {mass:.1%} goes to the {word_count:,} unseen words.",
        context=" ".join(comparison.context),
        frequency=frequency,
        **arguments,
    )

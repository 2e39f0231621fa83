"""The probability of each token of a text: under one model, and under every smoother."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

from embexplorer.analysis.sample_sentences import select_sample_sentence
from embexplorer.core.cache import cache_recent
from embexplorer.core.explanation import Explanation
from embexplorer.core.messages import Message
from embexplorer.corpus.corpus import Corpus
from embexplorer.language.comparison import ModelScore, list_smoothers, score_with_all_smoothers
from embexplorer.language.model import LanguageModel
from embexplorer.language.ngram.model import NGram
from embexplorer.language.results import Score
from embexplorer.queries.base import ExplanationQuery, Provenance, Query, Result
from embexplorer.queries.probabilities import (
    ActiveModelTotalExplanationQuery,
    TokenExplanationQuery,
    TotalExplanationQuery,
    create_ngram_inputs,
    get_language_provenance,
)
from embexplorer.storage.tables import Table
from embexplorer.workspace.inputs import LanguageModelInputs
from embexplorer.workspace.workspace import Workspace

_FIRST_TOKEN_COLUMN = 2  # of the smoother table, after the smoother and its perplexity


class SampleSentence(NamedTuple):
    """A sentence of the corpus; `caption` says why it was chosen."""

    caption: Message
    text: str


@dataclass(frozen=True, eq=False)
class ScoreResult(Result):
    """The probability of each token of a text. `notes` are the model's."""

    query: "ScoreQuery"
    score: Score
    unit: str  # of the tokens
    sample: SampleSentence | None = None

    def get_total_query(self, total_id: str) -> ExplanationQuery:
        """Return the query that explains the text's "probability", "log10" or "perplexity"."""
        return ActiveModelTotalExplanationQuery(self.query.model, self.query.text, total_id)

    def iter_explanations(self) -> Iterator[Explanation]:
        """Yield the perplexity, whose parts are the tokens' probabilities."""
        yield self.get_total_query("perplexity").explain()

    def to_table(self) -> Table:
        """Return one row for each token."""
        headings = [
            Message("Token"),
            Message("Context"),
            Message("Probability"),
            Message("Surprisal (bits)"),
            Message("Remark"),
        ]
        rows = [
            (token.token, " ".join(token.context), token.probability, token.surprisal, token.note)
            for token in self.score.tokens
        ]
        return Table(headings, rows)


@dataclass(frozen=True)
class ScoreQuery(Query[ScoreResult]):
    """The score of `text`. With a `corpus`, also a sample sentence from `document` or with `word`."""

    model: LanguageModelInputs
    text: str
    corpus: Corpus | None = None
    word: str = ""
    document: int | None = None

    @classmethod
    def from_workspace(cls, workspace: Workspace) -> Self:
        """Take the view's sentence and selection."""
        view = workspace.view
        model = workspace.get_language_model_inputs()
        return cls(model, view.sentence.text, workspace.corpus, view.selection.word, view.selection.document)

    @property
    def preparation_key(self) -> Hashable:
        """The model, which is fitted once."""
        return self.model

    def run(self) -> ScoreResult:
        """Score the text."""
        model = self.model.build_model()
        score = score_text(model, self.text)
        provenance = get_language_provenance(self.model)
        return ScoreResult(
            self,
            score,
            model.tokeniser.unit,
            self._select_sample(score),
            notes=model.notes,
            provenance=provenance,
        )

    def _select_sample(self, score: Score) -> SampleSentence | None:
        """Return a sentence that illustrates the selection, unless the scored text already does."""
        if self.corpus is None:
            return None
        if self.document is not None:
            caption = Message("From {name}", name=self.corpus.get_document_name(self.document))
        elif any(token.token == self.word for token in score.tokens):
            return None
        else:
            caption = Message("With “{word}”", word=self.word)
        sentence = select_sample_sentence(self.corpus, self.word, self.document)
        return SampleSentence(caption, sentence) if sentence and sentence != self.text else None


@dataclass(frozen=True, eq=False)
class SmootherComparisonResult(Result):
    """The scores of one text, with one row for each smoother."""

    query: "SmootherComparisonQuery"
    scores: Sequence[ModelScore]

    @property
    def cell_notes(self) -> dict[tuple[int, int], str]:
        """The note of each token's probability, by (row, column) of the table."""
        return {
            (row, column): token.note
            for row, (_, score) in enumerate(self.scores)
            for column, token in enumerate(score.tokens, _FIRST_TOKEN_COLUMN)
        }

    def get_settings(self, row: int) -> NGram:
        """Return the settings of the model in `row`."""
        return self.scores[row].model.settings

    def get_cell_query(self, row: int, column: int) -> ExplanationQuery:
        """Return the query that explains a token's probability, or the perplexity left of the tokens."""
        query = self.query
        smoother = list_smoothers(query.settings.smoother)[row]
        model = create_ngram_inputs(query.corpus, query.settings.replace(smoother=smoother), query.held_out)
        if column < _FIRST_TOKEN_COLUMN:
            return TotalExplanationQuery(model, query.text, "perplexity")
        return TokenExplanationQuery(model, query.text, column - _FIRST_TOKEN_COLUMN)

    def to_table(self) -> Table:
        """Return each smoother's title, perplexity and token probabilities."""
        tokens = [token.token for token in self.scores[0].score.tokens]
        rows = [
            [model.settings.smoother.title, score.perplexity, *(token.probability for token in score.tokens)]
            for model, score in self.scores
        ]
        return Table([Message("Smoother"), Message("Perplexity"), *tokens], rows)


@dataclass(frozen=True)
class SmootherComparisonQuery(Query[SmootherComparisonResult]):
    """The score of `text` under every smoother, at the order and unit of `settings`."""

    corpus: Corpus
    settings: NGram
    text: str
    held_out: Corpus | None = None

    @classmethod
    def from_workspace(cls, workspace: Workspace) -> Self:
        """Take the view's sentence."""
        corpus = workspace.require_corpus(Message("Comparing smoothers"))
        return cls(corpus, workspace.ngram, workspace.view.sentence.text, workspace.held_out)

    @property
    def preparation_key(self) -> Hashable:
        """The inputs of the models, which are fitted once."""
        return self.corpus, self.settings, self.held_out

    def run(self) -> SmootherComparisonResult:
        """Fit the models and score the text."""
        scores = score_with_all_smoothers(self.corpus, self.settings, self.text, self.held_out)
        provenance = Provenance(self.corpus.name, settings=self.settings)
        return SmootherComparisonResult(self, scores, provenance=provenance)


@cache_recent
def score_text(model: LanguageModel, text: str) -> Score:
    """Return model.score(text), cached because selecting a token repeats the query with the same text."""
    return model.score(text)

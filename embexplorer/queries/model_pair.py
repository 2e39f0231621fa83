"""The two models that are compared, with their training texts and their noise level."""

from dataclasses import dataclass
from typing import Self

from embexplorer.analysis.comparison import Comparison
from embexplorer.core.cache import cache_result
from embexplorer.core.errors import UserError
from embexplorer.core.messages import Message, join_messages
from embexplorer.corpus.corpus import Corpus
from embexplorer.queries.base import MethodDescription, Provenance
from embexplorer.queries.methods_text import describe_model, merge_descriptions
from embexplorer.queries.word_evidence import WordEvidence, count_word_evidence
from embexplorer.vectors.model import WordVectors
from embexplorer.workspace.model_entry import ModelEntry
from embexplorer.workspace.splitting import find_control_pair
from embexplorer.workspace.workspace import Workspace


@dataclass(frozen=True)
class ModelPair:
    """Models A and B. If they are the parts of a split, `random_models` are its two random parts."""

    first: ModelEntry | None = None
    second: ModelEntry | None = None
    random_models: tuple[ModelEntry, ...] = ()
    corpus: Corpus | None = None  # the training text of a model that has no `part`

    @classmethod
    def from_workspace(cls, workspace: Workspace) -> Self:
        """Take the models that the view names, falling back on the active one and the newest other one."""
        options = workspace.view.comparison
        first = workspace.find_model(options.first_model)
        second = workspace.find_model(options.second_model)
        if first is None:
            first = workspace.active_model
            if second is first:
                second = None
        if second is None:
            second = next((model for model in reversed(workspace.models) if model is not first), None)
        if first is None or second is None:
            return cls(first, second)
        corpus = workspace.opened_corpus
        return cls(first, second, find_control_pair(workspace, first, second) or (), corpus)

    @property
    def names(self) -> list[str]:
        """The names of those of A and B that exist."""
        return [model.name for model in (self.first, self.second) if model is not None]

    @property
    def provenance(self) -> Provenance:
        """The names of the models."""
        source_name = "" if self.corpus is None else self.corpus.name
        return Provenance(source_name, join_messages(self.names, "; "))

    def count_usages(self, word: str) -> list[WordEvidence]:
        """Return the usage of `word` in the training texts of A and B; none unless both are known."""
        return [count_word_evidence(corpus, word) for corpus in self._get_training_corpora()]

    def has_enough_evidence(self, word: str) -> bool:
        """Return whether `word` can be compared. Models of one text differ by no sampling error."""
        if len(set(self._get_training_corpora())) < 2:
            return True
        return all(usage.is_sufficient for usage in self.count_usages(word))

    def describe_method(self) -> MethodDescription:
        """Describe the comparison of neighbour lists, and the settings of both models."""
        comparison = self.get_comparison()
        sentences = [
            Message(
                "The models “{first}” and “{second}” were compared by the overlap of each word's {k} nearest "
                "neighbours by cosine similarity, among the {word_count:,} words that both contain.",
                first=self.names[0],
                second=self.names[1],
                k=comparison.k,
                word_count=comparison.shared_word_count,
            )
        ]
        if self.random_models:
            sentences.append(Message("Models of two random parts of the same sizes gave the noise level."))
        models = filter(None, (self.first, self.second))
        descriptions = [describe_model(model, self.corpus) for model in models]
        return merge_descriptions([*descriptions, MethodDescription(tuple(sentences))])

    def _get_training_corpora(self) -> list[Corpus]:
        corpora = []
        for model in (self.first, self.second):
            if model is None or model.is_imported or self.corpus is None:
                return []
            corpora.append(self.corpus if model.part is None else model.part)
        return corpora

    def get_comparison(self) -> Comparison:
        """Return the (cached) comparison of A and B. Raises UserError if either is missing."""
        if self.first is None or self.second is None:
            raise UserError(
                Message("Comparing takes two models. Train or open another, or split the corpus above.")
            )
        return _get_comparison(self.first.vectors, self.second.vectors)

    def get_baseline(self) -> Comparison | None:
        """Return the comparison of the random parts, which measures the noise, or None without them."""
        if not self.random_models:
            return None
        return _get_comparison(self.random_models[0].vectors, self.random_models[1].vectors)


@cache_result
def _get_comparison(first: WordVectors, second: WordVectors) -> Comparison:
    """Cached, so that the queries about one pair share the comparison's lazy properties."""
    return Comparison(first, second)

"""Hashable bundles of the inputs of a matrix or a language model. Creating one computes nothing."""

from dataclasses import dataclass, field
from functools import cached_property

from embexplorer.core.messages import Message
from embexplorer.corpus.corpus import Corpus
from embexplorer.corpus.source import Source
from embexplorer.language.mixture import Mixture
from embexplorer.language.model import LanguageModel
from embexplorer.language.ngram.model import NGram, fit_ngram_model
from embexplorer.vectors.methods.ppmi import PPMI
from embexplorer.vectors.model import WordVectors

NGRAM_MODEL_ID = "ngram"
NEURAL_MODEL_ID = "neural"
MIXTURE_MODEL_ID = "mixture"
TRANSFORMER_MODEL_ID = "transformer"
TRANSFORMER_MIXTURE_MODEL_ID = "transformer_mixture"

# A network's id is the name of its method. Each can be mixed with the n-gram model.
MIXTURE_IDS = {NEURAL_MODEL_ID: MIXTURE_MODEL_ID, TRANSFORMER_MODEL_ID: TRANSFORMER_MIXTURE_MODEL_ID}
NETWORK_IDS = {
    model_id: network_id
    for network_id, mixture_id in MIXTURE_IDS.items()
    for model_id in (network_id, mixture_id)
}
NETWORK_TITLES = {
    NEURAL_MODEL_ID: Message("Neural"),
    MIXTURE_MODEL_ID: Message("Neural + n-gram"),
    TRANSFORMER_MODEL_ID: Message("Transformer"),
    TRANSFORMER_MIXTURE_MODEL_ID: Message("Transformer + n-gram"),
}


@dataclass(frozen=True)
class MatrixInputs:
    """The inputs of a co-occurrence matrix: `source`, and settings (`method`) that may be unresolved."""

    source: Source
    method: PPMI

    @cached_property
    def settings(self) -> PPMI:
        """`method` with its automatic settings resolved for `source`."""
        return self.method.resolve(self.source)


@dataclass(frozen=True)
class LanguageModelInputs:
    """All inputs of the language model `model_id`. Fields that it does not use keep their defaults."""

    model_id: str
    corpus: Corpus | None = None
    ngram: NGram = field(default_factory=NGram)
    held_out: Corpus | None = None
    neural_vectors: WordVectors | None = None
    imported_model: LanguageModel | None = None

    def build_model(self) -> LanguageModel:
        """Return the language model. This fits an n-gram model unless it is cached, so run it on a worker."""
        if self.imported_model is not None:
            return self.imported_model
        if self.neural_vectors is None:
            return self._fit_ngram_model()
        neural_model = self.neural_vectors.language_model
        if self.model_id in MIXTURE_IDS:
            return neural_model
        return Mixture.of(neural_model, self._fit_ngram_model())

    def _fit_ngram_model(self) -> LanguageModel:
        assert self.corpus is not None
        return fit_ngram_model(self.corpus, self.ngram, self.held_out)

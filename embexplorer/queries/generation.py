"""Texts that a language model generates, and the spans of them that the corpus contains."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Self

from embexplorer.core.explanation import Explanation
from embexplorer.core.messages import Message
from embexplorer.corpus.corpus import Corpus
from embexplorer.language.copying import CopiedSpan, find_copied_spans
from embexplorer.language.model import LanguageModel
from embexplorer.language.sampling import Sample, Sampling
from embexplorer.queries.base import Query, Result
from embexplorer.queries.probabilities import get_language_provenance
from embexplorer.storage.tables import Table
from embexplorer.workspace.inputs import LanguageModelInputs
from embexplorer.workspace.workspace import Workspace


@dataclass(frozen=True, eq=False)
class GenerationResult(Result):
    """Generated texts and, for each, the spans that the corpus contains; none without a corpus."""

    model: LanguageModel
    samples: Sequence[Sample]
    copied_spans: Sequence[Sequence[CopiedSpan]]

    @property
    def sentences(self) -> list[str]:
        """The text of each sample."""
        return [sample.text for sample in self.samples]

    def iter_explanations(self) -> Iterator[Explanation]:
        """Yield the model's probability of each token that was drawn."""
        for sample in self.samples:
            for index in range(len(sample.tokens)):
                history = sample.get_history(index)
                yield self.model.explain_token(history, int(sample.history[len(history)]))

    def to_table(self) -> Table:
        """Return one row for each sentence."""
        rows = [[sentence] for sentence in self.sentences]
        return Table([Message("Generated")], rows)


@dataclass(frozen=True)
class GenerationQuery(Query[GenerationResult]):
    """`count` sentences that continue `prompt`, drawn from `model` by `sampling` and sought in `corpus`."""

    model: LanguageModelInputs
    count: int = 12
    seed: int = 1
    sampling: Sampling = field(default_factory=Sampling)
    prompt: str = ""
    corpus: Corpus | None = None

    @classmethod
    def from_workspace(cls, workspace: Workspace) -> Self:
        """Take the view's prompt, seed and sampling settings."""
        options = workspace.view.sentence
        model = workspace.get_language_model_inputs()
        sampling = Sampling(options.temperature, options.top_k, options.top_p)
        return cls(
            model, seed=options.seed, sampling=sampling, prompt=options.prompt, corpus=workspace.corpus
        )

    @property
    def preparation_key(self) -> Hashable:
        """The model, which is fitted once."""
        return self.model

    def run(self) -> GenerationResult:
        """Sample the sentences."""
        model = self.model.build_model()
        samples = model.generate_samples(self.sampling, self.count, self.seed, self.prompt)
        spans = [
            [] if self.corpus is None else _find_generated_copies(self.corpus, sample) for sample in samples
        ]
        return GenerationResult(model, samples, spans, provenance=get_language_provenance(self.model))


def _find_generated_copies(corpus: Corpus, sample: Sample) -> list[CopiedSpan]:
    """Return the spans of `sample` that `corpus` contains, except those that lie within its prompt."""
    prompt_length = sample.tokens[0].start if sample.tokens else len(sample.text)
    return [span for span in find_copied_spans(corpus, sample.text) if span.end > prompt_length]

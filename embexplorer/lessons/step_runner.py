"""Builds the workspace of a lesson step, and renders the step's text from it."""

from collections.abc import Hashable
from dataclasses import dataclass, replace

import numpy as np

from embexplorer.core import progress
from embexplorer.core.messages import Message
from embexplorer.corpus.corpus import Corpus
from embexplorer.corpus.reading import Reading
from embexplorer.corpus.source import Source, build_source
from embexplorer.lessons.board_text import BoardText
from embexplorer.lessons.lesson import Step, StepSetup
from embexplorer.lessons.template import Segment
from embexplorer.lessons.validation import prefix_errors
from embexplorer.lessons.word2vec_stepper import Word2VecStepper, compile_kernels
from embexplorer.storage.pretrained.catalogue import PRETRAINED_PREFIX
from embexplorer.vectors.model import WordVectors
from embexplorer.workspace.examples import EXAMPLE_PREFIX, get_example
from embexplorer.workspace.loading import (
    create_example_workspace,
    create_workspace,
    fill_default_view,
    open_workspace,
)
from embexplorer.workspace.model_entry import ModelEntry
from embexplorer.workspace.pretrained import merge_models
from embexplorer.workspace.splitting import part_of
from embexplorer.workspace.workspace import Workspace


@dataclass(frozen=True)
class StepResult:
    """A step's workspace, its rendered texts, and the source text of each claim that is false."""

    workspace: Workspace
    text: list[Segment]
    exercise: list[Segment]
    answer: list[Segment]
    false_claims: list[str]


class StepRunner:
    """Runs steps, and caches each corpus with its models for the steps that follow."""

    def __init__(self, user_workspace: Workspace | None = None) -> None:
        """The example corpus and the models of `user_workspace` are reused by the steps that need them."""
        self.user_workspace = user_workspace or Workspace()
        self._workspaces: dict[Hashable, Workspace] = {}

    def open_step(self, step: Step) -> Workspace:
        """Return the workspace of `step`. A learned model is left to `run_step`, which shows training."""
        setup = step.setup
        with prefix_errors(step.location):
            self._cache_models(setup, self._find_user_models(self._load_corpus(setup)))
            workspace = self._load_corpus(setup)
            workspace = replace(workspace, ngram=setup.ngram or workspace.ngram)
            if workspace.opened:
                workspace = workspace.select_method(setup.method or workspace.method)
            # A later step's network would appear in the sentence panel, and be retrained for its test.
            models = tuple(
                model
                for model in workspace.models
                if model is workspace.active_model or not model.vectors.language_model
            )
            workspace = replace(workspace, models=models)
            if setup.pretrained:
                workspace = self._add_pretrained_model(setup.pretrained, workspace)
            if not workspace.method.is_learned:
                workspace = self._ensure_model(setup, workspace)
            return fill_default_view(replace(workspace, view=workspace.view.apply_json(step.view)))

    def run_step(self, step: Step) -> StepResult:
        """Train what `step` needs, check its claims and render its texts."""
        workspace = self.open_step(step)
        with prefix_errors(step.location):
            workspace = fill_default_view(self._ensure_model(step.setup, workspace))
            if step.board:
                _prepare_board(step.board, workspace)
            false_claims = [claim.text for claim in step.claims if not claim.is_true(workspace)]
            text, exercise, answer = (
                part.render(workspace) for part in (step.text, step.exercise, step.answer)
            )
            return StepResult(workspace, text, exercise, answer, false_claims)

    def _load_corpus(self, setup: StepSetup) -> Workspace:
        key = _get_cache_key(setup)
        if key not in self._workspaces:
            self._workspaces[key] = self._open_part(setup) if setup.part else self._open_corpus(setup)
        return self._workspaces[key]

    def _open_corpus(self, setup: StepSetup) -> Workspace:
        if setup.embedded is not None:
            source = build_source(setup.embedded.content, Reading.from_json(setup.reading))
            return replace(create_workspace(source), credit=setup.embedded.credit)
        if user_source := self._find_user_source(setup):
            return create_example_workspace(setup.corpus, user_source)
        return open_workspace([setup.corpus], setup.reading)

    def _open_part(self, setup: StepSetup) -> Workspace:
        whole = self._load_corpus(replace(setup, part=()))
        part = part_of(whole.require_corpus(Message("Selecting documents")), *setup.part)
        return replace(whole, opened=part, origin=(), models=(), active_model=None)

    def _cache_models(self, setup: StepSetup, models: tuple[ModelEntry, ...]) -> None:
        """Cache those of `models`, which were trained on the corpus of `setup`, that are not cached yet."""
        cached = self._load_corpus(setup)
        cached_vectors = [entry.vectors for entry in cached.models]
        new_models = (entry for entry in models if entry.vectors not in cached_vectors)
        self._workspaces[_get_cache_key(setup)] = replace(cached, models=(*cached.models, *new_models))

    def _find_user_source(self, setup: StepSetup) -> Source | None:
        """Return the user's corpus if it is the unedited example that `setup` would read."""
        user = self.user_workspace
        if user.documents is None or user.project_path or user.origin != (setup.corpus,):
            return None
        corpus = user.documents.corpus
        if corpus.edited_columns or not setup.corpus.startswith(EXAMPLE_PREFIX):  # a file may have changed
            return None
        reading = Reading.from_json({**get_example(setup.corpus).reading, **setup.reading})
        return corpus if reading in (corpus.reading, corpus.unresolved_reading) else None

    def _find_user_models(self, workspace: Workspace) -> tuple[ModelEntry, ...]:
        """Return the user's fully trained models of the same tokens as the corpus of `workspace`."""
        user = self.user_workspace
        corpus = workspace.corpus
        if corpus is None or user.documents is None or user.held_out is not None:
            return ()
        return tuple(
            ModelEntry(entry.name, entry.vectors)
            for entry in user.models
            if not entry.is_imported
            and not _is_stopped_early(entry.vectors)
            and _has_equal_tokens(corpus, entry.part or user.documents.corpus)
        )

    def _add_pretrained_model(self, name: str, workspace: Workspace) -> Workspace:
        """Return `workspace` with the downloaded model `name` selected."""
        source_name = PRETRAINED_PREFIX + name
        if source_name not in self._workspaces:
            self._workspaces[source_name] = open_workspace([source_name])
        return merge_models(workspace, self._workspaces[source_name])

    def _ensure_model(self, setup: StepSetup, workspace: Workspace) -> Workspace:
        """Train the workspace's method if no model is active, and cache the model."""
        if workspace.active_model or not workspace.opened:
            return workspace
        workspace = workspace.train_and_add_model()
        if not progress.get_current().is_stop_requested:  # a model stopped early must not be reused
            self._cache_models(setup, workspace.models[-1:])
        return workspace


def _has_equal_tokens(first: Corpus, second: Corpus) -> bool:
    """Return whether the corpora have equal words, tokens, sentences and documents."""
    return first is second or (
        np.array_equal(first.document_bounds, second.document_bounds)
        and np.array_equal(first.sentence_bounds, second.sentence_bounds)
        and np.array_equal(first.ids, second.ids)
        and first.vocabulary.words == second.vocabulary.words
    )


def _is_stopped_early(vectors: WordVectors) -> bool:
    """Return whether the loss curve of `vectors` ends before the last epoch of their method."""
    if vectors.history is None or vectors.method is None:
        return False
    return max(vectors.history.epochs, default=0) < vectors.method.get_values()["epochs"] - 1e-6


def _prepare_board(board: str, workspace: Workspace) -> None:
    """Do on the worker whatever could raise a UserError or block the GUI thread when `board` is shown."""
    corpus = workspace.require_corpus(Message("A board"))
    BoardText.from_corpus(corpus)
    if board == "training":
        Word2VecStepper(corpus, workspace.method)
        progress.start_stage(Message("Preparing the update rule"))
        compile_kernels()


def _get_cache_key(setup: StepSetup) -> Hashable:
    return setup.corpus, setup.embedded, repr(setup.reading), setup.part

import errno
import json
import os
import subprocess
import sys
import zipfile
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from mutation import check_mutations, mutate_byte, mutate_json
from samples import create_vectors, get_topic_corpus, get_trained_vectors

import embexplorer as ee
from embexplorer.analysis.layouts import project_by_svd
from embexplorer.core.errors import Cancelled, UserError
from embexplorer.core.explanation import Evidence
from embexplorer.core.messages import Message
from embexplorer.core.progress import Progress
from embexplorer.corpus import corpus as corpus_module
from embexplorer.corpus.document_filter import DocumentFilter
from embexplorer.corpus.report import ImportReport
from embexplorer.language.ngram.backoff import BackoffModel
from embexplorer.queries.cells import find_cell
from embexplorer.queries.evidence import find_passages
from embexplorer.queries.inputs import VectorInputs
from embexplorer.storage.project.container import INDEX_MEMBER
from embexplorer.storage.project.migrations import FORMAT_VERSION, MIGRATIONS
from embexplorer.vectors.model import Method
from embexplorer.workspace.edits import get_typed_corpus, open_typed_text
from embexplorer.workspace.loading import open_workspace
from embexplorer.workspace.methods import METHODS
from embexplorer.workspace.model_entry import ModelEntry
from embexplorer.workspace.project import save_project
from embexplorer.workspace.splitting import add_split, create_value_rules, find_control_pair, train_split
from embexplorer.workspace.workspace import Workspace

VERSION_1_PATH = Path(__file__).with_name("version-1.embx")


def create_complete_workspace():
    """Return a small workspace with every type of content; version-1.embx holds the same content."""
    texts = [
        "New York has a cat. The cat sleeps.",
        "A dog has a cat. 貓 sleeps.",
        "",
        "The dog sleeps in New York.",
    ]
    corpus = ee.Corpus.from_texts(texts, name="pets", metadata={"year": [1, 2, 3, 4]}, phrases=["New York"])
    other = ee.Corpus.from_texts(["The cat has a dog."], name="other")
    workspace = Workspace(
        corpus, held_out=other, test_text=other, ngram=ee.NGram(order=2), window_layout={"tab": 2}
    )
    for method in (ee.PPMI(), ee.LSA(), ee.Neural(dimensions=4, epochs=1)):
        workspace = workspace.train_and_add_model(method)
    imported_vectors = create_vectors(["cat", "dog", "new york"], [[1, 0], [1, 1], [0, 1]])
    workspace = workspace.add_model(ModelEntry("made", imported_vectors))
    workspace = (
        workspace.set_filter(DocumentFilter(("year<3",)))
        .train_and_add_model(ee.SVD())
        .set_filter(DocumentFilter())
    )
    workspace = workspace.train_and_add_model(ee.Counts(window=2))
    workspace = workspace.add_language_model(
        "pets.arpa", BackoffModel.from_model(workspace.ngram.fit(corpus))
    )
    return workspace.update_view(selection={"word": "new york", "document": 1})


def create_split_workspace():
    split = train_split(get_topic_corpus(), ee.SVD(), create_value_rules("topic", "sea"))
    return add_split(Workspace(get_topic_corpus()).train_and_add_model(ee.PPMI()), split)


def list_passages(workspace, word):
    hits = find_passages(workspace.get_matrix_inputs(), Evidence((word,)))
    return [hits.get_passage(index) for index in range(len(hits))]


def get_documents(workspace):
    return VectorInputs.from_workspace(workspace).get_documents()


def select_language_model(workspace, model_id):
    return workspace.update_view(sentence={"model_id": model_id}).language_model()


PROBES = [
    lambda workspace, word: workspace.vectors.neighbours(word),
    lambda workspace, word: get_documents(workspace).search(word),
    lambda workspace, _: project_by_svd(
        workspace.vectors, get_documents(workspace), 1, 2
    ).document_coordinates.tolist(),
    lambda workspace, word: str(find_cell(workspace.get_matrix_inputs(), word, word).ppmi),
    list_passages,
]


def collect_results(workspace):
    """Query every model of `workspace`, so that any invalid or changed data has an effect."""
    results = []
    for entry in workspace.models:
        for probe in PROBES:
            with suppress(UserError):
                results.append(probe(workspace.activate_model(entry), entry.vectors.vocabulary.words[0]))
    for model_id in workspace.list_language_models():
        with suppress(UserError):
            results.append(select_language_model(workspace, model_id).score("the cat sleeps").log10)
    return repr(results)


def save_and_reopen(workspace, directory):
    save_project(workspace, directory / "saved.embx")
    return open_workspace([directory / "saved.embx"])


def read_members(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def write_members(members, directory):
    with zipfile.ZipFile(directory / "changed.embx", "w") as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return directory / "changed.embx"


def reopen_as_version_1(workspace, directory):
    """Save `workspace`, which has no language models, remove the keys of version 2, and open the result."""
    save_project(workspace, directory / "saved.embx")
    members = read_members(directory / "saved.embx")
    index = json.loads(members[INDEX_MEMBER])
    index["version"] = 1
    del index["source"]["type"]
    index["source"].get("texts", {}).pop("typed", None)
    for model in index["models"]:
        del model["split"]
        model["rule"] = "".join(model.pop("filter")["rules"])
    parts = dict.fromkeys(entry.part for entry in workspace.models if entry.part is not None)
    for number, part in enumerate(parts):  # version 1 stored a part's tokens
        shared_part = replace(part, original_numbers=None)  # keeps its offsets into the whole text
        save_project(Workspace(shared_part), directory / "part.embx")
        part_members = read_members(directory / "part.embx")
        members |= {
            name.replace("source/", f"parts/{number}/"): data
            for name, data in part_members.items()
            if name.startswith("source/")
        }
        source = json.dumps(json.loads(part_members[INDEX_MEMBER])["source"])
        index["parts"][number] = json.loads(source.replace("source/", f"parts/{number}/"))
    members[INDEX_MEMBER] = json.dumps(index)
    return open_workspace([write_members(members, directory)])


@pytest.fixture(scope="module", params=[1, FORMAT_VERSION])
def project_path(request, tmp_path_factory):
    """The complete workspace as a file of the oldest, and of the current, format version."""
    if request.param == 1:
        return VERSION_1_PATH
    path = tmp_path_factory.mktemp("project") / "current.embx"
    save_project(create_complete_workspace(), path)
    return path


@pytest.mark.parametrize("method_class", METHODS)
def test_every_method_reopens_with_identical_results(method_class, tmp_path, monkeypatch):
    saved = Workspace(get_topic_corpus()).add_model(ModelEntry("it", get_trained_vectors(method_class)))
    with monkeypatch.context() as patch:
        patch.setattr(Method, "fit", lambda *_: pytest.fail("trained again"))
        patch.setattr(corpus_module, "tokenise_texts", lambda *_: pytest.fail("tokenised again"))
        reopened = save_and_reopen(saved, tmp_path)
    for name in ("method", "notes", "history", "name"):
        assert getattr(reopened.vectors, name) == getattr(saved.vectors, name)
    assert reopened.vectors.get_rows(slice(None)).tobytes() == saved.vectors.get_rows(slice(None)).tobytes()
    assert collect_results(reopened) == collect_results(saved)


def test_complete_workspace_round_trips_to_identical_file(tmp_path):
    saved = create_complete_workspace()
    reopened = save_and_reopen(saved, tmp_path)
    for name in ("method", "ngram", "view", "window_layout", "origin", "credit"):
        assert getattr(reopened, name) == getattr(saved, name)
    assert [(entry.name, entry.document_filter) for entry in reopened.models] == [
        (entry.name, entry.document_filter) for entry in saved.models
    ]
    assert reopened.active_model is reopened.models[-1]
    assert reopened.language_model_id == "file:pets.arpa"
    assert reopened.opened.texts.data == saved.opened.texts.data
    assert reopened.opened.document_metadata(2) == {"year": "4"}
    assert ImportReport.from_corpus(reopened.opened) == ImportReport.from_corpus(saved.opened)
    for corpus in (reopened.held_out, reopened.test_text):
        assert list(corpus.iter_sentences()) == [("the", "cat", "has", "a", "dog")]
    assert collect_results(reopened) == collect_results(saved)
    assert not reopened.has_unsaved_changes
    save_project(reopened, tmp_path / "again.embx")
    assert (tmp_path / "again.embx").read_bytes() == (tmp_path / "saved.embx").read_bytes()


@pytest.mark.parametrize("reopen", [save_and_reopen, reopen_as_version_1])
@pytest.mark.parametrize("method", [ee.Counts(), ee.SVD(), ee.LSA()])
def test_count_table_round_trips(method, reopen, tmp_path):
    saved = open_workspace(["example:cheese"]).train_and_add_model(method)
    assert collect_results(reopen(saved, tmp_path)) == collect_results(saved)


def test_character_corpus_and_vectors_without_corpus_round_trip(tmp_path):
    corpus = ee.Corpus.from_texts("é貓 a\u200bb c. Ｄ!", tokens="characters")
    vectors_only = Workspace().add_model(ModelEntry("made", create_vectors("abc", np.eye(3) + 1)))
    for saved in (Workspace(corpus).train_and_add_model(), vectors_only):
        assert collect_results(save_and_reopen(saved, tmp_path)) == collect_results(saved)


@pytest.mark.parametrize("reopen", [save_and_reopen, reopen_as_version_1])
def test_split_membership_is_restored(reopen, tmp_path):
    workspace = reopen(create_split_workspace(), tmp_path)
    whole, first, second, *control_pair = workspace.models
    assert whole.split is None
    assert find_control_pair(workspace, first, second) == tuple(control_pair)


def test_equal_splits_give_identical_files(tmp_path):
    for name in ("a.embx", "b.embx"):
        save_project(create_split_workspace(), tmp_path / name)
    assert (tmp_path / "a.embx").read_bytes() == (tmp_path / "b.embx").read_bytes()


@pytest.mark.parametrize("reopen", [save_and_reopen, reopen_as_version_1])
def test_typed_text_marker_is_restored(reopen, tmp_path):
    assert get_typed_corpus(reopen(open_typed_text(Workspace(), "The cat sleeps."), tmp_path)) is not None
    assert get_typed_corpus(reopen(Workspace(get_topic_corpus()), tmp_path)) is None


def test_notes_and_reasons_keep_their_templates(tmp_path):
    saved = create_complete_workspace()
    vectors = replace(saved.vectors, notes=(Message("Stopped at epoch {epoch}.", epoch=2),))
    reopened = save_and_reopen(saved.add_model(ModelEntry("stopped", vectors)), tmp_path)
    (note,) = reopened.vectors.notes
    assert (note.template, note.arguments) == ("Stopped at epoch {epoch}.", {"epoch": 2})
    assert reopened.opened.skipped[0].reason.template == saved.opened.skipped[0].reason.template


def test_every_older_version_has_migration():
    assert list(MIGRATIONS) == list(range(1, FORMAT_VERSION))


def test_version_1_opens_with_all_models():
    workspace = open_workspace([VERSION_1_PATH])
    assert len(workspace.models) == 6
    assert (workspace.view.selection.word, workspace.window_layout) == ("new york", {"tab": 2})
    assert find_cell(workspace.get_matrix_inputs(), "cat", "sleeps").count.value == 1
    assert workspace.vectors["new york"].sum() == 4
    assert workspace.models[3].vectors.similarity("cat", "dog") == pytest.approx(0.5**0.5)
    (imported,) = workspace.imported_language_models
    assert workspace.view.sentence.model_id == imported.model_id
    assert workspace.language_model() is imported.model
    expected_log10 = select_language_model(workspace, "ngram").score("a cat").log10
    assert imported.model.score("a cat").log10 == pytest.approx(expected_log10, abs=1e-5)
    next_words = select_language_model(workspace, "neural").next("a", 0)
    assert sum(probability for _, probability in next_words) == pytest.approx(1)


def test_version_1_reports_texts_without_words():
    assert ee.load_project(VERSION_1_PATH).opened.skipped == create_complete_workspace().opened.skipped != ()


def test_version_1_resaves_with_identical_results(tmp_path):
    workspace = open_workspace([VERSION_1_PATH])
    assert collect_results(save_and_reopen(workspace, tmp_path)) == collect_results(workspace)


@pytest.mark.parametrize(
    ("member", "prefix", "message"),
    [
        ("source/ids", b"\xff\xff\xff\x7f", "corpus is damaged: “ids”"),
        ("source/ids", b"\xff\xff\xff\xff", "corpus is damaged: “ids”"),
        ("source/spans", b"\0\0\0\0\0\0\0\1", "“spans”"),
        ("source/sentence_bounds", b"\1", "“sentence_bounds”"),
        ("source/texts/data", b"\xf0", "utf-8"),
        ("parts/0/document", b"\x7f", "part of the corpus"),
        ("held_out/ids", b"\x77", "held-out text"),
        ("models/0/vectors/matrix/columns", b"\x77", "model 1 is damaged: a cell lies outside"),
        ("models/3/vectors/matrix", b"\xff\xff\xff\x7f", "model 4"),
        (INDEX_MEMBER, b"[", INDEX_MEMBER),
    ],
)
def test_error_names_damaged_section(project_path, tmp_path, member, prefix, message):
    members = read_members(project_path)
    member = min(name for name in members if name.startswith(member))  # a part's array was renamed
    members[member] = prefix + members[member][len(prefix) :]
    with pytest.raises(UserError, match=f"Cannot open changed.embx.*{message}"):
        open_workspace([write_members(members, tmp_path)])


@pytest.mark.parametrize(
    ("version", "message"), [(FORMAT_VERSION + 1, "newer embexplorer"), (0, "damaged"), (1.5, "damaged")]
)
def test_unsupported_version_is_rejected(version, message, tmp_path):
    members = read_members(VERSION_1_PATH)
    members[INDEX_MEMBER] = json.dumps(json.loads(members[INDEX_MEMBER]) | {"version": version})
    with pytest.raises(UserError, match=message):
        open_workspace([write_members(members, tmp_path)])


def write_mutated_project(project_path, generator, target, directory):
    """Write a copy of `project_path` with one mutation in `target`: "zip", "array" or "index"."""
    if target == "zip":
        data = project_path.read_bytes()
        offset = generator.randrange(len(data) - 4000, len(data))  # within the zip's central directory
        mutations = [
            data[:offset],
            mutate_byte(data, generator),
            data[:offset] + mutate_byte(data[offset:], generator),
        ]
        (directory / "changed.embx").write_bytes(generator.choice(mutations))
        return directory / "changed.embx"
    members = read_members(project_path)
    if target == "index":
        members[INDEX_MEMBER] = mutate_json(members[INDEX_MEMBER], generator)
    else:
        member = generator.choice([name for name in members if name != INDEX_MEMBER and members[name]])
        members[member] = mutate_byte(members[member], generator)
    return write_members(members, directory)


@pytest.mark.parametrize("target", ["zip", "array", "index"])
def test_mutated_file_gives_workspace_or_user_error(project_path, tmp_path, target):
    def open_project(path):
        collect_results(open_workspace([path]))

    mutate = partial(write_mutated_project, target=target, directory=tmp_path)
    assert 0 < check_mutations(project_path, open_project, 50, name="changed.embx", mutate=mutate) < 1


@pytest.fixture
def existing_path(tmp_path):
    """A project file that must be unchanged after the test."""
    path = tmp_path / "old.embx"
    path.write_bytes(VERSION_1_PATH.read_bytes())
    yield path
    assert path.read_bytes() == VERSION_1_PATH.read_bytes()


def test_crash_during_save_preserves_existing_file(existing_path):
    script = f"""
import os, embexplorer as ee
from embexplorer.core import progress
workspace = ee.load({str(existing_path)!r}).update_view(selection=dict(word="dog"))
progress.report_progress = lambda completed, total: completed > total / 2 and os._exit(9)
ee.save({str(existing_path)!r}, workspace)
"""
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 9


def test_full_disk_preserves_existing_file(existing_path, monkeypatch):
    def raise_disk_full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", raise_disk_full)
    with pytest.raises(UserError, match="Free some space"):
        save_project(Workspace(get_topic_corpus()), existing_path)
    assert list(existing_path.parent.iterdir()) == [existing_path]


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_full_disk_during_write_raises_user_error():
    with pytest.raises(UserError, match="Free some space"):
        save_project(Workspace(get_topic_corpus()), Path("/dev/full"))


def test_cancelled_save_preserves_existing_file(existing_path):
    class CancellingProgress(Progress):
        """Cancels itself once the job is 30 % complete."""

        def __setattr__(self, name, value):
            vars(self)[name] = value
            vars(self)["is_cancelled"] = (vars(self).get("fraction") or 0) > 0.3

    with pytest.raises(Cancelled), CancellingProgress().activate():
        save_project(replace(Workspace(get_topic_corpus()), credit="new"), existing_path)
    assert list(existing_path.parent.iterdir()) == [existing_path]

"""Downloads, static models, metrics, and projects that refer to a pretrained model."""

import ast
import errno
import shutil
import socket
from pathlib import Path
from types import SimpleNamespace

import huggingface_hub
import numpy as np
import pytest
from huggingface_hub import constants
from pretrained_samples import MODEL_NAME, TOKENS, WORDS, create_table, serve_model, write_static_model
from scipy.spatial.distance import cosine, euclidean

import embexplorer as ee
from embexplorer.core import progress
from embexplorer.core.errors import Cancelled
from embexplorer.storage.pretrained import download
from embexplorer.storage.pretrained.catalogue import FILE_NAMES, PRETRAINED_MODELS
from embexplorer.workspace.code_generation import generate_python
from embexplorer.workspace.project import serialise_workspace

SOURCE = f"pretrained:{MODEL_NAME}"


@pytest.fixture
def hub(tmp_path, monkeypatch):
    with serve_model(tmp_path, monkeypatch) as server:
        yield server


@pytest.fixture
def model_directory(tmp_path):
    return write_static_model(tmp_path / "tiny")


def get_token_vector(*tokens):
    return create_table()[list(map(TOKENS.index, tokens))].astype(float).mean(axis=0)


def test_download_requests_only_the_pinned_files_anonymously(hub, run_cli, monkeypatch):
    monkeypatch.setenv("HF_TOKEN", "not-to-be-sent")
    monkeypatch.setattr(constants, "HF_HUB_ETAG_TIMEOUT", 1_500_000_000)
    assert run_cli("download", MODEL_NAME)["path"] == str(hub.model.directory)
    prefix = f"/{hub.model.repository}/resolve/{hub.model.revision}/"
    assert {path for _, path, _ in hub.requests} == {prefix + name for name in FILE_NAMES}
    for _, _, headers in hub.requests:
        headers = {name.lower(): value for name, value in headers.items()}
        assert "authorization" not in headers
        assert [part.split("/")[0] for part in headers["user-agent"].split("; ")] == [
            "unknown",
            "hf_hub",
            "python",
        ]
    hub.requests.clear()
    assert ee.download_model(MODEL_NAME) == hub.model.directory
    assert run_cli("neighbours", SOURCE, "cat")["neighbours"][0]["word"] == "kitten"
    assert not hub.requests


def test_cancel_stops_the_transfer_and_leaves_no_partial_file(hub, monkeypatch):
    fractions = []

    def cancel_when_started(completed, total):
        fractions.append(completed / total)
        if fractions[-1] > 0.2:
            raise Cancelled

    with monkeypatch.context() as patch, pytest.raises(Cancelled):
        patch.setattr(download, "_CHUNK_SIZE", 1024)
        patch.setattr(progress, "report_progress", cancel_when_started)
        ee.download_model(MODEL_NAME)
    assert fractions[-1] < 0.5 and not hub.model.is_downloaded
    assert not list(hub.model.cache_directory.rglob("*.incomplete"))
    ee.download_model(MODEL_NAME)
    assert hub.model.is_downloaded


def test_download_failures_name_their_cause(hub, run_cli_error, monkeypatch):
    assert "Choose from: potion-base-8M" in run_cli_error("download", "potion")
    hub.status = 403
    assert "HTTP status 403" in run_cli_error("download", MODEL_NAME)
    hub.status = 200
    with monkeypatch.context() as patch:
        patch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=10))
        assert "the disk is full" in run_cli_error("download", MODEL_NAME)

    def fill_disk(*_arguments, **_options):
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(huggingface_hub, "hf_hub_download", fill_disk)
        assert "the disk is full" in run_cli_error("download", MODEL_NAME)
    hub.files["model.safetensors"] = hub.files["model.safetensors"][:-1] + b"x"
    assert "wrong checksum" in run_cli_error("download", MODEL_NAME)
    hub.shutdown()
    hub.server_close()
    assert "Check that you are online" in run_cli_error("download", MODEL_NAME)
    assert f"embexplorer download {MODEL_NAME}" in run_cli_error("neighbours", SOURCE, "cat")


def test_download_repairs_a_damaged_file(hub, run_cli, run_cli_error):
    path = ee.download_model(MODEL_NAME) / "tokenizer.json"
    path.write_bytes(bytes(path.stat().st_size))
    assert "are damaged. Download it again" in run_cli_error("neighbours", SOURCE, "cat")
    run_cli("download", MODEL_NAME)
    assert run_cli("neighbours", SOURCE, "cat")["neighbours"]


def test_other_commands_open_no_socket(hub, sample_directory, run_cli, run_cli_error, monkeypatch):
    ee.download_model(MODEL_NAME)
    attempts = []
    for owner, name in ((socket.socket, "connect"), (socket.socket, "sendto"), (socket, "getaddrinfo")):
        monkeypatch.setattr(owner, name, lambda *arguments, **_: attempts.append(arguments))
    run_cli("train", "topics.csv", "--model", SOURCE, "-o", "a.embx")
    run_cli("search", "a.embx", "cowlike")
    run_cli("score", "topics.csv", "cow hay")
    run_cli("neighbours", "topics.csv", "cow")
    run_cli_error("score", "pretrained:gpt2", "cow")
    shutil.rmtree(hub.model.directory)
    run_cli("corpus", "a.embx")
    assert not attempts


def test_only_the_download_module_imports_a_network_client():
    clients = ("socket", "ssl", "http", "urllib.request", "requests", "ftplib", "smtplib", "webbrowser",
               "huggingface_hub", "PySide6.QtNetwork")  # fmt: skip
    importers = set()
    for path in Path(ee.__file__).parent.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import | ast.ImportFrom):
                prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
                names = {prefix + alias.name for alias in node.names} - {"huggingface_hub.constants"}
                if any(name.startswith(clients) for name in names):
                    importers.add(path.parts[-3:])
    assert importers == {("storage", "pretrained", "download.py")}


def test_whole_words_are_listed_and_others_are_the_mean_of_their_subwords(model_directory):
    vectors = ee.load(model_directory)
    assert list(vectors.vocabulary) == WORDS
    np.testing.assert_allclose(vectors["Catlike!"], get_token_vector("cat", "##like"), atol=1e-6)
    assert vectors.neighbours("catlike")[0].word == "cat"
    assert vectors.odd_one_out("cats, kittens, loans").odd == "loans"
    assert "cats" not in dict(vectors.include_words(["cats"]).neighbours("cat", 0))
    with pytest.raises(ee.UnknownWord):
        vectors.neighbours("貓")


def test_search_composes_the_words_of_documents_and_of_the_query(model_directory):
    corpus = ee.Corpus.from_texts(["ships boats", "cats kittens", "loans"])
    vectors = ee.load(model_directory)
    match = ee.search(corpus, vectors, "catlike")[0]
    assert match.document == 1
    assert ee.explain_search(corpus, vectors, "catlike", 1).value == pytest.approx(match.similarity, abs=1e-5)


@pytest.mark.parametrize(
    ("metric", "measure"),
    [("cosine", lambda a, b: 1 - cosine(a, b)), ("dot", np.dot), ("euclidean", euclidean)],
)
def test_metric_ranks_and_explains_like_scipy(model_directory, run_cli, metric, measure):
    output = run_cli("neighbours", model_directory, "cat", "--metric", metric, "--explain")
    expected = {word: measure(get_token_vector("cat"), get_token_vector(word)) for word in WORDS[1:]}
    words = sorted(expected, key=expected.get, reverse=metric != "euclidean")
    assert [row["word"] for row in output["neighbours"]] == words
    values = pytest.approx([expected[word] for word in words], rel=1e-3)
    assert [row["similarity"] for row in output["neighbours"]] == values
    assert [explanation["value"] for explanation in output["explanations"]] == values


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("config.json", b'{"model_type": "bert"}', "not supported"),
        ("config.json", b"[", "config.json of tiny is damaged"),
        ("tokenizer.json", b'{"model": {"type": "WordPiece"}}', "tokenizer.json of tiny is damaged"),
        ("model.safetensors", b"", "model.safetensors of tiny is damaged"),
    ],
)
def test_invalid_directory_is_refused(model_directory, run_cli_error, name, content, expected):
    (model_directory / name).write_bytes(content)
    assert expected in run_cli_error("neighbours", model_directory, "cat")


def test_pickled_weights_are_not_read(model_directory, run_cli_error):
    (model_directory / "model.safetensors").rename(model_directory / "pytorch_model.bin")
    assert "Only safetensors and JSON" in run_cli_error("neighbours", model_directory, "cat")


def test_project_refers_to_its_model_and_survives_its_absence(hub, sample_directory, run_cli, run_cli_error):
    ee.download_model(MODEL_NAME)
    run_cli("train", "topics.csv", "--model", SOURCE, "-o", "a.embx")
    assert not serialise_workspace(ee.load_project("a.embx"))["models"]
    assert f"ee.load('{SOURCE}')" in generate_python(ee.load_project("a.embx"))
    shutil.rmtree(hub.model.directory)
    project = ee.load_project("a.embx")
    assert project.corpus is not None and project.missing_models[0].reference.revision == hub.model.revision
    assert "embexplorer download" in run_cli_error("neighbours", "a.embx", "cow")
    ee.save("b.embx", project)
    ee.download_model(MODEL_NAME)
    assert run_cli("neighbours", "b.embx", "cat")["neighbours"][0]["word"] == "kitten"


def test_project_finds_an_unchanged_model_directory_beside_it(model_directory, tmp_path):
    ee.save(tmp_path / "a.embx", ee.load(model_directory))
    assert ee.load_project(tmp_path / "a.embx").vectors.name == "tiny"
    with (model_directory / "model.safetensors").open("ab") as file:
        file.write(b" ")
    assert ee.load_project(tmp_path / "a.embx").active_model is None


@pytest.mark.slow
@pytest.mark.skipif(not PRETRAINED_MODELS[MODEL_NAME].is_downloaded, reason="the model is not downloaded")
def test_potion_answers_the_textbook_questions():
    vectors = ee.load(SOURCE)
    assert "kitten" in dict(vectors.neighbours("cat", 5))
    assert vectors.odd_one_out("lunch, breakfast, dinner, car").odd == "car"
    assert vectors.arithmetic("paris - france + japan")[0].word == "tokyo"


@pytest.mark.slow
@pytest.mark.skipif(not PRETRAINED_MODELS["distilgpt2"].is_downloaded, reason="the model is not downloaded")
def test_project_restores_distilgpt2(tmp_path, run_cli):
    ee.save(tmp_path / "a.embx", ee.load("pretrained:distilgpt2"))
    assert run_cli("score", tmp_path / "a.embx", "John read a book.")["log10"] == pytest.approx(
        -12.8752, abs=1e-4
    )

"""Commands never destroy an input, and never leak paths, other documents or control characters."""

import json
import os
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

import embexplorer as ee
from embexplorer.cli.main import main
from embexplorer.vectors.model import Method
from embexplorer.workspace.project import open_project, save_project

pytestmark = pytest.mark.usefixtures("sample_directory")

VERSION_1_PROJECT = Path(__file__).parents[1] / "workspace" / "version-1.embx"


def read_files(directory):
    return {path: path.read_bytes() for path in directory.rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("train test.txt -o test.txt", "replace an input"),
        ("train test.txt -o texts/../test.txt", "replace an input"),
        ("train test.txt -o link.txt", "replace an input"),
        ("train texts -o texts/a.txt", "replace an input"),
        ("train topics.csv --held-out test.txt -o test.txt", "replace an input"),
        ("train topics.csv --stop-words test.txt -o test.txt", "replace an input"),
        ("test.txt --screenshot test.txt", "replace an input"),
        ("train test.txt -o e.tsv", "e.metadata.tsv"),
        ("train test.txt -o missing/e.vec", "no directory"),
        ("train test.txt -o texts", "is a directory"),
    ],
)
def test_unsafe_destination_is_refused_before_training(
    run_cli_error, sample_directory, monkeypatch, command, expected
):
    Path("texts").mkdir()
    Path("texts/a.txt").write_text("The cow ate hay.")
    Path("e.metadata.tsv").write_text("word\tcount\nmine\t3\n")
    os.link("test.txt", "link.txt")
    original_files = read_files(sample_directory)
    monkeypatch.setattr(Method, "fit", lambda *_: pytest.fail("trained"))
    assert expected in run_cli_error(*command.split())
    assert read_files(sample_directory) == original_files


def test_own_projector_files_are_replaced(run_cli):
    run_cli("train", "test.txt", "-o", "e.tsv")
    run_cli("train", "topics.csv", "-o", "e.tsv")
    assert "goat" in Path("e.metadata.tsv").read_text()


def test_retokenising_in_place_keeps_named_models(run_cli, run_cli_error):
    run_cli("train", "topics.csv", "-o", "p.embx")
    run_cli("train", "p.embx", "--keep-punctuation", "-o", "p.embx")  # its model is quick to train again
    workspace = open_project(Path("p.embx"))
    save_project(workspace.rename_model(workspace.active_model, "Thesis"), Path("p.embx"))
    assert "“Thesis”" in run_cli_error("train", "p.embx", "--keep-case", "-o", "p.embx")
    assert "an input" in run_cli_error("train", "p.embx", "--part", "year<1888", "-o", "p.embx")
    assert "“Thesis”" in run_cli("train", "p.embx", "--keep-case", "-o", "q.embx")["notes"][-1]
    run_cli("train", "p.embx", "--method", "counts", "-o", "p.embx")
    assert open_project(Path("p.embx")).find_model("Thesis")


def test_project_has_no_directory_names(run_cli, sample_directory):
    directory = sample_directory / "alice" / "texts"
    directory.mkdir(parents=True)
    (directory / "a.txt").write_text("The cow ate hay.")
    (directory / "damaged.pdf").write_text("%PDF")
    if sys.platform != "win32":  # where symbolic links need privileges
        (directory / "dangling.txt").symlink_to(directory / "missing.txt")
    run_cli("train", directory, "--held-out", directory / "a.txt", "-o", "p.embx")
    assert b"alice" not in Path("p.embx").read_bytes()


@pytest.mark.parametrize("origin", ["/home/alice/a.txt", "C:\\Users\\alice\\a.txt"])
def test_format_1_project_loses_its_paths_when_saved_again(run_cli, origin):
    with zipfile.ZipFile(VERSION_1_PROJECT) as old, zipfile.ZipFile("old.embx", "w") as new:
        for name in old.namelist():
            content = old.read(name)
            if name == "index.json":
                content = json.dumps(json.loads(content) | {"origin": [origin]})
            new.writestr(name, content)
    run_cli("train", "old.embx", "-o", "new.embx")
    assert b"alice" not in Path("new.embx").read_bytes()
    assert open_project(Path("new.embx")).origin == ("a.txt",)


def test_project_finds_its_source_beside_it(run_cli, sample_directory):
    run_cli("train", "topics.csv", "-o", "p.embx")
    assert open_project(Path("p.embx")).origin == (str(sample_directory / "topics.csv"),)


@pytest.mark.parametrize("source", ["letters.csv", "whole.embx"])
def test_part_project_holds_no_other_document(run_cli, source):
    Path("letters.csv").write_text(
        "title,year,author,text\n"
        "Secret title,1950,Secret author,Secret words of a secret letter fill this row.\n"
        "Farm,1850,Ann,The cow ate hay and the goat ate hay too.\n"
        "Secret blank,1951,Secret author,...\n"
        "Sea,1860,Bo,The ship left the port and the boat left too.\n"
    )
    run_cli("train", "letters.csv", "-o", "whole.embx")
    run_cli("train", source, "--part", "year<1900", "-o", "part.embx")
    assert b"secret" not in Path("part.embx").read_bytes().lower()
    corpus = open_project(Path("part.embx")).opened
    assert corpus.get_document_text(1) == "The ship left the port and the boat left too."
    assert list(corpus.retokenise(corpus.reading).iter_sentences()) == list(corpus.iter_sentences())
    expected = run_cli("neighbours", "letters.csv", "cow", "--part", "year<1900")["neighbours"]
    assert run_cli("neighbours", "part.embx", "cow")["neighbours"] == expected


@pytest.mark.parametrize(
    "command",
    ["corpus n.jsonl", "search n.jsonl cow", "search n.jsonl cow --json", "corpus n.jsonl --part a=b"],
)
def test_control_characters_never_reach_the_terminal(capsys, command):
    name = "\x1b]0;x\x07\x9b2J\x7f"
    rows = [
        {"title": f"{name}{i}", name: "1", "text": f"the cow ate hay {word}"} for i, word in enumerate("ab")
    ]
    rows.append({"title": name, "text": "..."})
    Path("n.jsonl").write_text("\n".join(map(json.dumps, rows)))
    main([*command.split(), "--text-column", "text"])
    text = "".join(capsys.readouterr())
    assert "\\u001b" in text
    assert not set(text) & set("\x1b\x07\x9b\x7f")


def test_part_saved_from_python_holds_no_other_document():
    corpus = ee.Corpus.from_texts(["secret words", "the cow ate hay"], metadata={"year": [1950, 1850]})
    part = ee.part_of(corpus, "year<1900")
    ee.save("part.embx", part, ee.Counts().fit(part))
    assert b"secret" not in Path("part.embx").read_bytes()
    assert "cow" in open_project(Path("part.embx")).vectors


def test_python_error_text_has_no_control_characters():
    with pytest.raises(ee.UserError, match=r"a\\u001b"):
        ee.load("a\x1b.txt")


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
@pytest.mark.parametrize("command", ["--help", "corpus test.txt"])
def test_full_standard_output_gives_one_line_error(command):
    with Path("/dev/full").open("w") as full_device:
        argv = [sys.executable, "-m", "embexplorer", *command.split()]
        process = subprocess.run(argv, stdout=full_device, stderr=subprocess.PIPE, text=True, check=False)
    assert process.returncode == 2
    assert process.stderr == "embexplorer: Cannot write the output: No space left on device.\n"

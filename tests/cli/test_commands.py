import os
import re
import shlex
import subprocess
import sys
import types
from pathlib import Path

import pytest
from checks import assert_recomputes
from samples import TOPICS

import embexplorer as ee
from embexplorer import api
from embexplorer.cli.commands.registry import COMMANDS
from embexplorer.cli.main import main
from embexplorer.cli.parser import parse_arguments
from embexplorer.cli.workspace_builder import build_workspace
from embexplorer.core.explanation import Explanation
from embexplorer.corpus.tokenising.user_lists import get_stop_words
from embexplorer.gui import system
from embexplorer.vectors.model import Method

pytestmark = pytest.mark.usefixtures("sample_directory")

COMMAND_CASES = {
    "corpus": ([], {"documents", "sentences", "tokens", "types", "top", "skipped"}),
    "cell": (["cow", "hay"], {"count", "pmi", "ppmi"}),
    "neighbours": (["cow - hay + ship"], {"neighbours"}),
    "odd-one-out": (["cow", "goat", "ship"], {"odd"}),
    "analogy": (["cow", "hay", "ship"], {"neighbours"}),
    "search": (["cow zebra"], {"documents"}),
    "score": (["the cow zebra"], {"log10", "perplexity", "tokens"}),
    "next": (["the"], {"next"}),
    "perplexity": (["test.txt"], {"perplexity", "tokens", "unknown"}),
    "bits": (["test.txt"], {"characters", "models"}),
    "generate": (["the", "-k", "1", "--top-p", "0.9"], {"sentences", "samples"}),
    "subwords": (["cows", "--merges", "50"], {"tokens", "merges"}),
    "evaluate": (["pairs.tsv"], {"score", "coverage"}),
    "passages": (["cow"], {"hits", "documents", "passages"}),
    "collocations": (["cow"], {"collocates"}),
    "phrases": (["--min-npmi", "0"], {"phrases"}),
    "trend": (["cow", "--by", "year:10"], {"groups"}),
    "keyness": (["--target", "year<1900"], {"words"}),
    "usage": (["the", "--by", "year:20"], {"words"}),
    "map": (["--points", "both"], {"words", "documents"}),
    "senses": (["the"], {"senses"}),
    "topics": (["--topics", "2"], {"topics", "assignments"}),
    "association": (["--targets", "cow,goat", "loan,debt", "--attributes", "hay,milk", "ship,the"], {"p"}),
}


def parse_explanation(data):
    return Explanation(
        data["label"], data["value"], data["formula"], tuple(map(parse_explanation, data["parts"]))
    )


def run_python(code, **options):
    return subprocess.run([sys.executable, "-c", code], capture_output=True, check=False, **options)


@pytest.mark.parametrize("command", sorted(COMMANDS.keys() - {"train", "tokenise", "download"}))
def test_every_command_prints_its_keys_and_valid_explanations(run_cli, capsys, command):
    arguments, keys = COMMAND_CASES[command]
    output = run_cli(command, "topics.csv", *arguments, "--explain")
    assert keys <= output.keys() and output["explanations"]
    for explanation in output["explanations"]:
        assert_recomputes(parse_explanation(explanation), 1e-5)
    assert main([command, "topics.csv", *arguments, "--explain"]) == 0
    assert output["explanations"][0]["label"] in capsys.readouterr().out


def test_explanations_match_the_printed_values(run_cli):
    lists = {
        "neighbours": "neighbours",
        "analogy": "neighbours",
        "odd-one-out": "fits",
        "search": "documents",
    }
    for command, key in (lists | {"next": "next"}).items():
        output = run_cli(command, "topics.csv", *COMMAND_CASES[command][0], "--explain")
        values = [row.get("similarity", row.get("probability")) for row in output[key]]
        assert [item["value"] for item in output["explanations"]] == pytest.approx(values, abs=1e-5)
    output = run_cli("perplexity", "topics.csv", "test.txt", "--explain")
    assert (output["tokens"], output["unknown"]) == (9, 1)
    assert output["explanations"][0]["value"] == pytest.approx(output["perplexity"])


def test_k_limits_list_length(run_cli):
    assert len(run_cli("corpus", "topics.csv", "-k", 3)["top"]) == 3
    assert len(run_cli("neighbours", "-k", 0, "topics.csv", "cow")["neighbours"]) == 24
    candidates = run_cli("next", "topics.csv", "", "-k", 0)["next"]
    assert {"</s>", "<unk>"} <= {item["word"] for item in candidates}
    assert sum(item["probability"] for item in candidates) == pytest.approx(1)


@pytest.mark.parametrize(
    ("argv", "expected"),
    [
        ("neighbours topics.csv cow --negatives 3", "--method skipgram|cbow"),
        ("neighbours topics.csv cow --weighting tfidf", "one of ppmi, counts"),
        ("neighbours topics.csv cow --window 0", "from 1 to 100"),
        ("neighbours topics.csv cow --window wide", "--window"),
        ("neighbours topics.csv cow -k -1", "0 for all"),
        ("neighbours topics.csv coww", "Near spellings: cow"),
        ("neighbours topics.csv", "WORD"),
        ("score topics.csv cow --add 1", "--smoother additive"),
        ("score topics.csv cow --mixture --method svd", "Leave out --method"),
        ("score example:cheese cow", "table of counts"),
        ("neighbours example:cheese goat --method cbow", "table of counts"),
        ("corpus missing.txt", "missing.txt"),
        ("corpus missing.embx", "missing.embx"),
        ("corpus example:nothing", "example:sotu"),
        ("corpus topics.csv --phrases missing.txt", "no file called missing.txt"),
        ("corpus topics.csv --part year>2000", "1885"),
        ("evaluate topics.csv missing.tsv", "missing.tsv"),
        ("train topics.csv -o model.docx", ".embx"),
        ("train topics.csv -o nowhere/model.vec", "no directory"),
        ("train topics.csv -o model.arpa --smoother mle", "ARPA cannot"),
        ("neighbors topics.csv cow", "Did you mean: embexplorer neighbours"),
    ],
)
def test_invalid_arguments_give_one_message(run_cli_error, argv, expected):
    assert expected in run_cli_error(*argv.split())


def test_unused_flag_gives_a_note(run_cli):
    assert (
        "--min-count has no effect on this result."
        in run_cli("score", "topics.csv", "cow", "--min-count", 3)["notes"]
    )
    assert run_cli("neighbours", "topics.csv", "cow", "--order", 2)["notes"] == [
        "--order has no effect on this result."
    ]


def test_word_list_flags_accept_names_files_and_entries(sample_directory):
    def parse_reading(*flags):
        return build_workspace(parse_arguments(["corpus", "topics.csv", *flags])).opened.reading

    (sample_directory / "names.txt").write_bytes("New York\nHong Kong\n".encode("utf-16"))
    assert {"the", "的"} <= get_stop_words(parse_reading("--stop-words"))
    assert parse_reading("--stop-words", "chinese").stop_words == ee.STOP_LISTS["chinese"]
    assert parse_reading("--stop-words", "cow, hay").stop_words == ("cow", "hay")
    assert parse_reading("--phrases", "names.txt").phrases == ("New York", "Hong Kong")
    assert parse_reading("--spellings", "臺灣=台灣,grey=gray").spellings == ("臺灣=台灣", "grey=gray")
    assert len(parse_reading("--stop-words", ",".join(f"w{i}" for i in range(500))).stop_words) == 500


def test_flags_override_an_example_and_keep_the_rest():
    workspace = build_workspace(
        parse_arguments(["example:john", "--method", "svd", "--distance-weighting", "--unit", "characters"])
    )
    assert workspace.method == ee.SVD(window=2, distance_weighting="harmonic")
    assert workspace.ngram == ee.NGram(order=2, unit="characters", smoother=ee.MLE())


@pytest.mark.parametrize("suffix", [".embx", ".vec", ".bin"])
def test_saved_vectors_answer_without_training(run_cli, monkeypatch, suffix):
    flags = ["--method", "cbow", "--epochs", 20, "--seed", 3]
    expected = run_cli("neighbours", "topics.csv", "cow", *flags)["neighbours"]
    assert run_cli("train", "topics.csv", "-o", "model" + suffix, *flags)["notes"] == []
    monkeypatch.setattr(Method, "fit", lambda *_: pytest.fail("trained again"))
    assert run_cli("neighbours", "model" + suffix, "cow")["neighbours"] == expected
    if suffix == ".embx":
        assert run_cli("neighbours", "model.embx", "cow", *flags)["neighbours"] == expected
    else:
        matches = run_cli("search", "topics.csv", "cow", "--model", "model" + suffix)["documents"]
        assert {item["document"] % 3 for item in matches} == {0}


def test_flags_retrain_a_project(run_cli):
    run_cli("train", "topics.csv", "-o", "model.embx", "--window", 2)
    for flags in (["--dimensions", 3], ["--method", "ppmi"], ["--stop-words", "the"]):
        expected = run_cli("neighbours", "topics.csv", "cow", "--window", 2, *flags)["neighbours"]
        assert run_cli("neighbours", "model.embx", "cow", *flags)["neighbours"] == expected


def test_an_arpa_file_scores_as_its_model_did(run_cli, run_cli_error):
    flags = ["--order", 2, "--smoother", "kneser-ney", "--discount", 0.6]
    run_cli("train", "topics.csv", "-o", "model.arpa", *flags)
    expected = run_cli("score", "topics.csv", "the cow", *flags)["log10"]
    assert run_cli("score", "model.arpa", "the cow")["log10"] == pytest.approx(expected, abs=1e-5)
    assert run_cli("score", "model.arpa", "cow.", "--tokens", "whitespace")["tokens"][0]["unknown"]
    assert "--order needs a corpus" in run_cli_error("score", "model.arpa", "cow", "--order", 3)
    assert "needs a corpus" in run_cli_error("neighbours", "model.arpa", "cow")


def test_mixture_probability_is_the_mean_of_its_models(run_cli):
    def get_probability(*flags):
        return run_cli("score", "topics.csv", "the cow", *flags)["tokens"][1]["probability"]

    neural = get_probability("--method", "neural", "--epochs", 2)
    ngram = get_probability()
    assert neural != ngram and get_probability("--mixture", "--epochs", 2) == pytest.approx(
        (neural + ngram) / 2
    )


def test_part_flag_selects_documents(run_cli):
    report = run_cli("corpus", "topics.csv", "--part", "year<1888")
    assert (report["documents"], report["skipped"]) == (3, [])
    neighbours = run_cli("neighbours", "topics.csv", "cow", "--part", "year=1885", "-k", 0)["neighbours"]
    assert {item["word"] for item in neighbours} <= {"the", *TOPICS["farm"]}


@pytest.mark.parametrize("display", [True, False])
def test_window_receives_a_workspace_loader(monkeypatch, capsys, display):
    calls = []
    app = types.SimpleNamespace(
        run_window=lambda load_workspace, **options: calls.append((load_workspace(), options)) or 0
    )
    monkeypatch.setitem(sys.modules, "embexplorer.gui.app", app)
    monkeypatch.setattr(system, "has_display", lambda: display)
    monkeypatch.setattr(system, "require_libraries", lambda needs_display: None)
    assert main(["topics.csv", "--window", "2", "--lesson", "pmi"]) == 0
    ((workspace, options),) = calls
    assert workspace.method.window == 2 and workspace.active_model is None
    screenshot = None if display else Path("embexplorer.png")
    assert options == {"screenshot": screenshot, "lesson": "pmi", "language": None}
    assert ("embexplorer.png" in capsys.readouterr().err) != display


def test_help_and_imports_load_nothing_heavy():
    code = """
import sys, embexplorer as ee
from embexplorer.cli.main import main
assert main(["--help"]) == main(["--version"]) == 0 and "numpy" not in sys.modules
assert main(["train", "--help"]) == 0 and all(getattr(ee, name) for name in ee.__all__)
assert not {"numba", "scipy", "PySide6", "rich", "pandas"} & set(sys.modules)
"""
    process = run_python(code, encoding="utf-8")
    assert process.returncode == 0, process.stderr
    assert ee.__version__ in process.stdout and "--pmi-add" in process.stdout


def test_output_is_utf8_and_a_closed_pipe_is_quiet(sample_directory):
    (sample_directory / "pets.csv").write_text(",魚,肉\n貓,5,1\n狗,1,5\n", encoding="utf-8")
    argv = [sys.executable, "-m", "embexplorer", "corpus", "pets.csv"]
    process = subprocess.run(
        argv, capture_output=True, env=os.environ | {"PYTHONIOENCODING": "cp1252"}, check=True
    )
    assert "貓" in process.stdout.decode()
    reader, writer = os.pipe()
    os.close(reader)
    assert not subprocess.run(argv, stdout=writer, stderr=subprocess.PIPE, check=False).stderr
    os.close(writer)


def test_an_interrupt_is_quiet(monkeypatch, capsys):
    def raise_interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr("embexplorer.cli.commands.corpus.run_corpus", raise_interrupt)
    assert main(["corpus", "topics.csv"]) == 130
    assert capsys.readouterr() == ("", "")


def test_progress_on_a_terminal_stays_out_of_the_result(run_cli, monkeypatch):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    assert run_cli("odd-one-out", "topics.csv", "cow", "goat", "ship")["odd"] == "ship"


def read_examples(page, language):
    text = (Path(__file__).parents[2] / "docs" / page).read_text(encoding="utf-8")
    return re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL)


def test_command_line_manual_examples_run(capsys):
    runs = "".join(read_examples("command-line.md", "console")).split("$ ")[1:]
    assert len(runs) > 8
    for run in runs:
        command, _, expected = run.partition("\n")
        assert main(shlex.split(command)[1:]) == 0, command
        assert capsys.readouterr().out.startswith(expected.partition("...")[0]), command


def test_python_manual_examples_run(monkeypatch):
    values = []
    monkeypatch.setattr(api, "show", lambda *results: values.append(results))
    names = {}
    for block in read_examples("python.md", "python"):
        exec(block, names)
        for expression, expected in re.findall(r"^(\S.*?)  +# -> (.*)$", block, re.MULTILINE):
            assert repr(eval(expression, names)).startswith(expected.partition("...")[0]), expression
    assert values


def test_python_manual_reference_lists_every_public_name():
    text = (Path(__file__).parents[2] / "docs" / "python.md").read_text(encoding="utf-8")
    reference = text.partition("## Reference")[2]
    assert [name for name in ee.__all__ if not re.search(rf"`{name}[`(]", reference)] == []

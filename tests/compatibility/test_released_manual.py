"""Every example in the manual of 1.0.1 runs unedited, and gives the output that the manual shows."""

import re
import shlex
import subprocess
import sys
from functools import partial
from pathlib import Path

import pytest

import embexplorer as ee
from embexplorer import api
from embexplorer.cli.main import main
from embexplorer.lessons.lesson import read_lesson
from embexplorer.lessons.step_runner import StepRunner

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[2]
MANUAL = (Path(__file__).parent / "release-1.0.1" / "manual.md").read_text(encoding="utf-8")
SECTIONS = dict(re.findall(r"^## (\S+)\n(.*?)(?=^## |\Z)", MANUAL, re.DOTALL | re.MULTILINE))


def read_blocks(page, language):
    blocks = re.findall(r"^```(\w*)\n(.*?)^```", SECTIONS[page], re.DOTALL | re.MULTILINE)
    matches = [code for block_language, code in blocks if block_language == language]
    assert matches
    return matches


def find_commands(text, program):
    """Return the arguments of each line of `text` that runs `program`."""
    lines = re.findall(rf"^{program} (.*)$", text, re.MULTILINE)
    return [shlex.split(line, comments=True) for line in lines]


def run_python(*arguments):
    return subprocess.run([sys.executable, *arguments], capture_output=True, encoding="utf-8", check=True)


@pytest.fixture(autouse=True)
def working_directory(tmp_path, monkeypatch):
    """A directory with the manual's lesson file, and a text for it."""
    monkeypatch.chdir(tmp_path)
    Path("mine.toml").write_text(read_blocks("teaching.md", "toml")[0], encoding="utf-8")
    Path("my-text.txt").write_text("The cat drinks milk. The dog drinks water.", encoding="utf-8")


def test_readme_commands(capsys):
    neighbours_command, score_command = find_commands(SECTIONS["README.md"], "embexplorer")
    assert main(neighbours_command) == 0
    assert "liberty" in capsys.readouterr().out
    assert main(score_command) == 0
    assert "0.0555556  probability" in capsys.readouterr().out


def test_console_examples(capsys):
    runs = "".join(read_blocks("command-line.md", "console")).split("$ ")[1:]
    assert len(runs) == 9
    for run in runs:
        command, _, expected = run.partition("\n")
        assert main(shlex.split(command)[1:]) == 0, command
        assert capsys.readouterr().out.startswith(expected.partition("...")[0]), command


def test_every_flag_is_accepted(capsys):
    help_texts = []
    for command in ([], ["train"], ["score"]):
        with pytest.raises(SystemExit):
            sys.exit(main([*command, "--help"]))
        help_texts.append(capsys.readouterr().out)
    assert set(read_blocks("Flags", "text")[0].split()) <= set(re.findall(r"--[a-z-]+", "".join(help_texts)))


def test_python_examples(monkeypatch):
    monkeypatch.setattr(api, "show", partial(api.show, screenshot="window.png"))
    names = {}
    for block in read_blocks("python.md", "python"):
        exec(block, names)
        for expression, expected in re.findall(r"^(\S.*?)  +# -> (.*)$", block, re.MULTILINE):
            assert repr(eval(expression, names)) == expected, expression
    assert Path("window.png").exists()


def test_language_model_examples():
    corpus = ee.load("example:everyday")
    other_text = ee.Corpus.from_texts(["We must act now."])
    names = {"ee": ee, "corpus": corpus, "test_corpus": other_text, "other_text": other_text}
    for block in read_blocks("language-models.md", "python"):
        exec(block, names)
    score = names["mixed"].score("we must act")
    assert score.probability == pytest.approx(10**score.log10)
    assert score.perplexity == pytest.approx(score.probability ** (-1 / len(score.tokens)))
    assert ee.Neural().fit_model(corpus).score("we must").log10 == names["model"].score("we must").log10


def test_count_table_example():
    Path("counts.csv").write_text(read_blocks("input.md", "")[0], encoding="utf-8")
    assert ee.cell(ee.load("counts.csv"), "sheep", "wool").count.value == 5


def test_lesson_file_example():
    runner = StepRunner()
    results = [runner.run_step(step) for step in read_lesson(Path("mine.toml")).steps]
    assert [[segment.text for segment in result.text if segment.is_computed] for result in results] == [
        ["1.00"],
        ["1/2"],
    ]
    assert not any(result.false_claims for result in results)


@pytest.mark.parametrize("arguments", find_commands(SECTIONS["teaching.md"], "embexplorer"), ids=" ".join)
def test_lesson_commands(arguments):
    if "--screenshot" not in arguments:  # otherwise the window would wait for the user
        arguments = [*arguments, "--screenshot", "map.png"]
    run_python("-m", "embexplorer", *arguments)
    assert Path("map.png").read_bytes().startswith(b"\x89PNG")


def test_scripts_exist_and_have_their_flags():
    """The benchmarks need data and minutes, so they are not run."""
    commands = find_commands(MANUAL, "python")
    assert len(commands) == 6
    for script, *arguments in commands:
        source = (ROOT / script).read_text(encoding="utf-8")
        assert all(f'"{flag}"' in source for flag in re.findall(r"--[a-z-]+", " ".join(arguments))), script

"""Commands and lessons give the results that release 1.0.1 gave."""

import json
import shlex
from dataclasses import replace
from pathlib import Path

import pytest
from recorded_results import assert_contains

from embexplorer.cli.main import main
from embexplorer.lessons.lesson import read_lesson
from embexplorer.lessons.step_runner import StepRunner

RELEASE_DIRECTORY = Path(__file__).parent / "release-1.0.1"
COMMAND_RESULTS = json.loads((RELEASE_DIRECTORY / "commands.json").read_text(encoding="utf-8"))
LESSON_FIGURES = json.loads((RELEASE_DIRECTORY / "lesson-figures.json").read_text(encoding="utf-8"))

# Release 1.0.1 gave maximum likelihood the value 1 / |V| after an unseen context, where it is undefined.
CORRECTED_RESULTS = {
    "perplexity farm.csv test.txt --smoother mle --order 3 --unk-below 2": {"known_perplexity": None}
}


@pytest.mark.parametrize("command", COMMAND_RESULTS)
def test_command_result_is_unchanged(command, capsys, monkeypatch):
    monkeypatch.chdir(RELEASE_DIRECTORY)
    assert main([*shlex.split(command), "--json"]) == 0
    expected = COMMAND_RESULTS[command] | CORRECTED_RESULTS.get(command, {})
    assert_contains(json.loads(capsys.readouterr().out), expected)


@pytest.mark.slow
@pytest.mark.parametrize("path", sorted(RELEASE_DIRECTORY.glob("lessons/*.toml")), ids=lambda path: path.stem)
def test_lesson_file_runs_with_unchanged_figures(path):
    runner = StepRunner()
    for number, step in enumerate(read_lesson(path).steps, 1):
        if step.setup.corpus == "example:sotu":  # the upgrade step of the changelog
            step = replace(step, setup=replace(step.setup, corpus="example:sotu-unedited"))
        result = runner.run_step(step)
        figures = [segment.text for segment in result.text + result.exercise if segment.is_computed]
        assert figures == LESSON_FIGURES[f"{path.name}:{number}"], step.location
        assert result.false_claims == []

"""The content of the built-in lessons, in each language."""

import re

import pytest

from embexplorer.analysis.shared_contexts import explain_shared_contexts
from embexplorer.lessons.lesson import list_built_in_lessons, read_lesson
from embexplorer.lessons.step_runner import StepRunner
from embexplorer.storage.pretrained.catalogue import PRETRAINED_MODELS
from embexplorer.workspace.examples import DEFAULT_EXAMPLE

STEPS = {
    language: {name: read_lesson(path).steps for name, path in list_built_in_lessons(language).items()}
    for language in ("en", "zh_TW")
}
ALL_STEPS = [step for lessons in STEPS.values() for steps in lessons.values() for step in steps]
PRETRAINED_STEPS = [step.pretrained_step for step in ALL_STEPS if step.pretrained_step]


def list_claim_parameters():
    """Group each lesson's steps; those on large corpora are slow."""
    groups = {}
    for language, lessons in STEPS.items():
        for name, steps in lessons.items():
            for step in steps:
                is_slow = step.setup.corpus.removesuffix("-zh") in (DEFAULT_EXAMPLE, "example:workers")
                groups.setdefault((language, name, is_slow), []).append(step)
    return [
        pytest.param(steps, id=f"{language}-{name}", marks=[pytest.mark.slow] if is_slow else [])
        for (language, name, is_slow), steps in groups.items()
    ]


@pytest.fixture(scope="module")
def runner():
    return StepRunner()


@pytest.mark.parametrize("steps", list_claim_parameters())
def test_claims_hold(runner, steps):
    for step in steps:
        assert runner.run_step(step).false_claims == [], step.location


@pytest.mark.slow
@pytest.mark.parametrize("step", PRETRAINED_STEPS, ids=lambda step: str(step.location))
def test_claims_hold_with_the_offered_model(runner, step):
    if not PRETRAINED_MODELS[step.setup.pretrained].is_downloaded:
        pytest.skip(f"{step.setup.pretrained} is not downloaded")
    assert runner.run_step(step).false_claims == []


def test_every_step_has_a_claim_a_question_an_answer_and_no_literal_number():
    for step in ALL_STEPS + PRETRAINED_STEPS:
        assert step.claims and any(step.exercise.literals) and any(step.answer.literals), step.location
        text = " ".join(step.text.literals + step.exercise.literals + step.answer.literals)
        assert not re.search(r"(?<![A-Za-z])\d", text.replace("GPT-2", "")), step.location


def test_chinese_lessons_have_every_step_and_name_an_english_corpus():
    for name, steps in STEPS["zh_TW"].items():
        assert len(steps) == len(STEPS["en"][name])
        for step in steps:
            if step.setup.corpus == DEFAULT_EXAMPLE:
                assert "英文" in "".join(step.text.literals), step.location
            else:
                assert step.setup.corpus.endswith("-zh"), step.location


def test_context_of_only_one_word_never_occurs_with_the_other(runner):
    workspace = runner.run_step(STEPS["en"]["vectors"][3]).workspace
    inputs = workspace.get_matrix_inputs()
    supplements = explain_shared_contexts(inputs.source, inputs.settings, "cheese", "bread")
    assert not [item for item in supplements if "Only “bread”" in item.title]  # cheese has cake twice

"""Answers, embedded corpora, pretrained offers, explanations, languages and the reuse of loaded models."""

import re
from pathlib import Path

import pytest

from embexplorer.core.errors import UserError
from embexplorer.lessons import lesson as lesson_module
from embexplorer.lessons.lesson import find_lesson, list_built_in_lessons, read_lesson
from embexplorer.lessons.step_runner import StepRunner
from embexplorer.lessons.template import Quantity, Template
from embexplorer.vectors.methods.word2vec import SkipGram
from embexplorer.workspace.loading import open_workspace
from embexplorer.workspace.workspace import Workspace

STEP = '[[step]]\ntitle = "One"\ntext = "Look."\ncorpus = "embedded:a"\n'
TEXT = 'text = "the cat drinks milk\\nthe dog drinks water"'


def read_step(tmp_path, corpus=TEXT, step=""):
    path = tmp_path / "mine.toml"
    path.write_text(f'title = "Mine"\n[corpora.a]\n{corpus}\n{STEP}{step}', encoding="utf-8")
    return read_lesson(path).steps[0]


@pytest.mark.parametrize(
    ("corpus", "step", "expected"),
    [
        (TEXT, 'answer = "{seen(drinks)}"', "2"),
        ('rows = ["a", "b"]\ncolumns = ["x", "y"]\ncounts = [[3, 4], [0, 1]]', 'answer = "{length(a)}"', "5"),
        (
            'documents = [{text = "a b", metadata = {n = 1}}, {text = "c d e", metadata = {n = 2}}]',
            'part = ["n>0", "n>1"]\nanswer = "{tokens}"',
            "3",
        ),
    ],
)
def test_answer_is_computed_from_an_embedded_corpus(tmp_path, corpus, step, expected):
    result = StepRunner().run_step(read_step(tmp_path, corpus, f'try = "How many?"\n{step}'))
    assert "".join(segment.text for segment in result.answer) == expected


@pytest.mark.parametrize(
    ("corpus", "step", "message"),
    [
        ('title = "x"', "", "corpus “a”: Give exactly one"),
        ("counts = [[1], [1, 2]]", "", "all of one length"),
        ("documents = [3]", "", "Expected a table"),
        (TEXT, 'answer = "x"', "needs a question"),
        (TEXT, "part = [1]", "Each item of “part”"),
        (TEXT, 'pretrained = { text = "x" }', "“name” is missing"),
        (TEXT, STEP.replace(":a", ":b"), "no table [corpora.b]"),
    ],
)
def test_invalid_table_is_reported(tmp_path, corpus, step, message):
    with pytest.raises(UserError, match=re.escape(message)):
        read_step(tmp_path, corpus, step)


def test_step_that_offers_a_pretrained_model_runs_without_it(tmp_path):
    offer = 'claims = ["tokens = 8"]\npretrained = { name = "gpt2", text = "Larger." }'
    step = read_step(tmp_path, step=offer)
    assert StepRunner().run_step(step).false_claims == []
    variant = step.pretrained_step
    assert (variant.setup.pretrained, variant.text.literals, variant.claims) == ("gpt2", ("Larger.",), ())


@pytest.mark.parametrize(
    ("text", "expected"),
    [("tokens", 8), ("count(cat, drinks)", 1), ("token_p(1)", 1 / 2), ("sentence_probability", 1 / 4)],
)
def test_number_hands_out_its_explanation(tmp_path, text, expected):
    setup = 'ngram = { order = 2, smoother = { name = "mle" } }\nview = { sentence = "the cat drinks milk" }'
    workspace = StepRunner().run_step(read_step(tmp_path, step=setup)).workspace
    value, query = Quantity.parse(text).explain(workspace)
    assert value == query.run().explanation.value == pytest.approx(expected)


def test_translation_replaces_a_built_in_lesson(tmp_path, monkeypatch):
    (tmp_path / "zh_TW").mkdir()
    for name, title in (("01-a", "A"), ("02-b", "B"), ("zh_TW/b", "乙")):
        content = f'title = "{title}"\n[corpora.a]\n{TEXT}\n{STEP}'
        Path(tmp_path, f"{name}.toml").write_text(content, encoding="utf-8")
    monkeypatch.setattr(lesson_module, "_LESSON_DIRECTORY", tmp_path)
    assert [find_lesson(name, "zh_TW")[0].title for name in list_built_in_lessons("zh_TW")] == ["A", "乙"]
    assert find_lesson("b")[0].title == "B"


def test_line_break_between_chinese_characters_adds_no_space():
    assert Template.parse("貓，\n狗 and\ncat").literals == ("貓，狗 and cat",)


def test_step_reuses_the_users_corpus_and_model(tmp_path, monkeypatch):
    user = open_workspace(["example:pets"]).train_and_add_model(SkipGram(epochs=2))
    path = tmp_path / "mine.toml"
    step = STEP.replace("embedded:a", "example:pets")
    path.write_text(f'title = "Mine"\n{step}method = {{ name = "skipgram", epochs = 2 }}')
    monkeypatch.setattr(Workspace, "train_model", lambda *_: pytest.fail("the model was trained again"))
    workspace = StepRunner(user).run_step(read_lesson(path).steps[0]).workspace
    assert workspace.opened is user.opened
    assert workspace.vectors is user.vectors

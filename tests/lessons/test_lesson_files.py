import re
from pathlib import Path

import pytest

from embexplorer.core.errors import UserError
from embexplorer.core.settings import get_specs
from embexplorer.lessons.claims import Claim
from embexplorer.lessons.lesson import find_lesson, list_built_in_lessons, read_lesson
from embexplorer.lessons.step_runner import StepRunner
from embexplorer.lessons.template import QUANTITIES, Template
from embexplorer.workspace.loading import open_workspace
from embexplorer.workspace.view import OPTION_GROUPS

GUIDE = (Path(__file__).parents[2] / "docs" / "teaching.md").read_text(encoding="utf-8")
START = 'title = "Mine"\n[[step]]\ntitle = "One"\ntext = "Look."\ncorpus = "example:cheese"\n'
SECOND = START + '[[step]]\ntitle = "Two"\n'


def write_lesson(tmp_path, content):
    (tmp_path / "mine.toml").write_text(content, encoding="utf-8")
    return tmp_path / "mine.toml"


def join_segments(segments):
    return "".join(segment.text for segment in segments)


@pytest.fixture(scope="module")
def cheese():
    return open_workspace(["example:cheese"]).train_and_add_model()


def test_a_step_can_be_named():
    assert len(list_built_in_lessons()) == 13
    assert find_lesson("svd:3")[1] == 2
    with pytest.raises(UserError, match="no step 99"):
        find_lesson("svd:99")
    with pytest.raises(UserError, match="one of contexts, vectors"):
        find_lesson("sdv")
    with pytest.raises(UserError, match=r"absent\.toml: It cannot be read"):
        find_lesson("absent.toml")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("title = ", "mine.toml: This is not TOML"),
        ('title = "Mine"', "mine.toml: “step” is missing"),
        ('title = "Mine"\nstep = [1]', "step 1: Begin each step"),
        (START.replace('corpus = "example:cheese"', ""), "step 1: The first step needs a corpus"),
        (START.replace("cheese", "chalk"), "step 1: There is no example:chalk"),
        (SECOND, "mine.toml, step 2: “text” is missing"),
        (SECOND + "text = 3", "step 2: “text” must be text"),
        (SECOND + 'txet = "x"', "step 2: “txet” is not a key"),
        (SECOND + "text = \"{__import__('os').getcwd()}\"", "step 2: “__import__"),
        (SECOND + 'text = "{tokens.__class__}"', "is not a quantity"),
        (SECOND + 'text = "{cosine(cat)}"', "Write cosine(a, b)"),
        (SECOND + 'text = "{tokens|hex}"', "is not a format"),
        (SECOND + 'text = "{tokens"', "unmatched brace"),
        (START + 'claims = ["tokens"]', "is not a claim"),
        (START + 'board = "chess"', "no board “chess”"),
        (START + 'view = { enlarged = "mop" }', "no panel “mop”"),
        (START + "view = { rank = 0 }", "must be a whole number"),
        (START + "method = { window = 2 }", "The method needs a name"),
        (START + 'ngram = { smoother = "katz" }', "The smoother needs a name"),
    ],
)
def test_syntax_error_names_the_file_and_the_step(tmp_path, content, message):
    with pytest.raises(UserError, match=re.escape(message)):
        read_lesson(write_lesson(tmp_path, content))


@pytest.mark.parametrize(
    ("line", "message"),
    [('try = "{cosine(cheese, chalk)}"', "chalk"), ('board = "counting"', "needs running text")],
)
def test_evaluation_error_names_the_step(tmp_path, line, message):
    step = read_lesson(write_lesson(tmp_path, START + line)).steps[0]
    with pytest.raises(UserError, match=rf"mine\.toml, step 1: .*{message}"):
        StepRunner().run_step(step)


def test_the_training_board_refuses_another_method(tmp_path):
    step = read_lesson(write_lesson(tmp_path, START.replace("cheese", "john") + 'board = "training"')).steps[
        0
    ]
    with pytest.raises(UserError, match=r"step 1: .* needs skipgram or cbow"):
        StepRunner().run_step(step)


def test_placeholders_render_in_their_formats(cheese):
    text = "{cosine(cheese, bread)} {empty|decimals} {empty|percent} {empty|fraction} {nearest(goat, 2)}"
    assert join_segments(Template.parse(text).render(cheese)) == "0.811 0.44 43.8% 7/16 sheep, cheese"


@pytest.mark.parametrize(
    ("claim", "expected"),
    [
        ("cosine(cheese, bread) = 0.81", True),
        ("cosine(cheese, bread) = 0.82", False),
        ("cosine(cheese, bread) = 1", False),
        ("empty = 7/16", True),
        ("cosine(cheese, goat) > cosine(cheese, bread)", False),
        ("cosine(cheese, goat) < cosine(cheese, bread)", True),
        ("nearest(goat) has sheep", True),
        ("nearest(goat) has bread", False),
        ("nearest(goat) lacks sheep", False),
    ],
)
def test_claims_can_fail(cheese, claim, expected):
    assert Claim.parse(claim).is_true(cheese) == expected


def test_steps_share_their_corpus_and_model():
    runner = StepRunner()
    steps = find_lesson("ppmi")[0].steps
    plain, thresholded, again = (runner.run_step(steps[i]).workspace for i in (1, 4, 2))
    assert plain.opened is thresholded.opened
    assert plain.active_model is again.active_model is not thresholded.active_model


def test_the_guides_example_plays_on_a_file_beside_it(tmp_path):
    (tmp_path / "my-text.txt").write_text("The cat drinks milk.\nThe dog drinks water.", encoding="utf-8")
    lesson = read_lesson(write_lesson(tmp_path, re.search(r"```toml\n(.*?)```", GUIDE, re.DOTALL)[1]))
    results = [StepRunner().run_step(step) for step in lesson.steps]
    assert [item.false_claims for item in results] == [[], []]
    assert "1/2" in join_segments(results[1].text)


def test_manual_lists_every_view_key():
    keys = [spec.key for options_class in OPTION_GROUPS.values() for spec in get_specs(options_class)]
    assert [key for key in keys if f"| `{key}` |" not in GUIDE] == []


def test_manual_lists_every_lesson_and_quantity():
    assert [
        name for name in (*list_built_in_lessons(), *QUANTITIES) if not re.search(rf"`{name}[`(]", GUIDE)
    ] == []

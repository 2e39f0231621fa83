"""The phrases command and --detect-phrases. The sample text is model-written."""

import pytest


@pytest.fixture
def text_path(tmp_path):
    path = tmp_path / "text.txt"
    path.write_text("\n\n".join(f"one{index} red fox two{index}." for index in range(6)))
    return path


def test_command_lists_phrases_above_thresholds(run_cli, text_path):
    expected = {"phrase": "red fox", "count": 6, "documents": 6, "score": pytest.approx(1)}
    assert run_cli("phrases", text_path)["phrases"] == [expected]
    assert run_cli("phrases", text_path, "--min-phrase-count", 7)["phrases"] == []


def test_detected_phrases_are_tokens_and_stay_in_project(run_cli, text_path, tmp_path):
    run_cli("train", text_path, "--detect-phrases", "--method", "counts", "-o", tmp_path / "a.embx")
    assert run_cli("tokenise", tmp_path / "a.embx")["documents"][0] == ["one0", "red fox", "two0"]

"""The command line in Traditional Chinese."""

import pytest
from rich.cells import cell_len

from embexplorer.cli.main import main

CHINESE = ["--interface-language", "zh_TW"]


@pytest.mark.parametrize(
    "argv",
    [
        ["corpus", "example:john"],
        ["cell", "example:pets", "cat", "dog"],
        ["neighbours", "example:pets", "cat", "--method", "svd", "--dimensions", "900"],
        ["score", "example:john", "Cher read a zebra", "--smoother", "katz"],
        ["map", "example:pets"],
        ["passages", "example:pets", "cat"],
        ["collocations", "example:pets", "cat"],
    ],
    ids=lambda argv: argv[0],
)
def test_json_does_not_depend_on_the_language(capsys, argv):
    assert main([*argv, "--json", "--explain", *CHINESE]) == 0
    chinese_output = capsys.readouterr().out
    assert main([*argv, "--json", "--explain"]) == 0
    assert capsys.readouterr().out == chinese_output


def test_notes_and_errors_follow_the_system_language(capsys, monkeypatch):
    monkeypatch.setenv("LANGUAGE", "zh_TW")
    assert main(["neighbours", "example:pets", "cat", "--method", "svd", "--dimensions", "900"]) == 0
    assert "注意：維度已縮減" in capsys.readouterr().err
    assert main(["neighbours", "example:pets", "zzz"]) == 2
    assert "沒有「zzz」" in capsys.readouterr().err
    assert main(["neighbours", "example:pets", "zzz", "--interface-language=en"]) == 2
    assert "“zzz” does not occur" in capsys.readouterr().err
    assert main(["cell"]) == 2
    assert "缺少必要的引數" in capsys.readouterr().err


def test_help_is_translated_and_fits_the_terminal(capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    assert main(["neighbours", "--help", *CHINESE]) == 0
    output = capsys.readouterr().out
    assert output.startswith("用法：") and "--min-count" in output and "Default" not in output
    assert max(cell_len(line) for line in output.splitlines() if "--" not in line) <= 80


def test_unknown_language_is_an_error(capsys):
    assert main(["corpus", "example:john", "--interface-language", "xx"]) == 2
    assert "zh_TW" in capsys.readouterr().err

"""The commands tokenise, passages, collocations, trend and keyness."""

import pytest

from embexplorer.cli.main import main


@pytest.fixture
def pets_path(tmp_path):
    rows = [
        f"{1900 + index},The {'cat' if index < 12 else 'dog'} sat on a mat. It slept well."
        for index in range(24)
    ]
    path = tmp_path / "pets.csv"
    path.write_text("\n".join(["year,text", *rows]))
    return path


def test_tokenise_lists_each_document(run_cli, pets_path):
    documents = run_cli("tokenise", pets_path, "--part", "year>=1922")["documents"]
    assert documents == [["the", "dog", "sat", "on", "a", "mat", "it", "slept", "well"]] * 2


def test_passages_counts_all_hits_and_lists_k(run_cli, pets_path):
    output = run_cli("passages", pets_path, "(cat|dog) s*", "-k", 1, "--sort", "hit")
    assert (output["hits"], output["documents"]) == (24, 24)
    (passage,) = output["passages"]
    assert (passage["document"], passage["before"], passage["match"]) == (0, "The ", "cat sat")
    assert run_cli("passages", pets_path, "zebra")["hits"] == 0


def test_collocations_agree_with_cell(run_cli, pets_path):
    (collocate,) = run_cli("collocations", pets_path, "cat", "--window", 1, "-k", 1)["collocates"]
    cell = run_cli("cell", pets_path, "cat", collocate["word"], "--window", 1)
    assert (collocate["word"], collocate["count"], collocate["pmi"]) == (
        "the",
        12,
        pytest.approx(cell["pmi"]),
    )
    assert {"log_dice", "log_likelihood", "t_score"} < collocate.keys()


def test_trend_lists_each_group(run_cli, pets_path):
    groups = run_cli("trend", pets_path, "cat", "--by", "year:10", "--explain")["groups"]
    assert [(group["count"], group["tokens"]) for group in groups] == [(10, 90), (2, 90), (0, 36)]
    assert all(group["low"] <= group["per_million"] < group["high"] for group in groups)


def test_keyness_applies_its_flags(run_cli, pets_path):
    flags = ["--target", "year<1912", "--reference", "year:10=1920", "--permutations", 99, "--seed", 3]
    words = run_cli("keyness", pets_path, *flags, "--min-count", 5, "-k", 0)["words"]
    assert (words[0]["word"], words[0]["count"], words[0]["reference_count"]) == ("cat", 12, 0)
    assert words[0]["p"] in (0.01, 0.02, 0.03) and "dog" not in [item["word"] for item in words]


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        (["tokenise"], "the cat sat on a mat it slept well\n"),
        (["passages", "cat"], "The [cat] sat on"),
        (["collocations", "cat"], "logDice"),
        (["trend", "cat"], "Per million words"),
        (["keyness", "--target", "year<1912"], "\ncat "),
    ],
)
def test_text_output(capsys, pets_path, arguments, expected):
    assert main([arguments[0], str(pets_path), *arguments[1:]]) == 0
    assert expected in capsys.readouterr().out


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        (["trend", "cat", "--by", "party"], "party"),
        (["keyness"], "--target"),
        (["keyness", "--target", "year<1912", "--permutations", "0"], "--permutations"),
        (["collocations", "catt"], "Near spellings: cat"),
    ],
)
def test_invalid_arguments_name_the_cause(run_cli_error, pets_path, arguments, expected):
    assert expected in run_cli_error(arguments[0], pets_path, *arguments[1:])

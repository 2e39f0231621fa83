"""The commands usage, senses, topics and association."""

import numpy as np
import pytest
from samples import TOPICS
from scipy.spatial.distance import cdist

import embexplorer as ee
from embexplorer.analysis.usage_vectors import get_usage_space
from embexplorer.cli.main import main

pytestmark = pytest.mark.usefixtures("sample_directory")


def test_usage_reports_groups_and_ranks_without_words(run_cli, run_cli_error):
    (entry,) = run_cli("usage", "topics.csv", "the", "--by", "year:10", "-k", 3)["words"]
    assert [(group["uses"], group["documents"]) for group in entry["groups"]] == [
        (30, 5),
        (60, 10),
        (60, 10),
        (30, 5),
    ]
    assert entry["p"] > 0.05 and len(entry["groups"][0]["neighbours"]) == 3
    assert len(run_cli("usage", "topics.csv", "--by", "year:10", "-k", 2)["words"]) == 2
    assert "author" in run_cli_error("usage", "topics.csv", "cow", "--by", "author")


def test_senses_and_topics_follow_the_part(run_cli):
    senses = run_cli("senses", "topics.csv", "the", "--part", "year<1900")["senses"]
    assert [sense["uses"] for sense in senses] == [30, 30, 30]
    output = run_cli("topics", "topics.csv", "--topics", 3, "--part", "year<1900", "--by", "year:10", "-k", 8)
    assert output["assignments"] == output["assignments"][:3] * 5
    assert set(output["topics"][output["assignments"][0]]["words"]) == set(TOPICS["farm"])
    assert [group["total"] for group in output["groups"]] == [5, 10]


def test_association_reads_files_and_commas(run_cli, sample_directory):
    (sample_directory / "farm.txt").write_text("cow\ngoat\nsheep\n")
    output = run_cli(
        "association", "topics.csv", "--targets", "farm.txt", "ship,sail,wave", "--attributes", "hay", "tide"
    )
    assert output["p"] == pytest.approx(1 / 20) and output["effect_size"] > 1.5


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("usage topics.csv the --by year:10", "180 uses in 30 documents"),
        ("senses topics.csv the --by year:10", "1890–1899 (60)"),
        ("topics topics.csv --topics 3", "10  3: "),
    ],
)
def test_text_output_has_counts(capsys, command, expected):
    assert main([*command.split(), "--explain"]) == 0
    assert expected in capsys.readouterr().out


def test_usage_pairwise_distance_is_the_mean_over_uses_in_different_groups(run_cli):
    corpus = ee.load("topics.csv")
    space = get_usage_space(ee.SVD().fit(corpus), corpus)
    positions, usage_vectors = space.embed_uses(space.find_uses("the")[1])
    documents = space.find_documents(positions)
    decades = np.array([int(corpus.document_metadata(document)["year"]) // 10 for document in documents])
    expected = cdist(usage_vectors, usage_vectors, "cosine")[decades[:, None] != decades].mean()
    (entry,) = run_cli("usage", "topics.csv", "the", "--by", "year:10")["words"]
    assert entry["pairwise_distance"] == pytest.approx(expected, abs=1e-5)

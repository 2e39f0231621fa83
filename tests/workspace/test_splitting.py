from dataclasses import replace

import numpy as np
import pytest
from samples import get_topic_corpus

import embexplorer as ee
from embexplorer.core.errors import UserError
from embexplorer.workspace.splitting import (
    add_split,
    create_threshold_rules,
    create_value_rules,
    find_control_pair,
    part_of,
    train_split,
)
from embexplorer.workspace.workspace import Workspace


def train_topic_split():
    return train_split(get_topic_corpus(), ee.SVD(), create_value_rules("topic", "sea"))


@pytest.mark.parametrize(
    ("rule", "expected"),
    [
        ("when<1900", "ab"),
        ("when >= 1900", "cd"),
        ("when<=1900", "abc"),
        ("a<b=x=1", "ac"),
        ("a<b!=x=1", "be"),
    ],
)
def test_rule_selects_documents(rule, expected):
    metadata = {"when": ["-5", "1899-12-31", "1900", "2e3", "long ago"], "a<b": ["x=1", "y", "x=1", "", "z"]}
    part = part_of(ee.Corpus.from_texts(list("abcde"), metadata=metadata), rule)
    assert "".join(word for sentence in part.iter_sentences() for word in sentence) == expected


@pytest.mark.parametrize(
    ("rules", "message"),
    [
        (create_threshold_rules("topic", 3), "bank, farm, sea"),
        (create_value_rules("colour", "red"), "topic, year"),
        (create_value_rules("topic", "sea", "sea"), "in both"),
        (("year", "year"), "no rule"),
    ],
)
def test_invalid_rules_raise_user_error(rules, message):
    with pytest.raises(UserError, match=message):
        train_split(get_topic_corpus(), ee.SVD(), rules)


def test_split_includes_size_matched_control_pair():
    split = train_topic_split()
    assert [entry.name for entry in split][:3] == [
        "SVD, topic = sea",
        "SVD, topic ≠ sea",
        "SVD, random, as large as topic = sea",
    ]
    assert [entry.part.token_count for entry in split] == [360, 720, 360, 720]
    assert len({entry.vectors.method for entry in split}) == 1
    assert "cow" not in split.first.vectors
    assert "cow" in split.random_first.vectors
    indices = np.concatenate([split.random_first.part.text_indices, split.random_second.part.text_indices])
    assert sorted(indices) == list(range(30))


def test_adding_split_replaces_same_names_and_keeps_active_model():
    split = train_topic_split()
    workspace = add_split(add_split(Workspace(get_topic_corpus()).train_and_add_model(), split), split)
    assert len(workspace.models) == 5
    assert workspace.source is get_topic_corpus()
    assert workspace.activate_model(split.first).corpus.document_count == 10


def test_control_pair_is_found_in_any_order():
    split = train_topic_split()
    workspace = Workspace(get_topic_corpus(), models=split[::-1])
    assert find_control_pair(workspace, split.first, split.second) == split[2:]
    assert find_control_pair(workspace, split.second, split.first) == split[2:]


def test_control_pair_requires_both_parts_and_controls_of_one_split():
    split = train_topic_split()
    other_split = train_topic_split()
    workspace = Workspace(get_topic_corpus(), models=(*split, *other_split))
    for second in (None, split.first, split.random_second, other_split.second):
        assert find_control_pair(workspace, split.first, second) is None
    assert find_control_pair(replace(workspace, models=split[:3]), split.first, split.second) is None

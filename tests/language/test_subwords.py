"""Byte-pair encoding, and language models over subwords and characters."""

import itertools
import math
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from tiny_gpt2 import write_tiny_gpt2

import embexplorer as ee
from embexplorer.language.ngram.smoothers import SMOOTHERS
from embexplorer.language.perplexity_table import build_perplexity_table
from embexplorer.language.transformer.pretrained import load_gpt2
from embexplorer.queries.bits_per_character import BitsPerCharacterQuery
from embexplorer.queries.evidence import find_passages
from embexplorer.queries.next_words import NextWordsQuery
from embexplorer.queries.subwords import SubwordsQuery
from embexplorer.workspace.code_generation import generate_python

SENTENCES = [
    "John read a book.",
    "Mary read a different book.",
    "She reads the books.",
    "The reader read it.",
]


@pytest.fixture(scope="module")
def corpus():
    return ee.Corpus.from_texts(SENTENCES * 3)


def join_pair(pieces, left, right):
    joined = []
    for piece in pieces:
        if joined and (joined[-1], piece) == (left, right):
            joined[-1] += piece
        else:
            joined.append(piece)
    return joined


def test_merges_of_the_textbook_example():
    corpus = ee.Corpus.from_texts("low " * 5 + "lower " * 2 + "newest " * 6 + "widest " * 3)
    subwords = ee.BPE(merges=5).fit(corpus)
    assert subwords.merges[:3] == (("e", "s", 9), ("es", "t", 9), ("l", "o", 7))
    assert subwords.split("Lowest", 0) == list("␣lowest")
    assert subwords.split("Lowest", 2) == ["␣", "l", "o", "w", "est"]
    assert subwords.split("Lowest") == ["␣low", "est"]
    assert "merging stopped" in ee.BPE(merges=500).fit(corpus).notes[0]


@pytest.mark.parametrize("seed", range(8))
def test_each_merge_joins_a_most_frequent_pair(seed):
    rng = np.random.default_rng(seed)
    words = ["".join(rng.choice(list("aaabé"), rng.integers(1, 10))) for _ in range(60)]
    corpus = ee.Corpus.from_texts(" ".join(words))
    subwords = ee.BPE(merges=1000).fit(corpus)
    segmented = [["␣", *word] for word in words]
    for number, (left, right, count) in enumerate(subwords.merges, 1):
        counts = Counter(pair for pieces in segmented for pair in itertools.pairwise(pieces))
        assert counts[left, right] == count == max(counts.values())
        segmented = [join_pair(pieces, left, right) for pieces in segmented]
        assert [subwords.split_word(word, number) for word in words] == segmented
    converted = ee.NGram(unit="subwords", merges=1000).convert_corpus(corpus)
    assert list(converted.vocabulary.get_words(converted.ids)) == list(itertools.chain(*segmented))


def test_count_of_a_merge_equals_its_passages(corpus):
    result = SubwordsQuery(corpus, "readers", ee.BPE(merges=20)).run()
    matrix = ee.Workspace.from_source(corpus).get_matrix_inputs()
    assert result.used_merges
    for explanation in result.iter_explanations():
        assert len(find_passages(matrix, explanation.evidence)) == explanation.value


@pytest.mark.parametrize("smoother", SMOOTHERS[1:], ids=lambda smoother: smoother.name)
def test_subword_ngrams_score_a_new_word_without_unk(corpus, smoother):
    model = ee.NGram(unit="subwords", merges=30, smoother=smoother()).fit(corpus)
    text = "Hard  Johns reread"
    score = model.score(text)
    assert not any(token.is_unknown for token in score.tokens)
    assert "".join(text[token.start : token.end] for token in score.tokens) == "HardJohnsreread"
    assert 0 < score.probability < 1
    assert model.perplexity(text).perplexity == pytest.approx(score.perplexity)
    assert model.compute_distribution(model.get_history("john")).sum() == pytest.approx(1)


def test_subword_model_is_saved_in_a_project_but_not_as_arpa(corpus, tmp_path):
    model = ee.NGram(unit="subwords", merges=10).fit(corpus)
    with pytest.raises(ee.UserError, match="cannot hold the merges"):
        ee.save(tmp_path / "model.arpa", model)
    ee.save(tmp_path / "model.embx", model)
    restored = ee.load_project(tmp_path / "model.embx").language_model()
    assert restored.score("john rereads").log10 == pytest.approx(model.score("john rereads").log10, abs=1e-5)


@pytest.mark.parametrize("unit", ["words", "characters", "subwords"])
def test_transformer_of_each_unit_mixes_saves_and_generates_code(corpus, unit, tmp_path):
    workspace = ee.Workspace.from_source(corpus).train_and_add_model(ee.Neural(epochs=1))
    workspace = workspace.train_and_add_model(ee.Transformer(unit=unit, epochs=1, layers=1, merges=8))
    model = workspace.vectors.language_model
    ids = model.tokeniser.get_ids([token.text for token in model.tokeniser.encode_prefix("different")])
    assert workspace.vectors["different"] == pytest.approx(
        model.network.token_embeddings[ids].mean(0), abs=1e-6
    )
    assert list(workspace.list_language_models()) == [
        "ngram",
        "neural",
        "mixture",
        "transformer",
        "transformer_mixture",
    ]

    workspace = workspace.update_view(sentence={"model_id": "transformer_mixture"})
    expected = workspace.language_model().score("Mary reads it").log10
    ee.save(tmp_path / "model.embx", workspace)
    assert ee.load_project(tmp_path / "model.embx").language_model().score("Mary reads it").log10 == expected
    variables = {}
    exec(generate_python(workspace), variables)
    assert variables["model"].score("Mary reads it").log10 == pytest.approx(expected)
    assert NextWordsQuery.from_workspace(workspace).run().comparison.context_count == 12

    table = build_perplexity_table(corpus, ee.NGram(unit=unit), (2,), networks=[workspace.method])
    assert table.entries[-1].result.token_count == table.entries[0].result.token_count


def test_bits_per_character_charge_every_model_for_the_same_text(corpus, tmp_path):
    gpt2 = load_gpt2(write_tiny_gpt2(tmp_path / "tiny"))
    models = [gpt2, *(ee.NGram(unit=unit).fit(corpus) for unit in ("words", "characters", "subwords"))]
    costs = ee.compare_language_models(models, "John read a Zoo! She reads.")
    text = "john read a zoo\nshe reads\n"
    assert {cost.text for cost in costs} == {text}
    assert [cost.unknown_byte_count for cost in costs] == [0, 4, 1, 1]
    assert costs[0].bits_per_character == pytest.approx(-math.log2(gpt2.score(text).probability) / len(text))
    word_bits = -math.log2(models[1].score("John read a zoo. She reads.").probability) + 32
    assert costs[1].bits_per_character == costs[1].explain().value == pytest.approx(word_bits / len(text))


def test_pretrained_model_joins_the_comparison_and_has_no_mle_column(corpus, tmp_path):
    gpt2 = load_gpt2(write_tiny_gpt2(tmp_path / "tiny"))
    workspace = ee.Workspace.from_source(corpus).add_language_model("tiny", gpt2)
    workspace = workspace.update_view(sentence={"text": "John read a book."})
    result = BitsPerCharacterQuery.from_workspace(workspace).run()
    assert [cost.title for cost in result.costs] == ["Modified Kneser-Ney, 3-gram", "tiny"]
    next_words = replace(NextWordsQuery.from_workspace(workspace), position=2).run()
    assert next_words.comparison is None
    assert next_words.words[0].word == gpt2.next("Jo")[0].word

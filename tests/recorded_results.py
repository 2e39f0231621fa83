"""Comparison with the results that a released version recorded in tests/compatibility/."""

import json

import numpy as np
import pytest

_SENTENCE = "the cow eats hay"


def assert_contains(actual, expected):
    """Assert that `actual` has every key of `expected`, with numbers equal up to the processor's rounding."""
    if isinstance(expected, dict):
        for key, value in expected.items():
            assert_contains(actual[key], value)
    elif isinstance(expected, list):
        for actual_item, expected_item in zip(actual, expected, strict=True):
            assert_contains(actual_item, expected_item)
    elif isinstance(expected, float):
        assert actual == pytest.approx(expected, rel=1e-3, abs=1e-5)
    else:
        assert actual == expected


def describe_workspace(workspace):
    """Return the answers of `workspace` as JSON values. None is a ranking, whose ties depend on rounding."""
    description = {
        "name": workspace.name,
        "credit": workspace.credit,
        "method": workspace.method.to_json(),
        "ngram": workspace.ngram.to_json(),
        "view": workspace.view.to_json(),
        "window": dict(workspace.window_layout),
        "rules": workspace.document_filter.rules,
        "active_model": workspace.active_model and workspace.active_model.name,
        "models": [_describe_model(entry) for entry in workspace.models],
        "missing_models": [model.reference.name for model in workspace.missing_models],
        "corpus": _describe_corpus(workspace.corpus),
        "held_out": _describe_corpus(workspace.held_out),
        "test_text": _describe_corpus(workspace.test_text),
        "scores": {
            model_id: _score_sentence(workspace.update_view(sentence={"model_id": model_id}))
            for model_id in workspace.list_language_models()
        },
    }
    return json.loads(json.dumps(description))


def _describe_corpus(corpus):
    if corpus is None:
        return None
    documents = [0, corpus.document_count - 1]
    return {
        "reading": corpus.reading.to_json(),
        "sizes": [corpus.document_count, corpus.token_count, len(corpus.vocabulary)],
        "words": list(corpus.vocabulary.words[:8]),
        "names": [corpus.get_document_name(document) for document in documents],
        "metadata": [corpus.document_metadata(document) for document in documents],
        "left_out": [[item.name, item.reason] for item in corpus.excluded],
    }


def _describe_model(entry):
    vectors = entry.vectors
    first_word, *other_words = vectors.vocabulary.words[:4]
    return {
        "name": entry.name,
        "method": vectors.method and vectors.method.to_json(),
        "shape": vectors.matrix.shape,
        "cosines": {word: float(vectors.explain(first_word, word).value) for word in other_words},
        "documents": entry.part and entry.part.document_count,
        "role": entry.split and entry.split.role,
        "bootstrap_sums": [float(np.abs(space.matrix).sum()) for space in entry.bootstrap_models or ()],
    }


def _score_sentence(workspace):
    score = workspace.language_model().score(_SENTENCE)
    return [[token.token, float(token.probability)] for token in score.tokens]

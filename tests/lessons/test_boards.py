import numpy as np
import pytest

from embexplorer.core.errors import UserError
from embexplorer.corpus.corpus import Corpus
from embexplorer.lessons.board_text import BoardText
from embexplorer.lessons.word2vec_stepper import Word2VecStepper
from embexplorer.vectors.methods.counts import Counts
from embexplorer.vectors.methods.word2vec import CBOW, SkipGram

CORPUS = Corpus.from_texts(["the cat saw the dog", "hello", "we drink hot tea"])


@pytest.mark.parametrize("window", [1, 2, 5])
def test_board_counts_match_the_count_matrix(window):
    text = BoardText.from_corpus(CORPUS)
    matrix = Counts(window=window).get_counts(CORPUS)
    order = text.vocabulary.map_ids_to(matrix.rows)
    assert np.array_equal(
        text.count_cooccurrences(text.list_windows(window)), matrix.values.toarray()[order][:, order]
    )


@pytest.mark.parametrize("texts", [["word " * 41], ["one", "two"]])
def test_text_too_long_or_without_pairs_is_rejected(texts):
    with pytest.raises(UserError, match="A board"):
        BoardText.from_corpus(Corpus.from_texts(texts))


@pytest.mark.parametrize("method_class", [SkipGram, CBOW])
@pytest.mark.parametrize("negatives", [2, 5])
def test_an_update_follows_the_textbook_gradient(method_class, negatives):
    stepper = Word2VecStepper(CORPUS, method_class(window=2, negatives=negatives))
    update = stepper.run_step()
    inputs = [stepper.text.ids[position] for position in update.input_positions]
    targets = [prediction.word for prediction in update.predictions]
    mean = update.before[0, inputs].mean(axis=0)
    outputs = update.before[1, targets]
    predictions = 1 / (1 + np.exp(-outputs @ mean))
    errors = np.eye(len(targets))[0] - predictions
    gradient = np.zeros_like(update.before)
    gradient[0, inputs] = errors @ outputs
    gradient[1, targets] = np.outer(errors, mean)

    assert len(inputs) == (2 if method_class.averages_context else 1)
    assert [prediction.before for prediction in update.predictions] == pytest.approx(predictions, abs=1e-6)
    assert update.after - update.before == pytest.approx(0.6 * gradient, abs=1e-4)
    assert update.changed_count == len(inputs) + len(targets)

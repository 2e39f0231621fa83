"""The import report and the tokenisation preview."""

import itertools
import textwrap

import pytest

from embexplorer.corpus.corpus import Corpus
from embexplorer.corpus.preview import preview_documents
from embexplorer.corpus.reading import Reading
from embexplorer.corpus.report import ImportReport
from embexplorer.corpus.text_buffer import Text, TextBuffer

LINES = [f"Ferry {number} left the harbour before the storm came in." for number in range(1500)]


def test_report_has_sizes_duplicates_and_skipped_texts():
    corpus = Corpus.from_texts(["a b. c", "b a", "", "A b, c!", "b a", "a", "b  a"])
    assert ImportReport.from_corpus(corpus).to_json() == {
        "documents": 6,
        "sentences": 7,
        "tokens": 13,
        "types": 3,
        "encodings": {},
        "skipped": [{"name": "Text 3", "reason": "It has no words."}],
        "notes": (),
        "duplicates": ((0, 2), (1, 3, 5)),
    }


@pytest.mark.parametrize(
    "contents",
    [
        ["\n".join(LINES)],
        ["\n".join(LINES[:300]) + "\n\nend" * 20],
        [textwrap.fill(" ".join(LINES), 70)],
        ["臺灣的半導體產業非常發達" * 2000],
        ["", "one. two", " ".join(LINES), "...", "three"],
    ],
    ids=["lines", "late paragraphs", "wrapped", "unbroken", "several"],
)
@pytest.mark.parametrize("reading", [Reading(), Reading(tokens="characters", documents="paragraphs")])
def test_preview_is_prefix_of_tokenised_corpus(contents, reading):
    texts = [Text(f"t{index}", content) for index, content in enumerate(contents)]
    buffer = TextBuffer.from_texts("t", texts, is_single_text=len(contents) == 1)
    corpus = Corpus.from_buffer(buffer, reading)
    previews = preview_documents(buffer, reading)
    assert previews
    for document, (_, sentences, is_complete) in enumerate(previews):
        start, end = corpus.sentence_bounds.searchsorted(corpus.document_bounds[document : document + 2])
        expected = list(itertools.islice(map(corpus.get_sentence, range(start, end)), len(sentences)))
        if is_complete:
            assert len(sentences) == end - start
        else:
            expected[-1] = expected[-1][: len(sentences[-1])]
        assert list(sentences) == expected

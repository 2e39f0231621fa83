"""The interning of byte spans, against a dictionary."""

import numpy as np

from embexplorer.corpus.tokenising.interning import intern_spans


def test_spans_with_equal_bytes_share_an_id():
    rng = np.random.default_rng(0)
    data = rng.choice(np.array([97, 255], np.uint8), 3000, p=[0.93, 0.07])  # long spans share long prefixes
    starts = np.append(rng.integers(len(data), size=5000), np.arange(len(data) - 20, len(data)))
    ends = np.minimum(starts + rng.integers(40, size=len(starts)), len(data))
    ids_by_bytes = {}
    expected = [
        ids_by_bytes.setdefault(data[start:end].tobytes(), len(ids_by_bytes))
        for start, end in zip(starts, ends, strict=True)
    ]
    ids, unique_spans = intern_spans(
        np.frombuffer(data.tobytes(), np.uint8), np.c_[starts, ends].astype(np.uint32)
    )
    assert ids.tolist() == expected
    assert [data[start:end].tobytes() for start, end in unique_spans] == list(ids_by_bytes)

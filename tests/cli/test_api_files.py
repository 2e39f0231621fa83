import pytest

import embexplorer as ee


def test_save_refuses_to_replace_a_loaded_corpus(tmp_path):
    path = tmp_path / "corpus.txt"
    text = "The cat drinks milk. The dog drinks water."
    path.write_text(text)
    vectors = ee.PPMI().fit(ee.load(path))
    with pytest.raises(ee.UserError, match="would replace an input"):
        ee.save(path, vectors)
    assert path.read_text() == text

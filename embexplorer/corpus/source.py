"""The input of a model: a corpus or a count table.

Both classes provide `name`, `type_id`, `vocabulary`, `metadata_columns`, `skipped`, `as_corpus`, `as_table`,
`require_corpus`, `create_lookup`, `suggest_min_count` and `get_vocabularies`, so callers need no type tests.
"""

from embexplorer.corpus.corpus import Corpus
from embexplorer.corpus.count_table import CountTable
from embexplorer.corpus.reading import Reading
from embexplorer.corpus.text_buffer import TextBuffer

Source = Corpus | CountTable


def build_source(content: TextBuffer | CountTable, reading: Reading) -> Source:
    """Tokenise `content` with `reading` if it is a text buffer. A count table is returned unchanged."""
    if isinstance(content, TextBuffer):
        return Corpus.from_buffer(content, reading)
    return content

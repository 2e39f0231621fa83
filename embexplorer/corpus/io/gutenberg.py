"""Removal of the header and licence from Project Gutenberg books."""

import re

from embexplorer.core.messages import Message
from embexplorer.corpus.io.import_log import ImportLog
from embexplorer.corpus.text_buffer import Text

_SEARCH_BYTES = 100_000  # searched at each end of the text
_START_PATTERN = re.compile(rb"\*\*\* ?START OF TH(?:E|IS) PROJECT GUTENBERG[^*]{0,400}\*\*\*")
_END_PATTERN = re.compile(
    rb"\nEnd of (?:the |this )?Project Gutenberg|\*\*\* ?END OF TH(?:E|IS) PROJECT GUTENBERG"
)


def strip_boilerplate(text: Text, log: ImportLog) -> Text:
    """Return `text` as UTF-8 without any Project Gutenberg boilerplate. A removal is noted in `log`."""
    data = text.to_utf8()
    has_marker = data.find(b"***", 0, _SEARCH_BYTES) >= 0  # faster than the pattern
    start_match = _START_PATTERN.search(data, 0, _SEARCH_BYTES) if has_marker else None
    if not start_match:
        return Text(text.name, data, text.metadata)
    end_match = _END_PATTERN.search(data, max(start_match.end(), len(data) - _SEARCH_BYTES))
    end = end_match.start() if end_match else len(data)
    log.add_note(text.name, Message("Project Gutenberg's header and licence were left out."))
    return Text(text.name, data[start_match.end() : end], text.metadata)

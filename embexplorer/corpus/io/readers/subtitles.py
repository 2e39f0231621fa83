"""The reader for SubRip (SRT) and WebVTT subtitles."""

import html
import re
from collections.abc import Iterator

from embexplorer.core.errors import UserError
from embexplorer.core.messages import Message
from embexplorer.corpus.io.input_file import InputFile
from embexplorer.corpus.text_buffer import Text

_TIMING_PATTERN = re.compile(r"\s*\d+:[\d:]+(?:[,.]\d+)?\s*--?>")
_TAG_PATTERN = re.compile(r"<rt>[^<]*|</?[a-zA-Z\d][^<>]*>|\{\\[^{}]*\}")
_WORD_TIMING_PATTERN = re.compile(r"<\d\d:[\d:.]+>")
_BLOCK_PATTERN = re.compile(r"(?:NOTE|STYLE|REGION)(?:\s|$)")
_SENTENCE_END_PATTERN = re.compile(r"[.!?。！？…♪][\"'”’」』)\]]*$")


def read_subtitles(file: InputFile) -> Text:
    """Return the cues of `file` as paragraphs, without numbers, time codes or tags.

    In punctuated subtitles, a sentence that continues in the next cue stays in one paragraph.
    """
    source = file.read_text()
    has_rolling_lines = bool(_WORD_TIMING_PATTERN.search(source))  # automatic captions repeat each line
    cues = []
    previous_line = ""
    for raw_lines in _iter_cues(source.split("\n")):
        lines = []
        for raw_line in raw_lines:
            line = html.unescape(_TAG_PATTERN.sub("", raw_line)).replace("\\N", " ").strip()
            if line and not (has_rolling_lines and line == previous_line):
                lines.append(line)
                previous_line = line
        if lines:
            cues.append(" ".join(lines))
    if not cues and source.strip():
        raise UserError(
            Message("It has no subtitles with time codes. If it is plain text, rename it to .txt.")
        )
    are_complete = [bool(_SENTENCE_END_PATTERN.search(cue)) for cue in cues]
    is_punctuated = 4 * sum(are_complete) >= len(cues)
    segments = [
        cue + (" " if is_punctuated and not is_complete else "\n\n")
        for cue, is_complete in zip(cues, are_complete, strict=True)
    ]
    return Text(file.name, "".join(segments).strip())


def _iter_cues(lines: list[str]) -> Iterator[list[str]]:
    """Yield the text lines of each cue in `lines`."""
    cue: list[str] = []
    is_in_cue = False
    for index, line in enumerate(lines):
        starts_block = index > 0 and not lines[index - 1].strip()
        precedes_timing = index + 1 < len(lines) and _TIMING_PATTERN.match(lines[index + 1])
        is_identifier = precedes_timing and (starts_block or line.strip().isdigit())
        if _TIMING_PATTERN.match(line):
            yield cue
            cue = []
            is_in_cue = True
        elif starts_block and _BLOCK_PATTERN.match(line):
            is_in_cue = False
        elif is_in_cue and not is_identifier:
            cue.append(line)
    yield cue

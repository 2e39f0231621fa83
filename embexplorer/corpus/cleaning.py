"""Splitting of texts at a marker and removal of patterns, before tokenisation."""

import math
import re
import time
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any, NamedTuple

from embexplorer.core import progress
from embexplorer.core.errors import UserError
from embexplorer.core.messages import Message, PluralMessage
from embexplorer.corpus.reading import Reading
from embexplorer.corpus.text_buffer import Text, TextBuffer

BASE_TIMEOUT_SECONDS = 2.0  # for one pattern; each million characters add a second

_MAX_REPEAT_PRODUCT = 100_000  # the compiler unrolls counted repeats, and has no timeout
_MARK = "\uffff"  # a noncharacter that stands for a match
_EMPTIED_LINE_PATTERN = re.compile(f"^[ \t]*{_MARK}[ \t{_MARK}]*(?:\n|\\Z)", re.MULTILINE)
_REPEAT_PATTERN = re.compile(r"\{(\d{1,20})(?:,\d*)?\}")

_SAMPLE_TEXT_COUNT = 200
_SAMPLE_BYTES = 400_000
_MIN_RECURRENCES = 3
_MAX_LINE_LENGTH = 200
_MESSAGE_STAMP = r"^\[?\d+[/.-]\d+[/.-]\d+,? \d+[:.]\d+[^\]\n-]{0,12}[\]-] [^:\n]{1,40}: "
_LABEL_PATTERN = re.compile(r"[^\W\d_][\w -]{1,24}[:：](?!//)")


class RecurringLine(NamedTuple):
    """A line, or the start of one, that recurs, and a `pattern` that matches it."""

    example: str
    pattern: str
    match_count: int  # in the sample


def get_cleaning_patterns(reading: Reading) -> tuple[str, str]:
    """Return `split_at` and `remove_pattern` of `reading`, with "" for one that is unset."""
    return reading.split_at or "", reading.remove_pattern or ""


def clean_texts(texts: TextBuffer, reading: Reading) -> TextBuffer:
    """Return `texts` split at `reading.split_at` and without `reading.remove_pattern`.

    If `texts` was cleaned with other patterns, its `original` is cleaned instead, if it has one.
    """
    patterns = get_cleaning_patterns(reading)
    if patterns == texts.cleaning_patterns:
        return texts
    original = texts.original or texts
    return _apply_patterns(original, *patterns) if any(patterns) else original


def needs_source_files(texts: TextBuffer, previous_reading: Reading, reading: Reading) -> bool:
    """Return whether `texts`, which `previous_reading` produced, must be read again to apply `reading`."""
    is_irreversible = any(texts.cleaning_patterns) and texts.original is None
    if is_irreversible and get_cleaning_patterns(reading) != texts.cleaning_patterns:
        return True
    return reading.file_settings != previous_reading.file_settings


def find_recurring_lines(texts: TextBuffer, max_count: int = 12) -> list[RecurringLine]:
    """Return the most frequent lines, labels and message stamps of a sample of `texts`. Numbers may vary."""
    indices = range(0, len(texts), len(texts) // _SAMPLE_TEXT_COUNT + 1)
    end_size = _SAMPLE_BYTES // (2 * len(indices))  # boilerplate is mostly at either end of a text
    counts: Counter[str] = Counter()
    examples: dict[str, str] = {}
    for index in indices:
        start, end = texts.bounds[index : index + 2].tolist()
        middle = min(start + end_size, end)
        sample = texts.decode_range(start, middle) + texts.decode_range(max(middle, end - end_size), end)
        for line in sample.split("\n"):
            for pattern, example in _iter_line_patterns(line.strip()):
                counts[pattern] += 1
                examples.setdefault(pattern, example)
    return [
        RecurringLine(examples[pattern], pattern, count)
        for pattern, count in counts.most_common(max_count)
        if count >= _MIN_RECURRENCES
    ]


def _iter_line_patterns(line: str) -> Iterator[tuple[str, str]]:
    """Yield (pattern, example) for what could recur in `line`."""
    if stamp := re.match(_MESSAGE_STAMP, line):
        yield _MESSAGE_STAMP, stamp[0]
        message = line[stamp.end() :]
        if message.startswith("<") and message.endswith(">"):  # such as <Media omitted>
            yield _generalise_text(message), message
    elif label := _LABEL_PATTERN.match(line):
        yield f"^ *{_generalise_text(label[0])}.*", f"{label[0]} …"
    elif 0 < len(line) <= _MAX_LINE_LENGTH:
        yield f"^ *{_generalise_text(line)} *$", line


def _generalise_text(text: str) -> str:
    """Return a regular expression that matches `text` with any numbers."""
    return re.sub(r"\d+", r"\\d+", re.escape(text).replace("\\ ", " "))


def _apply_patterns(texts: TextBuffer, split_at: str, remove_pattern: str) -> TextBuffer:
    """Clean `texts`. `split_at` and `remove_pattern` have one pattern on each line."""
    contents = [content.replace(_MARK, "") for content in texts.iter_contents()]
    notes = list(texts.notes)
    for pattern in filter(str.strip, split_at.splitlines()):
        contents, match_count = _mark_matches(pattern, texts, contents, allow_empty=True)
        notes.append(_describe_split(pattern, match_count))
    names = []
    parts = []
    source_indices = []
    for index, content in enumerate(contents):
        sections = [section.strip("\n") for section in content.split(_MARK) if section.strip()] or [""]
        name = texts.names[index]
        for number, section in enumerate(sections, 1):
            names.append(f"{name} §{number}" if len(sections) > 1 else name)
            parts.append(section)
            source_indices.append(index)
    for pattern in filter(str.strip, remove_pattern.splitlines()):
        parts, match_count = _mark_matches(pattern, texts, parts, allow_empty=False)
        # An emptied line is dropped, because a blank line would end a paragraph.
        parts = [_EMPTIED_LINE_PATTERN.sub("", part).replace(_MARK, "") for part in parts]
        notes.append(_describe_removal(pattern, match_count))
    cleaned = TextBuffer.from_texts(texts.name, map(Text, names, parts))
    return replace(
        texts,
        data=cleaned.data,
        bounds=cleaned.bounds,
        names=cleaned.names,
        metadata={
            column: tuple(values[index] for index in source_indices)
            for column, values in texts.metadata.items()
        },
        is_single_text=texts.is_single_text and len(parts) == 1,
        notes=tuple(notes),
        cleaning_patterns=(split_at, remove_pattern),
        original=texts,
    )


def _mark_matches(
    pattern: str, texts: TextBuffer, contents: list[str], allow_empty: bool
) -> tuple[list[str], int]:
    """Replace each match of `pattern` in `contents`, which come from `texts`, with _MARK, and count them."""
    substitute = _compile_pattern(pattern, texts)
    match_count = 0

    def mark_match(match: Any) -> str:
        nonlocal match_count
        progress.check_cancelled()
        if not (allow_empty or match[0]):
            return ""
        match_count += 1
        return _MARK

    marked_contents = []
    deadline = time.thread_time() + BASE_TIMEOUT_SECONDS
    try:
        for content in contents:
            progress.check_cancelled()
            deadline += (len(content) + 100) / 1e6
            timeout = max(deadline - time.thread_time(), 0)
            marked_contents.append(substitute(mark_match, content, concurrent=True, timeout=timeout))
    except (TimeoutError, MemoryError):
        raise _create_cost_error(pattern) from None
    return marked_contents, match_count


def _compile_pattern(pattern: str, texts: TextBuffer) -> Callable[..., str]:
    """Return the `sub` method of `pattern`: literal if `texts` has it, and otherwise a regular expression."""
    import regex  # unlike `re`, it has a timeout and releases the GIL

    occurs_literally = pattern.encode(errors="replace") in texts.data
    if occurs_literally and "\\" not in pattern:  # such as [Applause] or ***
        return regex.compile(regex.escape(pattern)).sub
    if math.prod(max(int(count), 1) for count in _REPEAT_PATTERN.findall(pattern)) > _MAX_REPEAT_PRODUCT:
        raise _create_cost_error(pattern)
    if re.fullmatch(r"\[[^\W\d_][\w .]{3,}\]", pattern):  # as a character class it would remove letters
        return regex.compile(regex.escape(pattern)).sub
    try:
        return regex.compile(pattern, regex.MULTILINE).sub
    except (regex.error, RecursionError, ValueError, KeyError) as error:
        if occurs_literally:
            return regex.compile(regex.escape(pattern)).sub
        raise UserError(
            Message(
                "“{pattern}” does not occur in the text, and is not a valid regular expression: {details}.",
                pattern=pattern,
                details=str(error),
            )
        ) from error


def _create_cost_error(pattern: str) -> UserError:
    return UserError(
        Message(
            "The pattern “{pattern}” takes too long to match. Avoid nested repeats, such as (a+)+.",
            pattern=pattern,
        )
    )


def _describe_split(pattern: str, match_count: int) -> Message:
    if not match_count:
        return Message("“{pattern}” matches nothing, so nothing was split.", pattern=pattern)
    return PluralMessage(
        "Split at {count:,} match of “{pattern}”.",
        "Split at {count:,} matches of “{pattern}”.",
        match_count,
        pattern=pattern,
    )


def _describe_removal(pattern: str, match_count: int) -> Message:
    if not match_count:
        return Message("“{pattern}” matches nothing, so nothing was removed.", pattern=pattern)
    return PluralMessage(
        "Removed {count:,} match of “{pattern}”.",
        "Removed {count:,} matches of “{pattern}”.",
        match_count,
        pattern=pattern,
    )

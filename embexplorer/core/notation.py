"""The subscripts and superscripts in the labels of explanations, which are stored as plain text."""

import re
from typing import Literal, NamedTuple

# Only the program's own symbols match, so that a corpus word such as "b52" keeps its spelling.
_SCRIPT_PATTERN = re.compile(
    r"(?:(?<=^[σλγ])|(?<=^[ND])|(?<=^log)|(?<=^Σ log))(?P<sub>\d+\+?)(?=$|[ (])"
    r"|(?:(?<=^Σ column)|(?<=Σ e))\^(?P<sup>\w+)"
)


class Span(NamedTuple):
    """A run of a label, and its vertical position."""

    text: str
    script: Literal["", "sub", "sup"]


def split_scripts(label: str) -> list[Span]:
    """Split `label` into runs: 'σ12' has the subscript '12', and 'Σ column^α' the superscript 'α'."""
    spans = []
    offset = 0
    for match in _SCRIPT_PATTERN.finditer(label):
        spans.append(Span(label[offset : match.start()], ""))
        spans.append(Span(match["sub"], "sub") if match["sub"] else Span(match["sup"], "sup"))
        offset = match.end()
    return [*spans, Span(label[offset:], "")]

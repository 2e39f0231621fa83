"""The row of a sentence's tokens above a diagram, in which a click chooses the token that it shows."""

from collections.abc import Collection, Sequence

from embexplorer.core.messages import Message
from embexplorer.queries.diagrams.elements import Element, Link, Text, Tile, create_row
from embexplorer.queries.diagrams.tables import create_label

_MAX_TOKENS = 9


def create_sentence_row(
    tokens: Sequence[str], position: int, context_positions: Collection[int], words: Collection[str]
) -> Element:
    """Return the `tokens` around `position`, which is outlined; `context_positions` are tinted.

    A token that is one of `words` becomes the selected word when it is clicked.
    """
    start = max(min(position - _MAX_TOKENS // 2, len(tokens) - _MAX_TOKENS), 0)
    tiles: list[Element] = [Text("…")] if start else []
    for index, token in enumerate(tokens[start : start + _MAX_TOKENS], start):
        selection = {"position": index, "explanation_type": "cosine", "context": ""}
        if token in words:
            selection["word"] = token
        tile = Tile(
            create_label(token, index == position),
            Link(Message("Show the diagram for this token."), None, selection),
            background="accent_tint" if index in context_positions else "window",
            outline="warning" if index == position else "",
            padding=(0.1, 0.1),
        )
        tiles.append(tile)
    if start + _MAX_TOKENS < len(tokens):
        tiles.append(Text("…"))
    return create_row(*tiles, gap=0.25)

"""The selection, which all panels share."""

from embexplorer.core.messages import Message
from embexplorer.core.settings import Settings, declare_setting


class Selection(Settings):
    """What is selected in every panel. It holds words, not row indices, so it survives retraining."""

    title = Message("Selection")

    word: str = declare_setting(
        "word", "", label=Message("Word"), help=Message("Type a word to see its nearest neighbours.")
    )
    context: str = declare_setting(
        "context",
        "",
        label=Message("Context"),
        help=Message("A second word: with the first, it selects a matrix cell or a cosine."),
    )
    document: int | None = declare_setting(
        "document",
        None,
        label=Message("Document"),
        help=Message("The index of the selected document, from 0."),
        minimum=0,
        maximum=2**40,
    )
    words: tuple[str, ...] = declare_setting(
        "words", (), label=Message("Words"), help=Message("The words selected with the lasso.")
    )
    pattern: str = declare_setting(
        "pattern",
        "",
        label=Message("Pattern"),
        help=Message(
            "Words in a row. * stands for any letters, or alone for any word, and | separates alternatives."
        ),
    )
    anchor_word: str = declare_setting(
        "around",
        "",
        label=Message("Around"),
        help=Message("The word whose neighbours fill the matrix, if not the selected one."),
    )
    position: int | None = declare_setting(
        "position",
        None,
        label=Message("Position"),
        help=Message("The index of the selected token of the sentence, from 0."),
        minimum=0,
        maximum=10**6,
    )
    explanation_type: str = declare_setting(
        "explain",
        "cosine",
        label=Message("Explain"),
        help=Message("Which number of the selection is explained."),
        choices={
            "cosine": Message("Cosine"),
            "cell": Message("Cell"),
            "token": Message("Token"),
            "document": Message("Document"),
        },
    )

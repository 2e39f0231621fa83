"""The view options of the Passages panel."""

from embexplorer.core.messages import Message
from embexplorer.core.settings import Settings, declare_setting


class PassageOptions(Settings):
    """The options of the Passages panel."""

    title = Message("Passages")

    mode: str = declare_setting(
        "passage_mode",
        "lines",
        label=Message("Show"),
        help=Message("List the hits, or the words that occur near them."),
        choices={"lines": Message("Lines"), "collocates": Message("Collocates")},
    )
    order: str = declare_setting(
        "passage_order",
        "",
        label=Message("Sort by"),
        help=Message(
            "Sort the lines by the words to the left or right, by the hit, or by a metadata column."
        ),
    )
    collocate_order: str = declare_setting(
        "collocate_order",
        "log_dice",
        label=Message("Rank by"),
        help=Message("The measure that ranks the collocates."),
        choices={
            "log_dice": Message("logDice"),
            "pmi": Message("PMI"),
            "log_likelihood": Message("Log-likelihood"),
            "t_score": Message("t-score"),
            "count": Message("Count"),
        },
    )

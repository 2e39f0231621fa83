"""The view options of the Neighbours panel."""

from embexplorer.core.messages import Message
from embexplorer.core.settings import Settings, declare_setting
from embexplorer.vectors.metrics import METRICS


class NeighbourOptions(Settings):
    """The options of the Neighbours panel."""

    title = Message("Neighbours")

    mode: str = declare_setting(
        "question",
        "nearest",
        label=Message("Question"),
        help=Message(
            "Find the nearest words, add and subtract words, find the odd one out, or search the documents."
        ),
        choices={
            "nearest": Message("Nearest"),
            "analogy": Message("Analogy"),
            "odd": Message("Odd one"),
            "documents": Message("Search"),
        },
    )
    analogy: str = declare_setting(
        "analogy",
        "",
        label=Message("Analogy"),
        help=Message("A sum of words, such as “paris - france + england”."),
    )
    word_list: str = declare_setting(
        "group",
        "",
        label=Message("Group"),
        help=Message("Two words for their similarity, or three or more for the odd one out."),
    )
    search_text: str = declare_setting(
        "query",
        "",
        label=Message("Query"),
        help=Message("Describe what you are looking for; a document need not contain these words."),
    )
    min_count: int = declare_setting(
        "at_least",
        0,
        label=Message("Seen"),
        help=Message("Hide words that occur fewer times than this."),
        minimum=0,
        maximum=10**9,
    )
    metric: str = declare_setting(
        "metric",
        "cosine",
        label=Message("Rank by"),
        help=Message(
            "The cosine compares directions only. The dot product favours long vectors, "
            "and Euclidean distance those of a similar length."
        ),
        choices={name: metric.title for name, metric in METRICS.items()},
    )

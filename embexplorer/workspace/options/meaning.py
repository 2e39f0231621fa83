"""The view options of the Meaning, Senses and Topics tabs."""

from embexplorer.core.messages import Message
from embexplorer.core.settings import Settings, declare_setting


class MeaningOptions(Settings):
    """The options of the Meaning and Senses tabs."""

    title = Message("Meaning")

    reference: str = declare_setting(
        "meaning_reference",
        "",
        label=Message("Distance from"),
        help=Message("The group that the chart measures each group's distance from."),
    )
    sense_count: int | None = declare_setting(
        "senses",
        None,
        label=Message("Senses"),
        help=Message("The number of senses; by default, the one from 2 to 5 that separates the uses best."),
        minimum=2,
        maximum=9,
    )


class TopicOptions(Settings):
    """The options of the Topics tab."""

    title = Message("Topics")

    topic_count: int = declare_setting(
        "topics",
        5,
        label=Message("Topics"),
        help=Message("The number of topics to divide the documents into."),
        minimum=2,
        maximum=50,
    )

"""The view options of the Compare page."""

from typing import Any

from embexplorer.analysis.statistics import PERMUTATION_COUNT
from embexplorer.core.messages import Message
from embexplorer.core.settings import Settings, declare_setting


def declare_keyness_order(key: str) -> Any:
    """Declare the measure that ranks key words, stored as `key`."""
    return declare_setting(
        key,
        "log_likelihood",
        label=Message("Rank by"),
        help=Message("Log-likelihood favours frequent words; log ratio is the size of the difference alone."),
        choices={"log_likelihood": Message("Log-likelihood"), "log_ratio": Message("Log ratio")},
    )


def declare_permutations() -> Any:
    """Declare the number of permutations of a test."""
    return declare_setting(
        "permutations",
        PERMUTATION_COUNT,
        label=Message("Permutations"),
        help=Message("How many times the documents are shuffled. More allow smaller p-values and q-values."),
        minimum=1,
        maximum=10**6,
    )


class ComparisonOptions(Settings):
    """The options of the Compare page."""

    title = Message("Comparison")

    tab: str = declare_setting(
        "compare_tab",
        "frequency",
        label=Message("Compare"),
        help=Message("What is compared: frequencies, key words or meanings by group, or two models."),
        choices={
            "frequency": Message("Frequency"),
            "keywords": Message("Key words"),
            "meaning": Message("Meaning"),
            "senses": Message("Senses"),
            "models": Message("Models"),
        },
    )
    group_by: str = declare_setting(
        "group_by",
        "",
        label=Message("Group by"),
        help=Message("The metadata column, with an optional bin, that divides the documents into groups."),
    )
    patterns: str = declare_setting(
        "patterns",
        "",
        label=Message("Patterns"),
        help=Message(
            "Words or phrases, with commas between them. * stands for any letters, and | joins alternatives."
        ),
    )
    target: str = declare_setting(
        "target", "", label=Message("Group"), help=Message("The group whose key words are listed.")
    )
    reference: str = declare_setting(
        "reference", "", label=Message("Against"), help=Message("The documents that it is compared with.")
    )
    keyness_order: str = declare_keyness_order("keyness_order")
    permutations: int = declare_permutations()
    first_model: str = declare_setting(
        "compared_first",
        "",
        label=Message("First model"),
        help=Message("The name of the first model to compare."),
    )
    second_model: str = declare_setting(
        "compared_second",
        "",
        label=Message("Second model"),
        help=Message("The name of the second model to compare."),
    )

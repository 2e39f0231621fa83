"""The view options of the window as a whole."""

from embexplorer.core.messages import Message
from embexplorer.core.settings import Settings, declare_setting


class LayoutOptions(Settings):
    """Which page, panels and dock are visible."""

    title = Message("Layout")

    is_dock_open: bool = declare_setting(
        "side",
        False,
        label=Message("Explain and passages"),
        help=Message("Show the arithmetic and the passages behind the selected number."),
    )
    enlarged: str = declare_setting(
        "enlarged",
        "",
        label=Message("Enlarged"),
        help=Message("The panels that fill the window, such as “matrix map”; empty for all."),
    )
    page: str = declare_setting(
        "page",
        "explore",
        label=Message("Page"),
        help=Message("The visible page: the four panels, the corpus, or comparisons."),
        choices={"explore": Message("Explore"), "corpus": Message("Corpus"), "compare": Message("Compare")},
    )

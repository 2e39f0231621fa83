"""The settings of an exported figure."""

from embexplorer.core.messages import Message
from embexplorer.core.settings import Settings, declare_setting


class FigureOptions(Settings):
    """The printed size of a figure, and what it includes."""

    title = Message("Figure")

    width: float = declare_setting(
        "width",
        17.0,
        label=Message("Width (cm)"),
        help=Message("A journal's column is about 8 cm wide, and its page about 17 cm."),
        minimum=5,
        maximum=50,
    )
    plot_height: float | None = declare_setting(
        "plot_height",
        None,
        label=Message("Plot height (cm)"),
        help=Message("The height of a plot, without the title. Leave it empty to suit the width."),
        minimum=3,
        maximum=50,
    )
    font_size: float = declare_setting(
        "font_size",
        9.0,
        label=Message("Font size (pt)"),
        help=Message("The size of the title and of tables. Labels and ticks are up to a quarter smaller."),
        minimum=5,
        maximum=24,
    )
    caption: str = declare_setting(
        "title", "", label=Message("Title"), help=Message("A title above the figure; empty for none.")
    )
    is_greyscale: bool = declare_setting(
        "greyscale",
        False,
        label=Message("Greyscale"),
        help=Message("Use shades of grey and dashed lines in place of colours."),
    )
    max_word_count: int = declare_setting(
        "max_words",
        300,
        label=Message("Most words"),
        help=Message("Draw only this many of the most frequent words in view. Those that fit are labelled."),
        minimum=0,
        maximum=20_000,
    )
    words: str = declare_setting(
        "words",
        "",
        label=Message("Only these words"),
        help=Message("Draw and label these words, separated by commas, in place of the most frequent ones."),
    )
    max_row_count: int = declare_setting(
        "max_rows",
        20,
        label=Message("Most rows"),
        help=Message("Draw only this many rows of a table or a list."),
        minimum=1,
        maximum=100,
    )
    hidden_layers: tuple[str, ...] = declare_setting(
        "hidden_layers", (), label=Message("Show"), help=Message("The parts of the figure that are drawn.")
    )

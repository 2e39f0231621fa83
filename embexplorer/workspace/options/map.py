"""The view options of the Map panel, and of its association test."""

from embexplorer.core.messages import Message
from embexplorer.core.settings import Settings, declare_setting
from embexplorer.workspace.options.matrix import MAX_DIMENSION


class MapOptions(Settings):
    """The options of the Map panel."""

    title = Message("Map")

    layout: str = declare_setting(
        "layout",
        "svd",
        label=Message("Layout"),
        help=Message(
            "How words are projected: on the main directions, on two context words, "
            "on axes from word lists, by t-SNE or by UMAP."
        ),
        choices={
            "svd": Message("SVD"),
            "contexts": Message("Contexts"),
            "axes": Message("Axes"),
            "tsne": Message("t-SNE"),
            "umap": Message("UMAP"),
        },
    )
    x_dimension: int | None = declare_setting(
        "x",
        None,
        label=Message("x"),
        help=Message("The dimension on the horizontal axis."),
        minimum=1,
        maximum=MAX_DIMENSION,
    )
    y_dimension: int | None = declare_setting(
        "y",
        None,
        label=Message("y"),
        help=Message("The dimension on the vertical axis."),
        minimum=1,
        maximum=MAX_DIMENSION,
    )
    mirrored_axes: str = declare_setting(
        "mirror",
        "",
        label=Message("Mirror"),
        help=Message("The axes that are reversed."),
        choices={"": Message("None"), "x": Message("x"), "y": Message("y"), "xy": Message("x and y")},
    )
    x_word: str = declare_setting(
        "x_word", "", label=Message("Across"), help=Message("The context word on the horizontal axis.")
    )
    y_word: str = declare_setting(
        "y_word", "", label=Message("Up"), help=Message("The context word on the vertical axis.")
    )
    left: str = declare_setting(
        "left", "", label=Message("Left"), help=Message("Words for the left end of the axis.")
    )
    right: str = declare_setting(
        "right", "", label=Message("Right"), help=Message("Words for the right end of the axis.")
    )
    bottom: str = declare_setting(
        "bottom",
        "",
        label=Message("Bottom"),
        help=Message("Words for the bottom; without them, height shows frequency."),
    )
    top: str = declare_setting(
        "top",
        "",
        label=Message("Top"),
        help=Message("Words for the top; without them, height shows frequency."),
    )
    tsne_words: tuple[str, ...] = declare_setting(
        "tsne_words",
        (),
        label=Message("t-SNE words"),
        help=Message("The words that t-SNE lays out; an empty list means the most frequent ones."),
    )
    seed: int = declare_setting(
        "map_seed",
        1,
        label=Message("Seed"),
        help=Message("The same seed gives the same UMAP layout. Trust only what several seeds agree on."),
        minimum=0,
        maximum=9999,
    )
    show_words: bool = declare_setting(
        "map_words",
        True,
        label=Message("Words"),
        help=Message("Lay out the words as well as the documents, in the UMAP layout."),
    )
    show_documents: bool = declare_setting(
        "documents", True, label=Message("Documents"), help=Message("Draw the documents among the words.")
    )
    colour_by: str = declare_setting(
        "colour_by",
        "",
        label=Message("Colour by"),
        help=Message("The metadata column that colours the documents."),
    )
    cluster_count: int = declare_setting(
        "groups",
        0,
        label=Message("Groups"),
        help=Message("Outline this many clusters of points, each named by its most typical words."),
        minimum=0,
        maximum=20,
    )


class AssociationOptions(Settings):
    """The association test of the map's Axes layout. Its attribute lists are the left and right words."""

    title = Message("Association test")

    is_enabled: bool = declare_setting(
        "association",
        False,
        label=Message("Bias test"),
        help=Message("Test whether two lists of target words lie at different ends of the axis (WEAT)."),
    )
    left_targets: str = declare_setting(
        "left_targets",
        "",
        label=Message("Expected left"),
        help=Message("The target list X: words that you expect to be nearer to the left words, A."),
    )
    right_targets: str = declare_setting(
        "right_targets",
        "",
        label=Message("Expected right"),
        help=Message("The target list Y: words that you expect to be nearer to the right words, B."),
    )

"""The view options of the Matrix panel."""

from embexplorer.core.messages import Message
from embexplorer.core.settings import Settings, declare_setting

MAX_DIMENSION = 2000


class MatrixOptions(Settings):
    """The options of the Matrix panel."""

    title = Message("Matrix")

    mode: str = declare_setting(
        "matrix",
        "ppmi",
        label=Message("Matrix"),
        help=Message(
            "What the cells hold: counts of word pairs, their PMI or PPMI, words in documents, or the SVD."
        ),
        choices={
            "counts": Message("Counts"),
            "pmi": Message("PMI"),
            "ppmi": Message("PPMI"),
            "documents": Message("Docs"),
            "svd": Message("SVD"),
        },
    )
    rows: str = declare_setting(
        "rows",
        "",
        label=Message("Rows"),
        help=Message("Words for the rows; leave it empty for the selected word and its neighbours."),
    )
    columns: str = declare_setting(
        "columns",
        "",
        label=Message("Columns"),
        help=Message("Words for the columns; leave it empty for the rows' most informative contexts."),
    )
    show_all: bool = declare_setting(
        "whole",
        False,
        label=Message("All"),
        help=Message("Show the whole matrix, most frequent words first; scroll to zoom."),
    )
    show_totals: bool = declare_setting(
        "totals",
        False,
        label=Message("Totals"),
        help=Message(
            "Show the counts with their row and column totals, and work out a cell's PMI from them."
        ),
    )
    show_factors: bool = declare_setting(
        "factors",
        False,
        label=Message("Factors"),
        help=Message("Show the original matrix, the rebuilt one, U, Σ and Vᵀ as separate matrices."),
    )
    rank: int | None = declare_setting(
        "rank",
        None,
        label=Message("Matrix rank").replace_english("Rank"),
        help=Message("The number of singular values used to reconstruct the matrix."),
        minimum=1,
        maximum=MAX_DIMENSION,
    )

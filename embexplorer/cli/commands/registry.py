"""The registry of commands, with each one's own arguments."""

import pkgutil
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from embexplorer.core.messages import Message

_METAVARS = {int: "N", float: "X"}


class Option:
    """A flag of one command. `flags` are its spellings, and `keywords` are those of `add_argument`."""

    def __init__(self, flags: str, help: Message, **keywords: Any) -> None:
        self.flags = flags.split()
        self.keywords = {"help": help, "metavar": _METAVARS.get(keywords.get("type", str)), **keywords}


@dataclass(frozen=True)
class Command:
    """A command's handler, its help text, and its arguments after SOURCE."""

    handler: str  # "module:function" in this package; imported on use, so that --help does not load numpy
    summary: str
    # Name to help. "name..." takes one or more values, and "[name...]" any number.
    arguments: Mapping[str, str] = field(default_factory=dict)
    has_limit: bool = False  # it takes -k
    options: Sequence[Option] = ()
    has_source: bool = True  # otherwise it takes no settings, and its handler no workspace

    def load_handler(self) -> Callable[..., Any]:
        """Import and return the function that runs the command."""
        return pkgutil.resolve_name(f"embexplorer.cli.commands.{self.handler}")


_SHARES_OPTION = Option("--by", Message("add the shares of each group"), metavar="GROUPING", default="")
_METRIC_OPTION = Option(
    "--metric",
    Message("what ranks the words (cosine)"),
    choices=["cosine", "dot", "euclidean"],
    default="cosine",
)
_WORD_LISTS_HELP = Message("two lists, each a file or comma-separated words")

COMMANDS = {
    "corpus": Command(
        "corpus:run_corpus", Message("Sizes, the most frequent words and the import report"), has_limit=True
    ),
    "tokenise": Command("text:run_tokenise", Message("The tokens of each document")),
    "passages": Command(
        "text:run_passages",
        Message("A concordance of a word or a pattern"),
        {"pattern...": Message("words in a row; * stands for any letters, and | separates alternatives")},
        has_limit=True,
        options=[Option("--sort", Message("left, right, hit or a column"), metavar="ORDER", default="")],
    ),
    "collocations": Command(
        "text:run_collocations",
        Message("The words that occur near a word"),
        {"word...": Message("a word or a pattern")},
        has_limit=True,
        options=[
            Option(
                "--sort",
                Message("the measure that ranks them (log_dice)"),
                choices=["log_dice", "pmi", "log_likelihood", "t_score", "count"],
                default="log_dice",
            )
        ],
    ),
    "phrases": Command(
        "text:run_phrases",
        Message("Words that could count as one, ranked by NPMI"),
        has_limit=True,
        options=[
            Option("--min-phrase-count", Message("the fewest uses; automatic by default"), type=int),
            Option("--min-npmi", Message("the lowest score (0.5)"), type=float),
        ],
    ),
    "trend": Command(
        "text:run_trend",
        Message("Frequency by time or group"),
        {"pattern...": Message("a pattern, or several with commas between them")},
        options=[Option("--by", Message("such as party or year:10"), metavar="GROUPING", default="")],
    ),
    "keyness": Command(
        "text:run_keyness",
        Message("The key words of some documents against others"),
        has_limit=True,
        options=[
            Option("--target", Message("the documents, such as party=Whig"), metavar="RULE", required=True),
            Option("--reference", Message("those to compare with (the rest)"), metavar="RULE", default=""),
            Option("--permutations", Message("how many shuffles to test with (1000)"), type=int),
            Option(
                "--sort", Message("the ranking (log_likelihood)"), choices=["log_likelihood", "log_ratio"]
            ),
        ],
    ),
    "train": Command(
        "training:run_train",
        Message("Train, and save a project, vectors or an ARPA file"),
        options=[
            Option(
                "-o --output",
                Message(
                    ".embx (project), .vec or .txt (word2vec text), .bin (binary), .tsv (Projector) or .arpa"
                ),
                metavar="OUT",
                type=Path,
                required=True,
            )
        ],
    ),
    "cell": Command(
        "vectors:run_cell",
        Message("One cell of the matrix: count, PMI and PPMI"),
        {"row": Message("a word"), "column": Message("its context")},
    ),
    "neighbours": Command(
        "vectors:run_neighbours",
        Message("The nearest words"),
        {"word...": Message('a word, or a sum such as "paris - france + england"')},
        has_limit=True,
        options=[_METRIC_OPTION],
    ),
    "odd-one-out": Command(
        "vectors:run_odd_one_out",
        Message("The word least similar to the others"),
        {"words...": Message("three or more words")},
    ),
    "analogy": Command(
        "vectors:run_analogy",
        Message("A is to B as C is to what"),
        {"a": Message("such as france"), "b": Message("paris"), "c": Message("england")},
        has_limit=True,
        options=[_METRIC_OPTION],
    ),
    "search": Command(
        "vectors:run_search",
        Message("Documents by meaning"),
        {"query...": Message("the text to search for")},
        has_limit=True,
    ),
    "map": Command(
        "maps:run_map",
        Message("Coordinates of words and documents on a plane"),
        options=[
            Option("--layout", Message("the method (svd)"), choices=["svd", "tsne", "umap"], default="svd"),
            Option(
                "--points",
                Message("what to lay out (words)"),
                choices=["words", "documents", "both"],
                default="words",
            ),
            Option("--map-seed", Message("the seed of the UMAP layout (1)"), type=int),
        ],
    ),
    "score": Command(
        "language:run_score",
        Message("A sentence's probability"),
        {"sentence...": Message("one sentence or several")},
    ),
    "next": Command(
        "language:run_next",
        Message("The most probable next words"),
        {"words...": Message('a sentence\'s first words; "" for none')},
        has_limit=True,
    ),
    "perplexity": Command(
        "language:run_perplexity",
        Message("The perplexity of a test text"),
        {"test": Message("a file or directory")},
    ),
    "bits": Command(
        "language:run_bits",
        Message("Every language model's bits per character on a test text"),
        {"test": Message("a file or directory")},
    ),
    "generate": Command(
        "language:run_generate",
        Message("Text sampled from a language model"),
        {"[words...]": Message("a prompt to continue")},
        has_limit=True,
        options=[
            Option("--temperature", Message("below 1 favours probable tokens (1)"), type=float, default=1.0),
            Option("--top-k", Message("draw from the N most probable tokens only"), type=int, default=0),
            Option("--top-p", Message("draw from the fewest tokens that sum to X"), type=float, default=1.0),
            Option("--sample-seed", Message("the seed of the draws alone (that of --seed)"), type=int),
        ],
    ),
    "subwords": Command(
        "language:run_subwords",
        Message("A text cut by byte-pair encoding, with the merges"),
        {"text...": Message("the text to cut")},
    ),
    "evaluate": Command(
        "vectors:run_evaluate",
        Message("Score vectors on a word-pair, analogy or odd-one-out set"),
        {"file": Message("the set")},
    ),
    "usage": Command(
        "meaning:run_usage",
        Message("Whether words' contexts differ between groups"),
        {"[word...]": Message("the words to test; without any, the words that differ most are ranked")},
        has_limit=True,
        options=[
            Option(
                "--by", Message("a metadata column, such as party or year:10"), metavar="GROUPING", default=""
            ),
            Option(
                "--reference", Message("the group to measure distances from"), metavar="GROUP", default=""
            ),
        ],
    ),
    "senses": Command(
        "meaning:run_senses",
        Message("Clusters of a word's uses"),
        {"word": Message("the word")},
        has_limit=True,
        options=[Option("--senses", Message("how many; automatic by default"), type=int), _SHARES_OPTION],
    ),
    "topics": Command(
        "meaning:run_topics",
        Message("Clusters of documents, with their key words"),
        has_limit=True,
        options=[Option("--topics", Message("how many (5)"), type=int), _SHARES_OPTION],
    ),
    "association": Command(
        "meaning:run_association",
        Message("A bias test (WEAT) of two target lists with two attribute lists"),
        options=[
            Option("--targets", _WORD_LISTS_HELP, metavar=("X", "Y"), nargs=2, required=True),
            Option("--attributes", _WORD_LISTS_HELP, metavar=("A", "B"), nargs=2, required=True),
        ],
    ),
    "download": Command(
        "download:run_download",
        Message("Fetch a pretrained model; no other command uses the network"),
        {"name": Message("potion-base-8M, potion-multilingual-128M, distilgpt2 or gpt2")},
        has_source=False,
    ),
}

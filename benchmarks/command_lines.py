"""A command line for each command that takes a source."""

from collections.abc import Sequence
from pathlib import Path

from embexplorer.cli.commands.registry import COMMANDS


def list_command_lines(
    source: str, directory: Path, words: Sequence[str], sentence: str, grouping: str, rule: str
) -> dict[str, list[str]]:
    """Map a label to the arguments of each command on `source`. Files are written to `directory`.

    `words` are six words of the source, `grouping` is the value of --by, and `rule` that of --target.
    """
    test_text = directory / "test.txt"
    test_text.write_text(sentence, encoding="utf-8")
    word_pairs = directory / "pairs.csv"
    word_pairs.write_text(
        "".join(f"{words[0]},{word},{score}\n" for score, word in enumerate(words[1:])), encoding="utf-8"
    )
    by = ["--by", grouping] if grouping else []
    # The first word of a label is the command.
    arguments: dict[str, Sequence[object]] = {
        "corpus": [],
        "tokenise": [],
        "passages": [words[0], "--sort", "right"],
        "collocations": [words[0]],
        "phrases": [],
        "trend": [", ".join(words[:2]), *by],
        "keyness": ["--target", rule],
        "train": ["-o", directory / "trained.embx"],
        "cell": words[:2],
        "neighbours": [words[0]],
        "odd-one-out": words[:3],
        "analogy": words[:3],
        "search": [words[0]],
        "map": [],
        "map (t-SNE)": ["--layout", "tsne"],
        "map (UMAP)": ["--layout", "umap", "--points", "both"],
        "score": [sentence],
        "next": [sentence],
        "perplexity": [test_text],
        "bits": [test_text],
        "generate": [],
        "subwords": [sentence],
        "evaluate": [word_pairs],
        "usage": [words[0], *by],
        "usage (ranking)": by,
        "senses": [words[0], *by],
        "topics": by,
        "association": ["--targets", ",".join(words[:2]), ",".join(words[2:4]), "--attributes", *words[4:6]],
    }
    missing = {name for name, command in COMMANDS.items() if command.has_source} - arguments.keys()
    if missing:
        raise NotImplementedError(f"The benchmark has no arguments for the commands {sorted(missing)}.")
    return {label: [label.split()[0], source, *map(str, values)] for label, values in arguments.items()}

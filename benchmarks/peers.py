"""Each operation beside its peer, in one run: time, ratio, peak memory and quality.

python benchmarks/peers.py [CORPUS] [--only ROW...] [--evaluate FILE...] [--treebank TRAIN VALID TEST]
"""

import argparse
import os
import tempfile
from functools import cache
from pathlib import Path

import language_benchmarks
import transformer_benchmarks
import vector_benchmarks
from measurement import Inputs, Result, measure_side

import embexplorer as ee
from embexplorer.core.explanation import format_number
from embexplorer.core.memory import format_size
from embexplorer.core.parallel.thread_pool import CORE_COUNT

BENCHMARKS = vector_benchmarks.BENCHMARKS | language_benchmarks.BENCHMARKS | transformer_benchmarks.BENCHMARKS


def format_result(name: str, result: Result) -> str:
    """Format the `result` of the side called `name` as one line."""
    if result.skip_reason:
        return f"  {name:<14} not run: {result.skip_reason}"
    quality = ", ".join(f"{measure} {format_number(value)}" for measure, value in result.quality.items())
    return f"  {name:<14} {result.seconds:9.3f} s {format_size(result.peak_bytes):>10}   {quality}"


def main() -> None:
    """Run the selected benchmarks and print their results."""
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("corpus", nargs="?", default="example:sotu")
    parser.add_argument(
        "--only",
        nargs="+",
        choices=BENCHMARKS,
        default=list(BENCHMARKS),
        metavar="ROW",
        help=", ".join(BENCHMARKS),
    )
    parser.add_argument("--evaluate", nargs="+", type=Path, default=[], help="word-pair and analogy files")
    parser.add_argument("--treebank", nargs=3, type=Path, default=[], help="the Penn Treebank's three parts")
    parser.add_argument("--glove-python", default="", help="a Python 3.8 that has glove-python-binary")
    parser.add_argument("--characters", type=Path, help="Tiny Shakespeare, as text or .xz")
    parser.add_argument("--gpt2", type=Path, help="the directory of distilgpt2")
    parser.add_argument("--alone", action="store_true", help="leave out the peers")
    arguments = parser.parse_args()
    for name in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"):  # they would hold both sides to an older processor
        os.environ.pop(name, None)

    corpus = ee.load(arguments.corpus)
    print(f"{corpus}, on {CORE_COUNT} cores", flush=True)
    with tempfile.TemporaryDirectory() as directory:
        raw = Path(directory, "raw.txt")
        tokenised = Path(directory, "tokenised.txt")
        raw.write_bytes(corpus.texts.data)
        with tokenised.open("w", encoding="utf-8") as file:
            file.writelines(" ".join(sentence) + "\n" for sentence in corpus.iter_sentences())
        files = tuple(arguments.evaluate), tuple(arguments.treebank)
        inputs = Inputs(
            raw,
            tokenised,
            Path(directory),
            *files,
            arguments.glove_python,
            arguments.characters,
            arguments.gpt2,
        )
        measure_once = cache(lambda side: measure_side(side, inputs))  # two rows share a peer
        for row in arguments.only:
            our_side, peer, their_side = BENCHMARKS[row]
            ours = measure_once(our_side)
            print(row, format_result("embexplorer", ours), sep="\n", flush=True)
            if not arguments.alone:
                theirs = measure_once(their_side)
                print(format_result(peer, theirs), flush=True)
                if not (ours.skip_reason or theirs.skip_reason):
                    print(f"  ratio {theirs.seconds / ours.seconds:.1f}x", flush=True)


if __name__ == "__main__":
    main()

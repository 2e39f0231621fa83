"""The registry of n-gram smoothers, each of which has its own module."""

from embexplorer.language.ngram.smoothers.absolute_discounting import AbsoluteDiscounting
from embexplorer.language.ngram.smoothers.additive import Additive
from embexplorer.language.ngram.smoothers.good_turing import GoodTuring
from embexplorer.language.ngram.smoothers.jelinek_mercer import JelinekMercer
from embexplorer.language.ngram.smoothers.katz import Katz
from embexplorer.language.ngram.smoothers.kneser_ney import KneserNey
from embexplorer.language.ngram.smoothers.mle import MLE
from embexplorer.language.ngram.smoothers.modified_kneser_ney import ModifiedKneserNey
from embexplorer.language.ngram.smoothers.smoother import Smoother
from embexplorer.language.ngram.smoothers.witten_bell import WittenBell

SMOOTHERS: list[type[Smoother]] = [
    MLE,
    Additive,
    GoodTuring,
    JelinekMercer,
    Katz,
    WittenBell,
    AbsoluteDiscounting,
    KneserNey,
    ModifiedKneserNey,
]

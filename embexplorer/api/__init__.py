"""The Python API: `import embexplorer as ee`. docs/python.md has examples and a reference."""

from embexplorer.analysis.comparison import Comparison
from embexplorer.analysis.stability import stability
from embexplorer.api.files import download_model, load, load_arpa, load_project, load_vectors, save
from embexplorer.api.groups import compute_keyness, compute_trend
from embexplorer.api.maps import compute_map
from embexplorer.api.meaning import compare_usage, compute_association, find_senses, find_topics, rank_usage
from embexplorer.api.notes import InputWarning
from embexplorer.api.text import find_collocations, find_phrases, passages
from embexplorer.api.vectors import cell, evaluate, explain_search, search
from embexplorer.api.window import show
from embexplorer.core.errors import UserError
from embexplorer.core.explanation import Explanation
from embexplorer.corpus.corpus import Corpus
from embexplorer.corpus.count_table import CountTable
from embexplorer.corpus.lookup import UnknownWord
from embexplorer.corpus.reading import Reading
from embexplorer.corpus.stop_lists import STOP_LISTS
from embexplorer.language.bits_per_character import compare_language_models
from embexplorer.language.copying import find_copied_spans
from embexplorer.language.mixture import Mixture
from embexplorer.language.model import LanguageModel
from embexplorer.language.neural.method import Neural
from embexplorer.language.ngram.model import NGram
from embexplorer.language.ngram.smoothers import (
    MLE,
    AbsoluteDiscounting,
    Additive,
    GoodTuring,
    JelinekMercer,
    Katz,
    KneserNey,
    ModifiedKneserNey,
    WittenBell,
)
from embexplorer.language.sampling import Sampling
from embexplorer.language.subwords.bpe import BPE
from embexplorer.language.transformer.method import Transformer
from embexplorer.vectors.methods.counts import Counts
from embexplorer.vectors.methods.glove import GloVe
from embexplorer.vectors.methods.lsa import LSA
from embexplorer.vectors.methods.ppmi import PPMI
from embexplorer.vectors.methods.svd import SVD
from embexplorer.vectors.methods.word2vec import CBOW, SkipGram
from embexplorer.vectors.model import WordVectors
from embexplorer.workspace.splitting import part_of, train_split
from embexplorer.workspace.workspace import Workspace

__all__ = [
    "BPE",
    "CBOW",
    "LSA",
    "MLE",
    "PPMI",
    "STOP_LISTS",
    "SVD",
    "AbsoluteDiscounting",
    "Additive",
    "Comparison",
    "Corpus",
    "CountTable",
    "Counts",
    "Explanation",
    "GloVe",
    "GoodTuring",
    "InputWarning",
    "JelinekMercer",
    "Katz",
    "KneserNey",
    "LanguageModel",
    "Mixture",
    "ModifiedKneserNey",
    "NGram",
    "Neural",
    "Reading",
    "Sampling",
    "SkipGram",
    "Transformer",
    "UnknownWord",
    "UserError",
    "WittenBell",
    "WordVectors",
    "Workspace",
    "cell",
    "compare_language_models",
    "compare_usage",
    "compute_association",
    "compute_keyness",
    "compute_map",
    "compute_trend",
    "download_model",
    "evaluate",
    "explain_search",
    "find_collocations",
    "find_copied_spans",
    "find_phrases",
    "find_senses",
    "find_topics",
    "load",
    "load_arpa",
    "load_project",
    "load_vectors",
    "part_of",
    "passages",
    "rank_usage",
    "save",
    "search",
    "show",
    "stability",
    "train_split",
]

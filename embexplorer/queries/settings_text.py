"""The sentences of a methods paragraph that state the settings of a reading, a method or a smoother."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

from embexplorer.core.messages import Message, PluralMessage, join_messages
from embexplorer.core.settings import Settings, get_specs
from embexplorer.corpus.languages import LANGUAGE_TITLES
from embexplorer.corpus.stop_lists import LANGUAGE_STOP_LIST
from embexplorer.queries.base import MethodDescription
from embexplorer.queries.citations import REFERENCES_BY_NAME

_MAX_LISTED_ENTRIES = 10  # a longer word list is given by its length

# By the stable id of a method or a smoother. Each cites the works that REFERENCES_BY_NAME lists.
INTRODUCTIONS = {
    "counts": Message("Each word was represented by its counts of co-occurrence with other words."),
    "ppmi": Message(
        "Co-occurrence counts were weighted by positive pointwise mutual information "
        "(PPMI; Church & Hanks, 1990; Levy et al., 2015)."
    ),
    "svd": Message(
        "Word vectors were computed by truncated singular value decomposition (Levy et al., 2015)."
    ),
    "lsa": Message(
        "Word vectors were computed from the term-document matrix by latent semantic analysis "
        "(Deerwester et al., 1990)."
    ),
    "skipgram": Message(
        "Word vectors were trained by skip-gram (Mikolov, Chen, et al., 2013) with negative sampling "
        "(Mikolov, Sutskever, et al., 2013)."
    ),
    "cbow": Message(
        "Word vectors were trained by continuous bag of words (Mikolov, Chen, et al., 2013) with negative "
        "sampling (Mikolov, Sutskever, et al., 2013)."
    ),
    "glove": Message("Word vectors were trained by GloVe (Pennington et al., 2014)."),
    "neural": Message("A feed-forward neural language model was trained (Bengio et al., 2003)."),
    "transformer": Message("A decoder-only transformer language model was trained (Vaswani et al., 2017)."),
    "mle": Message("Probabilities were maximum-likelihood estimates, without smoothing."),
    "additive": Message("Probabilities were estimated with additive smoothing (Chen & Goodman, 1999)."),
    "good-turing": Message("Probabilities were estimated with Good-Turing smoothing (Gale & Sampson, 1995)."),
    "jelinek-mercer": Message(
        "Probabilities were estimated with Jelinek-Mercer interpolation (Chen & Goodman, 1999)."
    ),
    "katz": Message("Probabilities were estimated with Katz back-off (Chen & Goodman, 1999)."),
    "witten-bell": Message("Probabilities were estimated with Witten-Bell smoothing (Chen & Goodman, 1999)."),
    "absolute-discounting": Message(
        "Probabilities were estimated with absolute discounting (Chen & Goodman, 1999)."
    ),
    "kneser-ney": Message(
        "Probabilities were estimated with Kneser-Ney smoothing (Kneser & Ney, 1995; Chen & Goodman, 1999)."
    ),
    "modified-kneser-ney": Message(
        "Probabilities were estimated with modified Kneser-Ney smoothing "
        "(Kneser & Ney, 1995; Chen & Goodman, 1999)."
    ),
}

# By the name and value of a setting. Other values of these settings need no sentence.
_CHOICE_SENTENCES: dict[str, Mapping[object, Message]] = {
    "encoding": {},
    "documents": {
        "files": Message("Each file or table row was a document."),
        "paragraphs": Message("Each paragraph was a document."),
        "lines": Message("Each line was a document."),
    },
    "sentences": {
        "lines": Message("Sentences ended at line breaks."),
        "punctuation": Message("Sentences ended at punctuation."),
    },
    "tokens": {
        "words": Message("The text was split into words."),
        "whitespace": Message("The text was split at white space."),
        "characters": Message("The text was split into characters."),
    },
    "token_rules": {"1": Message("Tokenisation followed the rules of embexplorer 1.")},
    "keep_case": {True: Message("Letter case was preserved."), False: Message("Letter case was ignored.")},
    "keep_punctuation": {True: Message("Punctuation marks were counted as tokens.")},
    "numbers": {
        "merge": Message("All numbers were counted as one word."),
        "drop": Message("Numbers were removed."),
    },
    "chinese_script": {
        "traditional": Message("Simplified Chinese spellings were merged with Traditional ones."),
        "simplified": Message("Traditional Chinese spellings were merged with Simplified ones."),
    },
    "lemmas": {True: Message("Words were lemmatised.")},
    "remove_duplicates": {True: Message("Duplicate documents were removed.")},
    "distance_weighting": {
        "harmonic": Message("Each co-occurrence was weighted by the reciprocal of its distance."),
        "linear": Message("The weight of a co-occurrence fell linearly with its distance."),
    },
    "weighting": {
        "ppmi": Message("The decomposed matrix held positive pointwise mutual information (PPMI)."),
        "tfidf": Message("The decomposed matrix held tf-idf weights."),
        "counts": Message("The decomposed matrix held raw counts."),
    },
    "unit": {
        "words": Message("The model predicted words."),
        "characters": Message("The model predicted characters."),
        "subwords": Message("The model predicted subwords."),
    },
}


def _quote_patterns(patterns: str) -> Message:
    return join_messages([f"“{pattern}”" for pattern in patterns.splitlines() if pattern], ", ")


def _format_entries(entries: tuple[str, ...]) -> Message:
    if len(entries) > _MAX_LISTED_ENTRIES:
        return Message("a list of {length:,}", length=len(entries))
    return join_messages(entries, ", ")


def _describe_language(code: str) -> Message:
    if code == "und":
        return Message("No language-specific rules were applied.")
    return Message("The language of the text was {language}.", language=LANGUAGE_TITLES[code])


def _describe_stop_words(entries: tuple[str, ...]) -> Message:
    own_entries = tuple(entry for entry in entries if entry != LANGUAGE_STOP_LIST)
    sentences = []
    if own_entries != entries:
        sentences.append(Message("Words on the built-in stop list of the language were excluded."))
    if own_entries:
        sentences.append(
            Message("Stop words were excluded ({entries}).", entries=_format_entries(own_entries))
        )
    return join_messages(sentences)


# By the name of a setting: the sentence for its value.
_VALUE_SENTENCES: dict[str, Callable[[Any], Message]] = {
    "text_column": lambda value: Message("The text was that of the column “{value}”.", value=value),
    "sheet": lambda value: Message("The table was the sheet “{value}”.", value=value),
    "split_at": lambda value: Message("A new document began at {value}.", value=_quote_patterns(value)),
    "remove_pattern": lambda value: Message("Matches of {value} were removed.", value=_quote_patterns(value)),
    "language": _describe_language,
    "stop_words": _describe_stop_words,
    "phrases": lambda value: Message(
        "Phrases were counted as one word ({value}).", value=_format_entries(value)
    ),
    "spellings": lambda value: Message(
        "Variant spellings were merged ({value}).", value=_format_entries(value)
    ),
    "min_count": lambda value: Message(
        "Words with fewer than {value:,} occurrences had no vector.", value=value
    ),
    "window": lambda value: PluralMessage(
        "The context was {count} word on each side, within the sentence.",
        "The context was up to {count} words on each side, within the sentence.",
        value,
    ),
    "alpha": lambda value: Message("Context counts were raised to the power {value:g}.", value=value),
    "pmi_threshold": lambda value: Message(
        "Pairs with a count below {value:g} counted as unseen.", value=value
    ),
    "pmi_add": lambda value: Message("Every co-occurrence count was increased by {value:g}.", value=value),
    "dimensions": lambda value: PluralMessage(
        "The vectors had {count:,} dimension.", "The vectors had {count:,} dimensions.", value
    ),
    "power": lambda value: Message(
        "Each dimension was scaled by its singular value to the power {value:g}.", value=value
    ),
    "epochs": lambda value: PluralMessage(
        "Training was set to {count:,} epoch.", "Training was set to {count:,} epochs.", value
    ),
    "learning_rate": lambda value: Message("The learning rate was {value:g}.", value=value),
    "seed": lambda value: Message("The random seed was {value}.", value=value),
    "negatives": lambda value: Message("The number of negative samples was {value}.", value=value),
    "subsampling": lambda value: Message(
        "Frequent words were subsampled with a threshold of {value:g}.", value=value
    ),
    "threads": lambda value: PluralMessage(
        "Training used {count} thread.", "Training used {count} threads.", value
    ),
    "count_cap": lambda value: Message(
        "Counts of {value:g} or more had full weight in the loss.", value=value
    ),
    "context": lambda value: PluralMessage(
        "The context was the previous {count:,} token.",
        "The context was the previous {count:,} tokens.",
        value,
    ),
    "hidden": lambda value: Message("The size of the hidden layer was {value:,}.", value=value),
    "dropout": lambda value: Message("The dropout rate was {value:g}.", value=value),
    "decay": lambda value: Message("The weight decay was {value:g}.", value=value),
    "unk_below": lambda value: Message(
        "Tokens with fewer than {value:,} occurrences were replaced by <unk>.", value=value
    ),
    "layers": lambda value: PluralMessage(
        "The network had {count} layer.", "The network had {count} layers.", value
    ),
    "heads": lambda value: PluralMessage(
        "Each layer had {count} attention head.", "Each layer had {count} attention heads.", value
    ),
    "merges": lambda value: PluralMessage(
        "Subwords came from {count:,} merge of byte-pair encoding.",
        "Subwords came from {count:,} merges of byte-pair encoding.",
        value,
    ),
    "order": lambda value: Message("The language model was an n-gram model of order {value}.", value=value),
    "add": lambda value: Message("Every n-gram count was increased by {value:g}.", value=value),
    "discount": lambda value: Message("The discount was {value:g}.", value=value),
}
# The value at which each of these settings has no effect.
_NEUTRAL_VALUES = {
    "min_count": 1,
    "unk_below": 1,
    "alpha": 1,
    "pmi_threshold": 0,
    "pmi_add": 0,
    "subsampling": 0,
}
_PMI_SETTINGS = ("alpha", "pmi_threshold", "pmi_add")


def describe_settings(settings: Settings) -> MethodDescription:
    """Return sentences that name the method of `settings` and state each setting that has an effect."""
    nested = [getattr(settings, spec.name) for spec in get_specs(type(settings)) if spec.is_nested]
    parts = [settings, *nested]
    return MethodDescription(
        tuple(sentence for part in parts for sentence in _iter_sentences(part)),
        tuple(reference for part in parts for reference in REFERENCES_BY_NAME.get(part.name, ())),
    )


def _iter_sentences(settings: Settings) -> Iterator[Message]:
    """Yield the sentences for `settings`. A method or setting without its own sentence gets a general one."""
    if settings.name:
        yield INTRODUCTIONS.get(settings.name) or Message("The method was {title}.", title=settings.title)
    values = settings.get_values()
    for spec in sorted(get_specs(type(settings)), key=lambda spec: spec.name != "weighting"):
        value = values[spec.name]
        if spec.is_nested or not _has_effect(spec.name, values):
            continue
        if spec.name in _VALUE_SENTENCES:
            yield _VALUE_SENTENCES[spec.name](value)
        elif spec.name not in _CHOICE_SENTENCES:
            yield Message("The setting “{label}” was {value}.", label=spec.label, value=value)
        elif value in _CHOICE_SENTENCES[spec.name]:
            yield _CHOICE_SENTENCES[spec.name][value]


def _has_effect(name: str, values: Mapping[str, Any]) -> bool:
    """Return whether the setting `name` has a value among `values` that changes the result."""
    if name in _PMI_SETTINGS and values.get("weighting") == "counts":
        return False
    if name == "merges" and values.get("unit", "subwords") != "subwords":
        return False
    return values[name] not in (None, "", (), _NEUTRAL_VALUES.get(name))

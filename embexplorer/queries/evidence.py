"""Finding and describing the occurrences that an Evidence identifies."""

import numpy as np

from embexplorer.analysis.collocations import find_context_pairs
from embexplorer.core.explanation import Evidence
from embexplorer.core.messages import Message, PluralMessage
from embexplorer.corpus.concordance import Concordance, find_cooccurrences, find_sequence
from embexplorer.corpus.patterns import find_pattern
from embexplorer.language.subwords.corpus import convert_to_subwords
from embexplorer.language.tokeniser import END_TOKEN, START_TOKEN
from embexplorer.queries.cells import find_cell
from embexplorer.workspace.inputs import MatrixInputs

SHOWING_PASSAGES = Message("Showing passages")


def find_passages(matrix: MatrixInputs, evidence: Evidence) -> Concordance:
    """Return the hits of `evidence` in the corpus of `matrix`, whose window defines a co-occurrence."""
    corpus = matrix.source.require_corpus(SHOWING_PASSAGES)
    if evidence.is_characters:
        corpus = corpus.to_characters()
    elif evidence.merge_count is not None:
        # All revisions of the metadata share the cached subword corpus.
        subword_corpus = convert_to_subwords(corpus, evidence.merge_count)
        corpus = subword_corpus.replace_edited_columns(corpus.edited_columns)
    if evidence.positions is not None:
        positions = np.array(evidence.positions, np.uint32)
        hits = Concordance(corpus, positions, positions)
    elif evidence.is_cooccurrence:
        cell = find_cell(matrix, *evidence.words)
        settings = cell.settings
        hits = find_cooccurrences(
            corpus, cell.word, cell.context, settings.window, settings.effective_min_count
        )
    elif evidence.is_pattern:
        hits = find_pattern(corpus, evidence.words[0])
    else:
        lookup = corpus.create_lookup(corpus.vocabulary)
        words = [
            word if word in corpus.vocabulary else lookup.find_word(word) or word for word in evidence.words
        ]
        hits = find_sequence(corpus, words, evidence.at_sentence_start, evidence.at_sentence_end)
    if evidence.document is not None:
        hits = hits.select_documents([evidence.document])
    if evidence.documents is not None:
        hits = hits.select_documents(evidence.documents)
    if evidence.near:
        _, contexts = matrix.settings.get_vocabularies(corpus)
        context = corpus.create_lookup(contexts).require_word(evidence.near)
        hits = find_context_pairs(hits, matrix.settings, contexts.ids[context])
    return hits


def describe_evidence(matrix: MatrixInputs, evidence: Evidence) -> Message:
    """Return the quoted words of `evidence`, and the document or group that it is in, as a noun phrase."""
    words = list(evidence.words)
    context = words.pop() if evidence.is_cooccurrence else evidence.near
    if evidence.at_sentence_start:
        words.insert(0, START_TOKEN)
    if evidence.at_sentence_end:
        words.append(END_TOKEN)
    if not words and evidence.positions is not None:
        phrase = Message("the start of a document")
    elif context:
        phrase = Message("“{word}” near “{context}”", word=" ".join(words), context=context)
    else:
        phrase = Message("“{words}”", words=" ".join(words))
    name = evidence.group_name
    if evidence.document is not None:
        name = matrix.source.require_corpus(SHOWING_PASSAGES).get_document_name(evidence.document)
    return Message("{phrase} in {name}", phrase=phrase, name=name) if name else phrase


def summarise_hits(matrix: MatrixInputs, evidence: Evidence, hits: Concordance) -> tuple[Message, Message]:
    """Return the number of the `hits` of `evidence`, and the number of their documents."""
    return (
        Message("{hit_count:,} × {phrase}", hit_count=len(hits), phrase=describe_evidence(matrix, evidence)),
        PluralMessage("({count} document).", "({count:,} documents).", hits.document_count),
    )

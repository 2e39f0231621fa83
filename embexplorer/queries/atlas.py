"""The statements of neighbour recall, and the methods text, of the UMAP layout."""

from typing import NamedTuple

from embexplorer.analysis.projection import Atlas, Projection
from embexplorer.core.explanation import Explanation
from embexplorer.core.messages import Message
from embexplorer.queries import citations
from embexplorer.queries.base import MethodDescription


class RecallStatement(NamedTuple):
    """The neighbour recall of the words or of the documents: in brief, in full, and with its arithmetic."""

    summary: str
    sentence: str
    explanation: Explanation


def list_recalls(atlas: Atlas) -> list[RecallStatement]:
    """Return a statement for the words and one for the documents, where their recall was measured."""
    statements = []
    if recall := atlas.word_recall:
        summary = Message("{share:.0%} of word neighbours stay near", share=recall.value)
        sentence = Message(
            "{share:.0%} of a word's {true_count} true neighbours are among the {map_count} nearest words "
            "on the map.",
            share=recall.value,
            true_count=recall.true_count,
            map_count=recall.map_count,
        )
        statements.append(RecallStatement(summary, sentence, recall.explain(Message("word recall"))))
    if recall := atlas.document_recall:
        summary = Message("{share:.0%} of document neighbours stay near", share=recall.value)
        sentence = Message(
            "{share:.0%} of a document's {true_count} true neighbours are among the {map_count} nearest "
            "documents on the map.",
            share=recall.value,
            true_count=recall.true_count,
            map_count=recall.map_count,
        )
        statements.append(RecallStatement(summary, sentence, recall.explain(Message("document recall"))))
    return statements


def describe_umap_method(projection: Projection, atlas: Atlas) -> MethodDescription:
    """Describe the graph, the layout and the regions of `projection`, whose `atlas` is given."""
    from embexplorer.analysis.atlas import KEY_WORD_COUNT
    from embexplorer.analysis.umap import EPOCH_COUNT, NEIGHBOUR_COUNT

    sentences: list[str] = [
        Message(
            "Unit vectors were mapped by UMAP (McInnes et al., 2018), with {neighbour_count} neighbours by "
            "cosine, a = b = 1, {epoch_count} epochs and seed {seed}, starting from their principal "
            "components.",
            neighbour_count=NEIGHBOUR_COUNT,
            epoch_count=EPOCH_COUNT,
            seed=atlas.seed,
        )
    ]
    if len(projection.core_ids) and len(projection.document_coordinates):
        sentences.append(
            Message("Each document was also linked to its {count} key words.", count=KEY_WORD_COUNT)
        )
    if atlas.levels:
        sentences.append(
            Message(
                "Regions were found by Ward's clustering of the coordinates, and named by the key words of "
                "their documents, or else by their most typical frequent words."
            )
        )
    sentences += [statement.sentence for statement in list_recalls(atlas)]
    return MethodDescription(tuple(sentences), (citations.UMAP,))

"""The command that lays out words and documents on a plane."""

from argparse import Namespace
from typing import Any

from embexplorer.cli.commands.preparation import prepare_vectors
from embexplorer.cli.output import CommandOutput
from embexplorer.core.messages import translate
from embexplorer.queries.atlas import list_recalls
from embexplorer.queries.inputs import VectorInputs
from embexplorer.queries.map import MapQuery
from embexplorer.workspace.workspace import Workspace


def run_map(workspace: Workspace, arguments: Namespace) -> CommandOutput:
    """List the coordinates of the words, of the documents or of both."""
    workspace, notes = prepare_vectors(workspace, arguments)
    inputs = VectorInputs.from_workspace(workspace)
    seed = workspace.view.map.seed if arguments.map_seed is None else arguments.map_seed
    result = MapQuery.from_layout(inputs, arguments.layout, arguments.points, seed).run()
    words = [{"word": word, "x": x, "y": y} for word, (x, y) in result.words.items()]
    rows = [(x, y, word) for word, (x, y) in result.words.items()]
    documents = []
    if corpus := result.scene.corpus:
        for document, (x, y) in result.documents.items():
            name = corpus.get_document_name(document)
            documents.append({"document": document, "name": name, "x": x, "y": y})
            rows.append((x, y, translate(name)))
    data: dict[str, Any] = {"words": words, "documents": documents}
    if atlas := result.atlas:
        data["regions"] = [[region._asdict() for region in regions] for regions in atlas.levels]
        recalls = {"words": atlas.word_recall, "documents": atlas.document_recall}
        data["recall"] = {key: recall.value for key, recall in recalls.items() if recall}
        notes += [statement.sentence for statement in list_recalls(atlas)]
    text = "\n".join(f"{x:9.4f} {y:9.4f}  {name}" for x, y, name in rows)
    return CommandOutput(data, text, [*notes, *result.notes], result.iter_explanations())

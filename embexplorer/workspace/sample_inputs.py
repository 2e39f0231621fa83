"""Example inputs for the panel modes that would otherwise open with nothing to show."""

from typing import Any

from embexplorer.analysis.content_words import find_frequent_content_ids
from embexplorer.analysis.example_queries import find_known_analogy
from embexplorer.workspace.workspace import Workspace

_CANDIDATE_COUNT = 30


def fill_sample_inputs(workspace: Workspace) -> Workspace:
    """Return `workspace` with words of its own in the empty inputs of its Neighbours mode and map layout."""
    view = workspace.view
    options = view.neighbours
    needs_analogy = options.mode == "analogy" and not options.analogy.strip()
    needs_list = options.mode == "odd" and not options.word_list.strip()
    needs_search = options.mode == "documents" and not options.search_text.strip()
    needs_axis = view.map.layout == "axes" and not (view.map.left or view.map.right)
    needs_contexts = view.map.layout == "contexts" and not (view.map.x_word or view.map.y_word)
    needs_words = needs_analogy or needs_list or needs_search or needs_axis or needs_contexts
    if workspace.active_model is None or not needs_words:
        return workspace
    words = _select_words(workspace)
    if len(words) < 3:
        return workspace
    word, near_word, *_, far_word = words
    neighbours: dict[str, Any] = {}
    if needs_analogy:
        terms = find_known_analogy(workspace.vectors) or (near_word, word, far_word)
        neighbours["analogy"] = "{} - {} + {}".format(*terms)
    if needs_list:
        neighbours["word_list"] = ", ".join(dict.fromkeys([*words[:3], far_word]))
    if needs_search:
        neighbours["search_text"] = word
    poles = {"left": word, "right": far_word} if needs_axis else {}
    if needs_contexts:
        table = workspace.source and workspace.source.as_table()
        contexts = table.columns if table else words
        poles = {"x_word": contexts[0], "y_word": contexts[-1]}
    return workspace.update_view(neighbours=neighbours, map=poles)


def _select_words(workspace: Workspace) -> list[str]:
    """Return the selected word, then frequent content words from the most to the least similar to it."""
    vectors = workspace.vectors
    candidates = vectors.vocabulary.get_words(find_frequent_content_ids(vectors, _CANDIDATE_COUNT))
    selected_word = vectors.lookup.find_word(workspace.view.selection.word)
    words = [word for word in dict.fromkeys([selected_word, *candidates]) if word and vectors[word].any()]
    return words[:1] + sorted(words[1:], key=lambda word: -vectors.similarity(words[0], word))

"""Conversion of a stored project tree from any older format version to the current one.

There is one function for each version step, so the reader knows only the current version. A migration
describes two frozen formats: it uses literals, never names from the rest of the package. Its input is not
validated yet, so it leaves the detailed checks to the reader.
"""

import re
from collections.abc import Callable
from typing import Any

import numpy as np

from embexplorer.core.messages import Message
from embexplorer.core.validation import report_damage

FORMAT_VERSION = 2

Tree = dict[str, Any]


def migrate_tree(tree: Tree) -> Tree:
    """Convert `tree`, a result of `read_container`, to FORMAT_VERSION in place, and return it."""
    for version in range(tree["version"], FORMAT_VERSION):
        MIGRATIONS[version](tree)
        tree["version"] = version + 1
    return tree


def _migrate_version_1_to_2(tree: Tree) -> None:
    """Add type ids, the typed-text marker, `left_out`, split membership and language-model ids.

    Notes and reasons need no change, because a plain string is a valid serialised message.
    """
    with report_damage(Message("corpus")):
        _upgrade_source(tree["source"])
        if tree["source"] is not None and tree["source"]["type"] == "corpus":
            texts = tree["source"]["texts"]
            texts["typed"] = texts["name"] == "Typed text" and not tree["origin"]
    with report_damage(Message("held-out text")):
        _upgrade_source(tree["held_out"])
    with report_damage(Message("test text")):
        _upgrade_source(tree["test_text"])
    with report_damage(Message("list of models")):
        _add_split_membership(tree["models"], tree["parts"])
        for model in tree["models"]:
            model["bootstrap"] = None
            rules = [model["rule"]] if model["rule"] else []
            model["filter"] = {"rules": rules, "excluded": np.zeros(0, np.int64)}
            if model["network"] is not None:
                model["network"]["type"] = "neural"
        ids_by_title = _identify_language_files(tree["language_files"])
    with report_damage(Message("part of the corpus")):
        tree["parts"] = [{"documents": _find_part_documents(part, tree["source"])} for part in tree["parts"]]
        tree["filter"] = None
    tree["pretrained"] = []
    with report_damage(Message("reading settings")):
        _select_version_1_token_rules(tree)
    with report_damage(Message("view")):
        view = tree["view"]
        if view.get("predictor") in ids_by_title:
            view["predictor"] = ids_by_title[view["predictor"]]


def _select_version_1_token_rules(tree: Tree) -> None:
    """Make every corpus and language model of `tree` tokenise queries as its own text was tokenised."""
    networks = [model["network"] for model in tree["models"] if model["network"] is not None]
    owners = [tree["source"], tree["held_out"], tree["test_text"]]
    owners += [language_model["about"] for language_model in [*networks, *tree["language_files"]]]
    for owner in owners:
        if owner is not None and "reading" in owner:
            owner["reading"]["token_rules"] = "1"


def _upgrade_source(source: Tree | None) -> None:
    """Add the type id to a version-1 `source` and, for a corpus, the keys that version 2 requires."""
    if source is None:
        return
    if "texts" not in source:
        source["type"] = "count_table"
        return
    source["type"] = "corpus"
    source["texts"] |= {"typed": False, "sheets": [], "cleaning": ["", ""]}
    source["edited_columns"] = []
    _add_left_out(source, source["texts"])


def _find_part_documents(part: Tree, corpus: Tree) -> np.ndarray:
    """Return the indices in `corpus` of the documents of `part`, which version 1 stored as tokens."""
    indices = {offset: index for index, offset in enumerate(_get_document_offsets(corpus).tolist())}
    return np.array([indices.get(offset, -1) for offset in _get_document_offsets(part).tolist()], np.int64)


def _get_document_offsets(corpus: Tree) -> np.ndarray:
    # Out-of-range indices are clipped here, and reported by the reader.
    return corpus["spans"][:, 0].take(corpus["document_bounds"][:-1], mode="clip")


def _add_left_out(corpus: Tree, texts: Tree) -> None:
    """If `corpus` lacks `left_out`, which was optional, list each of `texts` that gave no document."""
    if "left_out" in corpus:
        return
    document_offsets = _get_document_offsets(corpus)
    used_indices = set((np.searchsorted(texts["bounds"], document_offsets, side="right") - 1).tolist())
    corpus["left_out"] = [
        [name, "It has no words."] for index, name in enumerate(texts["names"]) if index not in used_indices
    ]


def _add_split_membership(models: list[Tree], parts: list[Tree]) -> None:
    """Set `split` on each of `models`. Version 1 implied a split by four consecutive entries."""
    roles = ("first", "second", "random_first", "random_second")
    for model in models:
        model["split"] = None
    for start in range(len(models)):
        group = models[start : start + len(roles)]
        if _is_split(group, parts):
            for model, role in zip(group, roles, strict=True):
                model["split"] = {"id": start, "role": role}


def _is_split(group: list[Tree], parts: list[Tree]) -> bool:
    """Return whether `group` is two rule-based parts followed by two random parts of the same total size."""
    if [bool(model["rule"]) for model in group] != [True, True, False, False]:
        return False
    if any(model["part"] is None for model in group):
        return False
    token_counts = [len(parts[model["part"]]["ids"]) for model in group]
    return sum(token_counts[:2]) == sum(token_counts[2:])


def _identify_language_files(language_files: list[Tree]) -> dict[str, str]:
    """Add a type id and a unique name to each of `language_files`; map their titles to their model ids."""
    ids_by_title: dict[str, str] = {}
    for language_file in language_files:
        title = language_file["about"]["title"]
        name = re.sub(r", \d+-gram$", "", title)  # a file's title was its name and its order
        if f"file:{name}" in ids_by_title.values():
            name = title
        language_file["type"] = "backoff"
        language_file["name"] = name
        ids_by_title[title] = f"file:{name}"
    return ids_by_title


# MIGRATIONS[n] converts a tree from version n to version n + 1, in place.
MIGRATIONS: dict[int, Callable[[Tree], None]] = {1: _migrate_version_1_to_2}

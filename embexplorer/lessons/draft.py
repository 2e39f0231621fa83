"""A lesson that is being edited, and its file."""

import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self

from embexplorer.core.messages import Message
from embexplorer.corpus.io.files import read_paths
from embexplorer.corpus.reading import Reading
from embexplorer.lessons.capture import TomlTable
from embexplorer.lessons.embedded import EMBEDDED_PREFIX, EmbeddedCorpus, serialise_content
from embexplorer.lessons.lesson import Step, parse_lesson, parse_setup, parse_step, read_lesson_data
from embexplorer.lessons.validation import prefix_errors
from embexplorer.storage.atomic import write_atomically
from embexplorer.workspace.examples import EXAMPLE_PREFIX

_SETUP_KEYS = ("corpus", "reading", "part", "method", "ngram")
_TEXT_KEYS = ("title", "text", "try", "answer")


@dataclass(frozen=True, eq=False)
class LessonDraft:
    """The tables of a lesson. No step inherits from another, so they can be reordered and removed freely."""

    title: str
    steps: tuple[TomlTable, ...] = ()
    corpora: Mapping[str, EmbeddedCorpus] = field(default_factory=dict)  # by a step's value of "corpus"
    is_modified: bool = False

    @classmethod
    def from_file(cls, path: Path) -> Self:
        """Read the lesson at `path`, and embed the corpus files that it names."""
        data = read_lesson_data(path)
        lesson = parse_lesson(data, path)
        draft = cls(lesson.title)
        inherited: TomlTable = {}
        for table, step in zip(data["step"], lesson.steps, strict=True):
            if table.get("corpus"):
                inherited = {}
            inherited |= {
                key: table[key] for key in _SETUP_KEYS if key in table and (table[key] or key != "corpus")
            }
            corpus_table = None
            if step.setup.embedded is not None:
                corpus_table = step.setup.embedded.table
            elif not step.setup.corpus.startswith(EXAMPLE_PREFIX):
                with prefix_errors(step.location):
                    content = read_paths([Path(step.setup.corpus)], Reading.from_json(step.setup.reading))
                corpus_table = serialise_content(content)
            draft = draft.add_step(table | inherited, corpus_table)
        return replace(draft, is_modified=False)

    def add_step(self, table: TomlTable, corpus_table: TomlTable | None) -> Self:
        """Return a copy with the step `table` appended. `corpus_table` is its corpus, if that is embedded."""
        draft, corpus_keys = self._embed_corpus(corpus_table)
        return draft._set_steps([*self.steps, table | corpus_keys])

    def replace_view(self, index: int, table: TomlTable, corpus_table: TomlTable | None) -> Self:
        """Return a copy whose step `index` keeps its texts, with the set-up and view of `table`."""
        draft, corpus_keys = self._embed_corpus(corpus_table)
        retained = {key: value for key, value in self.steps[index].items() if key not in _SETUP_KEYS}
        return draft._replace_step(index, retained | table | corpus_keys)

    def set_text(self, index: int, key: str, text: str) -> Self:
        """Return a copy with `text` under `key` in step `index`."""
        return self._replace_step(index, self.steps[index] | {key: text})

    def move_step(self, index: int, new_index: int) -> Self:
        """Return a copy with step `index` moved to `new_index`."""
        steps = list(self.steps)
        steps.insert(new_index, steps.pop(index))
        return self._set_steps(steps)

    def remove_step(self, index: int) -> Self:
        """Return a copy without step `index`."""
        return self._set_steps([*self.steps[:index], *self.steps[index + 1 :]])

    def parse_step(self, index: int) -> Step:
        """Return step `index`, whose texts may still be empty. Raises UserError if it is invalid."""
        location = Message("Step {number}", number=index + 1)
        table = {"title": "", "text": ""} | self.steps[index]
        with prefix_errors(location):
            return parse_step(location, table, parse_setup(table, None, Path(), self.corpora))

    def save_file(self, path: Path) -> None:
        """Validate the lesson, and write it to `path` with the corpora that its steps use."""
        import tomli_w

        steps = [_order_keys(step) for step in self.steps]
        data: TomlTable = {"title": self.title, "step": steps}
        names = {step["corpus"] for step in steps}
        corpora = {
            name.removeprefix(EMBEDDED_PREFIX): corpus.table
            for name, corpus in self.corpora.items()
            if name in names
        }
        if corpora:
            data["corpora"] = corpora
        content = tomli_w.dumps(data, multiline_strings=True)
        parse_lesson(tomllib.loads(content), path)
        with write_atomically(path) as file:
            file.write(content.encode())

    def _embed_corpus(self, table: TomlTable | None) -> tuple[Self, TomlTable]:
        """Return a draft that holds the corpus `table`, and the step key that names it."""
        if table is None:
            return self, {}
        for name, corpus in self.corpora.items():
            if corpus.table == table:
                return self, {"corpus": name}
        name = f"corpus-{len(self.corpora) + 1}"
        corpora = {**self.corpora, EMBEDDED_PREFIX + name: EmbeddedCorpus.parse(name, table)}
        return replace(self, corpora=corpora), {"corpus": EMBEDDED_PREFIX + name}

    def _replace_step(self, index: int, table: TomlTable) -> Self:
        return self._set_steps([*self.steps[:index], table, *self.steps[index + 1 :]])

    def _set_steps(self, steps: list[TomlTable]) -> Self:
        return replace(self, steps=tuple(steps), is_modified=True)


def _order_keys(step: TomlTable) -> TomlTable:
    """Return `step` with its texts first, and without empty keys. An empty "ngram" resets an example's."""
    keys = dict.fromkeys([*_TEXT_KEYS, *step])
    return {key: step[key] for key in keys if step.get(key) or (key == "ngram" and key in step)}

"""Update the catalogues in resources/translations from the source, and list what they lack.

python scripts/translations.py            update every catalogue
python scripts/translations.py --add sv   start the catalogue of another language
"""

import argparse
import ast
import re
import string
import sys
import tomllib
from collections.abc import Iterator
from pathlib import Path

import polib

ROOT = Path(__file__).resolve().parent.parent
CATALOGUE_DIRECTORY = ROOT / "resources" / "translations"

_TEMPLATE_COUNTS = {"Message": 1, "tr": 1, "PluralMessage": 2}  # the leading arguments that are templates
_TITLED_RESOURCES = ("corpora/examples.toml", "word-lists/association.toml")
_PERCENT_FIELD = re.compile(r"%(?:\(\w+\))?[sr]")  # in argparse's messages


def extract_messages() -> dict[str, polib.POEntry]:
    """Return an untranslated entry for each template in the package, by template."""
    entries: dict[str, polib.POEntry] = {}
    for path, templates in _iter_templates():
        entry = entries.setdefault(templates[0], polib.POEntry(msgid=templates[0]))
        if len(templates) == 2:
            entry.msgid_plural = templates[1]
        occurrence = (path.relative_to(ROOT).as_posix().removeprefix("embexplorer/"), "")
        if occurrence not in entry.occurrences:
            entry.occurrences.append(occurrence)
    return entries


def _iter_templates() -> Iterator[tuple[Path, list[str]]]:
    for path in sorted((ROOT / "embexplorer").rglob("*.py")):
        nodes = ast.walk(ast.parse(path.read_text(encoding="utf-8")))
        calls = [node for node in nodes if isinstance(node, ast.Call)]
        for call in sorted(calls, key=lambda call: (call.lineno, call.col_offset)):
            arguments = call.args[: _TEMPLATE_COUNTS.get(getattr(call.func, "id", ""), 0)]
            templates = [argument.value for argument in arguments if isinstance(argument, ast.Constant)]
            if templates and templates[0]:
                yield path, templates
    for name in _TITLED_RESOURCES:
        path = ROOT / "resources" / name
        for table in tomllib.loads(path.read_text(encoding="utf-8")).values():
            for item in table if isinstance(table, list) else [table]:
                yield from ((path, [item[key]]) for key in ("title", "credit") if key in item)


def update_catalogue(catalogue: polib.POFile) -> None:
    """Give `catalogue` exactly the package's messages, keeping the translations that it has."""
    plural_count = int(re.findall(r"nplurals=(\d+)", catalogue.metadata["Plural-Forms"])[0])
    previous_entries = {entry.msgid: entry for entry in catalogue}
    catalogue.clear()
    for template, entry in extract_messages().items():
        previous = previous_entries.get(template, entry)
        entry.flags = previous.flags
        entry.tcomment = previous.tcomment
        if entry.msgid_plural:
            forms = previous.msgstr_plural
            entry.msgstr_plural = {index: forms.get(index, previous.msgstr) for index in range(plural_count)}
        else:
            entry.msgstr = previous.msgstr or previous.msgstr_plural.get(0, "")
        catalogue.append(entry)


def find_problems(catalogue: polib.POFile) -> list[str]:
    """Describe each message that `catalogue` lacks, or translates with other placeholders."""
    translated_entries = {entry.msgid: entry for entry in catalogue.translated_entries()}
    problems = []
    for template, source in extract_messages().items():
        entry = translated_entries.get(template)
        if entry is None or bool(entry.msgid_plural) != bool(source.msgid_plural):
            problems.append(f"untranslated: {template!r}")
            continue
        expected = [_find_placeholders(text) for text in (template, source.msgid_plural) if text]
        for translation in entry.msgstr_plural.values() or [entry.msgstr]:
            if _find_placeholders(translation) not in expected:
                problems.append(f"different placeholders: {template!r} and {translation!r}")
    return problems


def _find_placeholders(template: str) -> set[object]:
    fields = {tuple(field) for _, *field in string.Formatter().parse(template) if field[0] is not None}
    return {*fields, *_PERCENT_FIELD.findall(template)}


def _create_catalogue(language: str) -> None:
    from babel.messages.plurals import get_plural

    catalogue = polib.POFile()
    catalogue.metadata = {
        "Language": language,
        "Content-Type": "text/plain; charset=UTF-8",
        "Plural-Forms": get_plural(language).plural_forms,
    }
    catalogue.save(str(CATALOGUE_DIRECTORY / f"{language}.po"))


def main() -> int:
    """Update the catalogues, and return 1 if any is incomplete."""
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--add", metavar="CODE", help="a language code, such as sv or pt_BR")
    language = parser.parse_args().add
    if language and not (CATALOGUE_DIRECTORY / f"{language}.po").exists():
        _create_catalogue(language)
    problems = []
    for path in sorted(CATALOGUE_DIRECTORY.glob("*.po")):
        catalogue = polib.pofile(str(path), wrapwidth=0)
        update_catalogue(catalogue)
        catalogue.save(newline="\n")
        problems += [f"{path.name}: {problem}" for problem in find_problems(catalogue)]
    print("\n".join(problems) or "Every message is translated.")
    return 1 if problems else 0


if __name__ == "__main__":
    sys.exit(main())

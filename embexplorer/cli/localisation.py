"""The command line's interface language, and the translation of argparse's help and errors."""

import argparse
import textwrap
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from embexplorer.core.messages import Message, get_language, translate
from embexplorer.core.translations import ENGLISH, find_system_language, list_languages

LANGUAGE_FLAG = "--interface-language"

_ARGPARSE_MESSAGES = {
    message: message
    for message in (
        Message("usage: "),
        Message("options"),
        Message("positional arguments"),
        Message("show this help message and exit"),
        Message("show program's version number and exit"),
        Message("argument %(argument_name)s: %(message)s"),
        Message("the following arguments are required: %s"),
        Message("unrecognized arguments: %s"),
        Message("invalid choice: %(value)r (choose from %(choices)s)"),
        Message("invalid %(type)s value: %(value)r"),
        Message("expected one argument"),
    )
}


def add_language_flag(parser: argparse.ArgumentParser) -> None:
    """Add --interface-language to `parser`."""
    parser.add_argument(
        LANGUAGE_FLAG,
        choices=list_languages(),
        help=Message("the language of text for people (the system's); translations are model-written"),
    )


def find_language(argv: Sequence[str]) -> str:
    """Return the language that `argv` selects, or else the system's. The full parser reports a bad value."""
    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    parser.add_argument(LANGUAGE_FLAG, nargs="?")
    language = parser.parse_known_args(argv)[0].interface_language
    return language if language in list_languages() else find_system_language()


@contextmanager
def translate_argparse() -> Iterator[None]:
    """Make argparse use this program's catalogue. It has no parameter for that, only its gettext alias."""
    namespace = vars(argparse)
    previous_function = namespace["_"]
    namespace["_"] = lambda text: translate(_ARGPARSE_MESSAGES[text]) if text in _ARGPARSE_MESSAGES else text
    try:
        yield
    finally:
        namespace["_"] = previous_function


class TranslatingFormatter(argparse.RawDescriptionHelpFormatter):
    """Translates each argument's help, and wraps it by terminal cells, since Chinese characters take two."""

    def _get_help_string(self, action: argparse.Action) -> str:
        return translate(action.help or "")

    def _split_lines(self, text: str, width: int) -> list[str]:
        if get_language() == ENGLISH:  # without importing rich
            return textwrap.wrap(text, width)
        from rich.console import Console
        from rich.text import Text

        return [line.plain.rstrip() for line in Text(text).wrap(Console(), width)]

"""Parsing of the command line."""

import argparse
import difflib
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NoReturn

from embexplorer import __version__
from embexplorer.cli.commands.registry import COMMANDS
from embexplorer.cli.localisation import TranslatingFormatter, add_language_flag, translate_argparse
from embexplorer.core.errors import UserError
from embexplorer.core.messages import Message, tr, translate

_SOURCE_HELP = Message(
    "a corpus (file, directory or archive), count table, project, vector or ARPA file, model directory, "
    "example:NAME or pretrained:NAME"
)


class _Parser(argparse.ArgumentParser):
    """A parser that raises UserError instead of exiting."""

    def __init__(self, command_name: str, **options: Any) -> None:
        super().__init__(
            f"embexplorer {command_name}".strip(),
            allow_abbrev=False,
            formatter_class=TranslatingFormatter,
            **options,
        )
        self.set_defaults(command=command_name)
        add_language_flag(self)

    def error(self, message: str) -> NoReturn:
        reason = message[0].upper() + message[1:]
        raise UserError(Message("{reason}. See: {command} --help", reason=reason, command=self.prog))


@translate_argparse()
def parse_arguments(argv: Sequence[str], can_omit_settings: bool = False) -> argparse.Namespace:
    """Parse `argv`. The result's `command` is "" if the window is to open.

    With `can_omit_settings`, the result for a window without flags has no settings, which import numpy.
    """
    command_name = argv[0] if argv and argv[0] in COMMANDS else ""
    parser = _create_command_parser(command_name) if command_name else _create_window_parser()
    # The overview does not list the settings, and declaring them imports numpy.
    is_overview = not command_name and bool({"-h", "--help", "--version"} & set(argv))
    is_plain_window = not command_name and not any(argument.startswith("-") for argument in argv)
    omits_settings = is_overview or (can_omit_settings and is_plain_window)
    if not omits_settings and (not command_name or COMMANDS[command_name].has_source):
        from embexplorer.cli.flags import add_setting_flags

        add_setting_flags(parser)
    arguments = parser.parse_intermixed_args(argv[1:] if command_name else argv)
    if not command_name and arguments.source:
        _require_source(arguments.source[0])
    return arguments


def _create_window_parser() -> _Parser:
    command_list = "\n".join(
        f"  {name:<13}{translate(command.summary)}" for name, command in COMMANDS.items()
    )
    parser = _Parser(
        "",
        usage="embexplorer [SOURCE ...] [options]\n       embexplorer COMMAND SOURCE ... [options]",
        description=tr("See how text becomes numbers. Without a command, the window opens."),
        epilog=tr(
            "commands:\n{commands}\n\nThe window takes the same settings as the commands. "
            "To list them: embexplorer train --help",
            commands=command_list,
        ),
    )
    parser.add_argument("source", metavar="SOURCE", nargs="*", help=_SOURCE_HELP)
    parser.add_argument(
        "--screenshot", metavar="F.png", type=Path, help=Message("save a picture of the window and exit")
    )
    parser.add_argument("--lesson", metavar="NAME", default="", help=Message("start this lesson"))
    parser.add_argument(
        "--handout", metavar="F.pdf", type=Path, help=Message("save the lesson as a PDF file and exit")
    )
    parser.add_argument(
        "--handout-type",
        choices=("slides", "exercises", "answers"),
        help=Message("what --handout saves (slides)"),
    )
    parser.add_argument("--version", action="version", version=f"embexplorer {__version__}")
    return parser


def _create_command_parser(name: str) -> _Parser:
    command = COMMANDS[name]
    usage_prefix = "%(prog)s SOURCE" if command.has_source else "%(prog)s"
    usage = " ".join([usage_prefix, *map(str.upper, command.arguments), "[options]"])
    parser = _Parser(name, description=tr("{summary}.", summary=command.summary), usage=usage)
    if command.has_source:
        parser.add_argument(
            "source", metavar="SOURCE", nargs=1 if command.arguments else "+", help=_SOURCE_HELP
        )
    for declaration, help_text in command.arguments.items():
        argument = declaration.strip("[.]")
        value_count = {f"{argument}...": "+", f"[{argument}...]": "*"}.get(declaration)
        parser.add_argument(argument, metavar=argument.upper(), nargs=value_count, help=help_text)
    for option in command.options:
        parser.add_argument(*option.flags, **option.keywords)
    if name == "train":
        parser.set_defaults(explain=False)
    elif command.has_source:
        parser.add_argument("--explain", action="store_true", help=Message("add the arithmetic"))
    if command.has_limit:
        parser.add_argument(
            "-k", metavar="N", type=_parse_limit, default=10, help=Message("how many to list (10); 0 for all")
        )
    parser.add_argument("--json", action="store_true", help=Message("print JSON"))
    return parser


def _parse_limit(text: str) -> int:
    if not text.isdecimal():
        raise argparse.ArgumentTypeError(tr("give a whole number, or 0 for all, not {text!r}", text=text))
    return int(text)


def _require_source(name: str) -> None:
    """Raise a UserError unless `name` is a source, so that a mistyped command does not open a window."""
    if name.startswith(("example:", "pretrained:")) or os.path.lexists(os.path.expanduser(name)):  # noqa: PTH111
        return
    if similar_commands := difflib.get_close_matches(name, COMMANDS, 1):
        remedy = Message("Did you mean: embexplorer {command}", command=similar_commands[0])
    else:
        remedy = Message("See: embexplorer --help")
    raise UserError(
        Message("There is no command, file or directory named {name}. {remedy}", name=name, remedy=remedy)
    )

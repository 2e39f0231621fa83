"""Writing to the standard streams. Names come from users' files, so control characters are escaped."""

import errno
import os
import sys
from contextlib import suppress

from embexplorer.core.control_characters import escape_control_characters
from embexplorer.core.errors import UserError
from embexplorer.core.messages import Message


def write_output(text: str) -> None:
    """Write and flush `text` to standard output. Any OSError but a broken pipe is raised as a UserError."""
    try:
        print(escape_control_characters(text), end="", flush=True)
    except OSError as error:
        with suppress(OSError):  # or Python would report the error again when it flushes at exit
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if isinstance(error, BrokenPipeError):
            raise
        if sys.platform == "win32" and error.errno == errno.EINVAL:  # its error for a closed pipe
            raise BrokenPipeError from error
        raise UserError(Message("Cannot write the output: {reason}.", reason=error.strerror)) from error


def write_notice(text: str) -> None:
    """Write `text` as a line to standard error, if that is writable."""
    with suppress(OSError):
        print(escape_control_characters(text), file=sys.stderr)

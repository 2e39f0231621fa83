"""Exceptions that do not indicate a bug."""

from embexplorer.core.control_characters import escape_control_characters


class UserError(ValueError):
    """Invalid input or settings. `message` names the cause and the remedy."""

    def __init__(self, message: str) -> None:
        super().__init__(message)
        self.message = message

    def __str__(self) -> str:
        return escape_control_characters(self.message)  # a traceback prints it to a terminal


class InsufficientText(UserError):
    """A corpus lacks a word, or is too small for a vector. Pretrained vectors are a remedy."""


class Cancelled(BaseException):
    """The user cancelled the job. It is not an Exception, so `except Exception` cannot suppress it."""

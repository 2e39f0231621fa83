"""Access to the parts of a zip-based document: .docx, .odt or .epub."""

import io
import zipfile
from typing import Any

from embexplorer.core import progress
from embexplorer.core.errors import UserError
from embexplorer.core.memory import format_size
from embexplorer.core.messages import Message
from embexplorer.corpus.io.readers.markup import parse_xml

MAX_MARKUP_BYTES = 100_000_000  # an element tree needs up to 20 times the size of its markup


class Package:
    """The zip container `data`, from which at most MAX_MARKUP_BYTES are extracted."""

    def __init__(self, data: bytes) -> None:
        self._archive = zipfile.ZipFile(io.BytesIO(data))
        self._byte_count = 0
        self.part_names = set(self._archive.namelist())

    def read_part(self, name: str) -> bytes:
        """Return the content of the part `name`. Raises KeyError if it is missing."""
        progress.check_cancelled()
        member = self._archive.getinfo(name)
        self._byte_count += member.file_size
        if self._byte_count > MAX_MARKUP_BYTES:
            raise UserError(
                Message(
                    "It holds more than {max_size} of markup, which is the limit. Save it as plain text.",
                    max_size=format_size(MAX_MARKUP_BYTES),
                )
            )
        if member.flag_bits & 1:
            raise UserError(Message("It is protected by a password. Save a copy without one."))
        with self._archive.open(member) as stream:
            return stream.read(member.file_size)

    def parse_part(self, name: str) -> Any:
        """Return the root element of the XML part `name`."""
        return parse_xml(self.read_part(name))

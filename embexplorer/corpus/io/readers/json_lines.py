"""The reader for JSON Lines."""

import json

from embexplorer.core.messages import Message
from embexplorer.corpus.count_table import CountTable
from embexplorer.corpus.io.input_file import InputFile
from embexplorer.corpus.io.readers.json import DECODER, build_record_texts, read_json
from embexplorer.corpus.text_buffer import Text


def read_json_lines(file: InputFile) -> list[Text] | CountTable:
    """Parse one record from each line of `file`, skipping invalid lines.

    A file that has only one line, or mostly invalid lines, is parsed as a JSON document instead.
    """
    records = []
    errors = []
    for line_number, line in enumerate(file.iter_lines(), 1):
        try:
            if record_text := line.strip().removesuffix(","):
                records.append(DECODER.decode(record_text))
        except json.JSONDecodeError as error:
            errors.append((line_number, error.msg))
    if len(errors) > len(records) or len(records) + len(errors) == 1:
        return read_json(file)
    for line_number, details in errors:
        location = Message("{name}, line {number:,}", name=file.name, number=line_number)
        file.log.add_skipped(location, Message("It is not valid JSON: {details}.", details=details))
    return build_record_texts(file, records)

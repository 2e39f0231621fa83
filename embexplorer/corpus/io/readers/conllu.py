"""The reader for CoNLL-U treebanks."""

from embexplorer.core.errors import UserError
from embexplorer.core.messages import Message
from embexplorer.corpus.io.input_file import InputFile
from embexplorer.corpus.text_buffer import Text

_COLUMN_COUNT = 10


def read_conllu(file: InputFile) -> Text:
    """Return the surface text of `file` with one sentence on each line.

    `# newdoc` starts a paragraph, which is a document if the file is opened alone.
    """
    segments = []
    last_merged_id = 0  # the last word of the current multiword token, such as "du" for "de le"
    separator = ""
    for line_number, line in enumerate(file.iter_lines(), 1):
        columns = line.strip().split("\t")
        first_id, _, last_id = columns[0].partition("-")
        if line.startswith("# newdoc"):
            separator = "\n\n"
        elif not line.strip():
            separator = separator if "\n" in separator else "\n"
            last_merged_id = 0
        elif line.startswith("#") or "." in first_id:  # a comment or an empty node
            continue
        elif len(columns) < _COLUMN_COUNT or not (first_id + last_id).isdecimal():
            raise UserError(
                Message(
                    "Line {number:,} is not a CoNLL-U word with 10 tab-separated columns.", number=line_number
                )
            )
        elif int(first_id) > last_merged_id:
            last_merged_id = int(last_id or 0)
            segments += [separator, columns[1]]
            separator = "" if "SpaceAfter=No" in columns[_COLUMN_COUNT - 1] else " "
    return Text(file.name, "".join(segments).strip())

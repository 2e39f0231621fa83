"""The reader for Jupyter notebooks."""

import json

from embexplorer.corpus.io.input_file import InputFile
from embexplorer.corpus.io.readers.markdown import parse_markdown
from embexplorer.corpus.text_buffer import Text


def read_notebook(file: InputFile) -> Text:
    """Return the prose in the Markdown cells of `file`, without code or output."""
    cells = json.loads(file.read_text())["cells"]
    sources = ("".join(cell["source"]) for cell in cells if cell["cell_type"] == "markdown")
    return Text(file.name, b"\n\n".join(parse_markdown(file.name, source).to_utf8() for source in sources))

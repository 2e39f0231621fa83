"""The reader for Rich Text Format."""

import re

from embexplorer.core import progress
from embexplorer.core.errors import UserError
from embexplorer.core.messages import Message
from embexplorer.corpus.io.input_file import InputFile
from embexplorer.corpus.text_buffer import Text

_NON_ASCII_PATTERN = re.compile(rb"[\x80-\xff]")
_TOKEN_PATTERN = re.compile(r"\{(?:\\\*)?\\footnote\b|\\[a-zA-Z]+-?\d* ?|\\'..|\\.|[{}]|[^\\{}]+", re.DOTALL)
_VISIBILITY_BY_CONTROL_WORD = {"\\v": False, "\\v1": False, "\\v0": True, "\\plain": True}


def read_rtf(file: InputFile) -> Text:
    """Return the visible paragraphs of `file`, followed by its footnotes."""
    from striprtf.striprtf import rtf_to_text

    # As escapes, 8-bit bytes are decoded with the code page that the file declares.
    source = _NON_ASCII_PATTERN.sub(lambda match: b"\\'%x" % match[0][0], file.data).decode()
    if (start := source.find("{\\rtf")) < 0:
        raise ValueError("the RTF header is missing")
    try:
        text = rtf_to_text(_select_visible_source(file, source[start:]))
    except UnicodeError as error:
        raise UserError(
            Message("Its text is not valid in the encoding that it declares. Save it as .docx.")
        ) from error
    text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")  # joins surrogate pairs
    return Text(file.name, "\n\n".join(filter(None, map(str.strip, text.split("\n")))))


def _select_visible_source(file: InputFile, source: str) -> str:
    """Return `source` with its footnotes last, where striprtf reads them, and without hidden text."""
    body: list[str] = []
    footnotes: list[str] = []
    output = body
    is_visible = True
    has_hidden_text = False
    enclosing_states = []
    for match in _TOKEN_PATTERN.finditer(source):
        token = match[0]
        if token[0] == "{":
            progress.check_cancelled()
            enclosing_states.append((output, is_visible))
            if token != "{":
                output = footnotes
                token = "\\par {"
            output.append(token)
        elif token == "}":
            if len(enclosing_states) == 1:
                break
            output.append(token)
            output, is_visible = enclosing_states.pop()
        else:
            is_visible = _VISIBILITY_BY_CONTROL_WORD.get(token.rstrip(), is_visible)
            has_hidden_text = has_hidden_text or not is_visible
            output.append(token if is_visible else "{}")
    else:
        raise EOFError("the closing brace is missing")
    if has_hidden_text:
        file.add_note(Message("hidden text was left out."))
    return "".join([*body, *footnotes, "}"])

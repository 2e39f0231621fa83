"""The reader for email messages and MIME web archives."""

from dataclasses import replace
from typing import Any

from embexplorer.core.errors import UserError
from embexplorer.core.messages import Message
from embexplorer.corpus.io.decoding import replace_surrogates
from embexplorer.corpus.io.input_file import InputFile
from embexplorer.corpus.io.readers.html import read_html
from embexplorer.corpus.io.readers.plain_text import read_plain_text
from embexplorer.corpus.text_buffer import Text

# Mail programs declare these for text in a superset.
_SUPERSETS = {"us-ascii": "", "gb2312": "gb18030", "big5": "cp950", "iso-8859-1": "windows-1252"}


def read_email(file: InputFile) -> Text:
    """Return the body of the message `file`, with its subject, sender and date as metadata."""
    from email import message_from_bytes, policy

    message: Any = message_from_bytes(file.data.removeprefix(b"\xef\xbb\xbf").lstrip(), policy=policy.default)
    body = message.get_body(("plain", "html"))
    if body is None or not message.keys():
        raise UserError(Message("It is not an email message with a text body."))
    for attachment in message.iter_attachments():
        if name := attachment.get_filename():
            reason = Message("It is an attachment. Save it as a file to read it.")
            file.log.add_skipped(f"{file.name}/{replace_surrogates(name)}", reason)
    charset = body.get_content_charset("")
    reading = replace(file.reading, encoding=file.reading.encoding or _SUPERSETS.get(charset, charset))
    read_body = read_html if body.get_content_subtype() == "html" else read_plain_text
    text = read_body(replace(file, data=body.get_payload(decode=True), reading=reading))
    headers = {name: message[name] for name in ("subject", "from", "date")}
    return text._replace(
        metadata={name: replace_surrogates(value) for name, value in headers.items() if value}
    )

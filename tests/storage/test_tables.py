import gettext

import numpy as np

from embexplorer.core import messages
from embexplorer.core.messages import Message
from embexplorer.storage.tables import Table, format_clipboard_text, write_csv


def test_csv_has_byte_order_mark_quoting_and_empty_undefined_cells(tmp_path):
    table = Table(["word", "n"], [["貓", np.float32(0.1)], ['a, "b"', None], ["c", float("nan")]])
    write_csv(table, tmp_path / "a.csv")
    assert (tmp_path / "a.csv").read_bytes().decode() == '\ufeffword,n\r\n貓,0.1\r\n"a, ""b""",\r\nc,\r\n'


def test_formulas_are_escaped_and_negative_numbers_are_not():
    table = Table(["=a", "<b>x</b>"], [["=1+1", -0.5], ["@name", "-1e-3"], [" +cmd", "-1+1"]])
    assert format_clipboard_text(table) == "'=a\t<b>x</b>\n'=1+1\t-0.5\n'@name\t-1e-3\n' +cmd\t'-1+1\n"


def test_messages_are_translated_and_user_text_is_not():
    class UpperCaseCatalogue(gettext.NullTranslations):
        def gettext(self, message):
            return message.upper()

    messages.set_catalogue(UpperCaseCatalogue())
    try:
        text = format_clipboard_text(Table([Message("Word")], [["cat"], [Message("Total")]]))
    finally:
        messages.set_catalogue(None)
    assert text == "WORD\ncat\nTOTAL\n"

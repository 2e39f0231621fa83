"""Stray bytes in Chinese encodings, and stray end tags in deep HTML. The sample text is model-written."""

import pytest

TRADITIONAL = "渡輪每天清晨從港口出發，海鷗跟著船飛到對岸的小島。島上的居民靠捕魚為生，氣溫是30°C。\n"
SIMPLIFIED = "渡轮每天清晨从港口出发，海鸥跟着船飞到对岸的小岛。岛上的居民靠捕鱼为生，气温是30°C。\n"


@pytest.mark.parametrize(
    ("text", "encoding"), [(TRADITIONAL, "cp950"), (SIMPLIFIED, "gb18030")], ids=["big5", "gbk"]
)
@pytest.mark.parametrize("is_encoding_given", [False, True])
def test_stray_byte_that_decodes_is_reported(text, encoding, is_encoding_given, read_bytes):
    settings = {"encoding": encoding} if is_encoding_given else {}
    clean_data = (text * 20 + "鑫淼和氪K都是罕用字。\n").encode(encoding)
    assert read_bytes("clean.txt", clean_data, **settings).notes == ()
    data = clean_data + b"\xb0" + (text[13:24] + "A\n").encode(encoding)
    garbled_line = data.decode(encoding).splitlines()[-1]
    (note,) = read_bytes("damaged.txt", data, **settings).notes
    assert "a stray or missing byte" in note
    assert note.split("“")[1].split("”")[0] in garbled_line


def test_stray_end_tags_in_deep_markup_leave_text_unchanged(read_bytes):
    content = (
        "one</span> <div hidden><!-- </div> --><script>'</div>'</script>two</div>three</i> <p>four</P>five"
    )
    shallow_text = read_bytes("shallow.html", "<div>" * 5 + content).data
    assert shallow_text.split() == [b"one", b"three", b"four", b"five"]
    assert read_bytes("deep.html", "<div>" * 5000 + content + "</b>" * 5000).data == shallow_text

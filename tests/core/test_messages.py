import copy
import gettext
import json

import numpy as np
import pytest

from embexplorer.core import messages
from embexplorer.core.messages import (
    Message,
    PluralMessage,
    deserialise_message,
    join_messages,
    serialise_message,
    translate,
)

TRANSLATIONS = {"{count:,} word in {source}.": "{source}有 {count:,} 個詞。", "the corpus": "語料庫"}


class Catalogue(gettext.NullTranslations):
    def gettext(self, message):
        return TRANSLATIONS.get(message, message)

    def ngettext(self, singular, plural, count):
        return TRANSLATIONS.get(singular, singular if count == 1 else plural)


@pytest.fixture
def chinese_catalogue():
    messages.set_catalogue(Catalogue())
    yield
    messages.set_catalogue(None)


def describe_size(count):
    singular = "{count:,} word in {source}."
    return PluralMessage(singular, "{count:,} words in {source}.", count, source=Message("the corpus"))


def test_message_is_its_english_text():
    assert [describe_size(1), describe_size(1200)] == ["1 word in the corpus.", "1,200 words in the corpus."]
    assert json.dumps(Message("“{word}”", word="{x}"), ensure_ascii=False) == '"“{x}”"'


def test_translation_covers_arguments_and_joined_parts_but_not_plain_strings(chinese_catalogue):
    message = join_messages([describe_size(2), "", "the corpus"])
    assert translate(message) == translate(copy.deepcopy(message)) == "語料庫有 2 個詞。the corpus"


def test_stored_message_can_still_be_translated(chinese_catalogue):
    message = join_messages([describe_size(np.int64(1200)), "plain"])
    restored = deserialise_message(json.loads(json.dumps(serialise_message(message))))
    assert restored == message
    assert translate(restored) == "語料庫有 1,200 個詞。plain"


def test_stored_template_is_never_formatted(chinese_catalogue):
    restored = deserialise_message({"text": "shown", "template": "{x.__class__}", "arguments": {"x": 1}})
    assert translate(restored) == "shown"


def test_no_space_follows_a_chinese_sentence(chinese_catalogue):
    joined = join_messages([describe_size(1), "Plain.", describe_size(2)])
    assert translate(joined) == "語料庫有 1 個詞。Plain. 語料庫有 2 個詞。"

"""Write resources/corpora/workers.txt and workers-zh.txt, by filling model-written templates at random.

The subject's occupation decides the object, five tokens later. The tokens between them are independent of
both, so a model must generalise across contexts to predict the object.
"""

import random
from pathlib import Path
from typing import NamedTuple

CORPORA_DIRECTORY = Path(__file__).parents[1] / "resources" / "corpora"
SENTENCE_COUNT = 1000


class Grammar(NamedTuple):
    """A sentence template, an optional ending, and space-separated alternatives for their fields."""

    template: str
    ending: str
    full_stop: str
    modifiers: dict[str, str]
    occupations: list[tuple[str, str, str]]  # subjects, objects, workplace


GRAMMARS = {
    "workers.txt": Grammar(
        "The {subject} {adverb} {verb} a {adjective} {object}",
        " for the {workplace}",
        ".",
        {
            "adverb": "often always never rarely usually sometimes really also",
            "verb": "needs wants buys finds brings chooses",
            "adjective": "new good cheap small large simple better different",
        },
        [
            ("chef cook baker", "pan pot bowl", "kitchen"),
            ("teacher tutor professor", "book pen map", "classroom"),
            ("doctor nurse dentist", "mask needle bandage", "clinic"),
            ("farmer gardener shepherd", "spade bucket rake", "field"),
            ("singer pianist drummer", "song microphone speaker", "concert"),
            ("painter artist designer", "brush canvas pencil", "studio"),
        ],
    ),
    "workers-zh.txt": Grammar(
        "{subject}{adverb}{verb}{adjective}的{object}",
        "，然後回到{workplace}",
        "。",
        {
            "adverb": "今天 昨天 早上 下午 晚上 常常 偶爾 終於",
            "verb": "購買 挑選 找到 帶來 檢查 整理",
            "adjective": "全新 便宜 昂貴 普通 特別 好用 乾淨 漂亮",
        },
        [
            ("廚師 主廚 麵包師", "鍋子 菜刀 盤子", "廚房"),
            ("老師 教授 助教", "課本 粉筆 地圖", "教室"),
            ("醫師 護理師 牙醫", "口罩 針筒 繃帶", "診所"),
            ("農夫 園丁 果農", "鋤頭 水桶 鐮刀", "農場"),
            ("歌手 樂手 鼓手", "樂譜 麥克風 喇叭", "舞台"),
            ("畫家 藝術家 設計師", "畫筆 畫布 顏料", "畫室"),
        ],
    ),
}


def generate_sentence(grammar: Grammar, generator: random.Random) -> str:
    """Return one sentence of `grammar`. Half of the sentences have its ending."""
    occupation = zip(("subject", "object", "workplace"), generator.choice(grammar.occupations), strict=True)
    fields = {**grammar.modifiers, **dict(occupation)}
    template = grammar.template + generator.choice(["", grammar.ending]) + grammar.full_stop
    return template.format(**{name: generator.choice(words.split()) for name, words in fields.items()})


def main() -> None:
    """Write each grammar's file."""
    for file_name, grammar in GRAMMARS.items():
        generator = random.Random(0)
        lines = [generate_sentence(grammar, generator) + "\n" for _ in range(SENTENCE_COUNT)]
        (CORPORA_DIRECTORY / file_name).write_text("".join(lines), encoding="utf-8")


if __name__ == "__main__":
    main()

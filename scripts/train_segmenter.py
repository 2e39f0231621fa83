"""Build resources/segmenter/chinese.npz, the model of Chinese word breaks.

    python scripts/train_segmenter.py TREEBANK_TEXT JIEBA_DICTIONARY

TREEBANK_TEXT (which may be .xz) has one sentence on each line, with spaces between words: the FORM column of
UD_Chinese-GSD (dev), UD_Chinese-PUD and UD_Chinese-HK. JIEBA_DICTIONARY is dict.txt of jieba 0.42.1.

The treebanks split names and affixes, and disagree with each other. `convert_sentence` first rewrites them
towards Taiwan's segmentation standard (CNS 14366), whose words are closer to what a reader looks up.
"""

import argparse
import lzma
import re
import unicodedata
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np
import scipy.optimize
import scipy.sparse
import scipy.special
from icu4py.breakers import WordBreaker
from opencc import OpenCC

from embexplorer.core.arrays import compute_bounds
from embexplorer.corpus.tokenising.chinese import (
    COST_SCALE,
    FEATURE_COUNT,
    MAX_WORD_LENGTH,
    WEIGHT_COUNT,
    ChineseSegmenter,
)

OUTPUT_PATH = Path(__file__).parents[1] / "resources" / "segmenter" / "chinese.npz"
SENTENCES_PATH = Path(__file__).with_name("segmenter_sentences.txt")  # model-written, in that standard
SENTENCE_REPEATS = 3
L2_PENALTY = 1.0
MIN_COMMON_COUNT = 100  # in the dictionary
WEIGHT_SCALE = 256
NAME_TAGS = ("nr", "nrt", "nrfg", "ns")
NAME_VARIANT_COUNT = 4  # copies of each name's context, with a generated name in its position

HAN_RUN = re.compile("[\u3400-\u9fff〇]+")
SIMPLIFIER = OpenCC("tw2s")


def build_character_ids() -> np.ndarray:
    """Return the id of each code point: that of its Simplified form if it is Han, and otherwise 0."""
    ids = np.zeros(0x10001, np.uint16)
    for code_point in range(0x2E80, 0xFB00):
        character = unicodedata.normalize("NFKC", chr(code_point))
        if len(character) == 1 and HAN_RUN.match(character):
            simplified = SIMPLIFIER.convert(character)
            ids[code_point] = ord(simplified if HAN_RUN.fullmatch(simplified) else character)
    ids[[ord(character) for character in "妳牠祂"]] = [ord(character) for character in "你它他"]
    return ids[ids[ids]] * (ids > 0)


CHARACTER_IDS = build_character_ids()
FOLDING = {code_point: int(folded) for code_point, folded in enumerate(CHARACTER_IDS) if folded}


def fold_text(text: str) -> str:
    """Return `text` with each Han character replaced by the character of its id."""
    return text.translate(FOLDING)


# The roles of characters. The first two are also read by position in the features.
FOREIGN = fold_text(
    "阿埃艾愛安昂奧澳巴芭白拜班邦保堡鮑貝本比彼畢賓波玻伯勃博卜布采策查察柴茨慈達戴黛丹當道德登鄧迪狄底蒂帝第丁東杜敦頓"
    "多朵俄厄鄂恩爾耳伐法凡梵范菲斐費芬佛夫弗芙福傅富蓋甘岡高戈哥格葛根貢古瓜圭果哈海罕韓漢豪荷赫黑亨洪侯胡華懷霍基吉"
    "及加迦嘉賈簡傑捷金津居喀卡凱坎康考柯科可克肯孔寇庫夸奎昆拉喇萊來賴蘭藍朗勞勒樂雷蕾黎里理禮李利力歷立莉麗連蓮烈列"
    "林琳隆龍盧魯露路倫輪羅蘿洛呂略馬瑪麥邁曼芒茅梅美門蒙孟米密彌敏明摩莫墨默姆穆慕木拿那納娜奈乃南瑙內嫩尼妮涅寧紐努"
    "諾歐帕派潘龐培佩彭蓬皮匹坡泊珀普浦齊奇琪契恰喬切欽琴瓊丘邱冉讓熱茹瑞若撒薩塞賽桑瑟森沙莎珊尚紹舍申聖施詩什史士舒"
    "斯思絲松蘇索所塔泰坦湯唐陶特騰滕提鐵廷汀通透圖吐土托脫陀妥瓦萬旺威韋維薇衛溫文翁沃渥烏伍武西希錫悉席夏仙香蕭肖謝"
    "歇辛欣休修敘遜雅亞延揚耶葉伊依宜以因英尤猶約扎札澤贊詹芝治朱珠茲卓佐祖裘魏柏曲鳩娃婭侖崙谷拓也芮葆妲黛"
)
SURNAMES = fold_text(
    "陳林黃張李王吳劉蔡楊許鄭謝洪郭邱曾廖賴徐周葉蘇莊呂江何蕭羅高潘簡朱鍾游彭詹胡施沈余盧梁趙顏柯翁魏孫戴范方宋鄧杜傅"
    "侯曹薛丁卓阮馬董温溫唐藍石蔣古紀姚連馮歐程湯田康姜白汪鄒尤巫黎涂龔嚴韓袁金童陸夏柳邵錢伍倪于譚駱熊任甘秦顧毛章史"
    "官萬俞雷粘饒闕凌崔尹孔辛武辜陶段龍韋葛池孟褚殷麥賀賈莫文管關向包丘梅華郝習聶喬"
)
NUMERALS = fold_text("〇零一二三四五六七八九十百千萬億兩幾廿")
DETERMINERS = fold_text("這那哪每各某該此")
CLASSIFIERS = fold_text(
    "個位名種次件張條隻本項家座場份篇部台輛架艘顆粒塊片段句首封間所棟層批群雙對套類歲天年週元杯碗瓶支枝根頭匹棵朵幅門"
    "堂節章頁筆屆届任代期步聲遍趟番股道口"
)
SUFFIXES = fold_text(
    "者性化家員人們式度率力感型界業學論觀派族語文話史法權制品物器機車站場館院廠所局署部處會黨軍隊團市縣省州區鎮鄉村島山"
    "河湖海港路街線系科室廳店社國洲賽獎節費量期類級師生長官商病症劑石圈群層面點體區帶書片劇曲歌舞畫王帝寺宮城灣江橋園"
)
PARTICLES = fold_text(
    "的了著是在和與及或也都就才又再還很太不沒被把將讓我你他她它嗎呢吧啊等之而但並從向對給到有要會能"
)
LOCALISERS = fold_text("上下中內裡外前後時間")
VERBS = fold_text("吃喝買賣看聽寫讀養餵洗穿騎煮抓追咬愛玩畫唱喂帶拿找送")
ROLES = (FOREIGN, SURNAMES, NUMERALS, DETERMINERS, CLASSIFIERS, SUFFIXES, PARTICLES, LOCALISERS)

# Function words that the treebanks split at times, and sequences that they join at times.
JOINED_WORDS = set(
    fold_text(
        "是否 不會 不能 不要 不用 不到 不再 不過 不同 不少 不斷 不錯 不必 不可 沒有 還有 還是 只是 "
        "只有 只要 可是 但是 而是 或是 成為 作為 認為 因為 為了 除了 以為 其中 之後 之前 之間 之一 "
        "之中 之下 之上 之外 以上 以下 以後 以前 以來 這些 那些 一些 這樣 那樣 這裡 那裡 哪裡 這麼 "
        "那麼 看到 得到 受到 找到 達到 感到 回到 來到 遇到 提到 想到 聽到 收到 做到 直到 遭到 見到 "
        "帶來 擁有 具有 所有 隨著 接著 意味著 為什麼 很多 有些 有的 有關 來自 來說 一起 一樣 一直 "
    ).split()
)
DATE_PATTERN = re.compile(f"[{NUMERALS}]{{1,3}}[月日]|[{NUMERALS}]{{4}}年")
SPLIT_PATTERN = re.compile(
    f"([{DETERMINERS}]|(?!十分|一度)[{NUMERALS}]{{1,3}}|第[{NUMERALS}]+)([{CLASSIFIERS}])(?<!.{{4}}年)"
    + fold_text("|([都也不這那才更正則並卻又])(是)|([我你他她它])(的)|(很|最)([大好高小少])|(這|那|每)(一)")
)


class Lexicon:
    """The frequency and the part of speech of each word of jieba's dictionary, by its folded spelling."""

    def __init__(self, path: Path) -> None:
        self.counts: Counter[str] = Counter()
        self.tags: dict[str, str] = {}
        rows = [line.split() for line in path.read_text(encoding="utf-8").splitlines()]
        for word, count, tag in sorted(rows, key=lambda row: int(row[1])):
            max_length = MAX_WORD_LENGTH if tag in NAME_TAGS else 4
            if HAN_RUN.fullmatch(word) and len(word) <= max_length:
                self.counts[fold_text(word)] += int(count)
                self.tags[fold_text(word)] = tag
        for word in list(filter(self.is_verb_phrase, self.counts)):
            del self.counts[word]
            del self.tags[word]

    def is_verb_phrase(self, word: str) -> bool:
        """Return whether the entry `word` is rare, and is only a common verb and its object, as 喝牛奶 is."""
        is_rare = self.counts[word] < MIN_COMMON_COUNT
        has_object = self.tags.get(word[1:]) == "n" and self.counts[word[1:]] >= MIN_COMMON_COUNT
        return word[0] in VERBS and is_rare and has_object


def build_untrained_model(lexicon: Lexicon) -> ChineseSegmenter:
    """Return a model that has the tables for `lexicon`, and no weights."""
    words = sorted(lexicon.counts)
    counts = np.array([lexicon.counts[word] for word in words])
    tag_ids = {tag: tag_id for tag_id, tag in enumerate(sorted(set(lexicon.tags.values())), 1)}
    word_traits = np.zeros((len(words) + 1, 2), np.uint8)
    word_traits[:-1, 0] = np.round(-COST_SCALE * np.log(counts / counts.sum()))
    word_traits[:-1, 1] = [tag_ids[lexicon.tags[word]] for word in words]
    return ChineseSegmenter(
        CHARACTER_IDS,
        compute_character_traits(lexicon),
        encode_text("".join(words)).astype(np.uint16),
        np.array([len(word) for word in words], np.uint8),
        word_traits,
        np.zeros(WEIGHT_COUNT, np.int16),
    )


def compute_character_traits(lexicon: Lexicon) -> np.ndarray:
    """Return each character's roles, and how often it is a word, a suffix and part of a given name."""
    traits = np.zeros((0x10000, 4), np.uint8)
    for bit, characters in enumerate(ROLES):
        traits[encode_text(characters), 0] |= 1 << bit
    uses, words, free_uses, suffix_uses, name_uses = np.zeros((5, 0x10000))
    for word, count in lexicon.counts.items():
        for character in word:
            uses[ord(character)] += count
            words[ord(character)] += 1
        if len(word) == 1:
            free_uses[ord(word)] = count
        elif is_chinese_name(word, lexicon):
            name_uses[encode_text(word[1:])] += 1
        elif len(word) == 3 and lexicon.counts[word[:2]] > 20:
            suffix_uses[ord(word[2])] += 1
    traits[:, 1] = np.digitize(free_uses / (uses + 20), [0.01, 0.05, 0.12, 0.25, 0.5])
    traits[:, 2] = np.digitize(suffix_uses / (words + 20), [0.01, 0.04, 0.1, 0.2, 0.35])
    traits[:, 3] = np.digitize(name_uses / (words + 5), [0.01, 0.04, 0.12, 0.3])
    return traits


def is_chinese_name(word: str, lexicon: Lexicon) -> bool:
    """Return whether the folded `word` is listed as a surname followed by a given name of two characters."""
    return len(word) == 3 and word[0] in SURNAMES and lexicon.tags.get(word) in ("nr", "nrfg")


def is_icu_word(text: str) -> bool:
    """Return whether ICU leaves `text` whole."""
    return len(list(WordBreaker(text, "zh"))) == 1


def is_one_word(left: str, right: str, lexicon: Lexicon) -> bool:
    """Return whether the adjacent treebank tokens `left` and `right` are one word in the standard."""
    word = fold_text(left + right)
    first = word[: len(left)]
    second = word[len(left) :]
    if not HAN_RUN.fullmatch(word) or SPLIT_PATTERN.fullmatch(word):
        return False
    if word in JOINED_WORDS or second == "们":
        return True
    if DATE_PATTERN.fullmatch(word) or (len(first) > 1 and second in ("主义", "学家")):
        return True
    is_listed = word in lexicon.counts
    if second in ("于", "为") and len(first) == 1:
        return is_listed and first not in PARTICLES
    if first in PARTICLES or first in DETERMINERS or first[-1] in NUMERALS:
        return False
    if len(first) == 1 and len(second) == 2 and first in SURNAMES:
        is_given_name = lexicon.counts[second] < 20 or lexicon.tags[second] in NAME_TAGS
        if is_given_name or is_chinese_name(word, lexicon):
            return True
    if len(second) > 1:
        return len(word) == 3 and is_listed and (first in "副总大小老非反" or is_icu_word(left + right))
    if len(first) == 1:
        is_content = second not in PARTICLES and second not in LOCALISERS
        return is_content and is_listed and (is_icu_word(left + right) or first in SURNAMES)
    if second in PARTICLES and second != "会":
        return False
    is_nominal = lexicon.tags.get(first, "n")[0] in "nvajb"
    if second in SUFFIXES and is_nominal and len(first) <= 3:
        return is_listed or second not in "人会所" or lexicon.tags.get(first) == "ns"
    return len(word) == 3 and is_listed and second not in LOCALISERS and is_icu_word(left + right)


def convert_sentence(tokens: list[str], lexicon: Lexicon) -> list[str]:
    """Return `tokens` with names and affixes joined, and with determiners split from classifiers."""
    words: list[str] = []
    for token in tokens:
        if words and is_one_word(words[-1], token, lexicon):
            words[-1] += token
        elif match := SPLIT_PATTERN.fullmatch(fold_text(token)):
            length = len(next(filter(None, match.groups())))
            words += [token[:length], token[length:]]
        else:
            words.append(token)
    return words


def generate_name_contexts(sentences: list[list[str]], lexicon: Lexicon) -> list[list[str]]:
    """Return the contexts of the names in `sentences`, each around a name recombined from listed ones."""
    generator = np.random.default_rng(0)
    chinese_names = [word for word in lexicon.counts if is_chinese_name(word, lexicon)]
    foreign_names = [word for word, tag in lexicon.tags.items() if tag in NAME_TAGS and is_foreign(word)]
    traditionaliser = OpenCC("s2tw")

    def select_name(names: list[str]) -> str:
        return names[generator.integers(len(names))]

    contexts = []
    for words in sentences:
        for index, word in enumerate(map(fold_text, words)):
            is_name = lexicon.tags.get(word, "nr") in NAME_TAGS
            for _ in range(NAME_VARIANT_COUNT):
                if is_name and is_foreign(word):
                    name = (
                        select_name(foreign_names)[: generator.integers(1, 5)]
                        + select_name(foreign_names)[-generator.integers(1, 4) :]
                    )
                elif is_name and len(word) == 3 and word[0] in SURNAMES and word[2] not in SUFFIXES:
                    name = "".join(select_name(chinese_names)[position] for position in range(3))
                else:
                    break
                before = words[max(index - 2, 0) : index]
                contexts.append([*before, traditionaliser.convert(name), *words[index + 1 : index + 3]])
    return contexts


def is_foreign(word: str) -> bool:
    """Return whether the folded `word` has at least three characters, all of them used in transliteration."""
    return len(word) >= 3 and all(character in FOREIGN for character in word)


def encode_text(text: str) -> np.ndarray:
    """Return the code points of `text`."""
    return np.frombuffer(text.encode("utf-32-le"), np.uint32)


def build_examples(model: ChineseSegmenter, sentences: list[list[str]]) -> tuple[np.ndarray, np.ndarray]:
    """Return the features of each gap in `sentences`, and whether it is a break."""
    words = [word for sentence in sentences for word in [*sentence, " "]]
    text = re.sub("[^\u3400-\u9fff〇]", " ", "".join(words))
    icu_breaks = compute_bounds(np.fromiter(map(len, WordBreaker(text, "zh")), np.int64))
    gaps, features = model.extract_features(encode_text(text), icu_breaks)
    return features, np.isin(gaps, np.cumsum([len(word) for word in words]))


def fit_weights(features: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Return the quantised weights of an L2-regularised logistic regression."""
    used_indices, columns = np.unique(features.ravel(), return_inverse=True)
    row_bounds = np.arange(0, features.size + 1, FEATURE_COUNT)
    matrix = scipy.sparse.csr_array((np.ones(features.size), columns, row_bounds))

    def compute_loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        scores = matrix @ weights
        loss = np.logaddexp(0, np.where(labels, -scores, scores)).sum() + L2_PENALTY * (weights**2).sum() / 2
        return loss, (scipy.special.expit(scores) - labels) @ matrix + L2_PENALTY * weights

    initial_weights = np.zeros(len(used_indices))
    result = scipy.optimize.minimize(
        compute_loss, initial_weights, jac=True, method="L-BFGS-B", options={"maxiter": 80, "maxcor": 5}
    )
    weights = np.zeros(WEIGHT_COUNT, np.int16)
    weights[used_indices] = np.round(WEIGHT_SCALE * result.x)
    return weights


def main() -> None:
    """Train the model and save it."""
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("treebank_text", type=Path)
    parser.add_argument("jieba_dictionary", type=Path)
    arguments = parser.parse_args()
    lexicon = Lexicon(arguments.jieba_dictionary)
    open_file = lzma.open if arguments.treebank_text.suffix == ".xz" else open
    with open_file(arguments.treebank_text, "rt", encoding="utf-8") as file:
        sentences = [convert_sentence(line.split(), lexicon) for line in file]
    sentences += SENTENCE_REPEATS * list(map(str.split, SENTENCES_PATH.read_text("utf-8").splitlines()))
    model = build_untrained_model(lexicon)
    examples = build_examples(model, sentences + generate_name_contexts(sentences, lexicon))
    model = replace(model, weights=fit_weights(*examples))
    np.savez_compressed(OUTPUT_PATH, **vars(model))
    print(f"{len(sentences):,} sentences, {len(lexicon.counts):,} words: wrote {OUTPUT_PATH}")


if __name__ == "__main__":
    main()

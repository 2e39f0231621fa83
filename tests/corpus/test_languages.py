"""Language detection, each language's rules, lemmas and Chinese words. The sample texts are model-written."""

import json
import random

import pytest

import embexplorer as ee
from embexplorer.analysis.content_words import get_content_mask
from embexplorer.cli.main import main
from embexplorer.core.errors import UserError
from embexplorer.corpus.concordance import find_sequence
from embexplorer.corpus.corpus import Corpus
from embexplorer.corpus.language_detection import detect_language
from embexplorer.corpus.languages import LANGUAGE_TITLES, get_language_rules
from embexplorer.corpus.preview import preview_documents
from embexplorer.corpus.reading import Reading
from embexplorer.corpus.stop_lists import get_stop_list
from embexplorer.corpus.tokenising.pipeline import tokenise_sentences, tokenise_words
from embexplorer.workspace.loading import fill_default_view, read_language_model
from embexplorer.workspace.model_entry import ModelEntry
from embexplorer.workspace.workspace import Workspace

SAMPLES = {
    "ar": "ذهب الولد إلى المدرسة في الصباح، وكان الجو جميلا على الرغم من المطر الذي سقط في الليل.",
    "bg": "Котката спи на прозореца, защото там е топло и тя не иска да излиза от къщата.",
    "ca": "El gat dorm a la finestra perquè hi fa calor, i els nens no volen sortir amb aquest temps.",
    "cs": "Kočka spí na okně, protože je tam teplo, a děti se už nechtějí vracet do školy, když prší.",
    "da": "Katten sover i vinduet, fordi der er varmt, og børnene vil ikke gå ud af huset efter noget.",
    "de": "Die Katze schläft am Fenster, weil es dort warm ist und sie nicht in den Garten will.",
    "el": "Η γάτα κοιμάται στο παράθυρο.",
    "en": "The cat sleeps by the window because it is warm there.",
    "es": "El gato duerme en la ventana porque hace calor y los niños no quieren salir de la casa.",
    "fa": "گربه کنار پنجره می‌خوابد چون آنجا گرم است و بچه‌ها از خانه به باغ نمی‌روند که بازی کنند.",
    "fi": "Kissa nukkuu ikkunalla, koska siellä on lämmintä ja se ei halua mennä ulos, kun sataa.",
    "fr": "Le chat dort sur la fenêtre parce qu'il y fait chaud et que les enfants ne sont pas là.",
    "he": "החתול ישן ליד החלון.",
    "hi": "बिल्ली खिड़की पर सो रही है क्योंकि वहाँ धूप है और बच्चे घर में नहीं हैं।",
    "hu": "A macska az ablakban alszik, mert ott meleg van, és nem akar kimenni, hogy egy kicsit játsszon.",
    "id": "Kucing itu tidur di jendela karena di sana hangat dan anak-anak tidak bisa keluar dari rumah.",
    "it": "Il gatto dorme sulla finestra perché fa caldo e i bambini non vogliono uscire di casa.",
    "ja": "猫は窓のそばで寝ています。",
    "ko": "고양이가 창가에서 자고 있다.",
    "lt": "Katė miega ant palangės, nes ten yra šilta, ir vaikai nenori eiti iš namų į kiemą, kai lyja.",
    "nl": "De kat slaapt bij het raam, omdat het daar warm is en de kinderen niet naar buiten willen.",
    "pl": "Kot śpi na oknie, ponieważ jest tam ciepło, a dzieci nie chcą się bawić, gdy pada deszcz.",
    "pt": "O gato dorme na janela porque está calor e as crianças não querem sair de casa com os pais.",
    "ro": "Pisica doarme la fereastră pentru că este cald și copiii nu vor să iasă din casă.",
    "ru": "Кошка спит на окне, потому что там тепло и она не хочет выходить из дома, когда идёт дождь.",
    "sv": "Katten sover i fönstret eftersom det är varmt där och barnen inte vill gå ut för att leka.",
    "th": "แมวนอนอยู่ข้างหน้าต่าง",
    "tr": "Kedi pencerede uyuyor çünkü orası çok sıcak ve çocuklar bu havada dışarı çıkmak istemiyor.",
    "uk": "Кішка спить на вікні, тому що там тепло і вона не хоче виходити з дому, коли йде дощ.",
    "vi": "Con mèo đang ngủ bên cửa sổ vì ở đó rất ấm và những đứa trẻ không muốn ra ngoài.",
    "zh": "那隻貓在 Debian 的窗邊睡覺。",
    "und": "w1 w2 w3 zork blip 42",
}


def format_tokens(text, language=None, **settings):
    """Return the tokens of `text` separated by spaces, with " | " between sentences."""
    return " | ".join(map(" ".join, tokenise_sentences(text, Reading(language=language, **settings))))


@pytest.mark.parametrize("language", SAMPLES)
def test_language_is_detected(language):
    assert detect_language(SAMPLES[language].encode()) == language


def test_detection_samples_the_whole_text():
    assert detect_language((SAMPLES["en"] * 400 + SAMPLES["de"] * 4000).encode()) == "de"


def test_every_language_has_a_stop_list_and_valid_rules():
    for language in LANGUAGE_TITLES:
        assert len(get_stop_list(language)) > 30
        assert get_stop_list(language).isdisjoint(get_language_rules(language).content_words)


def test_given_language_overrides_detection_and_is_saved(tmp_path):
    detected = Corpus.from_texts(SAMPLES["fr"])
    assert (detected.reading.language, detected.unresolved_reading.language) == ("fr", None)
    (tmp_path / "text.txt").write_text(SAMPLES["fr"], encoding="utf-8")
    assert (
        main(["train", str(tmp_path / "text.txt"), "--language", "sv", "-o", str(tmp_path / "a.embx")]) == 0
    )
    corpus = ee.load_project(tmp_path / "a.embx").opened
    assert corpus.unresolved_reading.language == corpus.vocabulary.language == "sv"
    assert "qu'il" in corpus.vocabulary


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        ("fr", "L'abeille, l’abeille d'aujourd'hui qu'il a", "l' abeille l' abeille d' aujourd'hui qu' il a"),
        ("fr", "don't quelqu'un 'l' a", "don't quelqu'un l a"),
        ("it", "dell'ape un'ape", "dell' ape un' ape"),
        ("ca", "l'abella col·lecció", "l' abella col·lecció"),
        ("en", "d'Artagnan don't", "d'artagnan don't"),
        ("tr", "İnek inek Işık ışık KIRMIZI", "inek inek ışık ışık kırmızı"),
        ("en", "İstanbul Ink", "istanbul ink"),
        ("de", "Am 7. April gab es z. B. Mehl bzw. Brot. Gut", "am 7 april gab es z b mehl bzw brot | gut"),
        ("de", "Am 3. Tag auf Seite 12. Dann 1990. Ende", "am 3 tag auf seite 12 | dann 1990 | ende"),
        ("de", "Müller*innen, Bäcker:innen: alle", "müller*innen bäcker:innen alle"),
        ("sv", "EU:s mål, t.ex. fred. Vi ses sen. Bra", "eu:s mål t ex fred | vi ses sen | bra"),
        ("ru", "А. С. Пушкин, см. за́мок. Всё", "а с пушкин см замок | всё"),
        ("he", 'שָׁלוֹם שלום צה"ל צה״ל', 'שלום שלום צה"ל צה"ל'),
        ("ar", "كَتَبَ كتـــب؟ نعم", "كتب كتب | نعم"),
        ("hy", "Ինչո՞ւ ոչ։ Այո", "ինչու ոչ | այո"),
        ("el", "Τι; Ναι\u037e Όχι", "τι | ναι | όχι"),
        ("und", "ሰላም፧ ደህና ᱚᱞ᱾ ᱪᱤᱠᱤ", "ሰላም | ደህና ᱚᱞ | ᱪᱤᱠᱤ"),
        ("en", "new_york dog_NN _very_ a__b", "new_york dog_nn very a b"),
        ("zh", "山羊_Na 自然_語言", "山羊_na 自然_語言"),
        ("en", "rain😭😍😍#tag 👍🏽 👨‍👩‍👧 🇫🇷🇩🇪 ❤️ ❤ → ★", "rain 😭 😍 😍 #tag 👍🏽 👨‍👩‍👧 🇫🇷 🇩🇪 ❤️ ❤️"),
    ],
)
def test_language_rules_split_words_and_sentences(language, text, expected):
    assert format_tokens(text, language) == expected


def test_emoji_is_one_character_and_can_be_queried():
    assert format_tokens("a👨‍👩‍👧", tokens="characters") == "a 👨‍👩‍👧"
    corpus = Corpus.from_texts(["tea ❤️", "😍🔥"])
    assert corpus.document_count == 2
    assert corpus.create_lookup(corpus.vocabulary).require_word("❤") == "❤️"


def test_version_1_rules_give_the_earlier_tokens():
    assert format_tokens("L'abeille a_b 😍 瓊斯", "fr", token_rules="1") == "l'abeille a b 瓊 斯"
    assert format_tokens("Am 7. April", "de", token_rules="1") == "am 7 | april"


def test_arpa_file_without_token_rules_uses_version_1(tmp_path):
    path = tmp_path / "model.arpa"
    ee.save(path, ee.NGram(order=2).fit(Corpus.from_texts("a b\nb a")))
    assert read_language_model(path).reading.token_rules == "2"
    content = path.read_text(encoding="utf-8").replace('"token_rules": "2", ', "")
    path.write_text(content, encoding="utf-8")
    assert [token.token for token in read_language_model(path).score("a_b").tokens] == ["a", "b", "</s>"]


def test_arpa_word_with_optional_marks_is_matched_as_listed(tmp_path):
    path = tmp_path / "model.arpa"
    content = "\\data\\\nngram 1=4\n\n\\1-grams:\n-99 <s>\n-1 </s>\n-3 <unk>\n-0.5 كَتَبَ\n\n\\end\\\n"
    path.write_text(content, encoding="utf-8")
    assert read_language_model(path).score("كَتَبَ").log10 == pytest.approx(-1.5)


def test_small_corpus_opens_on_a_content_word():
    workspace = Workspace.from_source(Corpus.from_texts([SAMPLES["de"], "Die Maus, die Katze."]))
    vectors = ee.Counts().fit(workspace.opened)
    assert (
        fill_default_view(workspace.add_model(ModelEntry("Counts", vectors))).view.selection.word == "katze"
    )


def test_preview_uses_the_language_of_the_whole_corpus():
    corpus = Corpus.from_texts(["L'abeille", SAMPLES["fr"]])
    assert preview_documents(corpus.texts, Reading())[0].sentences == (("l'", "abeille"),)


@pytest.mark.parametrize(("language", "expected"), [("de", "katze"), ("sv", "katten"), ("ru", "кошка")])
def test_first_content_word_is_not_a_function_word(language, expected):
    rare_words = " ".join(f"w{index}" for index in range(200))
    corpus = Corpus.from_texts([SAMPLES[language]] * 40 + [rare_words])
    vocabulary = corpus.filter_vocabulary(1).vocabulary
    assert vocabulary.words[get_content_mask(vocabulary).argmax()] == expected


def test_bare_stop_words_flag_uses_the_list_of_the_language(tmp_path, capsys):
    (tmp_path / "text.txt").write_text(SAMPLES["de"], encoding="utf-8")
    assert (
        main(
            [
                "neighbours",
                str(tmp_path / "text.txt"),
                "Katze",
                "--method",
                "counts",
                "--json",
                "--stop-words",
            ]
        )
        == 0
    )
    neighbours = {neighbour["word"] for neighbour in json.loads(capsys.readouterr().out)["neighbours"]}
    assert neighbours == {"schläft", "fenster", "warm", "garten"}


def test_lemma_query_finds_every_original_form():
    corpus = Corpus.from_texts("Two mice ran. A mouse runs.", language="en", lemmas=True)
    word = corpus.create_lookup(corpus.vocabulary).require_word("Mice")
    concordance = find_sequence(corpus, [word])
    assert word == "mouse"
    assert [concordance.get_passage(hit).first for hit in range(len(concordance))] == ["mice", "mouse"]


def test_lemmas_apply_to_phrases_and_stop_words():
    settings = {"phrases": ["field mouse"], "stop_words": ["was"], "language": "en", "lemmas": True}
    corpus = Corpus.from_texts("Field mice are small", **settings)
    assert corpus.filter_vocabulary(1).vocabulary.words == ("small", "field mouse")


@pytest.mark.slow
def test_german_lemmas_depend_on_case():
    assert format_tokens("Häuser Haus waren Waren", "de", lemmas=True) == "haus haus sein ware"


@pytest.mark.slow
@pytest.mark.parametrize("language", ["hr", "no"])
def test_lemmas_exist_where_the_library_uses_another_code(language):
    assert format_tokens({"hr": "kuće", "no": "bilene"}[language], language, lemmas=True) in ("kuća", "bil")


def test_lemmas_for_unsupported_language_raise_user_error():
    with pytest.raises(UserError, match="not available for the language “Chinese”"):
        Corpus.from_texts(SAMPLES["zh"], lemmas=True)


@pytest.mark.parametrize("name", ["瓊斯", "史密斯", "歐巴馬", "杜斯妥也夫斯基", "布魯克斯", "陳怡君", "琼斯"])
def test_name_in_chinese_is_one_word(name):
    assert name in tokenise_words(f"昨天{name}在會議上發言", Reading(language="zh"))


@pytest.mark.parametrize(
    ("script", "expected"), [("traditional", "臺灣 的 經濟 發展"), ("simplified", "台湾 的 经济 发展")]
)
def test_chinese_scripts_are_merged_in_text_and_queries(script, expected):
    corpus = Corpus.from_texts(["台灣的經濟發展", "台湾的经济发展"], chinese_script=script)
    assert [" ".join(sentence) for sentence in corpus.iter_sentences()] == [expected, expected]
    assert corpus.create_lookup(corpus.vocabulary).require_words("經濟, 经济") == [expected.split()[2]] * 2


def test_chinese_verb_and_object_are_two_words():
    assert format_tokens("喝牛奶 買東西", "zh") == "喝 牛奶 買 東西"


def test_chinese_phrase_is_protected_in_both_scripts():
    assert (
        format_tokens("經濟發展 经济发展", chinese_script="traditional", phrases=["經濟發展"])
        == "經濟發展 經濟發展"
    )


def test_chinese_stop_list_has_both_scripts():
    assert {"的是", "第", "許多", "许多"} <= get_stop_list("zh")


@pytest.mark.parametrize("seed", range(5))
def test_phrase_merging_matches_replacement_longest_first(seed):
    generator = random.Random(seed)
    words = generator.choices("abcd", k=300)
    phrases = [" ".join(generator.choices("abcde", k=generator.randint(2, 4))) for _ in range(40)]
    expected = "".join(f"[{word}]" for word in words)
    for phrase in sorted(phrases, key=len, reverse=True):
        expected = expected.replace(f"[{phrase.replace(' ', '][')}]", f"[{phrase}]")
    assert tokenise_words(" ".join(words), Reading(phrases=phrases)) == expected[1:-1].split("][")

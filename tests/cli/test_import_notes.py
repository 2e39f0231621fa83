"""The import report reaches every command and the API; cleaning patterns; model and evaluation files."""

import json
from pathlib import Path

import numpy as np
import pytest
from mutation import check_mutations

import embexplorer as ee
from embexplorer.cli.main import main
from embexplorer.corpus import cleaning

TABLE = "id,text\n1,The tram leaves the depot\n2,The bus,then the tram\n3,The bus leaves the stop\n"
ARTICLES = "".join(
    f"{title} news\n\nFiled: May {day}, 2020\n\nThe {title} opened.\n\n[Photo]\n\nEnd of Story\n\n"
    for day, title in enumerate(["bridge", "school", "market"], 1)
)
CHAT = "".join(
    f"3/{day}/23, 8:0{day} PM - Kim Lee: {message}\n"
    for day, message in enumerate(["on my way", "<Media omitted>", "tram is late", "see you"], 1)
)
VECTORS = "4 2\ntram 1.0 0.0\nbus 0.9 0.2\nbike 0.5 0.6\nsoup 0.0 1.0\n"
PAIRS = [("tram", "bus", "9"), ("tram", "bike", "5.5"), ("tram", "soup", "5e-1")]


def write_file(name, content):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return name


def format_arpa(*sections):
    counts = "".join(f"ngram {order}={len(lines)}\n" for order, lines in enumerate(sections, 1))
    body = "".join(
        f"\n\\{order}-grams:\n" + "\n".join(lines) + "\n" for order, lines in enumerate(sections, 1)
    )
    return f"\\data\\\n{counts}{body}\n\\end\\\n"


def format_bigram_model(first, second, *other_words):
    unigrams = [
        "-2 <unk>",
        "-99 <s> -0.5",
        "-1 </s>",
        *(f"-1 {word} -0.5" for word in (first, second, *other_words)),
    ]
    return format_arpa(unigrams, [f"-0.25 <s> {first}", f"-0.125 {first} {second}", f"-0.5 {second} </s>"])


def get_documents(corpus):
    return [" ".join(corpus.get_document_text(index).split()) for index in range(corpus.document_count)]


@pytest.fixture(autouse=True)
def working_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    "command",
    [
        "corpus table.csv",
        "neighbours table.csv tram",
        "train table.csv -o out.vec",
        "score table.csv tram",
        "perplexity clean.txt table.csv",
        "score clean.txt tram --held-out table.csv",
    ],
)
def test_skipped_row_is_reported_in_notes_and_on_standard_error(command, capsys):
    write_file("table.csv", TABLE)
    write_file("clean.txt", "The tram leaves.\nThe bus leaves.\n")
    assert main([*command.split(), "--json"]) == 0
    output = capsys.readouterr()
    assert "table.csv, row 2" in output.err
    assert "table.csv, row 2" in " ".join(json.loads(output.out)["notes"])


def test_api_warns_about_skipped_row():
    with pytest.warns(ee.InputWarning, match="row 2") as records:
        ee.load(write_file("table.csv", TABLE))
    assert records[0].filename == __file__


def test_directory_of_copies_is_reported_with_remedy(run_cli):
    for name in ("a", "b"):
        write_file(f"texts/{name}.txt", f"The tram leaves stop {name}.")
        write_file(f"texts/{name} (1).txt", f"The tram leaves stop {name}.")
    note = run_cli("neighbours", "texts", "tram")["notes"][0]
    assert "2 of the 4" in note and "--remove-duplicates" in note


def test_articles_are_split_and_cleaned(run_cli):
    flags = ["--split-at", "End of Story", "--remove-pattern", "^Filed:.*", "--remove-pattern", "[Photo]"]
    run_cli("train", write_file("news.txt", ARTICLES), *flags, "-o", "news.embx")
    corpus = ee.load_project("news.embx").opened
    assert get_documents(corpus) == [
        f"{title} news The {title} opened." for title in ("bridge", "school", "market")
    ]
    assert run_cli("corpus", "news.embx", "--keep-case")["documents"] == 3
    with pytest.raises(ee.UserError, match="open the files"):
        ee.load("news.embx", remove_pattern="news")


def test_suggested_pattern_removes_chat_stamps_and_is_reversible():
    corpus = ee.load(write_file("chat.txt", CHAT))
    stamp = cleaning.find_recurring_lines(corpus.texts)[0]
    cleaned = corpus.retokenise(ee.Reading(remove_pattern=f"{stamp.pattern}\n<Media omitted>"))
    assert get_documents(cleaned) == ["on my way", "tram is late", "see you"]
    assert get_documents(cleaned.retokenise(ee.Reading())) == get_documents(corpus)


def test_split_documents_inherit_metadata():
    corpus = ee.Corpus.from_texts(["a *** b", "c"], metadata={"year": [1, 2]}, split_at="***")
    assert list(corpus.get_metadata_column("year")) == ["1", "1", "2"]


@pytest.mark.parametrize(
    ("pattern", "cause"),
    [
        ("(a|aa)+$", "too long"),
        ("((a{999}){999}){999}", "too long"),
        ("(b", "not a valid regular expression"),
    ],
)
def test_costly_or_invalid_pattern_is_refused(pattern, cause, monkeypatch):
    monkeypatch.setattr(cleaning, "BASE_TIMEOUT_SECONDS", 0.05)
    with pytest.raises(ee.UserError, match=cause):
        ee.Corpus.from_texts("a" * 80 + "!", remove_pattern=pattern)


def test_model_files_are_recognised_by_content(run_cli):
    assert run_cli("score", write_file("a.lm", format_bigram_model("go", "on")), "go on")[
        "log10"
    ] == pytest.approx(-0.875)
    assert run_cli("neighbours", write_file("a.model", VECTORS), "tram")["neighbours"][0]["word"] == "bus"
    ee.save("b.bin", ee.load("a.model"))
    assert np.array_equal(ee.load(Path("b.bin").rename("b.model")).matrix, ee.load("a.model").matrix)


@pytest.mark.parametrize(("word", "other_word"), [("，", "x"), ("，", ","), ("don’t", "don't"), ("²", "2")])
def test_listed_word_that_normalisation_changes_is_scored(word, other_word, run_cli):
    write_file("a.arpa", format_bigram_model("電車", word, other_word))
    assert run_cli("score", "a.arpa", f"電車 {word}")["log10"] == pytest.approx(-0.875)
    assert run_cli("score", "a.arpa", f"電車 {other_word}")["log10"] == pytest.approx(-0.25 - 1.5 - 1.5)
    result = run_cli("perplexity", "a.arpa", write_file("test.txt", f"電車 {word}"))
    assert result["perplexity"] == pytest.approx(10 ** (0.875 / 3))


def test_arpa_file_with_one_ngram_at_middle_order(run_cli):
    unigrams = ["-99 <s> -0.5", "-1 </s>", "-1 go -0.5", "-1 on -0.5", "-2 <unk>"]
    write_file("a.arpa", format_arpa(unigrams, ["-0.25 <s> go -0.5"], ["-0.125 <s> go on"]))
    assert run_cli("score", "a.arpa", "go on")["log10"] == pytest.approx(-0.25 - 0.125 - 1.5)
    assert run_cli("score", "a.arpa", "go go")["log10"] == pytest.approx(-0.25 - 2 - 1.5)


def test_vector_file_encoding_applies_or_is_reported(run_cli, run_cli_error):
    write_file("a.vec", "電車 1.0 0.0\n公車 0.9 0.1\n麵包 0.0 1.0\n".encode("big5"))
    assert run_cli("neighbours", "a.vec", "電車", "--encoding", "big5")["neighbours"][0]["word"] == "公車"
    assert "--encoding" in run_cli_error("neighbours", "a.vec", "電車")
    write_file("b.vec", VECTORS.encode().replace(b"soup", b"sou\xe9"))
    assert "(1 of 4)" in run_cli("neighbours", "b.vec", "tram")["notes"][0]


@pytest.mark.parametrize(
    ("header", "template"),
    [
        ("word1,word2,POS,score", "{0},{1},N,{2}"),
        (",word1,word2,length,similarity", "7,{0},{1},3,{2}"),
        ("set\tword1\tword2\trating\tremark", "easy\t{0}\t{1}\t{2}\t"),
        ("score;word2;word1", "{2};{1};{0}"),
        ("first second value", "{0} {1} {2}"),
    ],
)
def test_word_pairs_with_extra_columns_and_unreadable_row(header, template, run_cli):
    lines = [header, *(template.format(*pair) for pair in [*PAIRS, ("bus", "bike", "n/a")])]
    result = run_cli("evaluate", write_file("a.vec", VECTORS), write_file("pairs.csv", "\n".join(lines)))
    assert (result["measure"], result["score"], result["questions"]) == ("Spearman correlation", 1, 3)
    assert "n/a" in result["notes"][0]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", TABLE),
        ("a.tsv", "\tmilk\twool\ngoat\t1\t0\nsheep\t2\t5\n"),
        ("a.json", '{"rows": [{"text": "a tram", "user": {"id": 1}}, {"text": "a bus", "tags": ["x"]}]}'),
        ("a.jsonl", '{"text": "a tram"}\n{"text": "a bus", "n": 1}\n["a", "bike"]\n'),
        ("a.vec", VECTORS),
        ("a.arpa", format_bigram_model("go", "on")),
        ("questions.csv", "w1,w2,score\n" + "\n".join(map(",".join, PAIRS))),
        ("questions.txt", ": travel\ntram bus bike soup\nbus tram soup bike\n"),
        ("questions.jsonl", '{"words": ["tram", "bus", "bike"], "outliers": ["soup"]}\n'),
    ],
)
@pytest.mark.filterwarnings("ignore::embexplorer.api.notes.InputWarning")
def test_mutated_file_gives_result_or_user_error(name, content):
    vectors = ee.load_vectors(write_file("reference.vec", VECTORS))

    def read_file(data):
        write_file(name, data)
        result = ee.evaluate(vectors, name) if name.startswith("questions") else ee.load(name)
        if name.endswith(".arpa"):
            assert result.score("go on go").log10 <= 0

    assert 0 < check_mutations(content.encode(), read_file, 80, name=name) < 1 or name == "a.csv"

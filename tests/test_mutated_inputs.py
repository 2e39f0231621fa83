"""A mutated lesson, word list, pretrained model, rule or pattern gives a valid result or a UserError.

The tests of the other parsers are beside the tests of their formats.
"""

import copy
import json
import tomllib

import numpy as np
import pytest
from mutation import check_mutations, mutate_bytes, mutate_file, mutate_json, mutate_value
from pretrained_samples import write_static_model
from tiny_gpt2 import write_tiny_gpt2

import embexplorer as ee
from embexplorer.corpus.io.files import read_pasted_text, read_word_list
from embexplorer.corpus.metadata.grouping import group_documents, list_groupings
from embexplorer.corpus.reading import Reading
from embexplorer.corpus.source import build_source
from embexplorer.lessons.lesson import parse_lesson, read_lesson
from embexplorer.lessons.step_runner import StepRunner
from embexplorer.workspace.loading import open_workspace

TEXTS = ["The cat drinks milk. New York has 1,000 cats.", "The dog drinks water.", "貓喝牛奶。A colour."]
METADATA = {
    "year": ["1990", "2001", ""],
    "date": ["2020-06-01", "6/25/2021", "民國109年6月1日"],
    "url": ["https://a.org/1", "b.org", "c.org/x"],
}
LESSON = b"""title = "Pets"
[corpora.pets]
documents = [{ name = "a", text = "The cat drinks milk. A dog drinks.", metadata = { year = 1990 } }]
[corpora.table]
rows = ["cat", "dog"]
columns = ["milk", "bone"]
counts = [[3, 0], [1, 2]]
[[step]]
title = "One"
corpus = "embedded:pets"
part = ["year>=1900"]
reading = { stop_words = ["a"], numbers = "drop" }
method = { name = "ppmi", window = 2 }
ngram = { order = 2, smoother = { name = "additive", add = 0.5 } }
view = { enlarged = "matrix neighbours", word = "cat", sentence = "The cat drinks" }
text = "{cosine(cat, dog)|decimals} and {p(drinks milk)|fraction}"
try = "Count {count(cat, milk)}."
answer = "{nearest(cat)}"
claims = ["nearest(cat) has dog", "cosine(cat, dog) > 1/10"]
[[step]]
title = "Two"
corpus = "embedded:table"
text = "{pmi(cat, milk)}"
pretrained = { name = "distilgpt2", text = "Other" }
"""


def check_text_mutations(text, parse):
    """Check that `parse` accepts `text` and some of its mutations."""
    parse(text)
    assert check_mutations(text.encode(), lambda data: parse(data.decode(errors="ignore")), 40) > 0


def run_lesson(lesson):
    runner = StepRunner()
    for step in lesson.steps:
        runner.run_step(step)


@pytest.fixture(scope="module")
def corpus():
    return ee.Corpus.from_texts(TEXTS, metadata=METADATA)


def test_mutated_lesson_file(tmp_path):
    def run_file(data):
        (tmp_path / "a.toml").write_bytes(data)
        run_lesson(read_lesson(tmp_path / "a.toml"))

    run_file(LESSON)
    assert 0 < check_mutations(LESSON, run_file, 40, name="a.toml") < 1


def test_mutated_lesson_value(tmp_path):
    def mutate(tables, generator):
        text = json.dumps(mutate_value(copy.deepcopy(tables), generator))
        return json.loads(text.replace("null", "-1.5").replace("\\ud800", " "))  # TOML has neither

    def run_tables(tables):
        run_lesson(parse_lesson(tables, tmp_path / "a.toml"))

    assert (
        0 < check_mutations(tomllib.loads(LESSON.decode()), run_tables, 40, name="a.toml", mutate=mutate) < 1
    )


@pytest.mark.parametrize("setting", ["stop_words", "phrases", "spellings"])
def test_mutated_word_list(setting, corpus, tmp_path):
    def apply_list(data):
        (tmp_path / "list.txt").write_bytes(data)
        reading = Reading(language="en", **{setting: read_word_list(tmp_path / "list.txt")})
        assert all(corpus.retokenise(reading).filter_vocabulary(1).vocabulary.words)

    content = (
        "color=colour\n貓=猫\n1,000=1000\n" if setting == "spellings" else "New York\n喝牛奶\n1,000 cats\n"
    )
    assert check_mutations(content.encode(), apply_list, 20) > 0


def mutate_tensor_file(data, generator):
    """Mutate the JSON header of the safetensors file `data`, or any of its bytes."""
    if generator.random() < 0.3:
        return mutate_file(data, generator)
    end = 8 + int.from_bytes(data[:8], "little")
    header = generator.choice([mutate_json, mutate_bytes])(data[8:end], generator)
    return len(header).to_bytes(8, "little") + header + data[end:]


@pytest.mark.parametrize("write_model", [write_static_model, write_tiny_gpt2])
@pytest.mark.parametrize("name", ["config.json", "tokenizer.json", "model.safetensors"])
def test_mutated_pretrained_model(write_model, name, tmp_path):
    directory = write_model(tmp_path / "tiny")
    original = (directory / name).read_bytes()
    is_json = name.endswith(".json")

    def use_model(data):
        (directory / name).unlink()  # an earlier model may still map it
        (directory / name).write_bytes(data)
        workspace = open_workspace([directory])
        if workspace.active_model is None:
            assert workspace.language_model().score("the book 書").log10 <= 0
        else:
            vectors = workspace.vectors
            assert np.isfinite(
                [cosine for _, cosine in vectors.neighbours(vectors.vocabulary.words[0])]
            ).all()
            words = [word for word in (vectors.vocabulary.words[0], "catlike", "boats") if word in vectors]
            assert np.isfinite(vectors.get_vectors(words)).all()

    if is_json:
        original = json.dumps(json.loads(original)).encode()
    use_model(original)
    mutate = mutate_file if is_json else mutate_tensor_file
    assert check_mutations(original, use_model, 20, name="tiny", mutate=mutate) < 1


@pytest.mark.parametrize(
    "rule", ["year:10>=1990", "date:month=2020-06|2021-06", "date<1 June 2021", "url:host!=a.org"]
)
def test_mutated_rule(rule, corpus):
    def select_part(text):
        assert 0 < ee.part_of(corpus, text).document_count <= len(TEXTS)

    check_text_mutations(rule, select_part)


@pytest.mark.parametrize("grouping", ["year:10", "date:5"])
def test_mutated_grouping(grouping, corpus):
    def group(text):
        groups = group_documents(corpus, text)
        assert all(groups.names) and np.isfinite(groups.positions).all()

    check_text_mutations(grouping, group)


@pytest.mark.parametrize(
    "column", ["1,200.5|12%|1e3|7", "2020-Q2|6/25/2020 8:01 PM|1 June 2020|民國109年6月1日"]
)
def test_mutated_metadata_values(column, corpus):
    def group_values(text):
        edited = corpus.set_metadata_column("x", [*text.split("|"), "", "", ""][:3])
        for grouping in list_groupings(edited):
            assert len(group_documents(edited, grouping)) > 1

    check_text_mutations(column, group_values)


@pytest.mark.parametrize("pattern", ["the (cat|d*g) * milk|1,000", '"牛奶"|貓*奶'])
def test_mutated_search_pattern(pattern, corpus):
    check_text_mutations(pattern, lambda text: ee.passages(corpus, text))


@pytest.mark.parametrize("setting", ["split_at", "remove_pattern"])
def test_mutated_cleaning_pattern(setting, corpus):
    def clean(text):
        assert corpus.retokenise(Reading(language="en", **{setting: text})).token_count

    check_text_mutations(r"(?<=\.) (New|[a-z]{2,30})\b.*?", clean)


def test_mutated_pasted_count_table():
    def paste(text):
        assert np.isfinite(build_source(read_pasted_text(text, "typed"), Reading()).vocabulary.counts).all()

    check_text_mutations("\tmilk\twool\tTotal\ngoat\t1,200\t0\t1,200\nsheep\t2.5\t5\t7.5\n", paste)

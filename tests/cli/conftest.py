import json

import pytest
from samples import generate_topic_texts

from embexplorer.cli.main import main


@pytest.fixture
def run_cli(capsys):
    """Return a function that runs a command with --json, and returns the parsed output."""

    def run_command(*argv):
        status = main([*map(str, argv), "--json"])
        output = capsys.readouterr()
        assert status == 0, output.err
        return json.loads(output.out, parse_constant=pytest.fail)

    return run_command


@pytest.fixture
def run_cli_error(capsys):
    """Return a function that runs an invalid command, and returns its error message."""

    def run_command(*argv):
        assert main(list(map(str, argv))) == 2
        output = capsys.readouterr()
        *notes, message = output.err.splitlines(keepends=True)
        assert not output.out and all(note.startswith("Note: ") for note in notes)
        assert message.startswith("embexplorer: ")
        return message

    return run_command


@pytest.fixture
def sample_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rows = "".join(f"{1885 + i},{text}\n" for i, text in enumerate(generate_topic_texts()))
    (tmp_path / "topics.csv").write_text("year,text\n" + rows)
    (tmp_path / "test.txt").write_text("The cow hay milk.\nThe ship zebra.\n")
    (tmp_path / "pairs.tsv").write_text("cow\tgoat\t9\ncow\tship\t1\nloan\tdebt\t8\nloan\tzebra\t2\n")
    return tmp_path

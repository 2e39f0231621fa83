"""A command that fails still reports what the import left out."""

import pytest

from embexplorer.cli.main import main


@pytest.mark.parametrize("arguments", [["collocations", "zebra"], ["tokenise", "--part", "group=b"]])
def test_import_notes_precede_error(arguments, tmp_path, capsys):
    path = tmp_path / "table.csv"
    path.write_text("group,text\na,the cow eats hay\na,the goat eats hay\nb,zebra,stray\na,a hen eats\n")
    assert main([arguments[0], str(path), *arguments[1:]]) == 2
    note, error = capsys.readouterr().err.splitlines()
    assert note.startswith("Note: Left out table.csv, row 3")
    assert error.startswith("embexplorer: ")

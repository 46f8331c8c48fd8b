"""Tests that every command that reads an item file, norms, a rating sheet or a word list accepts --encoding."""

from pathlib import Path

import pytest

from multicue.evaluation import Item, evaluate, read_items, write_items

INPUT_FILES = {
    "items.csv": "target,cue1,cue2\nчай,чашка,лимон\n",
    "words.txt": "чай\nрека\n",
    "norms.csv": "чай,чашка,3\nморе,волна,2\n",
    "ratings.csv": 'item,cues,answer,rating\n1,"чашка, лимон",чай,OK\n',
}


@pytest.fixture(scope="module")
def russian_index(build):
    return build(["чай чашка лимон", "река лодка берег", "море волна соль"] * 5, language="none")


def write_inputs(encoding):
    for name, text in INPUT_FILES.items():
        Path(name).write_text(text, encoding=encoding)


@pytest.mark.parametrize(
    "command",
    [
        "find чашка -i {index} --within words.txt",
        "find чашка -i {index} --exclude words.txt",
        "associates чашка -i {index} --stoplist words.txt",
        "collocations -i {index} --min-joint 1 --stoplist words.txt",
        "eval items.csv -i {index} --compare=--within=words.txt",
        "items norms.csv --cues 1 --within words.txt -o -",
        "items norms.csv --cues 1 --exclude words.txt -o -",
        "judge sample items.csv -i {index} -o -",
        "judge score ratings.csv --items items.csv",
    ],
)
def test_command_output_matches_utf8_output(cli, russian_index, tmp_path, monkeypatch, command):
    monkeypatch.chdir(tmp_path)
    arguments = [argument.format(index=russian_index.path) for argument in command.split()]
    write_inputs("utf-8")
    status, expected, _ = cli(*arguments)
    assert (status, bool(expected)) == (0, True)
    write_inputs("cp1251")
    status, output, stderr = cli(*arguments)
    assert (status, output, "--encoding" in stderr) == (1, "", True)
    assert cli(*arguments, "--encoding", "cp1251")[:2] == (0, expected)


def test_python_api_accepts_encoding(russian_index, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_inputs("cp1251")
    assert evaluate(russian_index, "items.csv", encoding="cp1251").precision(1).value == 1
    write_items("items.csv", "converted.tsv", encoding="cp1251")
    assert read_items("converted.tsv") == [Item("чай", ("чашка", "лимон"))]

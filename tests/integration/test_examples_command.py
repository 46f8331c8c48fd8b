import json


def test_command_prints_examples_with_escaped_control_characters(cli, tmp_path):
    corpus, path = tmp_path / "notes.txt", tmp_path / "notes.index"
    corpus.write_text("The strong coffee was hot.\nA bell\x07 and the Coffee\t\x1b[2J cup.\n")
    status, _, summary = cli("build", corpus, "-o", path, "--store-text", "--format", "text", "--layout", "lines")
    assert (status, "contains the corpus's text" in summary) == (0, True)
    assert cli("examples", "coffee", "-i", path)[1].splitlines() == [
        "The strong \tcoffee\t was hot.\tnotes.txt",
        "A bell\\u0007 and the \tCoffee\t \\u001b[2J cup.\tnotes.txt",
    ]
    assert json.loads(cli("examples", "strong", "coffee", "--near", "hot", "-i", path, "--json")[1]) == [
        {"left": "The ", "match": "strong coffee", "right": " was hot.", "source": "notes.txt"}
    ]
    assert cli("examples", "tea", "-i", path) == (0, "", "no examples\n")


def test_command_names_store_text_for_index_without_text(cli, index):
    status, output, error = cli("examples", "coffee", "-i", index.path)
    assert (status, output, "--store-text" in error) == (2, "", True)

import re

import pytest

pytestmark = pytest.mark.tools

CATEGORIES = [
    "trees oak elm maple birch",
    "fish trout cod salmon carp",
    "colors red blue green yellow",
    "instruments violin flute cello trumpet",
]


def test_benchmark_prints_both_tables(tmp_path, monkeypatch, capsys):
    import numpy as np

    from bench import games

    path = tmp_path / "categories.tsv"
    path.write_text(
        "target\tcue1\tcue2\tcue3\tcue4\n" + "".join(2 * (row.replace(" ", "\t") + "\n") for row in CATEGORIES)
    )
    rng = np.random.default_rng(0)
    monkeypatch.setattr(games, "build_word_vector_table", lambda directory, words: rng.normal(size=(len(words), 8)))
    monkeypatch.setattr(
        games.SentenceTransformer, "encode", lambda self, words, batch_size: rng.normal(size=(len(words), 8))
    )
    flags = ["--vectors", str(tmp_path), "--categories", str(path), "--boards", "2", "--tuning-boards", "1"]
    monkeypatch.setattr("sys.argv", ["", *flags])
    games.main()
    output = capsys.readouterr().out
    assert re.findall(r"\| spaCy \| (\w+)", output) == ["multicue", "MiniLM"]
    assert "| 8 of 8 | 2 of 2 |" in output


@pytest.mark.parametrize(
    ("clues", "expected"),
    [
        ([("a", 2)], (1, True, False)),
        ([("e", 3), ("a", 2)], (2, True, False)),
        ([("a", 1), ("d", 1)], (2, False, True)),
        ([("c", 1)], (1, False, False)),
    ],
)
def test_game_ends_by_the_rules(clues, expected):
    import numpy as np

    from bench.games import Embeddings, play_game

    vectors = np.eye(5)
    vectors[0, 1] = 0.5
    board = {"a": "team", "b": "team", "c": "opponents", "d": "assassins", "e": "bystanders"}
    assert (
        play_game(lambda _, previous_clues: clues[len(previous_clues)], Embeddings(list(board), vectors), board)
        == expected
    )

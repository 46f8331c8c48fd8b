import io

import pytest

import multicue
from multicue import ArgumentError, ArgumentTypeError, ClosedError, InputError
from multicue.cli.commands.examples import format_lines
from multicue.counts.concordance import Example
from multicue.indexing import concordance_writer

TEXTS = [
    "“Strong coffee,” said Dr. O’Neil, “is Zyzzyva’s drink!” The tea was strong. Coffee came later.",
    "* * *",
    "(More STRONG   coffee?) A bell\x07 rang\x1b[2J twice.",
]


@pytest.fixture(scope="module")
def stored_index(build):
    return build(TEXTS, store_text=True, min_count=2)


def test_examples_keep_case_and_punctuation_within_one_sentence(stored_index):
    assert stored_index.find_examples("strong coffee") == [
        Example("“", "Strong coffee", ",” said Dr. O’Neil, “is Zyzzyva’s drink!”", None),
        Example("(More ", "STRONG coffee", "?)", None),
    ]


def test_pruned_word_is_searchable(stored_index):
    assert "zyzzyva" not in stored_index
    assert [example.match for example in stored_index.find_examples("zyzzyva", near="coffee")] == ["Zyzzyva’s"]


@pytest.mark.parametrize(
    ("phrase", "near"), [("mocha", None), ("tea", "coffee"), ("coffee", "coffee"), ("x" * 100, None), ("\udcff", None)]
)
def test_absent_phrase_has_no_examples(stored_index, phrase, near):
    assert stored_index.find_examples(phrase, near=near) == []


def test_near_distance_is_at_most_ten_words(build):
    index = build([f"tea{' and' * 9} milk", f"tea{' and' * 10} sugar"], store_text=True)
    pairs = [("tea", "milk"), ("milk", "tea"), ("tea", "sugar"), ("sugar", "tea")]
    assert [len(index.find_examples(phrase, near=near)) for phrase, near in pairs] == [1, 1, 0, 0]


def test_long_context_is_truncated(build):
    index = build([f"{'the ' * 1500}tea{' the' * 30}", f"{'=' * 5000} milk {'x' * 5000} sugar"], store_text=True)
    assert index.find_examples("tea") == [Example("…" + "the " * 20, "tea", " the" * 20 + "…", None)]
    assert index.find_examples("milk") == [Example(f"…{'=' * 999} ", "milk", f" {'x' * 999}…", None)]
    assert len(index.find_examples("the", 10**6)) == index.count("the") == 1530


def test_search_uses_text_settings_and_splits_phrases(build):
    index = build(
        ["New York is not new york, or C++."], store_text=True, keep_case=True, tokens="technical", phrases=["New York"]
    )
    assert [len(index.find_examples(phrase)) for phrase in ("New York", "York is", "york is", "C++", "C")] == [
        1,
        1,
        0,
        1,
        0,
    ]


@pytest.mark.parametrize("dedupe", [False, True])
def test_source_is_relative_file_name(tmp_path, monkeypatch, dedupe):
    (tmp_path / "notes" / "old").mkdir(parents=True)
    files = {"a.txt": "Tea one.\n", "b.txt": "Tea one.\n", "c.txt": "", "old/d.html": "<p>Tea <b>two</b>.<br>Hot</p>"}
    for name, content in files.items():
        (tmp_path / "notes" / name).write_text(content)
    (tmp_path / "é.txt").write_bytes(b"\xef\xbb\xbfTea three.\r\n")
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(b"Tea four.\n")))
    paths = [tmp_path / "notes", tmp_path / "é.txt", "-"]
    index = multicue.build(paths, tmp_path / "out.index", texts=["Tea five."], store_text=True, dedupe=dedupe)
    assert [(example.right, example.source) for example in index.find_examples("tea")] == [
        (" one.", "a.txt"),
        *([] if dedupe else [(" one.", "b.txt")]),
        (" two.", "old/d.html"),
        (" three.", "é.txt"),
        (" four.", None),
        (" five.", None),
    ]
    assert tmp_path.name.encode() not in index.path.read_bytes()


def test_default_index_and_compiled_model_contain_no_text(build, stored_index, tmp_path):
    index = build(TEXTS, min_count=2)
    assert (index.has_examples, stored_index.has_examples) == (False, True)
    assert index.manifest["arrays"].items() < stored_index.manifest["arrays"].items()
    with pytest.raises(ArgumentError, match="--store-text"):
        index.find_examples("coffee")
    model_bytes = stored_index.compile(tmp_path / "stored.model").path.read_bytes()
    assert model_bytes == index.compile(tmp_path / "default.model").path.read_bytes()
    assert b"said Dr." not in model_bytes + index.path.read_bytes()


@pytest.mark.parametrize(
    ("arguments", "error_type", "message"),
    [
        ({"phrase": " ?! "}, ArgumentError, "phrase must contain a word"),
        ({"phrase": "tea", "near": ""}, ArgumentError, "near must contain a word"),
        ({"phrase": "tea " * 251}, ArgumentError, "at most 1,000 characters"),
        ({"phrase": ["tea"]}, ArgumentTypeError, "phrase must be a str"),
        ({"phrase": "tea", "k": -1}, ArgumentError, "k must be at least 0"),
    ],
)
def test_invalid_arguments_are_rejected(stored_index, arguments, error_type, message):
    with pytest.raises(error_type, match=message):
        stored_index.find_examples(**arguments)


def test_closed_index_raises(stored_index):
    with multicue.load(stored_index.path) as index:
        assert index.find_examples("tea")
    with pytest.raises(ClosedError):
        index.find_examples("tea")


def test_position_overflow_is_rejected(build, monkeypatch):
    monkeypatch.setattr(concordance_writer, "MAX_POSITION", 20)
    with pytest.raises(InputError, match="store_text is limited to 20 positions"):
        build(TEXTS, store_text=True)


def test_terminal_lines_are_aligned_on_match():
    examples = [Example("x" * 30 + " ", "tea", " " + "y" * 30, "a\nb.txt"), Example("Hot ", "Tea", ".", None)]
    assert format_lines(examples, 54) == [
        f"a b.txt  …{'x' * 18} [tea] {'y' * 18}…",
        f"{'Hot ':>29}[Tea].",
    ]

"""Compares `find_examples` with a brute-force search, and tests concordances under sharding and corruption."""

import random
import zlib
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import multicue
from multicue.counts import concordance_format
from multicue.indexing import concordance_writer
from multicue.indexing.budget import Budget
from multicue.text.settings import TextSettings
from tests.helpers.damage import corrupt_file, rewrite_checksums
from tests.helpers.samples import generate_topical_text
from tests.reference.concordance import find_occurrences

WORDS = st.sampled_from(
    ["the", "The", "the", "of", "tea", "TEA", "café", "Cafe\u0301", "john's", "12,000", "ﬁsh", "zz"]
)
TOKENS = st.tuples(WORDS, st.sampled_from([" ", " ", ", ", " — ", "-", " (", "”: "])).map("".join)
SENTENCES = st.tuples(
    st.sampled_from(["", "“", "- "]),
    st.lists(TOKENS, max_size=19).map("".join),
    WORDS,
    st.sampled_from([".", "!", "?”"]),
).map("".join)
PHRASES = st.lists(WORDS, min_size=1, max_size=3).map(" ".join)
ARRAY_NAMES = [value for value in vars(concordance_format).values() if str(value).startswith("concordance.")]
QUERIES = [("the", None), ("of the", None), ("coffee", "the"), ("the", "of the")]


@pytest.mark.parametrize("has_collisions", [False, True])
@given(
    paragraphs=st.lists(st.lists(SENTENCES, min_size=1, max_size=3), min_size=1, max_size=6),
    queries=st.lists(st.tuples(PHRASES, st.none() | PHRASES), min_size=20, max_size=20),
    k=st.integers(0, 3),
)
@settings(max_examples=40)
def test_examples_equal_brute_force_search(build, has_collisions, paragraphs, queries, k):
    sentences, text_settings = [sentence for paragraph in paragraphs for sentence in paragraph], TextSettings()
    with pytest.MonkeyPatch.context() as patch:
        if has_collisions:  # All but 2 words, and their bigrams, hash to one of 2 keys.
            patch.setattr(concordance_format, "COMMON_WORD_COUNT", 2)
            patch.setattr(concordance_format, "zlib", SimpleNamespace(crc32=lambda data: zlib.crc32(data) & 4))
            patch.setattr(concordance_format, "_HASH_MULTIPLIER", 1 << 63)
        index = build(list(map(" ".join, paragraphs)), store_text=True, inflections="none", resources=["bigram"])
        for phrase, near_phrase in queries:
            examples = index.find_examples(phrase, 10**6, near=near_phrase)
            actual = [("".join(example[:3]), len(text_settings.split_words(example.left))) for example in examples]
            assert actual == [(sentences[i], start) for i, start in find_occurrences(sentences, phrase, near_phrase)]
            assert all(text_settings.make_key(example.match) == text_settings.make_key(phrase) for example in examples)
            assert index.find_examples(phrase, k, near=near_phrase) == examples[:k]


@pytest.fixture(scope="module")
def stored_index(build):
    return build(generate_topical_text(), store_text=True)


def test_example_count_equals_ngram_count(stored_index):
    ngrams = [item for pattern in ("*", "* *", "* * *") for item in stored_index.ngrams(pattern, 10)]
    assert [(ngram, len(stored_index.find_examples(ngram, 10**6))) for ngram, _ in ngrams] == ngrams


def test_bytes_do_not_depend_on_memory_or_threads(build, stored_index, monkeypatch):
    monkeypatch.setattr(concordance_writer, "BLOCK_SIZE", 997)
    monkeypatch.setattr(Budget, "sort_buffer_bytes", 40_000)
    monkeypatch.setattr(Budget, "lexicon_bytes", 1)
    index = build(generate_topical_text(), store_text=True, threads=2)
    assert index.path.read_bytes() == stored_index.path.read_bytes()


def run_queries(path):
    with multicue.load(path) as index:
        return [index.find_examples(phrase, 50, near=near_phrase) for phrase, near_phrase in QUERIES]


@pytest.mark.parametrize("name", ARRAY_NAMES)
def test_corrupt_array_raises_format_error(name, tmp_path):
    (tmp_path / "notes.txt").write_text("The coffee of the day.")
    index = multicue.build(tmp_path / "notes.txt", tmp_path / "notes.index", store_text=True)
    assert {name for name in index.manifest["arrays"] if name.startswith("concordance.")} == set(ARRAY_NAMES)
    entry, content = index.manifest["arrays"][name], bytearray(index.path.read_bytes())
    content[entry["offset"]] ^= 1
    (tmp_path / "corrupt.index").write_bytes(content)
    with pytest.raises(multicue.FormatError, match=name):
        run_queries(tmp_path / "corrupt.index")


def test_corruption_with_valid_checksums_raises_only_format_error(build, tmp_path):
    index, rng, result_count = (
        build(generate_topical_text(30), store_text=True, resources=["bigram"]),
        random.Random(0),
        0,
    )
    for trial in range(200):
        rewrite_checksums(index.path, corrupt_file(index.path, rng), path := tmp_path / f"{trial}.index")
        try:
            result_count += any(run_queries(path))
        except multicue.FormatError:
            continue
    assert result_count > 100

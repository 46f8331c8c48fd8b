"""Compares count queries on generated corpora with the reference implementation."""

import math
import random
from fnmatch import fnmatchcase
from itertools import product

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from multicue.storage.resources import MEASURE_NAMES, PAIR_TABLES
from tests.helpers.samples import WORDS, corpora
from tests.reference import methods as reference

thresholds = st.integers(1, 3)


def compute_reference_score(name, joint_count, margin_a, margin_b, total):
    if name == "logdice":
        return 14 + math.log2(2 * joint_count / (margin_a + margin_b)) if joint_count else -math.inf
    if name == "t":
        return (joint_count - margin_a * margin_b / total) / math.sqrt(joint_count) if joint_count else -math.inf
    return reference.compute_measure(name, joint_count, margin_a, margin_b, total)


@given(corpora, thresholds, thresholds, st.integers(1, 5))
def test_pair_tables_match_the_reference(build, texts, min_count, min_pair_count, window):
    counts = reference.Counts(texts, min_count, min_pair_count, window)
    assume(counts.words)
    index = build(texts, min_count=min_count, min_pair_count=min_pair_count, window=window)
    assert index.words() == counts.words
    pairs = list(product(counts.words, repeat=2))
    for name in PAIR_TABLES:
        columns = index.pairs(*zip(*pairs, strict=True), name)
        tables = [counts.get_contingency_table(name, *pair) for pair in pairs]
        assert (
            list(zip(*(columns[c].tolist() for c in ("joint", "margin_a", "margin_b", "total")), strict=True)) == tables
        )
        assert index.to_scipy(name).toarray().ravel().tolist() == [table[0] for table in tables]
        for measure in MEASURE_NAMES:
            for score, (a, b), table in zip(columns[measure], pairs, tables, strict=True):
                if min_pair_count > 1 and not table[0]:
                    assert math.isnan(score)
                elif a != b and table[1] and table[2]:
                    assert score == pytest.approx(compute_reference_score(measure, *table), abs=1e-9)


@given(
    corpora,
    thresholds,
    thresholds,
    st.lists(st.sampled_from(["*", "*", "*", "ca*", "*s", "?", "d?g*", "*a*", *WORDS[:5]]), min_size=1, max_size=5),
    thresholds,
)
def test_ngrams_match_the_reference(build, texts, min_count, min_pair_count, pattern, k):
    counts = reference.Counts(texts, min_count, min_pair_count)
    assume(counts.words)
    index = build(texts, min_count=min_count, min_pair_count=min_pair_count, order=5)
    expected = counts.count_ngrams(len(pattern))
    queries = [*expected, *(ngram[::-1] for ngram in expected), ("zzz",) * len(pattern)]
    assert [index.count(" ".join(ngram).upper()) for ngram in queries] == [expected.get(ngram, 0) for ngram in queries]
    assert [index.count(ngram) for ngram in queries] == index.count_many(
        [index.ids(ngram) for ngram in queries]
    ).tolist()
    matches = [ngram for ngram in expected if all(map(fnmatchcase, ngram, pattern, strict=False))]
    matches.sort(key=lambda ngram: (-expected[ngram], list(map(counts.words.index, ngram))))
    assert index.ngrams(pattern, k) == [(" ".join(ngram), expected[ngram]) for ngram in matches[:k]]


def test_lookups_cover_every_block_of_long_rows(build):
    texts = [f"x w{i % 70} w{i % 47}" for i in range(4000)] + ["x w1 w1"] * 300
    index, expected = build(texts), reference.Counts(texts).count_ngrams(3)
    assert {ngram: index.count(ngram) for ngram in expected} == expected
    for word in ("w0", "w33", "w69"):
        assert dict(index.ngrams(f"x {word} *", 100)) == {" ".join(r): n for r, n in expected.items() if r[1] == word}


@given(corpora, st.sampled_from(PAIR_TABLES), st.sampled_from(MEASURE_NAMES))
def test_associates_match_the_reference(build, texts, name, measure):
    counts, index = reference.Counts(texts), build(texts)
    word = counts.words[0]
    tables = {
        other_word: counts.get_contingency_table(name, word, other_word)
        for other_word in counts.words
        if counts.get_joint_count(name, word, other_word)
    }
    associates = index.associates(word, name, measure=measure, k=100)
    assert {associate.word: associate.joint for associate in associates} == {
        other_word: table[0] for other_word, table in tables.items()
    }
    expected = sorted((compute_reference_score(measure, *table) for table in tables.values()), reverse=True)
    assert [associate.score for associate in associates] == pytest.approx(expected, abs=1e-9)


@given(corpora)
def test_pool_sums_counts_of_inflections(build, texts):
    texts = [*texts, "cat cats dog dogs"]
    counts, index = reference.Counts(texts), build(texts)
    expected = sum(counts.get_joint_count("window", *pair) for pair in product(["cat", "cats"], ["dog", "dogs"]))
    assert index.cooccurrence("cat", "dog", "window", pool=True) == expected
    assert index.cooccurrence("cat", "dog", "window") == counts.get_joint_count("window", "cat", "dog")
    pooled_counts = {
        associate.word: associate.joint for associate in index.associates("cats", "window", pool=True, k=100)
    }
    assert pooled_counts["dog"] == counts.get_joint_count("window", "cat", "dog") + counts.get_joint_count(
        "window", "cats", "dog"
    )


@pytest.fixture(scope="module")
def zipfian_corpus(build):
    """Return an index with multi-block rows and a wide range of counts, and its reference counts."""
    rng = random.Random(0)
    words, weights = [f"w{i}" for i in range(300)], [1 / (i + 1) for i in range(300)]
    texts = [" ".join(rng.choices(words, weights, k=6)) for _ in range(1500)] + ["w200 w201"] * 40 + ["w7 w9"] * 90
    return build(texts, language="none"), reference.Counts(texts)


@pytest.mark.parametrize("pattern", ["* w1?", "* w29", "w0 w2*", "w? *7", "* * w5?", "* w1* w0", "w0 *9 *", "* * *"])
@pytest.mark.parametrize("k", [1, 7, 10**6])
def test_wildcards_skip_no_match_in_long_rows(zipfian_corpus, pattern, k):
    index, counts = zipfian_corpus
    ids, expected = {word: i for i, word in enumerate(counts.words)}, counts.count_ngrams(len(pattern.split()))
    matches = [ngram for ngram in expected if all(map(fnmatchcase, ngram, pattern.split(), strict=False))]
    matches.sort(key=lambda ngram: (-expected[ngram], [ids[word] for word in ngram]))
    assert matches
    assert index.ngrams(pattern, k) == [(" ".join(ngram), expected[ngram]) for ngram in matches[:k]]


@pytest.mark.parametrize("name", ["bigram", "bigram-left", "window", "sentence"])
@pytest.mark.parametrize("measure", MEASURE_NAMES)
def test_collocations_match_exhaustive_ranking(zipfian_corpus, monkeypatch, name, measure):
    index, _ = zipfian_corpus
    counts, scores = (index.to_scipy(name, measure=value).tocoo() for value in (None, measure))
    words = index.words()
    all_pairs = sorted(zip(-scores.data, -counts.data, counts.row, counts.col, strict=True))
    all_pairs = [(words[a], words[b], -s, -n) for s, n, a, b in all_pairs if a < b or name.startswith("bigram")]
    monkeypatch.setattr("multicue.counts.pairs.CHUNK_BYTES", 1000)
    for k, min_joint, stoplist in [(3, 1, []), (50, 3, ["W0", "w9", "zzz"]), (10**6, 2, [])]:
        stopwords = set(map(str.lower, stoplist))
        expected = [pair for pair in all_pairs if pair[3] >= min_joint and stopwords.isdisjoint(pair[:2])][:k]
        assert index.collocations(name, measure=measure, k=k, min_joint=min_joint, stoplist=stoplist) == expected

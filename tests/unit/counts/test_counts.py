import math

import numpy as np
import pytest
import scipy.sparse
from hypothesis import given
from hypothesis import strategies as st

from multicue import ArgumentError, FormatError, Index
from multicue._core import Measure, compute_associations
from multicue.storage.resources import MEASURE_NAMES
from multicue.utils.sheets import read_sheet


@given(st.lists(st.integers(0, 2**50), min_size=4, max_size=4).filter(lambda cells: cells[0]))
def test_measures_stay_in_range_for_huge_counts(cells):
    joint_count, margin_a, margin_b, total = cells[0], cells[0] + cells[1], cells[0] + cells[2], sum(cells)
    scores = {
        measure.name: compute_associations(measure, *np.array([[joint_count], [margin_a], [margin_b]], float), total)[0]
        for measure in Measure
    }
    assert all(map(math.isfinite, scores.values()))
    assert -1 <= scores["NPMI"] <= 1


def test_counts_use_exact_spelling(build):
    index = build(["the color red", "a cafe"])
    assert index.cooccurrence("color", "red") == index.count("cafe") == 1
    assert index.cooccurrence("colour", "red") == index.count("café") == 0
    assert index.pairs(["colour"], ["red"])["status"].tolist() == ["unknown"]


def test_patterns_use_corpus_normalization(build):
    index = build(["The woman's x-ray.", "Two women, a café and a rabbit.", "Rabbits? Who?"])
    assert index.ngrams("WOM?N") == [("woman", 1), ("women", 1)]
    assert index.ngrams("wom?n's x-r*") == [("woman x ray", 1)]
    assert index.ngrams("caf? *") == [("café and", 1)]
    assert [word for word, _ in index.ngrams("rabb*")] == ["rabbit", "rabbits"]
    assert index.count("Who?") == 1
    whitespace_index = build(["why? whys 2*3 2x3"], tokens="whitespace")
    assert [word for word, _ in whitespace_index.ngrams("why?")] == ["why?", "whys"]
    assert whitespace_index.ngrams(r"why\?") + whitespace_index.ngrams(r"2\*3") == [("why?", 1), ("2*3", 1)]
    assert whitespace_index.count("Why? whys") == 1


def test_stoplist_flag_filters_results(cli, build, tmp_path):
    index = build(["the strong tea", "of the black tea"] * 5)
    (tmp_path / "stop.txt").write_text("of black\n")

    def run_and_get_rows(*arguments):
        return {line.rsplit("\t", 2)[0] for line in cli(*arguments, "-i", index.path)[1].splitlines()}

    assert run_and_get_rows("collocations", "--stoplist", "auto") == {"strong\ttea", "black\ttea"}
    assert run_and_get_rows("collocations", "--stoplist", tmp_path / "stop.txt") == {"strong\ttea", "the\tstrong"}
    assert run_and_get_rows("associates", "tea", "--stoplist", "auto", "--measure", "t") == {"strong", "black"}
    assert "lower --min-joint" in cli("collocations", "--min-joint", 6, "-i", index.path)[2]


CALLS_BY_NAME = {
    "2-gram count": ("bigram-right.rows", lambda index: index.count("dark coffee")),
    "3-gram count": ("3-gram.rows", lambda index: index.count_many([[0, 1, 2]])),
    "frequency": ("frequencies", lambda index: index.count("dark")),
    "wildcard": ("spellings", lambda index: index.ngrams("da*")),
    "ngrams": ("3-gram.rows", lambda index: index.ngrams("* * *")),
    "bigrams": ("bigram-right.rows", lambda index: index.ngrams("* coffee")),
    "cooccurrence": ("window.rows", lambda index: index.cooccurrence("dark", "coffee", "window")),
    "association": ("window.margins", lambda index: index.association("dark", "coffee", "window")),
    "pairs": ("window.offsets", lambda index: index.pairs(["dark"], ["coffee"], "window")),
    "associates": ("window.rows", lambda index: index.associates("dark", "window")),
    "collocations": ("window.rows", lambda index: index.collocations("window")),
    "to_scipy": ("window.rows", lambda index: index.to_scipy("window")),
    "export": ("window.rows", lambda index: index.export(index.path.with_suffix(".tsv"), "window")),
}


@pytest.mark.parametrize("name", CALLS_BY_NAME)
def test_corrupt_array_raises_format_error(index, tmp_path, name):
    array_name, call = CALLS_BY_NAME[name]
    entry, content = index.manifest["arrays"][array_name], bytearray(index.path.read_bytes())
    for offset in range(entry["offset"], entry["offset"] + entry["size"], 4096):
        content[offset] ^= 1
    (tmp_path / "x.index").write_bytes(content)
    with pytest.raises(FormatError, match="damaged"):
        call(Index(tmp_path / "x.index"))
    assert [path.name for path in tmp_path.iterdir()] == ["x.index"]


def test_pair_in_every_segment_and_self_pair(build):
    index = build(["a b", "a a a b"])
    assert index.association("a", "b", "paragraph") == 1
    assert index.association("a", "b", "paragraph", measure="g2") == 0
    assert index.cooccurrence("a", "a", "window") == 0
    assert index.count("a a") == 2


def test_status_distinguishes_unknown_unseen_and_pruned(build):
    texts = ["a b", "a b", "a c", "d"]
    left_words, right_words = ["a", "a", "a", "a"], ["b", "c", "d", "zzz"]
    assert build(texts).pairs(left_words, right_words)["status"].tolist() == ["seen", "seen", "unseen", "unknown"]
    pruned_columns = build(texts, min_pair_count=2).pairs(left_words, right_words)
    assert pruned_columns["status"].tolist() == ["seen", "pruned", "pruned", "unknown"]
    assert math.isnan(pruned_columns["npmi"][3])


@pytest.mark.parametrize("pool", [False, True])
@pytest.mark.parametrize("measure", MEASURE_NAMES)
def test_pruned_pair_has_nan_score(build, measure, pool):
    """The words "x" and "y" occur only together, so the score for a joint count of 0 would have the wrong sign."""
    texts = ["a b", "a b", "x y"]
    full_index, pruned_index = build(texts), build(texts, min_pair_count=2)
    assert full_index.association("x", "y", measure=measure, pool=pool) > 0
    assert math.isnan(pruned_index.association("x", "y", measure=measure, pool=pool))
    expected, actual = (index.pairs(["a", "x"], ["b", "y"], pool=pool) for index in (full_index, pruned_index))
    assert list(actual) == list(expected)
    np.testing.assert_array_equal(actual[measure], [expected[measure][0], math.nan])


def test_export_writes_every_pair_and_escapes_formulas(build, tmp_path):
    index = build(["=sum(a1) +b true", "=sum(a1) true"], tokens="whitespace")
    index.export(tmp_path / "pairs.tsv", "bigram", measure="pmi")
    assert not any(cell.startswith(("=", "+", "true")) for cell in (tmp_path / "pairs.tsv").read_text().split())
    rows = read_sheet(tmp_path / "pairs.tsv", lambda headings: "joint" in headings).rows
    assert sorted(row.cells[:3] for row in rows) == [
        ["+b", "true", "1"],
        ["=sum(a1)", "+b", "1"],
        ["=sum(a1)", "true", "1"],
    ]
    index.export(tmp_path / "pairs.npz")
    assert (scipy.sparse.load_npz(tmp_path / "pairs.npz") != index.to_scipy()).nnz == 0
    assert np.load(tmp_path / "pairs.npz")["words"].tolist() == index.words()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda index: index.count("a b c d"), "1 to 3 words"),
        (lambda index: index.count(""), "1 to 3 words"),
        (lambda index: index.count("dark *"), "use ngrams"),
        (lambda index: index.count("wom?n"), "use ngrams"),
        (lambda index: index.collocations(stoplist="the"), "stoplist"),
        (lambda index: index.collocations(measure="dice", k=0), "measure must be"),
        (lambda index: index.collocations(min_joint=0), "min_joint must be"),
        (lambda index: index.cooccurrence("dark", "cup", pool="no"), "pool must be"),
        (lambda index: index.count_many([[0.5]]), "integer ids"),
        (lambda index: index.pairs(["a"], ["a", "b"]), "the same length"),
        (lambda index: index.pairs([10**6], [0]), "ids must be"),
        (lambda index: index.associates("zzz"), "not in the vocabulary"),
        (lambda index: index.association("dark", "cup", "page"), "resource must be"),
    ],
)
def test_invalid_lookup_raises_argument_error(index, call, message):
    with pytest.raises(ArgumentError, match=message):
        call(index)

import pytest

import multicue
from bench.ngram_import import compute_derived_pairs, find_differences
from bench.ngram_layouts import WRITERS, list_shards
from multicue.api.ngram_import import import_ngrams

pytestmark = pytest.mark.tools

TEXTS = ["dark coffee and green tea or milk"] * 9 + ["green tea and dark coffee"]


@pytest.fixture
def source_index(tmp_path):
    return multicue.build(texts=TEXTS, out=tmp_path / "source.index", order=5, inflections="none")


def test_exactness_check_detects_an_extra_count(source_index, tmp_path):
    def find_import_differences(name):
        imported_index = import_ngrams(tmp_path / "counts", tmp_path / name, inflections="none")
        return find_differences(source_index, imported_index, compute_derived_pairs(source_index))

    WRITERS["srilm"](list_shards(source_index), tmp_path / "counts")
    assert find_import_differences("exact.index") == []
    (tmp_path / "counts" / "extra").write_text("dark , milk\t1\n")
    assert find_import_differences("window.index") == ["window"]
    (tmp_path / "counts" / "extra").write_text("dark coffee and\t1\n")
    assert find_import_differences("trigram.index") == ["3-gram.rows"]


@pytest.mark.parametrize("layout", ["google-2012", "google-2020"])
def test_baseline_sums_years_and_cases(source_index, tmp_path, layout):
    WRITERS[layout](list_shards(source_index), tmp_path / "counts")
    ngram_count = sum(len(source_index.ngrams(" ".join("*" * order), k=99)) for order in range(1, 6))
    from bench.peers.ngram_sums import sum_counts  # It imports duckdb, of the bench extra.

    assert sum_counts(layout, 1, list(map(str, (tmp_path / "counts").glob("*.gz")))) == (ngram_count, 10)

"""Writes a built index's n-grams in each layout, and compares the import with that index."""

import random

import pytest

import multicue
from bench.ngram_layouts import WRITERS, list_shards
from multicue.api.ngram_import import import_ngrams
from multicue.corpus import count_files
from multicue.indexing import ngram_tables, ngram_vocabulary
from multicue.indexing.budget import Budget

WORDS = ["the", "and", "or", "café", "don't", "1990", "internationalisation", *(f"w{number}" for number in range(300))]


@pytest.fixture(scope="module")
def source_index(tmp_path_factory):
    rng, weights = random.Random(0), [1 / rank for rank in range(1, len(WORDS) + 1)]
    texts = [" ".join(rng.choices(WORDS, weights, k=rng.randint(1, 15))) for _ in range(2000)]
    path = tmp_path_factory.mktemp("source") / "source.index"
    return multicue.build(texts=texts, out=path, order=5, resources=["bigram", "window", "conjunct"])


def read_arrays(index):
    """Return the arrays of `index` without per-case counts, since the layouts split counts between two cases."""
    names = index.manifest["arrays"].keys() - {"usages", "ngram_bounds"}
    return {name: bytes(index.resources.container.get_array(name)) for name in names}


@pytest.mark.parametrize("layout", WRITERS)
def test_import_equals_the_built_index(source_index, tmp_path, layout):
    WRITERS[layout](list_shards(source_index), tmp_path / layout)
    index = import_ngrams(tmp_path / layout, tmp_path / "out.index")
    assert read_arrays(index) == read_arrays(source_index)
    assert index.manifest["tables"] == source_index.manifest["tables"]
    for resource in ("bigram", "window", "conjunct"):
        assert index.collocations(resource) == source_index.collocations(resource) != []
    assert index.ngrams("* the * and *") == source_index.ngrams("* the * and *") != []
    assert list(index.find(["w1", "w2"], method="ets")) == list(source_index.find(["w1", "w2"], method="ets")) != []
    assert index.find(["w1", "w2"])
    assert index.compile(tmp_path / "out.model", size="1M").find(["w1", "w2"])


@pytest.mark.parametrize("threads", [1, 3])
@pytest.mark.parametrize("min_order", [1, 3])
def test_bytes_are_independent_of_the_budget(source_index, tmp_path, monkeypatch, threads, min_order):
    WRITERS["google-2012"](
        [shard for shard in list_shards(source_index) if shard.order >= min_order], tmp_path / "counts"
    )
    options = {"min_count": 10, "min_pair_count": 2, "inflections": "none"}
    expected = import_ngrams(tmp_path / "counts", tmp_path / "expected.index", **options)
    spilled_tables, spill_segments = [], ngram_tables.TableAggregator._spill_segments
    monkeypatch.setattr(count_files, "BLOCK_BYTES", 1)
    monkeypatch.setattr(Budget, "lexicon_bytes", 1)
    monkeypatch.setattr(ngram_vocabulary, "LEXICON_OVERHEAD_FACTOR", 20_000)
    monkeypatch.setattr(ngram_tables, "MIN_SEGMENT_RECORDS", 1000)
    monkeypatch.setattr(ngram_tables.TableAggregator, "_get_available_bytes", lambda _: 1)
    monkeypatch.setattr(
        ngram_tables.TableAggregator,
        "_spill_segments",
        lambda *args: spilled_tables.append(args[1]) or spill_segments(*args),
    )
    actual = import_ngrams(tmp_path / "counts", tmp_path / "actual.index", threads=threads, **options)
    assert set(spilled_tables) == set(expected.manifest["tables"])
    assert actual.content_id == expected.content_id

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import multicue
from multicue.indexing.merge_inputs import MergeInput
from tests.helpers.container_arrays import read_arrays
from tests.helpers.samples import corpora
from tests.reference import methods as reference


@settings(max_examples=40)
@given(st.lists(corpora, min_size=1, max_size=3, unique_by=len), st.integers(1, 3), st.integers(1, 3))
def test_merge_equals_build_of_concatenated_corpus(build, tmp_path, parts, min_count, min_pair_count):
    concatenated_texts = [text for part in parts for text in part]
    assume(reference.Counts(concatenated_texts, min_count).words)
    pruning_options = {"min_count": min_count, "min_pair_count": min_pair_count}
    merged_index = multicue.merge([build(part, order=4).path for part in parts], tmp_path / "merged", **pruning_options)
    expected = build(concatenated_texts, order=4, **pruning_options)
    assert read_arrays(merged_index) == read_arrays(expected)
    assert merged_index.info()["tables"] == expected.info()["tables"]


def test_counts_past_32_bits_stay_exact(build, tmp_path, monkeypatch):
    monkeypatch.setattr(MergeInput, "part_ids", [])  # Empty `part_ids` allow merging an index with itself.
    index = build(["dark coffee beans"] * 3 + ["tea"])
    for merge_iteration in range(31):
        index = multicue.merge([index.path] * 2, tmp_path / f"{merge_iteration}.index", threads=1)
    assert index.count("dark") == index.count("dark coffee beans") == index.cooccurrence("dark", "beans") == 3 * 2**31
    assert index.association("dark", "beans") == pytest.approx(1)
    assert index.find(["dark", "beans"], method="leipzig")[0].word == "coffee"

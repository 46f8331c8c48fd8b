import pytest

import multicue
from tests.helpers.samples import generate_topical_text


def test_merged_concordance_equals_that_of_one_build(tmp_path):
    paths = [tmp_path / "monday.txt", tmp_path / "tuesday.txt"]
    for seed, path in enumerate(paths):
        path.write_text("\n".join(generate_topical_text(100, seed=seed)), encoding="utf-8")
    shard_paths = [multicue.build(path, path.with_suffix(".index"), store_text=True).path for path in paths]
    merged_index = multicue.merge(shard_paths, tmp_path / "merged.index", min_count=20)
    expected = multicue.build(paths, tmp_path / "both.index", store_text=True, min_count=20)
    examples = merged_index.find_examples("coffee", 10**6)
    assert examples == expected.find_examples("coffee", 10**6)
    assert {example.source for example in examples} == {"monday.txt", "tuesday.txt"}
    assert merged_index.manifest["arrays"] == expected.manifest["arrays"]


@pytest.mark.parametrize("order", [1, -1])
def test_merge_rejects_inputs_that_differ_in_store_text(build, tmp_path, order):
    paths = [build(["The tea."], store_text=True).path, build(["The coffee."]).path]
    with pytest.raises(multicue.ArgumentError, match=f"{paths[0].name} contains its text .* --store-text"):
        multicue.merge(paths[::order], tmp_path / "merged.index")

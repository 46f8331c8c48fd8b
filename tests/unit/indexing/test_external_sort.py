from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from multicue.indexing import external_sort
from multicue.indexing.external_sort import ExternalSorter

KEYS = st.lists(st.sampled_from([0, 1, 2, 255, 256, 257, 2**32, 2**53, 2**53 + 1, 2**64 - 1]), max_size=30)


def sum_values(records, group_starts):
    totals = records[group_starts]
    totals["value"] = np.add.reduceat(records["value"], group_starts)
    return totals


@pytest.mark.parametrize("key_type", ["<u8", "S8"])
@settings(max_examples=25)
@given(keys=KEYS, buffer_length=st.integers(1, 12))
def test_sorter_combines_equal_keys_in_insertion_order(tmp_path, monkeypatch, key_type, keys, buffer_length):
    monkeypatch.setattr(external_sort, "MAX_FAN_IN", 3)
    records = np.zeros(len(keys), [("key", key_type), ("value", "<u8")])
    records["key"] = np.array(keys, ">u8").view("S8") if key_type == "S8" else np.array(keys, np.uint64)
    records["value"] = range(len(keys))
    first_values, totals = {}, Counter()
    for key, value in records.tolist():
        first_values.setdefault(key, value)
        totals[key] += value
    for combine, expected in ((external_sort.select_first_records, first_values), (sum_values, totals)):
        with ExternalSorter(records.dtype, tmp_path, buffer_length * records.itemsize, combine) as sorter:
            sorter.add_records(records[:7])
            sorter.add_records(records[7:])
            for _ in range(2):
                assert [record for batch in sorter for record in batch.tolist()] == sorted(expected.items())
            assert any(tmp_path.iterdir()) == (len(keys) > buffer_length)
        assert not any(tmp_path.iterdir())

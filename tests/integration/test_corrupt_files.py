"""Tests of corruption detection in index and model files."""

import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import multicue
from multicue import FormatError
from multicue.storage.container import BLOCK_BYTES, Container
from tests.helpers import damage, synthetic_models


def test_corruption_causes_no_wrong_result_or_crash(index, model, tmp_path):
    """The check runs in a subprocess, so that a crash is reported as a test failure."""
    command = [sys.executable, "-W", "ignore", damage.__file__, tmp_path, "150", index.path, model.path]
    process = subprocess.run(command, capture_output=True, text=True, timeout=600)
    assert (process.returncode, process.stderr) == (0, "")
    assert process.stdout.startswith("150 checked;")


@pytest.mark.parametrize(("loads_intact_file", "message"), [(False, "uncorrupted file"), (True, "expected at least")])
def test_corruption_check_fails_if_every_load_fails(model, tmp_path, monkeypatch, loads_intact_file, message):
    original_load = multicue.load

    def load_or_reject(path):
        if loads_intact_file and path == model.path:
            return original_load(path)
        raise multicue.FormatError("rejected by the test")

    monkeypatch.setattr(multicue, "load", load_or_reject)
    with pytest.raises(AssertionError, match=message):
        damage.main(tmp_path, 10, model.path)


@settings(max_examples=300)
@given(st.floats(0, 1, exclude_max=True), st.integers(0, 7))
def test_verify_detects_any_flipped_bit(finder, tmp_path, position, bit):
    content = bytearray(finder.path.read_bytes())
    content[int(position**4 * len(content))] ^= 1 << bit
    (tmp_path / "flipped").write_bytes(content)
    with pytest.raises(FormatError):
        multicue.load(tmp_path / "flipped").verify()


def test_glossary_format_number_is_rejected_in_other_files(finder, tmp_path):
    content = bytearray(finder.path.read_bytes())
    content[len(b"MULTICUE")] = 3
    (tmp_path / "format-3").write_bytes(content)
    with pytest.raises(FormatError, match="format 3 is not valid"):
        multicue.load(tmp_path / "format-3")


def test_query_verifies_only_the_blocks_that_it_reads(tmp_path):
    model = synthetic_models.write_random_model(tmp_path / "whole")
    content, container = bytearray(model.path.read_bytes()), Container(model.path)
    row_offsets = 2 * np.array(container.get_array("row_starts", "Q"), int)
    intact_id, corrupt_id = np.flatnonzero(np.diff(row_offsets) > 1000)[[0, -1]]
    assert row_offsets[corrupt_id] - row_offsets[intact_id + 1] > 2 * BLOCK_BYTES
    content[container.manifest["arrays"]["rows"]["offset"] + row_offsets[corrupt_id] + 100] ^= 1
    (tmp_path / "damaged").write_bytes(content)
    corrupt_model = multicue.load(tmp_path / "damaged")
    for _ in range(2):
        with pytest.raises(FormatError, match="'rows' fails its checksum"):
            corrupt_model.find([f"w{intact_id}", f"w{corrupt_id}"])
        assert corrupt_model.find([f"w{intact_id}"]) == model.find([f"w{intact_id}"])

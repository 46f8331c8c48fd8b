import re
import sys
from pathlib import Path

import pytest

import multicue


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_verify_releases_resident_pages():
    """`merge` verifies its inputs, and must stay within its memory budget."""

    def read_resident_kib():
        return int(re.search(r"VmRSS:\s*(\d+)", Path("/proc/self/status").read_text())[1])

    with multicue.load() as model:
        baseline_kib = read_resident_kib()
        model.verify()
        assert read_resident_kib() - baseline_kib < 20 * 1024

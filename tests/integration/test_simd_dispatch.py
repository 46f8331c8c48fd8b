"""Tests that all SIMD widths return identical results, on a thread with a 64 KiB stack."""

import os
import subprocess
import sys

import numpy as np
import pytest

from multicue._core import VECTOR_WIDTH
from tests.helpers import synthetic_models

WIDTHS = ["baseline", "avx2", "avx512"]
QUERY_SCRIPT = """
import hashlib, sys, threading
import numpy
import multicue
from multicue import ETS, Leipzig
from multicue._core import VECTOR_WIDTH

model, index = map(multicue.load, sys.argv[1:])
methods = ["fused", "ets", "leipzig", ETS(aggregate="ranks"), ETS(measure="g2", aggregate="ranks"), Leipzig(stem=True)]
cases = [(model, {}), (model, {"pattern": "*7"}), (model, {"combine": "min"})]
cases += [(index, {"method": method}) for method in methods]
queries = [{f"w{i}": 1 for i in range(first, first + 5)} for first in range(0, 60, 7)]
queries += [{"w1": 1, "w2": -1}, {f"w{i}": 1 + i % 3 for i in range(256)}]
for finder, options in cases:
    finder.find_many([["w1"], {"w1": 1, "unknown1": 1}], **options)  # Run the lazy imports on the main thread.

results = []
def run_queries():
    for finder, options in cases:
        for k in (10, 300):
            results.append([[hit._asdict() for hit in finder.find(query, k, **options)] for query in queries])

threading.stack_size(64 << 10)
thread = threading.Thread(target=run_queries)
thread.start()
thread.join()
assert len(results) == 2 * len(cases) and all(map(any, results))
print(VECTOR_WIDTH, hashlib.sha256(repr(results).encode()).hexdigest())
"""


@pytest.mark.skipif(sys.platform != "linux", reason="other platforms reject a 64 KiB thread stack")
def test_simd_widths_agree_on_64_kib_stack(build, tmp_path):
    rng = np.random.default_rng(0)
    topics = [rng.zipf(1.1, 14) % 9000 + topic for topic in rng.integers(60, size=3000)]
    index = build([" ".join(f"w{i}" for i in words) for words in topics] * 2, order=1)
    model = synthetic_models.write_random_model(tmp_path / "large.model")
    digests = {}
    for width in WIDTHS[: WIDTHS.index(VECTOR_WIDTH) + 1]:
        command = [sys.executable, "-c", QUERY_SCRIPT, model.path, index.path]
        process = subprocess.run(command, env=os.environ | {"MULTICUE_VECTORS": width}, capture_output=True, text=True)
        assert (process.returncode, process.stderr) == (0, "")
        actual_width, digests[width] = process.stdout.split()
        assert actual_width == width
    assert len(set(digests.values())) == 1

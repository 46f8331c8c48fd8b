"""Tests of dense retrieval that start child processes."""

import multiprocessing
import os
import re
import shutil
import subprocess
import sys

import pytest

from tests.reference import encoder as reference

TEXT = "a cup of dark beans"


@pytest.fixture(scope="module")
def encoder_model(model, tmp_path_factory):
    return reference.add_random_encoder(model, tmp_path_factory.mktemp("encoder"))[0]


def test_simd_widths_are_bit_identical(encoder_model):
    program = (
        "import sys, multicue; from multicue.dense.retriever import DenseRetriever; model = multicue.load(sys.argv[1]);"
        "retriever = DenseRetriever(model.resources.container.open_sidecar('encoder'), model.resources.vocabulary);"
        "texts = ['a cup of dark beans', 'the water', 'fishing boats, ' * 30];"
        "print([(retriever.encode(text), retriever.find_words(model.searcher(), text, [5], [1], 999))"
        " for text in texts]);"
        "assert 'numpy' not in sys.modules"
    )
    outputs = {
        subprocess.check_output(
            [sys.executable, "-c", program, encoder_model.path], env=os.environ | {"MULTICUE_VECTORS": simd_width}
        )
        for simd_width in ("", "avx2", "baseline")
    }
    assert len(outputs) == 1


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.parametrize(
    "start_method", sorted({"fork", "spawn"}.intersection(multiprocessing.get_all_start_methods()))
)
def test_model_with_loaded_encoder_works_in_child_process(encoder_model, start_method):
    expected = encoder_model.find(TEXT)
    assert expected.reading.description == TEXT
    with multiprocessing.get_context(start_method).Pool(1) as pool:
        assert pool.apply_async(encoder_model.find, [TEXT]).get(60) == expected


@pytest.mark.skipif(not shutil.which("strace"), reason="needs strace")
def test_query_opens_no_socket_and_writes_no_file(encoder_model, tmp_path):
    program = f"import sys, multicue; assert multicue.load(sys.argv[1]).find({TEXT!r}).reading.description"
    strace_command = ["strace", "-f", "-o", tmp_path / "calls", "-e", "trace=%network,%file"]
    subprocess.run([*strace_command, sys.executable, "-B", "-c", program, encoder_model.path], check=True)
    calls = (tmp_path / "calls").read_text()
    assert "tiny.encoder" in calls
    assert not re.findall(r"O_WRONLY|O_RDWR|O_CREAT|\b(?:socket|connect|creat|mkdir|rename|unlink)\w*\(", calls)

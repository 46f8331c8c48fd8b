import runpy

import pytest

from tests.helpers.samples import generate_topical_text

pytestmark = pytest.mark.tools


def test_benchmark_reports_builds_and_queries(tmp_path, monkeypatch, capfd):
    (corpus := tmp_path / "corpus.txt").write_text("\n".join(generate_topical_text(200)), encoding="utf-8")
    monkeypatch.setattr("sys.argv", ["bench.concordance", str(tmp_path), str(corpus), "--queries", "20"])
    runpy.run_module("bench.concordance", run_name="__main__")
    output = capfd.readouterr().out
    assert "| stored |" in output
    assert "| A pair of common words | 20 |" in output

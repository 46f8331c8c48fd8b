from types import SimpleNamespace

import pytest

from tests.helpers.samples import generate_topical_text

pytestmark = pytest.mark.tools


@pytest.fixture
def corpus_path(tmp_path, request, monkeypatch):
    monkeypatch.syspath_prepend(request.config.rootpath)
    monkeypatch.chdir(request.config.rootpath)
    (tmp_path / "corpus.txt").write_text("\n".join(generate_topical_text()))
    return tmp_path / "corpus.txt"


def test_counting_reports_every_comparison(corpus_path, tmp_path, monkeypatch):
    from bench import counting
    from bench.measuring import Report

    monkeypatch.setattr(counting, "REPETITIONS", 1)
    counting.run(SimpleNamespace(text=corpus_path, work_directory=tmp_path), report := Report())
    assert [comparison["ours"] > 0 for comparison in report.comparisons] == [True] * 7


def test_duckdb_bigram_count_matches_index(build, corpus_path):
    from bench.peers import counters

    # The baseline counters do not split sentences, so periods are removed from `lines`.
    lines = [line.replace(".", "") for line in generate_topical_text()]
    corpus_path.write_text("\n".join(lines))
    tables = build(lines, min_count=counters.MIN_COUNT).info()["tables"]
    assert counters.count_with_duckdb(corpus_path) == tables["bigram-right"]["entries"]


def test_scale_runs_every_check(corpus_path, tmp_path, monkeypatch, capsys):
    from bench import scale

    monkeypatch.setattr("multicue.corpus.corpus.BLOCK_SIZE", 1)
    monkeypatch.setattr(scale, "CORRUPT_FILE_COUNT", 2)
    monkeypatch.setattr(scale, "REPEATED_WORD_COUNT", 50_000)
    monkeypatch.setattr(
        "sys.argv", ["", str(tmp_path / "work"), str(corpus_path), str(corpus_path), "--only", *scale.BENCHMARK_NAMES]
    )
    scale.main()
    output = capsys.readouterr().out
    assert output.count("| True |") == 4
    assert "| their merge, 512M |" in output
    assert "| repeated, defaults |" in output

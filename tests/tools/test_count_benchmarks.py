from types import SimpleNamespace

import pytest

from tests.helpers.samples import generate_topical_text

pytestmark = pytest.mark.tools


@pytest.fixture
def corpus_path(tmp_path, request, monkeypatch):
    monkeypatch.syspath_prepend(request.config.rootpath)
    path = tmp_path / "corpus.txt"
    path.write_text("\n".join([*generate_topical_text(), "The water of the river runs under the boat and the bridge."]))
    return path


def test_other_calls_prints_timing_table(corpus_path, tmp_path, monkeypatch, capsys):
    from bench import other_calls

    (tmp_path / "items.csv").write_text("target,cue1,cue2\ncoffee,dark,cup\n")
    monkeypatch.setattr(
        "sys.argv", ["", str(tmp_path / "work"), str(corpus_path), "--items", str(tmp_path / "items.csv")]
    )
    other_calls.main()
    assert "| `collocations` of bigrams by g2 |" in capsys.readouterr().out


def test_ngram_lookups_report_every_available_peer(corpus_path, tmp_path):
    from bench import ngram_lookups
    from bench.environments import find_interpreters
    from bench.measuring import Report

    ngram_lookups.run(SimpleNamespace(text=corpus_path, work_directory=tmp_path), report := Report())
    has_kenlm = any(find_interpreters(ngram_lookups.KENLM_PYTHON_VERSIONS))
    kenlm_labels = ["kenlm, prepared state"] if has_kenlm else []
    labels = [comparison["against"] for comparison in report.comparisons]
    assert labels == ["marisa's RecordTrie", *kenlm_labels, "marisa's RecordTrie"]
    assert all(comparison["ours"] > 0 and comparison["theirs"] > 0 for comparison in report.comparisons)
    [notice] = report.notices
    assert notice.startswith("kenlm runs on Python 3." if has_kenlm else "Skipped kenlm: ")

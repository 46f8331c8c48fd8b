import sys

import pytest

import multicue
from bench import reading, related_terms
from tests.helpers.corpus_reading import LINES, write_file

pytestmark = pytest.mark.tools


def test_reading_benchmark_reports_every_format(tmp_path, monkeypatch, capsys):
    text_path = write_file(tmp_path / "text.txt", LINES * 20)
    monkeypatch.setattr(sys, "argv", ["", str(tmp_path / "work"), str(text_path), "--sizes", "0.005"])
    reading.main()
    assert capsys.readouterr().out.count("\n| `") == len(reading.SERIALIZERS)


def test_related_terms_benchmark_reports_scores(tmp_path, monkeypatch, capsys):
    index = multicue.build(texts=["To delete a file, unlink it."] * 5, out=tmp_path / "a.index", language="en")
    monkeypatch.setattr(sys, "argv", ["", str(index.path)])
    related_terms.main()
    assert "| The index | 1 of 30 (0.0) | 1 of 30 (0.1) |" in capsys.readouterr().out

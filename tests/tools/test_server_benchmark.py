import pytest

pytestmark = pytest.mark.tools


def test_benchmark_prints_throughput_and_memory(tmp_path, monkeypatch, capsys):
    from bench import server

    (tmp_path / "cues.csv").write_text("target,cue1,cue2\nhoney,bee,sweet\n")
    (tmp_path / "descriptions.csv").write_text("target,description\nlamb,the young of a sheep\n")
    files = [str(tmp_path / name) for name in ("cues.csv", "descriptions.csv")]
    monkeypatch.setattr("sys.argv", ["", *files, "--rounds", "1", "--requests", "1"])
    server.main()
    output = capsys.readouterr().out
    assert f"| {server.CUE_LIST_WORKLOAD} |" in output
    assert "MB after" in output

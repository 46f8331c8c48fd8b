"""End-to-end tests of the command line."""

import json
import os
import subprocess
import sys

import pytest

from tests.helpers.samples import generate_topical_text


def get_words(output):
    return [line.split("\t")[0] for line in output.splitlines()]


def test_commands_run_end_to_end(cli, tmp_path):
    corpus_path, index_path, model_path, items_path = (
        tmp_path / name for name in ("corpus.txt", "x.index", "x.model", "items.csv")
    )
    corpus_path.write_text("\n".join(generate_topical_text()), encoding="utf-8")
    items_path.write_text("target,cue1,cue2\ncoffee,dark,cup\nriver,boat,shore\n")
    status, output, summary = cli("build", corpus_path, "-o", index_path, "--min-count", 1, "--memory", "256M")
    assert (status, output) == (0, "")
    assert "1 text (lines)" in summary
    assert "1,200 paragraphs" in summary
    assert (
        cli("merge", index_path, "-o", tmp_path / "merged")[0] == cli("compile", index_path, "-o", model_path)[0] == 0
    )

    for input_flags in (
        ["-i", index_path],
        ["-i", model_path],
        ["-i", index_path, "-i", model_path, "--weights", "2,1"],
    ):
        assert get_words(cli("find", "dark", *input_flags, "cup", "--pattern", "co*")[1]) == ["coffee"]
        assert json.loads(cli("eval", items_path, *input_flags, "--json")[1])["strict"]["P@10"]["value"] == 1
    assert get_words(
        cli("find", "dark", "cup", "-i", index_path, "--method", "ets", "--measure", "g2", "-k", 1)[1]
    ) == ["coffee"]
    comparison = json.loads(cli("eval", items_path, "-i", index_path, "--compare", "--ordered", "--json")[1])
    assert list(comparison) == ["baseline", "--ordered"]
    assert get_words(cli("associates", "espresso", "-i", index_path, "-k", 1)[1]) == ["coffee"]
    assert get_words(cli("ngrams", "espresso *", "-i", index_path, "-k", 1)[1]) == ["espresso coffee"]
    assert cli("ngrams", "espresso", "boat", "-i", index_path)[1] == "espresso boat\t0\n"
    assert cli("export", "-i", index_path, "--resource", "conjunct", "-o", tmp_path / "pairs.csv")[0] == 0
    assert (tmp_path / "pairs.csv").read_text(encoding="utf-8").startswith("a,b,joint\n")
    assert json.loads(cli("info", model_path, "--verify", "--json")[1])["method"] == {"name": "fused"}
    assert json.loads(cli("bench", "-i", model_path, "--queries", 5, "--json")[1])["queries"] == 5


@pytest.mark.skipif(os.name != "posix", reason="requires a POSIX shell")
def test_broken_pipe_prints_no_error():
    command = f'"{sys.executable}" -m multicue find the of time good people new -k 100000 | head -1'
    process = subprocess.run(command, shell=True, capture_output=True, text=True)
    assert (len(process.stdout.splitlines()), process.stderr) == (1, "")

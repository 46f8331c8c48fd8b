"""Tests of `multicue eval`, the plots, and evaluation of real indexes."""

import json
import sys

import pytest

import multicue
from multicue.cli.commands import eval as eval_command
from multicue.errors import ArgumentError, MissingExtraError
from multicue.evaluation import (
    Item,
    evaluate,
    plot_histogram,
    plot_precision,
    write_items,
)
from multicue.evaluation.judgments import Question, Rating, cross_tabulate_ratings
from multicue.utils.sheets import read_sheet
from tests.reference.evaluation import FakeFinder

ITEMS = [Item("cat", ("purr", "zzz")), Item("mouse", ("squeak",)), Item("dog", ("zzz",)), Item("sing", ("sum",))]
FINDER = FakeFinder({"purr": ["cat"], "squeak": ["mice", "cat", "mouse"], "sum": ["=1+1"]})


@pytest.fixture
def items_file(tmp_path, monkeypatch):
    monkeypatch.setattr(eval_command, "open_finder", lambda args: FakeFinder({}) if args.input == ["empty"] else FINDER)
    write_items(ITEMS, tmp_path / "items.tsv")
    return tmp_path / "items.tsv"


def test_plots_contain_metric_values():
    evaluations = {"fake": evaluate(FINDER, ITEMS, n=3)}
    assert list(plot_precision(evaluations).axes[0].lines[0].get_ydata()) == [25, 25, 50]
    assert list(plot_precision(evaluations, lenient=True).axes[0].lines[0].get_ydata()) == [50, 50, 50]
    bars = plot_histogram(evaluations).axes[0].patches
    assert {bar.get_center()[0]: bar.get_height() for bar in bars} == {1: 2, 2: 0, 3: 1}


def test_plots_require_plot_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib.figure", None)
    with pytest.raises(MissingExtraError, match="plot"):
        plot_histogram({"fake": evaluate(FINDER, ITEMS)})


def test_eval_prints_metrics_and_writes_files(cli, items_file, tmp_path):
    results_path, plot_path, histogram_path = (
        tmp_path / "results.csv",
        tmp_path / "plot.png",
        tmp_path / "histogram.svg",
    )
    _, output, _ = cli(
        "eval",
        items_file,
        "--json",
        "-n",
        "3,1",
        "--results",
        results_path,
        "--plot",
        plot_path,
        "--histogram",
        histogram_path,
    )
    assert json.loads(output) == evaluate(FINDER, ITEMS, n=(1, 3)).summary()
    assert plot_path.read_bytes().startswith(b"\x89PNG")
    assert b"<svg" in histogram_path.read_bytes()
    assert [row.cells for row in read_sheet(results_path, lambda headings: "answer" in headings).rows] == [
        ["cat", "purr, zzz", "cat", "1.0", "1", "1", "1", "zzz"],
        ["mouse", "squeak", "mice", "3.0", "3", "1", "1", ""],
        ["dog", "zzz", "", "", "", "", "0", "zzz"],
        ["sing", "sum", "=1+1", "1.0", "", "", "0", ""],
    ]
    _, output, _ = cli("eval", items_file)
    assert "lenient P@1\t50.00\t" in output


def test_eval_compares_configurations(cli, items_file):
    _, output, _ = cli("eval", items_file, "--compare=-i empty", "--lenient", "-n", "1")
    assert output.splitlines()[-1].split("\t") == ["-i empty", "0.00", "0.00", "0.00", "0", "2", "0.5"]
    _, output, _ = cli("eval", items_file, "-i", "empty", "--compare=--method ets", "--json")
    assert json.loads(output)["--method ets"]["coverage"]["value"] == 0


def test_eval_rejects_overwriting_inputs(cli, items_file, tmp_path):
    word_list = tmp_path / "words.txt"
    word_list.write_text("cat\n")
    for output_path in (items_file, word_list):
        assert "also an input" in cli("eval", items_file, "--within", word_list, "--results", output_path)[2]


def test_lenient_matching_uses_inflections_of_file(build, tmp_path):
    inflections_path = tmp_path / "families.csv"
    inflections_path.write_text("zorp,zorpen\n")
    texts = ["purr zorpen", "squeak mice", "zorp", "mouse", "other words"] * 5
    items = [Item("zorp", ("purr",)), Item("mouse", ("squeak",))]
    for inflections, expected_hits in {
        inflections_path: [True, False],
        "auto": [False, True],
        "none": [False, False],
    }.items():
        index = build(texts, inflections=inflections)
        for finder in (index, index.compile(tmp_path / "x.model"), multicue.load([index.path, index.path])):
            assert evaluate(finder, items, n=1).hits(lenient=True) == expected_hits
        ratings = {Question(1, "purr", "zorpen"): Rating.OK}
        assert cross_tabulate_ratings(ratings, items, lenient=True, finder=index).matching.value == expected_hits[0]


def test_plot_rejects_unsupported_format():
    with pytest.raises(ArgumentError, match="image extension"):
        plot_precision({"fake": evaluate(FINDER, ITEMS)}, "plot.docx")


def test_precision_plot_bounds_point_count():
    evaluation = evaluate(FINDER, ITEMS, n=(1, 100_000))
    assert len(plot_precision({"deep": evaluation}).axes[0].lines[0].get_xdata()) <= 102

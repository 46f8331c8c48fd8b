"""End-to-end tests of the benchmarks and recipes on tiny inputs, since they depend on internal modules."""

import json
import lzma
import random
import runpy
import shutil

import pytest

import multicue
from tests.helpers.samples import TOPICS, generate_topical_text

pytestmark = pytest.mark.tools


@pytest.fixture(scope="module")
def data_directory(tmp_path_factory):
    directory, rng = tmp_path_factory.mktemp("data"), random.Random(0)
    for name in ("corpus", "items", "norms"):
        (directory / name).mkdir()
    (directory / "corpus" / "simplewiki.txt.xz").write_bytes(
        lzma.compress("\n".join(generate_topical_text(2500)).encode())
    )
    topics = [[topic, *(word for word in words.lower().split() if word.isascii())] for topic, words in TOPICS.items()]
    items = [rng.sample(words, 6) for words in topics for _ in range(30)]
    (directory / "items" / "eat-test.tsv").write_text("".join("\t".join(item) + "\n" for item in items))
    norms = [
        f"{stimulus}\t{response}\t{rng.randint(1, 9)}\n" for words in topics for stimulus in words for response in words
    ]
    for source in ("eat", "usf"):
        (directory / "norms" / f"{source}-train.tsv").write_text("".join(["stimulus\tresponse\tcount\n", *norms]))
    return directory


@pytest.fixture
def run_module(monkeypatch, capfd):
    def run_module(module, *arguments):
        monkeypatch.setattr("sys.argv", [module, *map(str, arguments)])
        runpy.run_module(module, run_name="__main__")
        return capfd.readouterr().out

    return run_module


def test_query_benchmarks_report_every_peer(run_module, data_directory, tmp_path, monkeypatch, request):
    from bench.environments import find_interpreters
    from bench.model_queries import GENSIM_PYTHON_VERSIONS

    monkeypatch.chdir(request.config.rootpath)
    model = multicue.build(data_directory / "corpus", tmp_path / "tiny.index").compile(tmp_path / "tiny.model")
    benchmark_names = ["model_queries", "index_queries", "releases"]
    run_module("bench", tmp_path, "--data", data_directory, "--model", model.path, "--only", *benchmark_names)
    results = json.loads((tmp_path / "results.json").read_text())
    has_gensim = any(find_interpreters(GENSIM_PYTHON_VERSIONS))
    assert set(results["finders"]) == {"multicue", "numpy", "bm25s", "usearch", *(["gensim"] if has_gensim else [])}
    [notice] = results["notices"]
    assert notice.startswith("gensim runs on Python 3." if has_gensim else "Skipped gensim: ")
    assert {"numpy and scipy", "bm25s", "our widest vectors"} <= {
        comparison["against"] for comparison in results["comparisons"]
    }


def test_paper_experiments_write_tables_and_figures(run_module, data_directory, tmp_path):
    items, corpus = data_directory / "items" / "eat-test.tsv", data_directory / "corpus" / "simplewiki.txt.xz"
    output = run_module("bench.papers", tmp_path, corpus, corpus, "--items", items, "--stimuli", items)
    assert "| stoplist and cutoff 10 |" in output
    assert "| no stopwords, by the sum alone |" in output
    assert (tmp_path / "leipzig-weights.svg").exists()


def test_constant_sweep_reports_every_constant(run_module, data_directory, index, tmp_path):
    output = run_module(
        "recipes.constants", data_directory / "items" / "eat-test.tsv", index.path, tmp_path / "scratch.model"
    )
    names = {line.split()[0] for line in output.splitlines()}
    assert names == {"ORDER_DECAY", "refocus=False:", "refocus=True:", "PRIOR_FRACTION", "FLOOR_FRACTION"}


def test_fused_recipe_trains_working_weights(run_module, data_directory, build, tmp_path, monkeypatch):
    from multicue.methods import fused
    from recipes.fused import corpora, samples

    bundled_weights = json.loads(fused.WEIGHTS_PATH.read_text())
    monkeypatch.setattr(fused, "WEIGHTS_PATH", shutil.copyfile(fused.WEIGHTS_PATH, tmp_path / "shipped.json"))
    monkeypatch.setattr(corpora, "CORPORA", [(f"tiny-{step}", ["corpus"], step, 800, {}) for step in range(1, 9)])
    monkeypatch.setattr(corpora, "MIXED_PATHS", ["corpus"])
    monkeypatch.setattr(samples, "CALIBRATION_SIZES", [(1000 * step, 1) for step in range(1, 8)])
    monkeypatch.setattr(samples, "TEST_SIZES", [(2000, 2)])
    try:
        run_module("recipes.fused", data_directory, tmp_path / "work")
        trained_weights = json.loads(fused.WEIGHTS_PATH.read_text())
        assert {name: len(values) for name, values in trained_weights.items()} == {
            name: len(values) for name, values in bundled_weights.items()
        }
        assert trained_weights != bundled_weights
        expected_words = {"coffee", *TOPICS["coffee"].lower().split()} - {"dark", "beans"}
        assert build(generate_topical_text()).find(["dark", "beans"])[0].word in expected_words

        monkeypatch.setattr(samples, "CALIBRATION_SIZES", [(500, 2), (5000, 1)])
        run_module("recipes.fused.calibration", data_directory, tmp_path / "work")
        refitted_weights = json.loads(fused.WEIGHTS_PATH.read_text())
        assert [knot[0] for knot in refitted_weights["calibration"]] == pytest.approx([500, 5000], rel=0.2)
        assert refitted_weights | {"calibration": trained_weights["calibration"]} == trained_weights
        assert run_module("recipes.fused.reliability", data_directory, tmp_path / "work").count("| 2,000 |") == 2
    finally:
        fused.load_bundled_weights.cache_clear()

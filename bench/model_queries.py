"""Times queries on the bundled model through each interface, and against the peers."""

import json
import re
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from functools import partial
from itertools import cycle
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from scipy import sparse

import multicue
from bench.environments import prepare_environment
from bench.measuring import Report, make_timer, measure_latencies, measure_seconds, run_python, run_python_best_of
from bench.peers.finders import FINDERS, Bm25sFinder, NumpyFinder, UsearchFinder
from bench.workers import PEER_ENVIRON, start_worker
from bench.workloads import VECTOR_VOCABULARY_SIZE, Workloads
from multicue.evaluation import read_items
from recipes.english.word_vectors import read_word_vectors

UNTRAINED_PEERS = ("usearch", "gensim")
GENSIM_MODULE = "bench.peers.gensim_worker"
GENSIM_PYTHON_VERSIONS = ("3.13", "3.12", "3.11")  # gensim 4.4 has no wheel for a later version.
# These interpreter arguments are equivalent to running the installed `multicue` script.
CLI_ARGUMENTS = ("-c", "import sys; from multicue.cli import main; sys.exit(main())")


def run(workloads: Workloads, report: Report) -> None:
    model, directory, queries = workloads.model, workloads.work_directory / "peers", workloads.model_queries
    _save_peers(model, directory, workloads.vectors)
    peers = {name: finder(directory) for name, finder in FINDERS.items()}
    for cues in queries[:50]:
        expected, actual = model.find(cues, one_per_lemma=False)[0].score, peers["numpy"].find(cues)[0][1]
        if abs(expected - actual) > 0.01:
            raise RuntimeError(f"numpy peer: expected a top score of {expected} for {cues}, got {actual}")
    gensim_python = prepare_environment(
        "gensim", "gensim>=4.4", GENSIM_PYTHON_VERSIONS, workloads.work_directory, report
    )

    finders = {"multicue": model.find} | {name: peer.find for name, peer in peers.items()}
    timers = {name: make_timer(find) for name, find in finders.items()}
    with ExitStack() as stack:
        if gensim_python:
            run_python("-m", GENSIM_MODULE, "save", directory, python=gensim_python, environ=PEER_ENVIRON)
            gensim = stack.enter_context(start_worker(gensim_python, GENSIM_MODULE, "serve", directory))
            finders["gensim"], timers["gensim"] = gensim.run_query, gensim.time_queries
        latencies = measure_latencies(timers, queries)
        accuracies = {name: _compute_accuracy(find, model, workloads.data_directory) for name, find in finders.items()}
    cold_starts = {"multicue": run_python_best_of(7, *CLI_ARGUMENTS, "find", "-i", model.path, *queries[0])}
    cold_starts |= {
        name: run_python_best_of(5, "-m", "bench.peers.finders", name, directory, *queries[0]) for name in peers
    }
    if gensim_python:
        arguments = "-m", GENSIM_MODULE, "find", directory, *queries[0]
        cold_starts["gensim"] = run_python_best_of(5, *arguments, python=gensim_python, environ=PEER_ENVIRON)
    for name in finders:
        report.finders[name] = {
            "EAT P@1, %": accuracies[name],
            "p50, µs": latencies[name].p50,
            "Times ours": latencies[name].p50 / latencies["multicue"].p50,
            "p99, µs": latencies[name].p99,
            "First of a turn, µs": latencies[name].first_in_batch,
            "Cold start, ms": 1e3 * cold_starts[name].seconds,
            "Peak, MB": cold_starts[name].peak_mb,
        }
    _time_options(model, queries, report)
    _time_batches(model, peers["bm25s"], queries, workloads.work_directory, report)
    _plot_accuracy_latency(report, workloads.work_directory / "accuracy-latency.svg")


def _save_peers(model: multicue.Model, directory: Path, vectors: Path | None) -> None:
    directory.mkdir(exist_ok=True)
    words, source = model.words(), model.searcher().rows
    ids, values = zip(*source.read_rows(range(len(words))), strict=True)
    row_offsets = np.cumsum([0, *map(len, ids)], dtype=np.int32)
    rows = sparse.csr_array(
        (np.concatenate(values, dtype=np.float32), np.concatenate(ids).astype(np.int32), row_offsets),
        shape=(len(words),) * 2,
    )
    NumpyFinder.save(directory, words, rows, np.asarray(source.prior))
    Bm25sFinder.save(directory, words, rows)
    # Fall back to a random projection of the rows. This favours multicue: real vectors are more accurate, and faster to
    # search in a graph index.
    if vectors is None:
        words = words[:VECTOR_VOCABULARY_SIZE]
        table = rows[:VECTOR_VOCABULARY_SIZE] @ np.random.default_rng(0).standard_normal(
            (rows.shape[1], 300), np.float32
        )
    else:
        get_vector = read_word_vectors(vectors)
        words = [word for word in words if get_vector(word) is not None][:VECTOR_VOCABULARY_SIZE]
        table = np.array(list(map(get_vector, words)))
    table /= np.linalg.norm(table, axis=1, keepdims=True)
    UsearchFinder.save(directory, words, table)


def _compute_accuracy(find: Callable[[list[str]], Sequence], model: multicue.Model, data_directory: Path) -> float:
    words = set(model.words())
    items = read_items(data_directory / "items" / "eat-test.tsv")
    queries = [(item.target, [cue for cue in item.cues if cue in words]) for item in items]
    return 100 * sum(bool(cues) and next(iter(find(cues)[0])) == target for target, cues in queries) / len(items)


def _time_options(model: multicue.Model, queries: Sequence[list[str]], report: Report) -> None:
    """Time `find` with each option. Uncached options are timed separately, since they would evict the cached ones."""
    word_set = multicue.WordSet(model.words()[:50_000:100])
    cached_options = {
        '`pattern="m*"`': lambda cues: model.find(cues, pattern="m*"),
        '`pattern="?????"`': lambda cues: model.find(cues, pattern="?????"),
        '`pattern="*ion"`': lambda cues: model.find(cues, pattern="*ion"),
        '`pattern="#@#*[ae]?"`': lambda cues: model.find(cues, pattern="#@#*[ae]?"),
        '`pos="verb"`': lambda cues: model.find(cues, pos="verb"),
        "a prepared list of 500": lambda cues: model.find(cues, within=word_set),
        "weights": lambda cues: model.find(dict(zip(cues, (3, 2, 2, 1, 1), strict=True))),
        "the cues as one string": lambda cues: model.find(" ".join(cues), encoder=False),
        '`combine="min"`': lambda cues: model.find(cues, combine="min"),
        "`k=200`": lambda cues: model.find(cues, 200),
        "a negative cue": lambda cues: model.find(dict(zip(cues, (2, 1, 1, 1, -1), strict=True))),
    }
    words = cycle(word for word in model.words()[:VECTOR_VOCABULARY_SIZE] if word.isalpha() and len(word) > 3)
    uncached_options = {
        "a new crossword pattern": lambda cues: model.find(cues, pattern=re.sub("(.).", r"\1?", next(words)))
    }
    if model.resources.container.open_sidecar("sounds"):
        cached_options |= {
            "`syllables=3`": lambda cues: model.find(cues, syllables=3),
            '`rhymes_with="late"`': lambda cues: model.find(cues, rhymes_with="late"),
        }
        uncached_options |= {
            "a new rhyme": lambda cues: model.find(cues, rhymes_with=next(words)),
            "a new `sounds_like`": lambda cues: model.find(cues, sounds_like=next(words)),
            "a made-up `sounds_like`": lambda cues: model.find(cues, sounds_like=next(words)[::-1]),
        }
    for group in (cached_options, uncached_options):
        variants = {"plain": lambda cues: model.find(cues)} | group
        latencies = measure_latencies({name: make_timer(find) for name, find in variants.items()}, queries)
        for name in group:
            report.add_comparison(
                f"`find` with {name}", "µs", latencies[name].p50, "plain `find`", latencies["plain"].p50
            )


def _time_batches(
    model: multicue.Model, bm25s: Bm25sFinder, queries: Sequence[list[str]], work_directory: Path, report: Report
) -> None:
    def time_per_query(function: Callable[[], object]) -> float:
        return min(measure_seconds(function) for _ in range(5)) * 1e6 / len(queries)

    one_thread_microseconds, two_thread_microseconds = (
        time_per_query(partial(model.find_many, queries, threads=threads)) for threads in (1, 2)
    )
    report.add_comparison(
        "`find_many`, 2 threads",
        "µs",
        two_thread_microseconds,
        "bm25s",
        time_per_query(partial(bm25s.find_many, queries, 2)),
    )
    report.add_comparison(
        "`find_many`, 2 threads", "µs", two_thread_microseconds, "our 1 thread", one_thread_microseconds
    )
    ids = np.array([model.ids(cues) for cues in queries])
    report.add_comparison(
        "`find_many` on ids, 2 threads",
        "µs",
        time_per_query(partial(model.find_many, ids, threads=2)),
        "our words",
        two_thread_microseconds,
    )
    queries_path = work_directory / "queries.txt"
    run_batch = partial(run_python_best_of, 5, *CLI_ARGUMENTS, "find", "-i", model.path, "--batch", "-")
    startup_seconds = run_batch().seconds
    for name, serialize in {"a JSON list": json.dumps, "typed words": " ".join}.items():
        queries_path.write_text("".join(serialize(cues) + "\n" for cues in queries))
        microseconds_per_query = (run_batch(stdin=queries_path).seconds - startup_seconds) * 1e6 / len(queries)
        report.add_comparison(
            f"`find --batch`, a line of {name}",
            "µs",
            microseconds_per_query,
            "our `find_many`",
            one_thread_microseconds,
        )


def _plot_accuracy_latency(report: Report, output_path: Path) -> None:
    axes = Figure(figsize=(6, 3.6), layout="constrained").subplots()
    for name, metrics in report.finders.items():
        point = metrics["p50, µs"], metrics["EAT P@1, %"]
        axes.plot(*point, "o", color="C3" if name == "multicue" else "C0")
        label = (
            name if name == "multicue" else f"{name}, untrained" if name in UNTRAINED_PEERS else f"{name}, on our rows"
        )
        axes.annotate(label, point, xytext=(6, 0), textcoords="offset points", va="center", fontsize=9)
    axes.margins(x=0.25)
    axes.set(xscale="log", xlabel="Median latency, µs", ylabel="Strict P@1 on EAT, %", ylim=(0, 80))
    axes.figure.savefig(output_path, metadata={"Date": None})

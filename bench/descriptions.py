"""Compares description queries with sentence-transformers. Writes accuracy and calibration to descriptions.md.

The peer's vectors take about 15 minutes to compute, and are cached in the work directory.
"""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from itertools import pairwise
from pathlib import Path
from statistics import mean

import multicue
from bench.measuring import Report, format_markdown_table, make_timer, measure_latencies, run_python_best_of
from bench.peers.sentences import SentenceTransformerFinder
from bench.workloads import Workloads

PEER_NAME = "sentence-transformers"
TEST_QUERIES_PATH = Path(__file__).parents[1] / "recipes" / "written" / "test-queries.tsv"
COLD_QUERY = "a room where people work"
COLD_START_REPETITIONS = (5, 2)  # The repetition counts of multicue and of the peer.
MAX_PEER_DEFINITIONS = 6
CONFIDENCE_BIN_EDGES = (0, 0.1, 0.3, 0.5, 0.7, 0.9, 1.01)

type Pairs = Sequence[tuple[str, str]]  # Each pair is (target, query).


def run(workloads: Workloads, report: Report) -> None:
    model, directory, items_directory = (
        workloads.model,
        workloads.work_directory / PEER_NAME,
        workloads.data_directory / "items",
    )
    if not (directory / "vectors.npy").exists():
        SentenceTransformerFinder.save(directory, _collect_definitions(model))
    peer = SentenceTransformerFinder(directory)
    test_sets = {
        name: _read_rows(items_directory / f"{name}.tsv") for name in ("descriptions-test", "descriptions-dev")
    }

    texts = [text for pairs in test_sets.values() for _, text in pairs]
    latencies = measure_latencies({"multicue": make_timer(model.find), PEER_NAME: make_timer(peer.find)}, texts)
    report.add_comparison("A sentence, p50", "µs", latencies["multicue"].p50, PEER_NAME, latencies[PEER_NAME].p50)
    report.add_comparison("A sentence, p99", "µs", latencies["multicue"].p99, PEER_NAME, latencies[PEER_NAME].p99)
    multicue_stats = run_python_best_of(
        COLD_START_REPETITIONS[0], "-m", "multicue", "find", "-i", model.path, COLD_QUERY
    )
    peer_stats = run_python_best_of(COLD_START_REPETITIONS[1], "-m", "bench.peers.sentences", directory, COLD_QUERY)
    report.add_comparison("A sentence, cold", "ms", 1000 * multicue_stats.seconds, PEER_NAME, 1000 * peer_stats.seconds)
    report.add_comparison("A sentence, peak memory", "MB", multicue_stats.peak_mb, PEER_NAME, peer_stats.peak_mb)

    if model.resources.sounds:
        sound_alikes = _read_rows(TEST_QUERIES_PATH.with_name("sound-alikes.tsv"))
        find_by_text, find_by_sound = lambda row: model.find(row[2]), lambda row: model.find(row[2], sounds_like=row[1])
        latencies = measure_latencies(
            {"plain": make_timer(find_by_text), "by sound": make_timer(find_by_sound)}, sound_alikes
        )
        report.add_comparison(
            "A sentence with `sounds_like`", "µs", latencies["by sound"].p50, "without", latencies["plain"].p50
        )

    pairs_by_kind = defaultdict(list)
    for kind, target, text in _read_rows(TEST_QUERIES_PATH):
        pairs_by_kind[f"... {kind}"].append((target, text))
    test_sets["Model-labelled"] = [pair for pairs in pairs_by_kind.values() for pair in pairs]
    finders = {
        "multicue": lambda text: [word for word, _ in model.find(text, on_unknown="empty")],
        "`encoder=False`": lambda text: [word for word, _ in model.find(text, on_unknown="empty", encoder=False)],
        PEER_NAME: peer.find,
    }
    tables = [
        _tabulate_accuracy(finders, test_sets | pairs_by_kind),
        _tabulate_calibration(model, test_sets),
        _tabulate_joined_cues(model, items_directory / "eat-test.tsv"),
    ]
    (workloads.work_directory / "descriptions.md").write_text("\n".join(tables), encoding="utf-8")


def _read_rows(path: Path) -> list[tuple[str, ...]]:
    return [tuple(line.split("\t")) for line in path.read_text(encoding="utf-8").splitlines()[1:]]


def _collect_definitions(model: multicue.Model) -> dict[str, list[str]]:
    entries = (entry for entry in map(model.entry, model.words()) if entry.lemma == entry.word and entry.definitions)
    return {
        entry.word: [definition.text for definition in entry.definitions[:MAX_PEER_DEFINITIONS]] for entry in entries
    }


def _format_precisions(find: Callable[..., list[str]], pairs: Sequence[tuple[str, object]]) -> str:
    results = [(target.lower(), find(query)) for target, query in pairs]
    return " / ".join(
        f"{100 * mean(target in suggestions[:k] for target, suggestions in results):.1f}" for k in (1, 10)
    )


def _tabulate_accuracy(finders: Mapping[str, Callable[[str], list[str]]], test_sets: Mapping[str, Pairs]) -> str:
    rows = [
        [name, len(pairs), *(_format_precisions(find, pairs) for find in finders.values())]
        for name, pairs in test_sets.items()
    ]
    return format_markdown_table(["Strict P@1 / P@10", "Items", *finders], rows)


def _tabulate_calibration(model: multicue.Model, test_sets: Mapping[str, Pairs]) -> str:
    """Return a table of the top suggestion's accuracy in each confidence bin."""
    rows = []
    for name, pairs in test_sets.items():
        results = [(target.lower(), model.find(text, on_unknown="empty")) for target, text in pairs]
        description_results = [
            (target, suggestions)
            for target, suggestions in results
            if suggestions.reading and suggestions.reading.description
        ]
        predictions = [
            (target, suggestions[0])
            for target, suggestions in description_results
            if suggestions and suggestions[0].confidence is not None
        ]
        bins = [
            [
                top_suggestion.word == target
                for target, top_suggestion in predictions
                if low <= top_suggestion.confidence < high
            ]
            for low, high in pairwise(CONFIDENCE_BIN_EDGES)
        ]
        rows.append([name, *(f"{mean(outcomes):.0%} of {len(outcomes)}" if outcomes else "" for outcomes in bins)])
    return format_markdown_table(
        ["Confidence", *(f"{low} to {min(high, 1)}" for low, high in pairwise(CONFIDENCE_BIN_EDGES))], rows
    )


def _tabulate_joined_cues(model: multicue.Model, path: Path) -> str:
    """Return a table that compares the accuracy of a cue list with that of the same cues joined into one string."""

    def find(query: str | list[str]) -> list[str]:
        return [word for word, _ in model.find(query, on_unknown="empty")]

    list_queries = [(target, cues) for target, *cues in _read_rows(path)]
    string_queries = [(target, " ".join(cues)) for target, cues in list_queries]
    row = [path.stem, _format_precisions(find, list_queries), _format_precisions(find, string_queries)]
    return format_markdown_table(["Strict P@1 / P@10", "Cues as a list", "Cues as one string"], [row])

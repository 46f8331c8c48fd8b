"""Measure query latency and throughput, with the bundled model or a given index or model."""

import platform
import random
import statistics
import time
from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from functools import partial
from itertools import accumulate

from multicue._core import VECTOR_WIDTH
from multicue.api.file import FileFinder
from multicue.cli.flags.finder import add_finder_options, get_find_options, open_finder
from multicue.cli.output import print_json, print_table
from multicue.errors import ArgumentError
from multicue.storage.vocabulary import STOPWORD
from multicue.utils.arguments import check_integer, get_thread_count

CUES_PER_QUERY = 5
CUE_VOCABULARY_SIZE = 10_000
MEASUREMENT_SECONDS = 1.0  # The duration of each measurement if --queries is omitted.


def configure_parser(parser: ArgumentParser) -> None:
    add_finder_options(parser)
    parser.add_argument("-k", type=int, default=10, help="results per query (default: 10)")
    parser.add_argument("--queries", type=int, metavar="N", help="per measurement (default: enough for 1 s)")
    parser.add_argument("--threads", type=int, metavar="N", help="default: one per CPU")
    parser.add_argument("--json", action="store_true")


def run_command(args: Namespace) -> None:
    start = time.perf_counter()
    finder = open_finder(args)
    open_seconds = time.perf_counter() - start
    if not isinstance(finder, FileFinder):
        raise ArgumentError(f"bench requires a single --input without --weights, not an ensemble of {len(args.input)}")
    options, threads = get_find_options(args, finder), get_thread_count(args.threads)
    sample_queries = _make_query_sampler(finder)

    def measure_latencies(query_count: int) -> list[float]:
        queries = sample_queries(query_count)
        return [_measure_seconds(partial(finder.find, query, args.k, **options)) for query in queries]

    def measure_throughput(query_count: int, threads: int) -> float:
        queries = sample_queries(query_count)
        return query_count / _measure_seconds(lambda: finder.find_many(queries, args.k, threads=threads, **options))

    [first_latency] = measure_latencies(1)
    finder.prefault()
    median_latency = statistics.median(measure_latencies(20))
    query_count = (
        max(int(MEASUREMENT_SECONDS / median_latency), 100)
        if args.queries is None
        else check_integer("queries", args.queries, 2, 10**6)
    )
    percentiles = statistics.quantiles(measure_latencies(query_count), n=100, method="inclusive")
    measurements = {
        "open_ms": 1e3 * open_seconds,
        "first_query_ms": 1e3 * first_latency,
        "p50_us": 1e6 * percentiles[49],
        "p99_us": 1e6 * percentiles[98],
        **{
            f"queries_per_second_{n}_thread{'s' * (n > 1)}": measure_throughput(query_count, n)
            for n in sorted({1, threads})
        },
    }
    metadata = {
        "file": finder.path.name,
        "queries": query_count,
        "machine": platform.platform(),
        "vectors": VECTOR_WIDTH,
    }
    if args.json:
        print_json(metadata | measurements)
    else:
        rows = [*metadata.items(), *((name, f"{value:,.1f}") for name, value in measurements.items())]
        print_table([name.replace("_", " "), str(value)] for name, value in rows)


def _make_query_sampler(finder: FileFinder) -> Callable[[int], list[list[str]]]:
    """Return a sampler of queries whose cues follow a Zipf-Mandelbrot distribution over the most frequent words."""
    frequent_word_ids = range(min(len(finder), CUE_VOCABULARY_SIZE))
    words = finder.words(
        [word_id for word_id in frequent_word_ids if not finder.resources.vocabulary.flags[word_id] & STOPWORD]
        or frequent_word_ids
    )
    cumulative_weights = list(accumulate(1 / (rank + 500) for rank in range(len(words))))
    rng = random.Random(0)
    return lambda query_count: [
        rng.choices(words, cum_weights=cumulative_weights, k=CUES_PER_QUERY) for _ in range(query_count)
    ]


def _measure_seconds(function: Callable[[], object]) -> float:
    start = time.perf_counter()
    function()
    return time.perf_counter() - start

"""Measures the cost of `build --store-text`, and the latency of `find_examples` by kind of query."""

import os
import random
import statistics
import time
from argparse import ArgumentParser
from collections.abc import Sequence
from pathlib import Path

import multicue
from bench.measuring import describe_hardware, format_markdown_table, format_number, run_python

COMMON_WORD_COUNT = 100
REPETITIONS = 3

type Query = tuple[str, str | None]  # The `phrase` and `near` arguments of `find_examples`.


def measure_builds(corpus: Path, work_directory: Path, flags: Sequence[str]) -> str:
    rows = []
    for name, store_flags in (("default", []), ("stored", ["--store-text"])):
        path = work_directory / f"{name}.index"
        start = os.times()
        stats = run_python("-m", "multicue", "build", corpus, "-o", path, *store_flags, *flags)
        end = os.times()
        cpu_seconds = end.children_user + end.children_system - start.children_user - start.children_system
        rows.append([name, *map(format_number, (cpu_seconds, *stats, path.stat().st_size / 2**20))])
    return format_markdown_table(["Build", "CPU seconds", "Wall seconds", "Peak RSS, MiB", "File, MiB"], rows)


def generate_queries(index: multicue.Index, count: int) -> dict[str, list[Query]]:
    """Return queries by kind. Random phrases of common words rarely match, which forces a full intersection."""
    rng, words = random.Random(0), index.words()
    common_words, frequent_words = words[:COMMON_WORD_COUNT], words[: 30 * COMMON_WORD_COUNT]
    trigrams = [ngram for ngram, _ in index.ngrams("* * *", count)]
    bigrams = [ngram.split() for ngram, _ in index.ngrams("* *", count)]
    chained_trigrams = [f"{a} {b} {d}" for a, b in bigrams for c, d in bigrams if b == c]
    rare_trigrams = [phrase for phrase in chained_trigrams if index.count(phrase) < 10]

    def sample_phrase(length: int) -> str:
        return " ".join(rng.choices(common_words, k=length))

    return {
        "A common word": [(word, None) for word in common_words],
        "Any word": [(word, None) for word in rng.choices(words, k=count)],
        "A frequent trigram": [(trigram, None) for trigram in trigrams],
        "2 to 5 random common words": [(sample_phrase(2 + i % 4), None) for i in range(count)],
        "A rare trigram of two frequent bigrams": [
            (phrase, None) for phrase in rng.sample(rare_trigrams, min(count, len(rare_trigrams)))
        ],
        "A pair of common words": [(sample_phrase(1), sample_phrase(1)) for _ in range(count)],
        "A pair of frequent words": [(rng.choice(frequent_words), rng.choice(frequent_words)) for _ in range(count)],
        "Any word near a common word": [(rng.choice(words), sample_phrase(1)) for _ in range(count)],
        "A frequent trigram near a frequent word": [(trigram, rng.choice(frequent_words)) for trigram in trigrams],
    }


def time_query(index: multicue.Index, query: Query) -> float:
    """Return microseconds of this thread's CPU time, which excludes preemption by other processes."""
    start = time.thread_time()
    index.find_examples(query[0], near=query[1])
    return 1e6 * (time.thread_time() - start)


def measure_queries(path: Path, count: int) -> str:
    """Return a table of latencies: the minimum of REPETITIONS prefaulted passes, and a cold pass with page faults."""
    rows, prefaulted_index = [], multicue.Index(path).prefault()
    for name, queries in generate_queries(prefaulted_index, count).items():
        if not queries:
            continue
        with multicue.Index(path) as index:
            cold_timings = [time_query(index, query) for query in queries]
        passes = [[time_query(prefaulted_index, query) for query in queries] for _ in range(REPETITIONS)]
        timings = list(map(min, *passes, strict=True))
        summaries = (summarize(values) for values in (timings, cold_timings) for summarize in (statistics.median, max))
        slowest_query = queries[timings.index(max(timings))]
        rows.append([name, len(queries), *map(format_number, summaries), " near ".join(filter(None, slowest_query))])
    header = ["Query", "Count", "Median, µs", "Worst", "First run: median", "First run: worst", "Slowest"]
    return format_markdown_table(header, rows)


def main() -> None:
    parser = ArgumentParser(prog="python -m bench.concordance", description=__doc__)
    parser.add_argument("work", type=Path, help="the directory for the two indexes")
    parser.add_argument("corpus", type=Path, nargs="?", help="omit it to time the queries on an earlier run's index")
    parser.add_argument("--memory", default="2G")
    parser.add_argument("--queries", type=int, default=1000, help="the query count of each kind (default: 1000)")
    args = parser.parse_args()
    print(describe_hardware(), end="\n\n")
    if args.corpus:
        args.work.mkdir(exist_ok=True)
        print(measure_builds(args.corpus, args.work, ["--memory", args.memory]), flush=True)
    elif not (args.work / "stored.index").exists():
        parser.error(f"corpus is required, because {args.work / 'stored.index'} does not exist")
    print(measure_queries(args.work / "stored.index", args.queries))


if __name__ == "__main__":
    main()

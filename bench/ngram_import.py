"""Checks and times `multicue import`: exactness in each layout, speed against DuckDB, scaling and peak memory.

Counts an index from the corpus, writes its n-grams in each layout, and imports them in new processes. Prints Markdown
tables, and exits with status 1 if a count differs or the memory budget is exceeded.
"""

import lzma
import os
import resource
import shutil
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

import multicue
from bench.measuring import describe_hardware, format_markdown_table, run_python
from bench.ngram_layouts import WRITERS, list_shards, read_ngrams
from multicue.storage.resources import LEFT, MAX_ORDER, get_ngram_table
from multicue.utils.arguments import parse_byte_size

SCALE_FACTOR = 10
EXACT_ARRAYS = (
    "spellings",
    "spelling_offsets",
    "frequencies",
    *(
        f"{table}.{suffix}"
        for table in (LEFT, *map(get_ngram_table, range(2, MAX_ORDER + 1)))
        for suffix in ("rows", "offsets")
    ),
)


class Timing(NamedTuple):
    seconds: float
    cpu_seconds: float
    peak_mb: float


def measure_command(command: Sequence[object]) -> Timing:
    start_seconds = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    stats = run_python(*command)
    return Timing(stats.seconds, sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - start_seconds, stats.peak_mb)


def compute_derived_pairs(index: multicue.Index) -> dict[str, csr_array]:
    """Return the window and conjunct counts of distinct words that the n-grams of `index` imply."""
    shape = len(index), len(index)
    matrices = {name: csr_array(shape, dtype=np.uint64) for name in ("window", "conjunct")}
    for order in range(2, index.tables.order + 1):
        ids, counts = read_ngrams(index, order)
        is_distinct = ids[:, 0] != ids[:, -1]
        ids, counts = ids[is_distinct], counts[is_distinct]
        matrices["window"] += csr_array((counts, (ids[:, 0], ids[:, -1])), shape)
        if order == 3:
            rows = np.isin(ids[:, 1], index.ids(["and", "or"]))
            matrices["conjunct"] += csr_array((counts[rows], (ids[rows, 0], ids[rows, 2])), shape)
    return {name: matrix + matrix.T for name, matrix in matrices.items()}


def find_differences(
    source_index: multicue.Index, imported_index: multicue.Index, pairs: dict[str, csr_array]
) -> list[str]:
    """Return the names of the arrays and tables of `imported_index` that differ from `source_index` or `pairs`."""
    containers = source_index.resources.container, imported_index.resources.container
    differences = [name for name in EXACT_ARRAYS if len({bytes(item.get_array(name)) for item in containers}) > 1]
    for name, expected in () if differences else pairs.items():
        rows, columns, counts = imported_index.tables.get_counts(name).read_all_pairs(0, len(imported_index))
        if (csr_array((counts, (rows, columns)), expected.shape) != expected).nnz:
            differences.append(name)
    return differences


def prepare_layouts(args: Namespace, stride: int, layouts: Sequence[str]) -> tuple[multicue.Index, Path]:
    """Return the index of every `stride`th paragraph, and the parent directory of `layouts`. Both are reused."""
    directory = args.work / f"stride-{stride}-min-{args.min_pair_count}"
    directory.mkdir(parents=True, exist_ok=True)
    index_path, text_path = directory / "source.index", directory / "corpus.txt"
    if not index_path.exists():
        with text_path.open("wb") as text:
            for path in sorted((args.data / "corpus").glob("*.xz")):
                with lzma.open(path) as lines:
                    text.writelines(islice(lines, 0, None, stride))
        options = {"min_count": args.min_pair_count, "min_pair_count": args.min_pair_count, "resources": ["bigram"]}
        multicue.build(text_path, index_path, order=MAX_ORDER, tokens="words", **options)
        text_path.unlink()
    index = multicue.Index(index_path)
    if missing_layouts := [layout for layout in layouts if not (directory / layout).exists()]:
        shards = list_shards(index)
        for layout in missing_layouts:
            shutil.rmtree(directory / "partial", ignore_errors=True)
            WRITERS[layout](shards, directory / "partial")
            (directory / "partial").rename(directory / layout)
    return index, directory


def count_lines(index_path: Path) -> int:
    return sum(n for name, n in multicue.Index(index_path).manifest["corpus"].items() if name.endswith("_lines"))


def run_benchmark(args: Namespace) -> bool:
    """Print the results, and return True if the counts are exact and the memory budget holds."""
    output_path = args.work / "imported.index"
    source_index, directory = prepare_layouts(args, args.stride, args.layouts)
    pairs = compute_derived_pairs(source_index)

    def make_import_command(path: Path, *flags: str) -> list[object]:
        return ["-m", "multicue", "import", path, "-o", output_path, "--threads", args.threads, *flags]

    print(f"{describe_hardware()}. {args.threads} threads. {source_index.manifest['corpus']['words']:,} words.\n")
    rows, is_correct = [], True
    for layout in args.layouts:
        shard_paths = [path for path in (directory / layout).rglob("*") if path.suffix in (".gz", ".counts")]
        shard_paths = [path for path in shard_paths if path.name != "vocab_cs.gz"]
        commands = (
            make_import_command(directory / layout),
            ["-m", "bench.peers.ngram_sums", layout, args.threads, *shard_paths],
        )
        rounds = [list(map(measure_command, commands)) for _ in range(args.repetitions)]
        timing, baseline_timing = map(min, zip(*rounds, strict=True))
        differences = find_differences(source_index, multicue.Index(output_path), pairs)
        is_correct &= not differences
        cells = ["{:.2f} s, {:.2f} CPU s, {:,.0f} MB".format(*run) for run in (timing, baseline_timing)]
        speedups = baseline_timing.seconds / timing.seconds, baseline_timing.cpu_seconds / timing.cpu_seconds
        ratios = "{:.2f}x, {:.2f}x by CPU".format(*speedups)
        rows.append([layout, f"{count_lines(output_path):,}", ", ".join(differences) or "none", *cells, ratios])
    print(format_markdown_table(["Layout", "Lines", "Differences", "Import", "DuckDB", "Speed-up"], rows), flush=True)

    layout, rows, content_ids = args.layouts[0], [], set()
    _, small_directory = prepare_layouts(args, args.stride * SCALE_FACTOR, [layout])
    for parent_directory, memory in ((small_directory, "2G"), (directory, "2G"), (directory, args.memory)):
        command = make_import_command(parent_directory / layout, "--memory", memory)
        timings = [measure_command(command) for _ in range(args.repetitions)]
        timing, peak_mb, line_count = min(timings), max(run.peak_mb for run in timings), count_lines(output_path)
        is_correct &= peak_mb * 2**20 <= parse_byte_size("memory", memory)
        if parent_directory == directory:
            content_ids.add(multicue.Index(output_path).content_id)
        cpu_nanoseconds = 1e9 * timing.cpu_seconds / line_count
        rows.append([f"{line_count:,}", memory, f"{timing.seconds:.2f}", f"{cpu_nanoseconds:.0f}", f"{peak_mb:,.0f}"])
    print(format_markdown_table([f"Lines of {layout}", "--memory", "Seconds", "CPU ns per line", "Peak MB"], rows))
    print(f"The two budgets give {'the same' if len(content_ids) == 1 else 'DIFFERENT'} bytes.")
    return is_correct and len(content_ids) == 1


def parse_arguments(arguments: Sequence[str] | None = None) -> Namespace:
    parser = ArgumentParser(prog="python -m bench.ngram_import", description=__doc__)
    parser.add_argument("work", type=Path, help="a directory for the written layouts, which a later run reuses")
    parser.add_argument(
        "--data", type=Path, default=os.environ.get("MULTICUE_DATA"), help="the directory that contains corpus/"
    )
    parser.add_argument("--stride", type=int, default=1, metavar="N", help="count every Nth paragraph (default: 1)")
    parser.add_argument("--min-pair-count", type=int, default=2, metavar="N", help="of the source index (default: 2)")
    parser.add_argument("--layouts", nargs="+", choices=WRITERS, default=list(WRITERS))
    parser.add_argument("--threads", type=int, default=2, metavar="N")
    parser.add_argument("--memory", default="320M", metavar="SIZE", help="the budget to check (default: 320M)")
    parser.add_argument("--repetitions", type=int, default=2, metavar="N")
    args = parser.parse_args(arguments)
    if args.data is None:
        parser.error("--data is required unless MULTICUE_DATA is set")
    return args


if __name__ == "__main__":
    sys.exit(not run_benchmark(parse_arguments()))

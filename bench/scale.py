"""Checks that a build's memory is bounded, and that its output does not depend on threads, budget or scheduler."""

import filecmp
import random
import subprocess
import sys
from argparse import ArgumentParser
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from pathlib import Path

lazy from distributed import LocalCluster

import multicue
from bench.measuring import describe_hardware, format_markdown_table, run_python
from multicue.corpus import Corpus

BENCHMARK_NAMES = ("budget", "merge", "same-bytes", "damage", "billions")
TABLE_HEADER = [
    "Build",
    "Words",
    "Vocabulary",
    "Index, MiB",
    "Seconds",
    "ns a word",
    "Peak, MiB",
    "Spill, bytes a word",
]
POLL_SECONDS = 0.5
CORRUPT_FILE_COUNT = 1000
REPEATED_WORD_COUNT = 2_000_000_000
SYNTHETIC_WORD_INTERVAL = 40  # The number of paragraphs between insertions of synthetic words.


def measure_command(name: str, output_path: Path, command: str, *arguments: object) -> list[str]:
    spill_directory = output_path.parent / "spill"
    spill_directory.mkdir(exist_ok=True)
    with ThreadPoolExecutor(1) as pool:
        future = pool.submit(
            run_python, "-m", "multicue", command, *arguments, "-o", output_path, "--spill-dir", spill_directory
        )
        peak_spill_bytes = 0
        while not wait([future], POLL_SECONDS).done:
            with suppress(FileNotFoundError):
                peak_spill_bytes = max(
                    peak_spill_bytes, sum(file.stat().st_size for file in spill_directory.glob("*/*"))
                )
    process = future.result()
    info = multicue.load(output_path).info()
    word_count = info["corpus"]["words"]
    metrics = [
        word_count,
        info["vocabulary"]["size"],
        info["bytes"] / 2**20,
        process.seconds,
        1e9 * process.seconds / word_count,
        process.peak_mb,
        peak_spill_bytes / word_count,
    ]
    return [name, *(f"{metric:,.0f}" for metric in metrics)]


def write_sample(corpora: Sequence[Path], stride: int, output_path: Path, start: int = 0) -> Path:
    with output_path.open("wb") as file:
        for position, block in enumerate(Corpus(corpora).iter_blocks(output_path.parent, int)):
            file.write(block * (position % stride == start))
    return output_path


def check_memory_budget(corpora: Sequence[Path], work_directory: Path) -> str:
    sample_path, output_path = write_sample(corpora, 10, work_directory / "tenth.txt"), work_directory / "budget.index"
    rows = [
        measure_command("a tenth, 1G", output_path, "build", sample_path, "--memory", "1G"),
        measure_command("all, 1G", output_path, "build", *corpora, "--memory", "1G"),
    ]
    return format_markdown_table(TABLE_HEADER, rows)


def check_merge(corpora: Sequence[Path], work_directory: Path) -> str:
    """Measure two unpruned builds, each of a tenth of `corpora`, and their merge."""
    shard_paths, rows = [work_directory / "first.index", work_directory / "second.index"], []
    for position, shard_path in enumerate(shard_paths):
        corpus_path = write_sample(corpora, 10, shard_path.with_suffix(".txt"), start=position)
        flags = "--min-count", 1, "--min-pair-count", 1, "--memory", "1G"
        rows.append(measure_command("a tenth, unpruned, 1G", shard_path, "build", corpus_path, *flags))
    flags = "--min-count", 5, "--min-pair-count", 2, "--memory", "512M"
    return format_markdown_table(
        TABLE_HEADER,
        [*rows, measure_command("their merge, 512M", work_directory / "merged.index", "merge", *shard_paths, *flags)],
    )


def check_determinism(corpora: Sequence[Path], work_directory: Path) -> str:
    corpus_path, rows = write_sample(corpora, 25, work_directory / "sample.txt"), []
    with LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as cluster:
        configurations = {
            "one thread": ["--threads", 1],
            "two threads": ["--threads", 2],
            "a budget of 256M": ["--memory", "256M"],
            "Dask, two workers": ["--scheduler", cluster.scheduler_address],
        }
        for position, (name, flags) in enumerate(configurations.items()):
            output_path = work_directory / f"same-{position}.index"
            rows.append(
                [
                    *measure_command(name, output_path, "build", corpus_path, *flags),
                    filecmp.cmp(output_path, work_directory / "same-0.index", shallow=False),
                ]
            )
    return format_markdown_table([*TABLE_HEADER, "Same bytes"], rows)


def check_corruption(corpora: Sequence[Path], work_directory: Path) -> str:
    lines = next(Corpus(corpora).iter_blocks(work_directory, int)).decode().splitlines()[:500]
    index = multicue.build(texts=[*lines, "the dark coffee beans, cup and wings"], out=work_directory / "whole.index")
    model = index.compile(work_directory / "whole.model")
    script = Path(__file__).parents[1] / "tests" / "helpers" / "damage.py"
    command = [sys.executable, "-W", "ignore", script, work_directory, str(CORRUPT_FILE_COUNT), index.path, model.path]
    return (
        "Corrupt files: " + subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True, timeout=1800).stdout
    )


def repeat_corpora(corpora: Sequence[Path], work_directory: Path, word_count: int) -> Iterator[bytes]:
    """Yield `corpora`, which must fit in memory, repeatedly up to `word_count`. Synthetic words grow the vocabulary."""
    rng, written_word_count, synthetic_count = random.Random(0), 0, 0
    blocks = list(Corpus(corpora).iter_blocks(work_directory, int))
    while True:
        for block in blocks:
            lines = block.splitlines()
            for position in range(0, len(lines), SYNTHETIC_WORD_INTERVAL):
                synthetic_count += 1
                # Append one word whose count exceeds the pruning threshold, and eight singletons.
                singletons = b" ".join(b"zq%x" % rng.getrandbits(40) for _ in range(8))
                lines[position] += b" %s %s." % (b"zz%x " % (synthetic_count // 2) * 3, singletons)
            yield b"\n".join(lines) + b"\n"
            if (written_word_count := written_word_count + block.count(b" ") + len(lines)) >= word_count:
                return


def check_large_corpus(corpora: Sequence[Path], work_directory: Path) -> str:
    corpus_path = work_directory / "billions.txt"
    with corpus_path.open("wb") as file:
        file.writelines(repeat_corpora(corpora, work_directory, REPEATED_WORD_COUNT))
    try:
        return format_markdown_table(
            TABLE_HEADER,
            [measure_command("repeated, defaults", work_directory / "billions.index", "build", corpus_path)],
        )
    finally:
        corpus_path.unlink()


def main() -> None:
    parser = ArgumentParser(prog="python -m bench.scale", description=__doc__)
    parser.add_argument("work", type=Path)
    parser.add_argument("corpora", type=Path, nargs="+")
    parser.add_argument(
        "--only", nargs="+", choices=BENCHMARK_NAMES, default=BENCHMARK_NAMES[:-1], help="default: all but billions"
    )
    args = parser.parse_args()
    args.work.mkdir(exist_ok=True)
    print(describe_hardware(), end="\n\n")
    for name, check in zip(
        BENCHMARK_NAMES,
        (check_memory_budget, check_merge, check_determinism, check_corruption, check_large_corpus),
        strict=True,
    ):
        if name in args.only:
            print(check(args.corpora, args.work), flush=True)


if __name__ == "__main__":
    main()

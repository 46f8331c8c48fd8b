"""Measures the throughput and peak memory of each reader, on one text at several sizes."""

import csv
import html
import io
import json
import re
import subprocess
import textwrap
from argparse import ArgumentParser
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

lazy import pyarrow.parquet

from bench.measuring import describe_hardware, format_markdown_table, format_number, run_python
from bench.releases import ISOLATED_ENVIRON

READ_SCRIPT = """
import sys, time
from pathlib import Path
try:
    from multicue.corpus import Corpus
except ImportError:
    from multicue.corpus.readers import Corpus  # Version 0.1.0 uses this module path.
def time_read(path):
    start = time.process_time()
    assert sum(map(len, (getattr(Corpus, "iter_blocks", None) or Corpus.blocks)(Corpus(path), Path(path).parent, int)))
    return time.process_time() - start
time_read(sys.argv[1])  # Warm-up: imports the reader's library.
Path(sys.argv[3]).write_text(str(min(time_read(sys.argv[2]) for _ in range(int(sys.argv[4])))))
"""
REPEAT_COUNT = 3
BASELINE_FILES = ("lines.txt", "wrapped.txt", "records.jsonl", "records.csv")


def split_tokens(paragraph: str) -> list[str]:
    return re.findall(r"\w+|[.,]", paragraph)


def serialize_csv(paragraphs: Sequence[str]) -> str:
    content = io.StringIO()
    csv.writer(content).writerows([("id", "text"), *enumerate(paragraphs)])
    return content.getvalue()


def serialize_parquet(paragraphs: Sequence[str]) -> bytes:
    content = io.BytesIO()
    pyarrow.parquet.write_table(pyarrow.table({"text": paragraphs}), content)
    return content.getvalue()


def make_serializer(format_paragraph: Callable[[str], str]) -> Callable[[Sequence[str]], str]:
    return lambda paragraphs: "".join(map(format_paragraph, paragraphs))


def add_link(paragraph: str, link: str) -> str:
    """Return `paragraph` with its first word replaced by the template `link`."""
    return re.sub(r"\w+", link, paragraph, count=1)


SERIALIZERS = {
    "lines.txt": make_serializer(lambda paragraph: f"{paragraph}\n"),
    "wrapped.txt": make_serializer(lambda paragraph: f"{textwrap.fill(paragraph)}\n\n"),
    "records.jsonl": make_serializer(lambda paragraph: json.dumps({"text": paragraph}) + "\n"),
    "records.csv": serialize_csv,
    "records.parquet": serialize_parquet,
    "page.html": make_serializer(
        lambda paragraph: "<p>" + add_link(html.escape(paragraph), r'<a href="a.html">\g<0></a>') + "</p>\n"
    ),
    "page.md": make_serializer(lambda paragraph: add_link(paragraph, r"[\g<0>](a.md)") + "\n\n"),
    "page.rst": make_serializer(lambda paragraph: add_link(paragraph, r"`\g<0> <a.html>`__") + "\n\n"),
    "tree.conllu": make_serializer(
        lambda paragraph: (
            "".join(f"{n}\t{token}" + "\t_" * 8 + "\n" for n, token in enumerate(split_tokens(paragraph), 1)) + "\n"
        )
    ),
    "corpus.vrt": make_serializer(
        lambda paragraph: "<s>\n" + "".join(f"{token}\tNN\t{token}\n" for token in split_tokens(paragraph)) + "</s>\n"
    ),
    "tagged.txt": make_serializer(
        lambda paragraph: " ".join(f"{token}_NN" for token in split_tokens(paragraph)) + "\n"
    ),
    "film.srt": make_serializer(
        lambda paragraph: "".join(f"1\n00:01,0 --> 00:02,0\n{line}\n\n" for line in textwrap.wrap(paragraph, 80))
    ),
}


def measure_readers(
    text: str, sizes: Sequence[float], work_directory: Path, baseline_python: str | None
) -> Iterator[list[str]]:
    for name, serialize in SERIALIZERS.items():
        row, paths = [f"`{name}`"], [work_directory / f"{size}-{name}" for size in sizes]
        for size, path in zip(sizes, paths, strict=True):
            paragraphs = text[: int(size * 1e6)].splitlines()
            content = serialize(paragraphs)
            path.write_bytes(content.encode() if isinstance(content, str) else content)
            arguments = ["-c", READ_SCRIPT, paths[0], path, work_directory / "seconds"]
            process = run_python(*arguments, 1)  # Measure peak RSS on one run: a parser may retain memory.
            run_python(*arguments, REPEAT_COUNT)
            seconds = float((work_directory / "seconds").read_text())
            row += format_number(sum(map(len, paragraphs)) / 1e6 / seconds), format_number(process.peak_mb)
        if baseline_python and name in BASELINE_FILES:
            subprocess.run([baseline_python, "-P", *arguments, str(REPEAT_COUNT)], env=ISOLATED_ENVIRON, check=True)
            row.append(f"{format_number(float((work_directory / 'seconds').read_text()) / seconds)}x")
        yield row + [""] * (bool(baseline_python) and name not in BASELINE_FILES)


def main() -> None:
    parser = ArgumentParser(prog="python -m bench.reading", description=__doc__)
    parser.add_argument("work", type=Path)
    parser.add_argument("text", type=Path, help="a text file with one paragraph per line")
    parser.add_argument("--sizes", type=float, nargs="+", default=[0.5, 5], help="in millions of characters")
    parser.add_argument("--earlier", metavar="PYTHON", help="an interpreter that has an earlier release")
    args = parser.parse_args()
    args.work.mkdir(exist_ok=True)
    with args.text.open(encoding="utf-8") as file:
        text = file.read(int(max(args.sizes) * 1e6))
    header = [f"{size:g}M: {metric}" for size in args.sizes for metric in ("M characters/s", "peak, MiB")]
    header += ["Speedup over --earlier, at the largest size"] * bool(args.earlier)
    print(
        describe_hardware(),
        format_markdown_table(["File", *header], list(measure_readers(text, args.sizes, args.work, args.earlier))),
        sep="\n\n",
    )


if __name__ == "__main__":
    main()

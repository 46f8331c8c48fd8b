"""Measures glossaries against all-MiniLM-L6-v2 on "term: definition", which runs in onnxruntime.

python -m bench.glossary WORK accuracy [--sets NAME ...]
python -m bench.glossary WORK speed --data DATA [--rows 100000] [--peer-rows 10000] [--threads 1]
"""

import json
import lzma
import random
import statistics
import time
from argparse import ArgumentParser
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer

import multicue
from bench.environments import CURRENT_PYTHON_VERSION, prepare_environment
from bench.measuring import Report, describe_hardware, format_markdown_table
from bench.peers.worker import time_queries
from bench.workers import Worker, start_worker

SET_DIRECTORY = Path(__file__).with_name("glossaries")
TEST_SETS = ("sailing", "medicine", "software")
PEER_REPOSITORY = "Xenova/all-MiniLM-L6-v2"
PEER_MAX_TOKENS = 256  # Equals the model's `max_seq_length` in sentence-transformers.
RESULT_COUNT = 10
LATENCY_ROUNDS = 3

type Pairs = Sequence[tuple[str, str]]


def read_pairs(name: str) -> Pairs:
    lines = (SET_DIRECTORY / f"{name}.tsv").read_text(encoding="utf-8").splitlines()[1:]
    return [(first_field, second_field) for first_field, second_field in (line.split("\t") for line in lines)]


class Peer:
    def __init__(self, worker: Worker, directory: Path) -> None:
        self._worker, self._path = worker, directory / "token-ids.json"
        self._tokenizer = Tokenizer.from_file(hf_hub_download(PEER_REPOSITORY, "tokenizer.json"))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(PEER_MAX_TOKENS)

    def encode_texts(self, texts: Sequence[str]) -> tuple[np.ndarray, float]:
        """Return the embeddings of `texts`, and the encoding time in seconds, which excludes tokenization."""
        self._path.write_text(json.dumps([self._tokenizer.encode(text).ids for text in texts]))
        [microseconds] = self._worker.time_queries([str(self._path)])
        return np.load(self._path.with_suffix(".npy")), microseconds / 1e6


@contextmanager
def open_peer(directory: Path, model_name: str, threads: int) -> Iterator[Peer]:
    versions = (CURRENT_PYTHON_VERSION, "3.14", "3.13")
    if (python := prepare_environment("onnxruntime", "onnxruntime", versions, directory, Report())) is None:
        raise SystemExit(1)
    model_path = hf_hub_download(PEER_REPOSITORY, f"onnx/{model_name}.onnx")
    with start_worker(python, "bench.peers.onnxruntime_worker", model_path, threads) as worker:
        yield Peer(worker, directory)


def format_precision(rankings: Sequence[Sequence[str]], targets: Sequence[str]) -> str:
    hit_counts = (
        sum(target in ranking[:k] for ranking, target in zip(rankings, targets, strict=True)) for k in (1, RESULT_COUNT)
    )
    return " / ".join(f"{100 * count / len(targets):.1f}" for count in hit_counts)


def rank_terms(rows: Pairs, queries: Sequence[str], directory: Path) -> list[list[str]]:
    with multicue.build_glossary(rows, directory / "accuracy.model", threads=1) as glossary:
        return [[word for word, _ in suggestions] for suggestions in glossary.find_many(queries, RESULT_COUNT)]


def measure_accuracy(directory: Path, set_names: Sequence[str]) -> None:
    """Print P@1 and P@10 for each of `set_names`. The last column replaces each term with a placeholder token."""
    results = {}
    with open_peer(directory, "model", 1) as peer:
        for name in set_names:
            rows, (targets, queries) = read_pairs(name), zip(*read_pairs(f"{name}-queries"), strict=True)
            documents, _ = peer.encode_texts([f"{term}: {definition}" for term, definition in rows])
            orders = np.argsort(-peer.encode_texts(queries)[0] @ documents.T)
            code_by_term = {term: f"zq{index}x" for index, (term, _) in enumerate(rows)}
            term_by_code = {code: term for term, code in code_by_term.items()}
            coded_rankings = rank_terms(
                [(code_by_term[term], definition) for term, definition in rows], queries, directory
            )
            results[name] = (
                targets,
                [list(dict.fromkeys(rows[index][0] for index in order)) for order in orders],
                rank_terms(rows, queries, directory),
                [[term_by_code[code] for code in ranking] for ranking in coded_rankings],
            )
    results["all"] = tuple([item for part in column for item in part] for column in zip(*results.values(), strict=True))
    table = [
        [name, str(len(targets)), *(format_precision(rankings, targets) for rankings in system_rankings)]
        for name, (targets, *system_rankings) in results.items()
    ]
    print(format_markdown_table(["Glossary", "Queries", "MiniLM", "multicue", "multicue, unseen terms"], table))


def measure_speed(directory: Path, data_directory: Path, row_count: int, peer_row_count: int, threads: int) -> None:
    """Print the build rate and query latency on `row_count` Wiktionary senses. The peer encodes `peer_row_count`."""
    with lzma.open(data_directory / "dictionary" / "wikdict-definitions.tsv.xz", "rt", encoding="utf-8") as file:
        senses = [line.rstrip("\n").split("\t") for line in file][1:]
    rows = [(term, definition) for term, _, definition in random.Random(0).sample(senses, row_count)]
    table_path = directory / "speed.jsonl"
    table_path.write_text("".join(json.dumps({"term": term, "definition": text}) + "\n" for term, text in rows))
    with open_peer(directory, "model_quantized", threads) as peer:
        texts = [f"{term}: {definition}" for term, definition in rows[:peer_row_count]]
        peer_rate = len(texts) / peer.encode_texts(texts)[1]
    start = time.perf_counter()
    glossary = multicue.build_glossary(table_path, directory / "speed.model", threads=threads)
    build_rate = row_count / (time.perf_counter() - start)

    queries = [query for name in TEST_SETS for _, query in read_pairs(f"{name}-queries")]
    finders = glossary.prefault(), multicue.load().prefault()
    sentences = [query for query in queries if finders[1].read(query).description]
    rounds = [[time_queries(finder.find, sentences) for finder in finders] for _ in range(LATENCY_ROUNDS)]
    latency, english_latency = (min(map(statistics.median, timings)) / 1000 for timings in zip(*rounds, strict=True))
    print(describe_hardware())
    print(f"Build, {row_count:,} rows, {threads} threads: {build_rate:.0f} rows/s, {glossary.info()['bytes']:,} bytes")
    print(f"onnxruntime int8, {len(texts):,} rows: {peer_rate:.0f} rows/s; ratio {build_rate / peer_rate:.2f}")
    print(f"Median sentence: {latency:.2f} ms, English {english_latency:.2f} ms; ratio {latency / english_latency:.2f}")


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("work_directory", type=Path)
    commands = parser.add_subparsers(dest="command", required=True)
    commands.add_parser("accuracy").add_argument("--sets", nargs="+", default=TEST_SETS, choices=(*TEST_SETS, "tuning"))
    speed_parser = commands.add_parser("speed")
    speed_parser.add_argument("--data", type=Path, required=True, help="has dictionary/wikdict-definitions.tsv.xz")
    speed_parser.add_argument("--rows", type=int, default=100_000)
    speed_parser.add_argument(
        "--peer-rows", type=int, default=10_000, help="the number of those rows that the peer encodes"
    )
    speed_parser.add_argument("--threads", type=int, default=1)
    args = parser.parse_args()
    args.work_directory.mkdir(parents=True, exist_ok=True)
    if args.command == "accuracy":
        measure_accuracy(args.work_directory.absolute(), args.sets)
    else:
        measure_speed(args.work_directory.absolute(), args.data, args.rows, args.peer_rows, args.threads)


if __name__ == "__main__":
    main()

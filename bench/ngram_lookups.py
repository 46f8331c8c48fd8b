"""Times bigram and trigram lookups on running text, against marisa-trie and kenlm."""

from itertools import islice
from pathlib import Path

import numpy as np
from marisa_trie import RecordTrie

import multicue
from bench.counting import compute_bytes_per_entry
from bench.environments import prepare_environment
from bench.measuring import Report, measure_seconds
from bench.workers import start_worker
from bench.workloads import Workloads

PARAGRAPH_COUNT = 6000
REPETITIONS = 3
KENLM_PYTHON_VERSIONS = ("3.12", "3.11")  # The generated C++ of kenlm 0.3.0 does not compile on a later version.


def run(workloads: Workloads, report: Report) -> None:
    kenlm_python = prepare_environment("kenlm", "kenlm", KENLM_PYTHON_VERSIONS, workloads.work_directory, report)
    index = multicue.build(workloads.text, workloads.work_directory / "ngrams.index", resources=["bigram"]).prefault()
    tables = [index.ngrams("* " * order, 10**9) for order in (1, 2, 3)]
    trie = RecordTrie("<I", ((ngram, (count,)) for table in tables[1:] for ngram, count in table))
    arpa_path = workloads.work_directory / "ngrams.arpa"
    _write_arpa(tables, arpa_path)
    del tables

    with workloads.text.open(encoding="utf-8") as lines:
        words = [word for line in islice(lines, 0, 40 * PARAGRAPH_COUNT, 40) for word in index.tokenize(line)]
    ngrams = [" ".join(words[i : i + 2 + i % 2]) for i in range(len(words) - 2)]
    for ngram in ngrams:
        if (expected := index.count(ngram)) != (actual := trie.get(ngram, [(0,)])[0][0]):
            raise RuntimeError(f"RecordTrie: expected a count of {expected} for {ngram!r}, got {actual}")
    ids = index.ids(words)
    id_arrays = [np.column_stack([ids[order % 2 + i : len(ids) - 3 + i : 2] for i in range(order)]) for order in (2, 3)]

    lookups = {
        "words": lambda: list(map(index.count, ngrams)),
        "trie": lambda: sum(1 for _ in map(trie.get, ngrams)),
        "ids": lambda: list(map(index.count_many, id_arrays)),
    }
    nanoseconds = {
        name: min(measure_seconds(lookup) for _ in range(REPETITIONS)) * 1e9 / len(ngrams)
        for name, lookup in lookups.items()
    }
    report.add_comparison(
        "N-gram count, by words", "ns", nanoseconds["words"], "marisa's RecordTrie", nanoseconds["trie"]
    )
    if kenlm_python:
        with start_worker(kenlm_python, "bench.peers.kenlm_worker", arpa_path) as kenlm:
            kenlm_nanoseconds = 1e3 * min(kenlm.time_queries([words] * REPETITIONS)) / len(ngrams)
        report.add_comparison(
            "N-gram count, by arrays of ids", "ns", nanoseconds["ids"], "kenlm, prepared state", kenlm_nanoseconds
        )
    index_bytes = compute_bytes_per_entry(index, ("bigram-right", "3-gram"), ("rows", "offsets"))
    trie_bytes = len(trie.tobytes()) / len(trie)
    report.add_comparison("A stored n-gram", "bytes", index_bytes, "marisa's RecordTrie", trie_bytes)


def _write_arpa(tables: list[list[tuple[str, int]]], arpa_path: Path) -> None:
    """Write `tables` as an ARPA model for kenlm. Only lookups are timed, so the probabilities are placeholders."""
    tables = [[("<unk>", 1), ("<s>", 1), ("</s>", 1), *tables[0]], *tables[1:]]
    with arpa_path.open("w", encoding="utf-8") as file:
        file.write("\\data\\\n" + "".join(f"ngram {order}={len(table)}\n" for order, table in enumerate(tables, 1)))
        for order, table in enumerate(tables, 1):
            backoff = "\t-0.5" if order < len(tables) else ""
            file.write(f"\n\\{order}-grams:\n")
            file.writelines(f"-1\t{ngram}{backoff}\n" for ngram, _ in table)
        file.write("\n\\end\\\n")

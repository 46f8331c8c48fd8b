"""Compares sources of related terms for query expansion in Node.js's API documentation.

related_terms.tsv lists the expected terms of each query. It is model-labelled, was written before any result was seen,
and is not used for training.
"""

import csv
from argparse import ArgumentParser
from collections.abc import Iterator
from pathlib import Path
from statistics import mean

import multicue
from bench.measuring import format_markdown_table

QUERY_KINDS = ("everyday", "technical")


def evaluate_sources(index: multicue.Index, other_index_paths: list[Path]) -> Iterator[list[str]]:
    english_model = multicue.load()
    with Path(__file__).with_suffix(".tsv").open(encoding="utf-8", newline="") as file:
        items = list(csv.DictReader(file, delimiter="\t"))

    def get_lemmas(words: list[str]) -> set[str]:
        return {english_model.entry(word).lemma if word in english_model else word for word in words}

    sources = {
        **{path.name: (multicue.load(path), {}) for path in other_index_paths},
        "The index": (index, {}),
        "The English model": (english_model, {}),
        "The English model, within the index": (english_model, {"within": index}),
        "Both, within the index": (multicue.load([index, english_model]), {"within": index}),
    }
    for name, (finder, options) in sources.items():
        hits_by_kind: dict[str, list[int]] = {kind: [] for kind in QUERY_KINDS}
        for item in items:
            suggestions = [word for word, _ in finder.find(item["query"], 10, on_unknown="empty", **options)]
            hits_by_kind[item["kind"]].append(len(get_lemmas(suggestions) & get_lemmas(item["terms"].split())))
        yield [
            name,
            *(
                f"{sum(map(bool, hit_counts))} of {len(hit_counts)} ({mean(hit_counts):.1f})"
                for hit_counts in hits_by_kind.values()
            ),
        ]


def main() -> None:
    parser = ArgumentParser(prog="python -m bench.related_terms", description=__doc__)
    parser.add_argument("index", type=Path, help="built from the Markdown files of Node.js's doc/api")
    parser.add_argument("others", type=Path, nargs="*", help="more indexes to compare")
    args = parser.parse_args()
    print(
        format_markdown_table(["Source", *QUERY_KINDS], list(evaluate_sources(multicue.Index(args.index), args.others)))
    )


if __name__ == "__main__":
    main()

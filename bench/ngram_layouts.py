"""Writes an index's n-grams in the layouts that `multicue import` reads, sorted as the published files are.

Each count is divided among case variants and years. The lines that an import must not add are written too: sentence
markers, punctuation, tagged duplicates, dependency arcs, and the auxiliary files of each layout.
"""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from xopen import xopen

import multicue
from multicue.counts.ngrams import create_scanner
from multicue.storage.resources import get_ngram_table

SHARD_NGRAMS = 1 << 19
YEARS = (1998, 2003, 2008)
MARKER_STRIDE, TAG_STRIDE = 8, 2  # Strides of the n-grams that are duplicated with a marker or a tag.


class Shard(NamedTuple):
    order: int
    index: int
    ngrams: pa.Array
    counts: NDArray[np.int64]


def read_ngrams(index: multicue.Index, order: int) -> tuple[NDArray[np.uint32], NDArray[np.uint64]]:
    """Return the word ids and the count of every n-gram of `order`."""
    word_ids = np.arange(len(index), dtype=np.uint32)
    if order == 1:
        return word_ids[:, None], index.count_many(word_ids[:, None])
    scanner = create_scanner(index.tables, get_ngram_table(order), [None] * (order - 1))
    return scanner.get_entries(word_ids, 1, len(index), False)


def list_shards(index: multicue.Index) -> list[Shard]:
    """Return all n-grams in byte order within each order. A quarter of each count is capitalised."""
    words, shards = pa.array(index.words()), []
    for order in range(1, index.tables.order + 1):
        ids, counts = read_ngrams(index, order)
        ngrams, counts = _join_columns(" ", *(words.take(column) for column in ids.T)), counts.astype(np.int64)
        is_split = counts >= 4
        ngrams = pa.concat_arrays([ngrams, pc.ascii_capitalize(ngrams.filter(is_split))])
        counts = np.concatenate([counts - counts // 4, counts[is_split] // 4])
        permutation = pc.sort_indices(ngrams).to_numpy()
        shard_count = 1 if order == 1 else len(counts) // SHARD_NGRAMS + 1
        for shard_index, rows in enumerate(np.array_split(permutation, shard_count)):
            shards.append(Shard(order, shard_index, ngrams.take(rows), counts[rows]))
    return shards


def write_web_1t(shards: list[Shard], directory: Path) -> None:
    for shard in shards:
        lines = _format_plain_lines(shard, ("<S>", "</S>", "<UNK>", '"'))
        order_directory = directory / f"{shard.order}gms"
        if shard.order == 1:
            _write_lines(order_directory / "vocab.gz", lines)
            _write_lines(order_directory / "vocab_cs.gz", lines[::-1])
            (order_directory / "total").write_text(f"{shard.counts.sum()}\n")
        else:
            name = f"{shard.order}gm-{shard.index:04}.gz"
            _write_lines(order_directory / name, lines)
            with (order_directory / f"{shard.order}gm.idx").open("a", encoding="utf-8") as file:
                file.write(f"{name}\t{shard.ngrams[0]}\n")


def write_srilm(shards: list[Shard], directory: Path) -> None:
    for shard in shards:
        _write_lines(directory / "corpus.counts", _format_plain_lines(shard, ("<s>", "</s>", "<unk>", ",")))


def write_google_2012(shards: list[Shard], directory: Path) -> None:
    for shard in shards:
        for ngrams, yearly_counts in _iter_google_rows(shard):
            rows, columns = np.nonzero(yearly_counts)
            years, counts = pa.array(map(str, YEARS)).take(columns), _format_integers(yearly_counts[rows, columns])
            lines = _join_columns("\t", ngrams.take(rows), years, counts, "1")
            _write_lines(directory / f"googlebooks-eng-all-{shard.order}gram-20120701-{shard.index}.gz", lines)
    (directory / "googlebooks-eng-all-totalcounts-20120701.txt").write_text(" \t1998,900,30,2\t2003,800,20,1\t")


def write_google_2020(shards: list[Shard], directory: Path) -> None:
    for shard in shards:
        for ngrams, yearly_counts in _iter_google_rows(shard):
            triples = [
                pc.if_else(counts > 0, _join_columns(",", f"\t{year}", _format_integers(counts), "1"), "")
                for year, counts in zip(YEARS, yearly_counts.T, strict=True)
            ]
            _write_lines(directory / f"{shard.order}-{shard.index:05}-of-99999.gz", _join_columns("", ngrams, *triples))
    (directory / "totalcounts-1").write_text(" \t1998,900,30,2\t2003,800,20,1\t")


WRITERS: dict[str, Callable[[list[Shard], Path], None]] = {
    "web-1t": write_web_1t,
    "srilm": write_srilm,
    "google-2012": write_google_2012,
    "google-2020": write_google_2020,
}


def _format_plain_lines(shard: Shard, markers: tuple[str, ...]) -> pa.Array:
    """Return the lines of `shard`, preceded by n-grams that start with one of `markers`, which an import skips."""
    if shard.order == 1:
        ngrams, counts = pa.array(markers), np.full(len(markers), 7)
    else:
        counts = shard.counts[::MARKER_STRIDE]
        suffixes = pc.replace_substring_regex(shard.ngrams[::MARKER_STRIDE], "^[^ ]+", "", max_replacements=1)
        ngrams = _join_columns("", pa.array(markers).take(np.arange(len(counts)) % len(markers)), suffixes)
    all_counts = _format_integers(np.concatenate([counts, shard.counts]))
    return _join_columns("\t", pa.concat_arrays([ngrams, shard.ngrams]), all_counts)


def _iter_google_rows(shard: Shard) -> Iterator[tuple[pa.Array, NDArray[np.int64]]]:
    """Yield (n-grams, counts by year) for `shard`, then for its annotated duplicates, which an import must skip."""
    yearly_counts = (shard.counts[:, None] + np.arange(len(YEARS))) // len(YEARS)
    yield shard.ngrams, yearly_counts
    yield _join_columns("", shard.ngrams[::TAG_STRIDE], "_NOUN"), yearly_counts[::TAG_STRIDE]
    ngrams, yearly_counts = shard.ngrams[::MARKER_STRIDE], yearly_counts[::MARKER_STRIDE]
    if shard.order == 2:
        yield pc.replace_substring(ngrams, " ", "=>"), yearly_counts
    elif shard.order > 2:
        yield pc.replace_substring_regex(ngrams, " [^ ]+ ", " _ADJ_ ", max_replacements=1), yearly_counts
    yield pc.replace_substring_regex(ngrams, "^[^ ]+", "_START_", max_replacements=1), yearly_counts


def _join_columns(separator: str, *columns: pa.Array | str) -> pa.Array:
    return pc.binary_join_element_wise(*columns, separator)


def _format_integers(values: NDArray[np.int64]) -> pa.Array:
    return pa.array(values).cast(pa.string())


def _write_lines(path: Path, lines: pa.Array) -> None:
    """Append `lines` to `path`, compressed according to its suffix."""
    path.parent.mkdir(parents=True, exist_ok=True)
    text = pc.binary_join(pa.ListArray.from_arrays([0, len(lines)], lines), "\n")[0].as_buffer()
    with xopen(path, "ab", threads=0) as file:
        file.write(text)
        file.write(b"\n")

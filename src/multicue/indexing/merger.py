"""Merges unpruned indexes into the index of their concatenated corpora."""

from collections import Counter
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from multicue.indexing._merging import RemappedTable
from multicue.indexing.budget import Budget, release_freed_memory
from multicue.indexing.concordance_writer import concatenate_texts, get_common_words, write_concordance
from multicue.indexing.index_writer import write_index
from multicue.indexing.inflections import Inflections
from multicue.indexing.lexicons import ABSENT_ID, LexiconArrays, make_id_map, select_vocabulary
from multicue.indexing.merge_inputs import MergeInput, check_mergeable, get_common_inflections
from multicue.indexing.output_kinds import MERGED_INDEX
from multicue.indexing.paragraph_digests import merge_digests
from multicue.indexing.provenance import get_versions, summarize_skipped_files, summarize_sources
from multicue.indexing.settings import MAX_COUNT, JobSettings, Pruning
from multicue.indexing.shards import sort_in_counting_order
from multicue.indexing.spill import write_run
from multicue.indexing.summing import sum_tables
from multicue.indexing.tables import (
    Chunk,
    TablePacker,
    get_row_ranges,
    map_unchecked_table,
    read_row_length,
    write_table,
)
from multicue.storage.manifest import Manifest
from multicue.storage.resources import get_key_width
from multicue.text._word_table import TEXT_PADDING
from multicue.text.settings import TextSettings
from multicue.utils.arguments import check_integer
from multicue.utils.atomic import Output
from multicue.utils.parallel import WorkerPool, open_thread_pool
from multicue.utils.paths import StrPath
from multicue.utils.progress import report_progress

# Rows are read in random order, and each page fault also maps the adjacent pages.
MAPPED_BYTES_PER_ROW = 1 << 14
LEXICON_ARRAYS = ("spellings", "spelling_offsets", "usages")


def merge_indexes(
    paths: Sequence[StrPath],
    inflection_source: StrPath | None,
    encoding: str | None,
    pruning: Pruning,
    job: JobSettings,
) -> None:
    min_count, min_pair_count = (check_integer(name, value, 1, MAX_COUNT) for name, value in pruning._asdict().items())
    inputs = list(map(MergeInput, paths))
    check_mergeable(inputs)
    text = TextSettings.from_manifest(inputs[0].manifest["text"])
    inflections = Inflections(inflection_source or get_common_inflections(inputs), text, encoding)
    budget = Budget.from_arguments(job.memory, job.threads, inflections.has_lemmatizer)
    output = Output(job.out, MERGED_INDEX, inputs=[*paths, inflections.path], force=job.force)
    for index in inputs:
        index.open_container().verify()  # Otherwise corrupt data would get valid checksums in the output.
    tables = sort_in_counting_order(inputs[0].manifest["tables"])
    row_lengths = (
        _read_max_row_length(index, table) for index in inputs for table in tables if get_key_width(table) > 1
    )
    budget = budget.limit_sorting_threads(max(row_lengths, default=0))

    with write_index(output, text, job.spill_dir) as writer:
        writer.manifest |= _merge_manifests(inputs, inflections, min_count, min_pair_count)
        if all(index.has_digests for index in inputs):
            containers = (index.open_container() for index in inputs)
            merge_digests(writer.container, containers, list(map(str, paths)), writer.spill_directory, budget)
        loaders = [partial(_read_lexicon, index) for index in inputs]
        lexicon_bytes = sum(index.manifest["arrays"][name]["size"] for index in inputs for name in LEXICON_ARRAYS)
        # Single-threaded, because each thread would load a whole lexicon.
        vocabulary = select_vocabulary(loaders, lexicon_bytes, min_count, budget, WorkerPool(None, 1))
        writer.add_vocabulary(vocabulary, inflections)
        release_freed_memory()

        budget = budget.limit_counting_threads(len(vocabulary))
        runs = [writer.spill_directory / f"run-{i}" for i in range(len(inputs))]
        with open_thread_pool(budget.threads) as workers:
            for index, run in report_progress(zip(inputs, runs, strict=True), "renumbering", len(runs), job.progress):
                new_ids = make_id_map(vocabulary, _read_lexicon(index))
                _write_remapped_run(index, run, tables, new_ids, len(vocabulary), workers, budget)
            packers = (TablePacker(table, len(vocabulary), min_pair_count) for table in tables)
            summed_tables = ((packer.table, sum_tables(runs, packer, budget, workers)) for packer in packers)
            writer.add_tables(summed_tables, len(tables), job.progress)
        if inputs[0].has_text:
            stored_text = concatenate_texts([index.open_container for index in inputs])
            write_concordance(writer, stored_text, get_common_words(vocabulary), budget, job.progress)


def _merge_manifests(
    inputs: Sequence[MergeInput], inflections: Inflections, min_count: int, min_pair_count: int
) -> Manifest:
    manifests = [index.manifest for index in inputs]
    corpus_counts: Counter[str] = Counter()
    for manifest in manifests:
        corpus_counts.update(manifest["corpus"])
    skipped_files = (group for manifest in manifests for group in manifest.get("passed_over", ()))
    return {
        "merged": True,
        "parts": [part_id for index in inputs for part_id in index.part_ids],
        "settings": {
            **manifests[0]["settings"],
            "min_count": min_count,
            "min_pair_count": min_pair_count,
            "inflections": inflections.kind,
        },
        "corpus": dict(corpus_counts),
        "sources": summarize_sources(group for manifest in manifests for group in manifest["sources"]),
        "passed_over": summarize_skipped_files(skipped_files),
        "versions": get_versions(inflections.libraries, (manifest.get("versions", {}) for manifest in manifests)),
    }


def _read_max_row_length(index: MergeInput, table: str) -> int:
    """Return the number of entries in the row with the most bytes."""
    container = index.open_container()
    return read_row_length(container, table, int(np.diff(map_unchecked_table(container, table)[1]).argmax()))


def _read_lexicon(index: MergeInput) -> LexiconArrays:
    container = index.open_container()
    offsets = np.array(container.get_array("spelling_offsets", "I"), np.uint64)
    text = np.frombuffer(bytes(container.get_array("spellings")) + TEXT_PADDING, np.uint8)
    return text, offsets, np.array(container.get_array("usages", "Q")).reshape(len(offsets) - 1, -1)


def _write_remapped_run(
    index: MergeInput,
    run: Path,
    tables: Sequence[str],
    new_ids: NDArray[np.uint32],
    vocabulary_size: int,
    workers: WorkerPool,
    budget: Budget,
) -> None:
    unpruned_ids = np.flatnonzero(new_ids != ABSENT_ID)
    old_ids = np.full(vocabulary_size, ABSENT_ID, np.uint32)
    old_ids[new_ids[unpruned_ids]] = unpruned_ids

    def remap_rows(table: str, row_range: tuple[int, int]) -> Chunk:
        # Each task maps the file separately, so that resident pages do not accumulate.
        data, offsets = map_unchecked_table(index.open_container(), table)
        source = RemappedTable(data, offsets, get_key_width(table), new_ids, old_ids)
        return TablePacker(table, vocabulary_size).pack_rows(source, row_range)

    with write_run(run) as writer:
        for table in tables:
            row_sizes = np.diff(map_unchecked_table(index.open_container(), table)[1])
            costs = np.zeros(vocabulary_size + 1, np.uint64)
            costs[new_ids[unpruned_ids] + 1] = row_sizes[unpruned_ids] + MAPPED_BYTES_PER_ROW
            row_ranges = get_row_ranges(costs.cumsum(), budget.task_bytes)
            write_table(writer, table, workers.map(partial(remap_rows, table), row_ranges))
            release_freed_memory()

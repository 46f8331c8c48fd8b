"""The sorted paragraph digests of an unpruned index built with `dedupe`, from which `merge` detects an overlap."""

from collections.abc import Iterable, Iterator, Sequence
from hashlib import blake2b
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from multicue.errors import ArgumentError
from multicue.indexing.budget import Budget
from multicue.indexing.external_sort import ExternalSorter, Records
from multicue.storage.arrays import release_pages
from multicue.storage.container import Container, ContainerWriter

DIGESTS_ARRAY = "paragraph_digests"
DIGEST = np.dtype([("key", "<u8")])
INPUT_DIGEST_DTYPE = np.dtype([("key", "<u8"), ("input_index", "<u4")])
BATCH_LENGTH = 1 << 16


def record_digests(blocks: Iterable[bytes], sorter: ExternalSorter) -> Iterator[bytes]:
    """Yield `blocks` unchanged, and add the digest of each of their lines to `sorter`."""
    for block in blocks:
        digests = [blake2b(paragraph, digest_size=8).digest() for paragraph in block.split(b"\n") if paragraph]
        sorter.add_records(np.frombuffer(b"".join(digests), DIGEST))
        yield block


def write_digests(writer: ContainerWriter, sorter: ExternalSorter) -> None:
    writer.add_chunks(DIGESTS_ARRAY, (batch["key"].tobytes() for batch in sorter))


def merge_digests(
    writer: ContainerWriter, indexes: Iterable[Container], names: Sequence[str], spill_directory: Path, budget: Budget
) -> None:
    """Write the union of the digests of verified `indexes`, or raise ArgumentError if two indexes share a digest."""

    def reject_overlap(records: Records, group_starts: NDArray[np.intp]) -> Records:
        position = np.flatnonzero(records["key"][1:] == records["key"][:-1])[0]
        first_index, second_index = records["input_index"][position : position + 2]
        raise ArgumentError(
            f"{names[first_index]} and {names[second_index]} were built with dedupe and have a paragraph in common,"
            " which would be counted twice: build one index from both corpora"
        )

    with ExternalSorter(INPUT_DIGEST_DTYPE, spill_directory, budget.sort_buffer_bytes, reject_overlap) as sorter:
        for input_index, index in enumerate(indexes):
            data = index.open_lazy_array(DIGESTS_ARRAY).unchecked
            digests = np.frombuffer(data, "<u8")
            for start in range(0, len(digests), BATCH_LENGTH):
                records = np.empty(min(BATCH_LENGTH, len(digests) - start), INPUT_DIGEST_DTYPE)
                records["key"], records["input_index"] = digests[start : start + BATCH_LENGTH], input_index
                sorter.add_records(records)
                release_pages(data)
        write_digests(writer, sorter)

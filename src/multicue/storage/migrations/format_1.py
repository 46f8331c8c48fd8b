"""Migrates the content of a format 1 file to format 2, in memory."""

from collections.abc import Callable

from multicue._core import convert_rows
from multicue.storage.arrays import Array, release_pages
from multicue.storage.manifest import Manifest
from multicue.storage.vocabulary_id import compute_vocabulary_id


def migrate_format_1(manifest: Manifest, read_array: Callable[[str], memoryview]) -> dict[str, Array]:
    """Update `manifest` in place, and return the format 2 arrays that the file lacks, by name.

    An index's arrays need no conversion. A model's rows are re-encoded losslessly.
    """
    if "vocabulary" in manifest:
        manifest["vocabulary"]["id"] = compute_vocabulary_id(read_array("spellings"), read_array("spelling_offsets"))
    if manifest.get("kind") != "model":
        return {}
    manifest["rules"]["count_hits"] = False
    if manifest["method"]["name"] == "leipzig":
        manifest["method"] |= {"ranking": "sum", "min_significance": None}
    entries = read_array("entries")
    rows, row_starts = convert_rows(entries.cast("H"), read_array("offsets").cast("Q"))
    release_pages(entries)
    return {"rows": Array.from_bytes(rows), "row_starts": Array.from_bytes(row_starts)}

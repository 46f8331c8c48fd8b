"""The schema of a file's JSON metadata. Readers ignore unknown keys, so a release can add keys."""

from typing import Any, NotRequired, TypedDict


class ArrayLocation(TypedDict):
    offset: int
    size: int
    crc32: int  # The CRC-32 of the block checksums that follow the array. In format 1, it covers the array itself.


class VocabularyMetadata(TypedDict):
    id: str  # A checksum of the words in id order. A sidecar stores it as `for_vocabulary`.
    size: int
    longest_term: int  # The maximum number of words in a term.
    has_parts_of_speech: bool


class BuildSettings(TypedDict):
    min_count: int
    min_pair_count: int
    inflections: str  # The inflection source: "auto", "none" or "file".
    window: NotRequired[int]  # An imported index has no `window` or `phrases`.
    phrases: NotRequired[str | None]  # A digest of the phrase list.
    dedupe: NotRequired[bool]  # This key is stored only if its value is True.
    column: NotRequired[str]  # This key is stored only if its value is not "form".


class TableMetadata(TypedDict):
    entries: int
    total: NotRequired[int]  # The sum of all counts (N). Only pair tables store it.


class ConcordanceMetadata(TypedDict):
    text_bytes: int
    postings: int


class RowMetadata(TypedDict):
    entries: int
    cut: int  # The number of truncated rows.


class Manifest(TypedDict, total=False):
    kind: str  # The file kind: "index", "model", or a sidecar's suffix.
    arrays: dict[str, ArrayLocation]

    # Indexes and models store the following keys.
    vocabulary: VocabularyMetadata
    text: dict[str, Any]  # `TextSettings.from_manifest` parses this section.
    corpus: dict[str, int]  # The word, sentence and paragraph counts, including split and skipped counts.
    sources: list[dict[str, Any]]
    versions: dict[str, str]  # The versions of multicue, Unicode and each library that affects the vocabulary.

    # Only indexes store the following keys.
    settings: BuildSettings
    tables: dict[str, TableMetadata]
    passed_over: list[dict[str, Any]]
    concordance: ConcordanceMetadata  # This key is present only if the index stores the corpus text.
    imported: bool
    merged: bool
    parts: list[str]  # The content ids of the built indexes that were merged.

    # Only models store the following keys.
    method: dict[str, Any]  # The value of `Method.settings`.
    rules: dict[str, int]  # The fields of `methods.base.Rules`.
    calibration: list[float]  # An encoder stores a separate calibration.
    inflections: str
    rows: RowMetadata

    # Only sidecars store the following keys.
    for_vocabulary: str
    encoder: dict[str, Any]  # This key and the next two are read by multicue.dense.
    sense_step: float
    weights: dict[str, float]

"""The inputs of a merge, and the checks that their counts can be summed exactly."""

from collections.abc import Sequence
from typing import Any

from multicue.errors import ArgumentError, FormatError, InputError
from multicue.indexing.paragraph_digests import DIGESTS_ARRAY
from multicue.storage.container import Container
from multicue.text.settings import TextSettings
from multicue.utils.paths import StrPath


class MergeInput:
    """An index's metadata. The file is mapped only while it is read, to bound open files and resident pages."""

    def __init__(self, path: StrPath) -> None:
        container = Container(path)
        if (kind := container.manifest.get("kind")) != "index":
            raise FormatError(f"{path} is not a multicue index: its kind is {kind!r}, expected 'index'")
        self.path, self.manifest, self._content_id = path, container.manifest, container.content_id

    @property
    def part_ids(self) -> list[str]:
        """The content ids of the built indexes that this index consists of."""
        return list(self.manifest.get("parts") or [self._content_id])

    @property
    def is_deduplicated(self) -> bool:
        """True if the index was built with `dedupe`. In a legacy manifest, a positive duplicate count implies it."""
        return bool(self.manifest["settings"].get("dedupe") or self.manifest["corpus"].get("duplicates"))

    @property
    def has_digests(self) -> bool:
        return DIGESTS_ARRAY in self.manifest["arrays"]

    @property
    def has_text(self) -> bool:
        return "concordance" in self.manifest

    @property
    def counting_settings(self) -> dict[str, Any]:
        """Every setting that affects the counts."""
        settings = self.manifest["settings"]
        return {
            **TextSettings.from_manifest(self.manifest["text"])._asdict(),
            "window": settings["window"],
            "phrases": settings["phrases"],
            "column": settings.get("column", "form"),
            "dedupe": self.is_deduplicated,
            "tables": sorted(self.manifest["tables"]),
        }

    def open_container(self) -> Container:
        container = Container(self.path)
        if container.content_id != self._content_id:
            raise InputError(
                f"{self.path} was replaced during the merge: its id is {container.content_id}, not {self._content_id}"
            )
        return container


def check_mergeable(inputs: Sequence[MergeInput]) -> None:
    """Raise ArgumentError unless the manifests allow an exact sum. `merge_digests` checks for common paragraphs."""
    if not inputs:
        raise ArgumentError("paths must contain at least one index, got 0")
    paths_by_part: dict[str, StrPath] = {}
    for index in inputs:
        _check_unpruned(index)
        _check_same_settings(inputs[0], index)
        for part_id in index.part_ids:
            if part_id in paths_by_part:
                raise ArgumentError(
                    f"{paths_by_part[part_id]} and {index.path} contain the same text, which would be counted twice"
                )
            paths_by_part[part_id] = index.path
        if index.is_deduplicated and not index.has_digests and len(inputs) > 1:
            raise ArgumentError(
                f"{index.path} was built with dedupe but stores no paragraph digests, so a paragraph could be"
                " counted twice: rebuild it"
            )


def get_common_inflections(inputs: Sequence[MergeInput]) -> str:
    """Return "auto" or "none" if all `inputs` have that value, and otherwise raise ArgumentError."""
    expected = inputs[0].manifest["settings"]["inflections"]
    for index in inputs:
        actual = index.manifest["settings"]["inflections"]
        if actual == "file":
            raise ArgumentError(f"{index.path} read its inflections from a file: set inflections to that file")
        if actual != expected:
            raise ArgumentError(
                f"{inputs[0].path} and {index.path} differ in inflections: {expected} and {actual}."
                " Set inflections to auto, none or a file"
            )
    return expected


def _check_unpruned(index: MergeInput) -> None:
    if "ngram_bounds" in index.manifest["arrays"]:
        raise ArgumentError(f"{index.path} was imported from n-gram counts: to sum count files, import them together")
    if index.manifest.get("imported"):
        raise ArgumentError(f"{index.path} was imported: its pairs are pruned, and significances cannot be summed")
    settings = index.manifest["settings"]
    for name, value in (("min_count", settings["min_count"]), ("min_pair_count", settings["min_pair_count"])):
        if value > 1:
            raise ArgumentError(
                f"{index.path} was pruned ({name} {value}), so the summed counts would be too low:"
                " build it with min_count 1 and min_pair_count 1"
            )


def _check_same_settings(first_input: MergeInput, second_input: MergeInput) -> None:
    expected, actual = first_input.counting_settings, second_input.counting_settings
    if expected["rules"] != actual["rules"]:
        old_rules, new_rules = sorted([expected["rules"], actual["rules"]])
        outdated_input = second_input if actual["rules"] == old_rules else first_input
        raise ArgumentError(
            f"{outdated_input.path} was tokenised with text rules {old_rules}, not {new_rules}: rebuild it"
        )
    if first_input.has_text != second_input.has_text:
        input_with_text, input_without_text = (
            (first_input, second_input) if first_input.has_text else (second_input, first_input)
        )
        raise ArgumentError(
            f"{input_with_text.path} contains its text and {input_without_text.path} does not:"
            " build both with --store-text, or neither"
        )
    for name, value in actual.items():
        if value != expected[name]:
            raise ArgumentError(
                f"{first_input.path} and {second_input.path} differ in {name}: {expected[name]} and {value}"
            )

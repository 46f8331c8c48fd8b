"""The served finder and the server's default options."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from itertools import batched
from typing import Any

from multicue.api.base import Finder
from multicue.api.file import FileFinder
from multicue.errors import ArgumentError
from multicue.protocol.messages import Checkpoint
from multicue.search.options import FindOptions, WordSet, check_options
from multicue.utils.arguments import format_value

LOOKUP_BATCH_SIZE = 1000  # The number of `within` words that are looked up between two checkpoints.


class Service:
    def __init__(self, finder: Finder, defaults: FindOptions, request_timeout: float) -> None:
        if type(request_timeout) not in (int, float) or not request_timeout > 0:
            raise ArgumentError(f"request_timeout must be a positive number, not {format_value(request_timeout)}")
        self.finder, self.request_timeout = finder, request_timeout
        members: Any = getattr(finder, "members", [finder])
        # Words are looked up in this order, so glossaries come first, and then members with a dictionary.
        self.members: list[FileFinder] = sorted(
            members, key=lambda member: (member.kind != "glossary", not has_sidecar(member, "dictionary"))
        )
        has_glossary = self.members[0].kind == "glossary"
        self.text_members = [member for member in members if getattr(member, "has_examples", False)]
        self.features = {
            "definitions": has_glossary or any(has_sidecar(member, "dictionary") for member in self.members),
            "descriptions": has_glossary or any(has_sidecar(member, "encoder") for member in self.members),
            # An English file without pronunciations uses the bundled model's pronunciations.
            "sounds": all(member.language == "en" for member in self.members),
            "has_examples": bool(self.text_members),
        }
        # A query with no known cue is not a client error: its response has no suggestions and lists the cues.
        self.defaults: Any = check_options({"on_unknown": "empty", **defaults})
        self.offensive: bool = self.defaults.get("offensive", False)
        finder.find_many([], **self.defaults)  # An option that the finder does not support fails at startup.

    def merge_options(self, request_options: Mapping[str, Any], checkpoint: Checkpoint) -> Any:
        """Merge `request_options` into the defaults. It can only restrict `within`, `exclude` and `offensive`."""
        checkpoint()
        if request_options.get("offensive") and not self.offensive:
            raise ArgumentError("offensive must be false, not true: the server was started without --offensive")
        options = self.defaults | request_options
        if "exclude" in request_options and (default_exclusions := self.defaults.get("exclude")) is not None:
            options["exclude"] = (
                WordSet([*default_exclusions, *request_options["exclude"]])
                if request_options["exclude"]
                else default_exclusions
            )
        if "within" in request_options and (default_within := self.defaults.get("within")) is not None:
            words = request_options["within"]
            options["within"] = default_within if words is None else self._intersect_within(words, checkpoint)
        return options

    def find_member(self, word: str) -> FileFinder | None:
        """Return the first member whose vocabulary contains `word`."""
        return next((member for member in self.members if word in member), None)

    def _intersect_within(self, words: Iterable[str], checkpoint: Checkpoint) -> list[str]:
        """Return the `words` that the default `within` allows. They are compared by id, so "Honey" matches honey."""
        intersection = []
        for batch in batched(words, LOOKUP_BATCH_SIZE, strict=False):
            checkpoint()
            member_ids = [member.ids(batch).tolist() for member in self.members]
            intersection += [
                word
                for word, *word_ids in zip(batch, *member_ids, strict=True)
                if max(word_ids) >= 0 and all(map(set.__contains__, self._allowed_ids, word_ids, strict=False))
            ]
        return intersection

    @cached_property
    def _allowed_ids(self) -> list[set[int]]:
        """Each member's ids of the default `within`, plus -1, the id of an unknown word, which matches no result."""
        return [{-1, *member.ids(self.defaults["within"]).tolist()} for member in self.members]


def has_sidecar(member: FileFinder, kind: str) -> bool:
    return kind in member.resources.sidecars

"""The dictionary sidecar: definitions, synonyms, antonyms and group-specific slurs, indexed by word id.

Each of the first three is a pair of arrays. `NAME.spans` holds, for each word id, a start index into `NAME.items`
(24 bits) and an item count (8 bits), so an inflection can reuse its lemma's items. An item of `definition` is an offset
into `texts`, which has one definition per line. Any other item is a word id. The high bits of an item are flags.
`slur.cues` (sorted) and `slur.words` are parallel arrays of (cue id, word id) pairs.
"""

from bisect import bisect_left
from collections.abc import Collection, Sequence
from functools import cached_property
from typing import Literal, NamedTuple

from multicue.storage.container import Container

type Relation = Literal["synonym", "antonym"]

PARTS_OF_SPEECH = (None, "noun", "verb", "adjective", "adverb", "interjection", None, None)
COUNT_BITS = 8
PART_OF_SPEECH_SHIFT = 27
VALUE_MASK = (1 << PART_OF_SPEECH_SHIFT) - 1
MODEL_LABELED, OFFENSIVE = 1 << 30, 1 << 31
MAX_TEXT_BYTES = 1024


class Definition(NamedTuple):
    """One sense of a word.

    >>> multicue.load().entry("ferrule").definitions[0].part_of_speech
    'noun'
    """

    text: str
    part_of_speech: str | None = None
    offensive: bool = False
    model_labelled: bool = False


class Dictionary:
    """Reads a dictionary sidecar. Offensive senses and relations are omitted unless `offensive` is True."""

    def __init__(self, container: Container) -> None:
        self.container = container
        self._person_ids = frozenset(container.get_array("people", "I"))

    def get_definitions(self, word_id: int, offensive: bool = False) -> list[Definition]:
        """Return the definitions of `word_id`, most frequent sense first."""
        return [
            Definition(
                self._read_text(item & VALUE_MASK),
                _decode_part_of_speech(item),
                bool(item & OFFENSIVE),
                bool(item & MODEL_LABELED),
            )
            for item in self._read_items("definition", word_id, offensive)
        ]

    def get_parts_of_speech(self, word_id: int, offensive: bool = False) -> list[str | None]:
        """Return the part of speech of each definition of `word_id`, without decoding the texts."""
        return list(map(_decode_part_of_speech, self._read_items("definition", word_id, offensive)))

    def get_related_ids(self, word_id: int, relation: Relation, offensive: bool = False) -> list[int]:
        """Return the ids of the synonyms or antonyms of `word_id`, strongest first."""
        return [item & VALUE_MASK for item in self._read_items(relation, word_id, offensive)]

    def get_slurs(self, cue_ids: Collection[int]) -> set[int]:
        """Return the ids that are slurs for a group named in `cue_ids`, if `cue_ids` also includes a word for people.

        "ape" is returned for "a man from Africa", but not for "a large African primate".
        """
        if self._person_ids.isdisjoint(cue_ids) or self._group_ids.isdisjoint(cue_ids):
            return set()
        group_ids, slur_ids = (self.container.get_array(f"slur.{part}", "I") for part in ("cues", "words"))
        ranges = (slice(bisect_left(group_ids, cue_id), bisect_left(group_ids, cue_id + 1)) for cue_id in cue_ids)
        return {word_id for cue_range in ranges for word_id in slur_ids[cue_range]}

    @cached_property
    def _group_ids(self) -> frozenset[int]:
        return frozenset(self.container.get_array("slur.cues", "I"))

    def _read_items(self, name: str, word_id: int, offensive: bool) -> list[int]:
        start, count = divmod(self._read_integers(f"{name}.spans", word_id, 1)[0], 1 << COUNT_BITS)
        return [
            item for item in self._read_integers(f"{name}.items", start, count) if offensive or not item & OFFENSIVE
        ]

    def _read_integers(self, name: str, start: int, count: int) -> Sequence[int]:
        return self.container.open_lazy_array(name).read_range(4 * start, 4 * (start + count)).cast("I")

    def _read_text(self, start: int) -> str:
        lines = self.container.open_lazy_array("texts").read_range(start, start + MAX_TEXT_BYTES)
        return bytes(lines).partition(b"\n")[0].decode(errors="replace")


def _decode_part_of_speech(item: int) -> str | None:
    return PARTS_OF_SPEECH[(item >> PART_OF_SPEECH_SHIFT) % len(PARTS_OF_SPEECH)]

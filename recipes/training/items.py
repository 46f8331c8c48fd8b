"""Training items, and the reader of the association norms that supply most of them."""

import csv
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

MAX_CUES = 10
VALIDATION_FRACTION = 0.15


class Item(NamedTuple):
    """A target and its cues, in descending order of strength. Queries are sampled from the cues."""

    source: str
    target: str
    cues: Sequence[str]
    strengths: Sequence[float]

    @property
    def is_validation(self) -> bool:
        """True if the item is in the validation split, which is used for tuning and calibration but not training."""
        return zlib.crc32(self.target.encode()) % 100 < 100 * VALIDATION_FRACTION


class EncodedItem(NamedTuple):
    item: Item
    target: int
    cues: list[int]
    strengths: list[float]


def read_norms(directory: Path) -> Iterator[Item]:
    for source in ("eat", "usf"):
        responses = defaultdict(list)
        with (directory / f"{source}-train.tsv").open(encoding="utf-8") as file:
            for row in csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE):
                if row["response"] != row["stimulus"]:
                    responses[row["stimulus"]].append((row["response"], float(row["count"])))
        for stimulus, response_counts in responses.items():
            yield Item(source, stimulus, *zip(*response_counts[:MAX_CUES], strict=True))


def encode_items(items: Iterable[Item], get_word_id: Callable[[str], int]) -> list[EncodedItem]:
    """Convert `items` to ids. Drop unknown cues, and items with an unknown target or no remaining cue."""
    encoded_items = []
    for item in items:
        target_id = get_word_id(item.target)
        strength_by_cue: dict[int, float] = {}
        for cue_id, strength in zip(map(get_word_id, item.cues), item.strengths, strict=True):
            if cue_id not in (-1, target_id):
                strength_by_cue.setdefault(cue_id, strength)
        if target_id >= 0 and strength_by_cue:
            encoded_items.append(EncodedItem(item, target_id, list(strength_by_cue), list(strength_by_cue.values())))
    return encoded_items

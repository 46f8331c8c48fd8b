"""Conversion of free-association norms to items: the target is a stimulus, and the cues are its top responses."""

import os
from collections.abc import Iterable
from hashlib import sha256
from typing import Literal, get_args
from unicodedata import category

from multicue.errors import ArgumentError
from multicue.evaluation.items import MAX_ITEM_CUES, Item
from multicue.evaluation.norms_reader import read_norms
from multicue.utils.arguments import check_choice, check_integer, check_strings
from multicue.utils.paths import StrPath

type Order = Literal["sha256", "source"]


def items_from_norms(
    norms: StrPath | Iterable[StrPath],
    *,
    cues: int = 5,
    order: Order = "sha256",
    within: Iterable[str] | None = None,
    exclude: Iterable[str] = (),
    skip: int = 0,
    take: int | None = None,
    encoding: str | None = None,
) -> list[Item]:
    """Return an item for each alphabetic stimulus whose `cues` most frequent responses exist and are alphabetic.

    `norms` is one path or several, whose counts are summed. Ties between responses are broken by file order.
    `within` and `exclude` filter the stimuli, and then `skip` and `take` slice the sorted items. Sorting by the
    SHA-256 of the stimulus is a reproducible shuffle. `encoding` has the same meaning as in `read_items`.

    >>> from pathlib import Path
    >>> _ = Path("norms.csv").write_text("tea,coffee,30\\ntea,cup,40\\ntea,leaf,5")
    >>> items_from_norms("norms.csv", cues=2)
    [Item(target='tea', cues=('cup', 'coffee'))]
    """
    check_integer("cues", cues, 1, MAX_ITEM_CUES)
    check_choice("order", order, get_args(Order.__value__))
    item_slice = slice(check_integer("skip", skip), None if take is None else skip + check_integer("take", take))
    paths = [norms] if isinstance(norms, str | os.PathLike) else list(norms)
    if (file_count := len(set(map(os.path.realpath, paths)))) < len(paths):
        raise ArgumentError(f"norms must not contain duplicate files: {len(paths)} paths resolve to {file_count}")
    response_counts = read_norms(paths, encoding)
    stimuli = set(response_counts if within is None else map(str.lower, check_strings("within", within)))
    stimuli.difference_update(map(str.lower, check_strings("exclude", exclude)))
    items = []
    for stimulus, counts in response_counts.items():
        top_responses = tuple(response for response, _ in counts.most_common(cues))
        if stimulus in stimuli and len(top_responses) == cues and _is_alphabetic(stimulus + "".join(top_responses)):
            items.append(Item(stimulus, top_responses))
    if order == "sha256":
        items.sort(key=lambda item: sha256(item.target.encode()).digest())
    return items[item_slice]


def _is_alphabetic(text: str) -> bool:
    """Return True if `text` has only letters and combining marks. `str.isalpha` rejects Devanagari vowel signs."""
    return all(category(character)[0] in "LM" for character in text)

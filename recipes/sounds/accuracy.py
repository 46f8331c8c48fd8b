"""Counts the top-1 results that `sounds_like` changes from incorrect to correct, and from correct to incorrect."""

import csv
from argparse import ArgumentParser
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import multicue


class SoundAlike(NamedTuple):
    target: str
    spelling: str
    description: str


def read_sound_alikes(path: Path) -> list[SoundAlike]:
    with path.open(encoding="utf-8", newline="") as file:
        _, *rows = csv.reader(file, delimiter="\t", quoting=csv.QUOTE_NONE)
    return [SoundAlike(*row) for row in rows]


def count_changes(model: multicue.Model, sound_alikes: Sequence[SoundAlike]) -> Counter[str]:
    """Query each description alone, with its sound-alike, and with the unrelated sound-alike of another row."""
    counts: Counter[str] = Counter()
    for index, (target, sound_alike, description) in enumerate(sound_alikes):
        is_correct, is_correct_with_hint, is_correct_with_distractor = (
            [word for word, _ in model.find(description, 1, sounds_like=spelling, on_unknown="empty")]
            == [target.lower()]
            for spelling in (None, sound_alike, sound_alikes[index - len(sound_alikes) // 2].spelling)
        )
        if is_correct:
            counts.update(
                {
                    "correct": 1,
                    "broken": not is_correct_with_hint,
                    "broken by an unrelated word": not is_correct_with_distractor,
                }
            )
        else:
            counts.update({"incorrect": 1, "corrected": is_correct_with_hint})
    return counts


if __name__ == "__main__":
    parser = ArgumentParser(prog="python -m recipes.sounds.accuracy", description=__doc__)
    parser.add_argument("table", type=Path, help="tab-separated, with a header: target, sound-alike, description")
    parser.add_argument("model", nargs="?", help="model path (default: the bundled model)")
    args = parser.parse_args()
    for name, count in sorted(count_changes(multicue.load(args.model), read_sound_alikes(args.table)).items()):
        print(f"{name}\t{int(count)}")

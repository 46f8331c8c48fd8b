"""Print a seeded sample of Wiktionary senses, each with two kinds of description to write for it.

python -m recipes.written.draw_senses WIKDICT_DEFINITIONS
"""

import argparse
import csv
import lzma
import random
import re
import zlib
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from wordfreq import zipf_frequency

SEED = 22
SAMPLE_SIZES = {"word": 18_500, "idiom": 2_000, "compound": 2_000, "name": 1_300}
MIN_ZIPF_FREQUENCY = {"word": 2.3, "idiom": 0.0, "compound": 3.0, "name": 3.0}
MAX_ZIPF_FREQUENCY = 4.5  # Zipf frequencies are clipped to this value in the sampling weights.
PARTS_OF_SPEECH = frozenset({"noun", "verb", "adjective", "adverb", "name", "phrase", "proverb", "interjection"})
HEADWORD = re.compile(r"[^\W\d_][\w' -]{2,}")
LABELS = re.compile(r"\(([^)]*)\)")
EXCLUDED_LABELS = re.compile(r"obsolete|archaic|rare|dated|dialect|nonstandard|offensive|slur|vulgar|derogatory")
EXCLUDED_DEFINITIONS = re.compile(
    r"(abbreviation|initialism|acronym|form|spelling|plural|participle|synonym|clipping|ellipsis) of"
    r"|surname|given name|county seat|census-designated|unincorporated|township|ghost town|^in an? \w+ manner",
    re.IGNORECASE,
)
REGISTER_LABELS = re.compile(r"slang|formal|colloquial|literary|British|\bUK\b|\bUS\b")
GENERAL_KINDS = {"everyday": 4, "scene": 4, "rambling": 3, "crossword": 2}
INFLECTED_KIND_WEIGHT = 3


class Sense(NamedTuple):
    headword: str
    part_of_speech: str
    definition: str

    @property
    def labels(self) -> str:
        match = LABELS.match(self.definition)
        return match[1] if match else ""

    @property
    def key(self) -> str:
        """The CRC-32 of the definition, which identifies the sense among those of its headword."""
        return f"{zlib.crc32(self.definition.encode()):08x}"

    @property
    def stratum(self) -> str:
        if self.part_of_speech == "name":
            return "name"
        if " " not in self.headword:
            return "word"
        return "idiom" if "idiom" in self.labels or self.part_of_speech == "proverb" else "compound"


def read_senses(path: Path) -> Iterator[Sense]:
    """Yield the senses of the table at `path` that match no exclusion pattern and reach MIN_ZIPF_FREQUENCY."""
    with lzma.open(path, "rt", encoding="utf-8") as lines:
        for row in csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE):
            sense = Sense(**row)
            if (
                sense.part_of_speech in PARTS_OF_SPEECH
                and HEADWORD.fullmatch(sense.headword)
                and not EXCLUDED_LABELS.search(sense.labels)
                and not EXCLUDED_DEFINITIONS.search(sense.definition)
                and zipf_frequency(sense.headword, "en") >= MIN_ZIPF_FREQUENCY[sense.stratum]
            ):
                yield sense


def sample_senses(senses: list[Sense], rng: random.Random) -> list[Sense]:
    """Sample each stratum without replacement, with weights that favour frequent headwords of few senses."""
    sense_counts = Counter(sense.headword for sense in senses)

    def sample_priority(sense: Sense) -> float:
        zipf = min(zipf_frequency(sense.headword, "en"), MAX_ZIPF_FREQUENCY)
        return rng.expovariate(3**zipf / sense_counts[sense.headword] ** 0.7)

    sample = []
    for stratum, size in SAMPLE_SIZES.items():
        sample += sorted((sense for sense in senses if sense.stratum == stratum), key=sample_priority)[:size]
    rng.shuffle(sample)
    return sample


def choose_kinds(sense: Sense, rng: random.Random) -> tuple[str, str]:
    """Return two different kinds of description that suit `sense`."""
    weights = dict(GENERAL_KINDS)
    if sense.stratum == "word" and sense.part_of_speech in ("noun", "verb") and "uncountable" not in sense.labels:
        weights["inflected"] = INFLECTED_KIND_WEIGHT
    first_kind, second_kind, *_ = sorted(weights, key=lambda kind: rng.expovariate(weights[kind]))
    if sense.stratum == "name":
        return "deeds", first_kind
    if sense.stratum == "idiom":
        return "idiom", first_kind
    return ("register", first_kind) if REGISTER_LABELS.search(sense.labels) else (first_kind, second_kind)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("definitions", type=Path)
    rng = random.Random(SEED)
    for sense in sample_senses(list(read_senses(parser.parse_args().definitions)), rng):
        print(sense.headword, sense.part_of_speech, sense.key, *choose_kinds(sense, rng), sense.definition, sep="\t")


if __name__ == "__main__":
    main()

"""Reads the CMU Pronouncing Dictionary."""

from collections import defaultdict
from pathlib import Path

from multicue.phonetics.phonemes import PRIMARY_STRESS, encode_arpabet, get_stress

# These words keep only their first pronunciation, because their dialectal, reduced or proper-name variants give false
# rhymes, such as "get" with "sit". The list is model-labelled, and covers the 5,000 most frequent words.
PRIMARY_ONLY_WORDS = """am arab because begun color current does engine fine get gets getting job
    kept lawyer lawyers nice rather regular says target tv us we're weekend when won you're""".split()  # noqa: SIM905


def read_cmudict(path: Path) -> dict[str, list[bytes]]:
    """Return each word's pronunciations, excluding unstressed weak forms such as "and" in "rock and roll"."""
    pronunciations = defaultdict(list)
    for line in path.read_text("utf-8").splitlines():
        word, _, arpabet = line.partition("#")[0].partition(" ")
        pronunciations[word.partition("(")[0]].append(encode_arpabet(arpabet))
    return {
        word: ([phonemes for phonemes in variants if PRIMARY_STRESS in map(get_stress, phonemes)] or variants)[
            : 1 if word in PRIMARY_ONLY_WORDS else None
        ]
        for word, variants in pronunciations.items()
    }

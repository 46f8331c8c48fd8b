"""Prints the words to label. README.md describes the sampling rules.

python -m recipes.written.draw undefined WORDNET WIKTIONARY OPEN_WORDNET
python -m recipes.written.draw targets WORDNET
"""

import argparse
import lzma
import random
import re
from collections.abc import Iterator
from pathlib import Path

from wordfreq import top_n_list

SEED = 13
MAX_UNDEFINED_RANK = 45_000
# Each frequency band is (start rank, end rank, fraction of lemmas to sample). The first and last bands have lower
# fractions, because their words are less often query targets.
BANDS = ((300, 3_000, 0.6), (3_000, 12_000, 0.65), (12_000, 25_000, 0.55), (25_000, 40_000, 0.4))
PARTS_OF_SPEECH = ("noun", "verb", "adj", "adv")
SUFFIX_REPLACEMENTS = {"s": "", "es": "", "ies": "y", "ed": "", "d": "", "ied": "y", "ing": "", "er": "", "est": ""}
LOWERCASE_WORD = re.compile("[a-z]{3,}")


def read_wordnet_spellings(directory: Path) -> set[str]:
    """Return the members of every synset, with case preserved."""
    spellings = set()
    for pos in PARTS_OF_SPEECH:
        for line in (directory / f"data.{pos}").read_text("utf-8").splitlines():
            if not line.startswith(" "):
                fields = line.split()
                members = fields[4 : 4 + 2 * int(fields[3], 16) : 2]
                spellings.update(member.partition("(")[0] for member in members)
    return spellings


def generate_stems(word: str) -> Iterator[str]:
    """Yield the candidate lemmas of `word` by suffix stripping."""
    for suffix, replacement in SUFFIX_REPLACEMENTS.items():
        if word.endswith(suffix):
            stem = word.removesuffix(suffix)
            yield from (stem + replacement, stem + "e")
            if stem[-1:] == stem[-2:-1]:
                yield stem[:-1]


def find_undefined_words(wordnet_directory: Path, wiktionary_path: Path, open_wordnet_directory: Path) -> list[str]:
    """Return the most frequent words that no dictionary defines, either directly or through a lemma."""
    defined_words = read_wordnet_spellings(wordnet_directory)
    with lzma.open(wiktionary_path, "rt", encoding="utf-8") as senses:
        defined_words.update(sense.partition(":")[0] for sense in senses)
    for entries_path in open_wordnet_directory.glob("entries-*.yaml"):
        defined_words.update(re.findall(r"^(\w+):$", entries_path.read_text("utf-8"), re.MULTILINE))
    defined_words = {word.lower() for word in defined_words}
    words = filter(LOWERCASE_WORD.fullmatch, top_n_list("en", MAX_UNDEFINED_RANK))
    return [word for word in words if defined_words.isdisjoint([word, *generate_stems(word)])]


def sample_targets(wordnet_directory: Path) -> list[str]:
    """Return a seeded, shuffled sample of each frequency band's uninflected, lower-case WordNet lemmas."""
    lemmas = read_wordnet_spellings(wordnet_directory)
    ranked_words = top_n_list("en", BANDS[-1][1])
    rng = random.Random(SEED)
    sample = []
    for start_rank, end_rank, fraction in BANDS:
        band = [word for word in ranked_words[start_rank:end_rank] if word in lemmas and LOWERCASE_WORD.fullmatch(word)]
        band = [
            word for word in band if not word.endswith(("s", "ed", "ing")) or lemmas.isdisjoint(generate_stems(word))
        ]
        sample += rng.sample(band, round(fraction * len(band)))
    rng.shuffle(sample)
    return sample


def main() -> None:
    rules = {"undefined": find_undefined_words, "targets": sample_targets}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("rule", choices=rules)
    parser.add_argument("sources", nargs="+", type=Path)
    arguments = parser.parse_args()
    print(*rules[arguments.rule](*arguments.sources), sep="\n")


if __name__ == "__main__":
    main()

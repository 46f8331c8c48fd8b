"""Parses Wiktionary's single-word entries and, from a separate source file, its idioms."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from recipes.english.senses import TERM_PATTERN, Sense, read_lines, read_yaml

LABELED_TEXT = r"((?:\([^)]*\) *)*)(.+)"
SENSE_PATTERN = re.compile(rf"({TERM_PATTERN.pattern}): {LABELED_TEXT}")
OBSOLETE_LABEL = re.compile(r"obsolete|archaic|rare|dated|dialect")
RESPELLING = re.compile(r"[\w ,-]*(?:[Ss]tandard|US|British|American|UK) spelling of (\w+)\b")
CROSS_REFERENCE = re.compile(r"(?:Synonym|(?:Alternative|Ellipsis|Clipping)(?: \w+)?) of ([\w' -]+?)\.?(?: \(.*)?")
NO_DEFINITION = re.compile(r"Used other than|This term needs|(?:Literally|See)\b")
SPACE_AROUND_PUNCTUATION = re.compile(r"(?<=\() | (?=[,;:.)])")


def read_wiktionary(path: Path) -> tuple[list[Sense], list[str]]:
    """Return the senses and the example sentences in `path`."""
    entries, examples = [], []
    for line in read_lines(path):
        match = SENSE_PATTERN.fullmatch(line)
        # If `match[1]` is not one lower-case word, `line` is an example sentence that contains a colon.
        if match and match[1].islower() and " " not in match[1]:
            entries.append(match.groups())
        else:
            examples.append(line)
    return list(_generate_senses("wiktionary", entries)), examples


def read_idioms(path: Path) -> list[Sense]:
    entries = [
        (idiom["lemma"].lower(), *match.groups())
        for idiom in read_yaml(path)
        for sense in idiom["senses"]
        if (match := re.fullmatch(LABELED_TEXT, SPACE_AROUND_PUNCTUATION.sub("", " ".join(sense["content"].split()))))
        and not NO_DEFINITION.match(match[2])
    ]
    return list(_generate_senses("idioms", entries))


def extract_spelling_variants(senses: Sequence[Sense]) -> dict[str, str]:
    return {
        term: match[1].lower()
        for sense in senses
        if (match := RESPELLING.match(sense.text))
        for term, weight in sense.term_weights.items()
        if weight == 1
    }


def _generate_senses(source: str, entries: Sequence[tuple[str, ...]]) -> Iterator[Sense]:
    """Yield a sense for each entry, with a weight that decreases with its position among the term's senses."""
    sense_counts: Counter[str] = Counter()
    for term, labels, text in entries:
        is_obsolete = bool(OBSOLETE_LABEL.search(labels))
        weight = (0.3 if is_obsolete else 1) / (1 + sense_counts[term] / 2)
        sense_counts[term] += not is_obsolete
        reference = CROSS_REFERENCE.fullmatch(text)
        links = [("synonym", term, reference[1].lower(), weight)] if reference else []
        yield Sense(source, text, {term: weight}, labels, is_obsolete=is_obsolete, links=links)

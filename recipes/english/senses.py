"""The sense record and the parsing helpers that all dictionary readers share."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import permutations
from pathlib import Path
from typing import Any

import yaml
from xopen import xopen

TERM_PATTERN = re.compile(r"[^\W\d_]+(?:[ '-][^\W\d_]+){0,7}")


@dataclass
class Sense:
    """One definition. `term_weights` maps each term that it defines to its weight for that term, from 0 to 1."""

    source: str  # One of "wordnet", "wiktionary", "idioms", "wikipedia" and "written" (model-labelled).
    text: str
    term_weights: dict[str, float]
    labels: str = ""
    part_of_speech: str = ""
    names: frozenset[str] = frozenset()  # The terms that the source capitalises.
    offensive: bool = False
    is_obsolete: bool = False
    brand: bool = False
    links: list[tuple[str, str, str, float]] = field(default_factory=list)  # Each is (type, source, target, strength).

    def iterate_links(self) -> Iterator[tuple[str, str, str, float]]:
        """Yield a synonym link for each ordered pair of this sense's terms, then its links other than self-links."""
        yield from (
            ("synonym", first_term, second_term, first_weight * second_weight)
            for (first_term, first_weight), (second_term, second_weight) in permutations(self.term_weights.items(), 2)
        )
        yield from (link for link in self.links if link[1] != link[2])


def read_lines(path: Path) -> Iterator[str]:
    """Yield the lines of `path`, except indented ones, which hold the licence header in WordNet's files."""
    with xopen(path, encoding="utf-8") as file:
        yield from (line.rstrip() for line in file if not line.startswith(" "))


def truncate_definition(text: str, max_length: int) -> str:
    """Truncate `text` to `max_length` characters, at a clause boundary if possible."""
    if len(text) <= max_length:
        return text
    prefix = text[:max_length]
    clause_end = max(map(prefix.rfind, (", ", "; ", ". ", " which ", " and ")))
    return prefix[: clause_end if clause_end > max_length // 3 else prefix.rfind(" ")].rstrip(",")


def find_capitalized_terms(spellings: Sequence[str]) -> frozenset[str]:
    """Return the lower-case form of each term that occurs in `spellings` only with a capital."""
    return frozenset(term.lower() for term in spellings if term.lower() not in spellings)


def read_yaml(path: Path) -> Any:
    """Parse `path` with every scalar as a string, so that "no" and "on" are not booleans."""
    return yaml.load(path.read_bytes(), yaml.CBaseLoader)

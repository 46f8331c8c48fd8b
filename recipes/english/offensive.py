"""Labels offensive senses and offensive words."""

import re
import tomllib
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence, Set
from dataclasses import replace
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from recipes.english.senses import Sense

OFFENSIVE_LABEL = re.compile(
    r"[(,] ?(?:(?:\w+ )?slur|(?:(?:now|usually|often|chiefly|highly|very) )*(?:offensive|vulgar)|obscenity)"
)
DEROGATORY_LABEL = re.compile(r"derogatory|pejorative|disparag|offensive")
OFFENSIVE_GLOSS = re.compile(r"(?:ethnic|racial) slur|\b(?:offensive|obscene|vulgar)(?: \w+){0,2} (?:term|name|slang)")
DEROGATORY_GLOSS = re.compile(r"(?:derogatory|disparaging|pejorative|contemptuous|insulting) (?:term|name|word)")
OBSCENITY_PATTERN = re.compile(r"fuck|shit\b|\bshit[et]?|\bcunt|nigg(er|a[sz]?\b)")
SLANG_LABEL = re.compile(r"slang|informal|colloquial")
LATIN_NAME = re.compile(r"\bHomo\b|[A-Z]\w+ nigra")
WORD_PATTERN = re.compile(r"[\w-]+")
PLURAL_PATTERN = re.compile(r"[^s]s$")
OFFENSIVE_WEIGHT_RATIO = 0.8  # A word is offensive above this ratio of offensive to neutral sense weight.
MINOR_SENSE_WEIGHT, RARE_SENSE_WEIGHT = 0.75, 0.41  # Thresholds on the weight of a sense.


class Group(NamedTuple):
    names: frozenset[str]
    hints: frozenset[str]
    words: frozenset[str]
    caricatures: frozenset[str]
    stereotyped: bool


class Labels(NamedTuple):
    """The contents of offensive.toml, which documents each field."""

    slurs: frozenset[str]
    obscenities: frozenset[str]
    innocent: frozenset[str]
    demeaning: frozenset[str]
    insults: frozenset[str]
    people: frozenset[str]
    senses: dict[str, str]
    groups: list[Group]


@cache
def read_labels() -> Labels:
    def parse_word_sets(table: Mapping[str, str], keys: Sequence[str]) -> list[frozenset[str]]:
        return [frozenset(word.replace("_", " ") for word in table.get(key, "").split()) for key in keys]

    document = tomllib.loads(Path(__file__).with_name("offensive.toml").read_text(encoding="utf-8"))
    groups = [
        Group(*parse_word_sets(group, Group._fields[:-1]), group.get("stereotyped", True))
        for group in document["groups"].values()
    ]
    return Labels(*parse_word_sets(document, Labels._fields[:-2]), document["senses"], groups)


def mark_offensive_senses(senses: list[Sense]) -> set[str]:
    """Set `offensive` on each of `senses` in place, and return the terms that are predominantly offensive."""
    labels = read_labels()
    group_names = {name for group in labels.groups for name in group.names}
    weights: dict[str, list[float]] = defaultdict(lambda: [0, 0])
    for sense in senses:
        offensive_match = OFFENSIVE_LABEL.search(sense.labels) or OFFENSIVE_GLOSS.search(sense.text)
        derogatory_match = DEROGATORY_LABEL.search(sense.labels) or DEROGATORY_GLOSS.search(sense.text)
        sense.offensive = bool(offensive_match or (derogatory_match and _contains_term(sense.text, group_names)))
        for term, weight in sense.term_weights.items():
            weights[term][sense.offensive] += weight
    offensive_terms = {
        term
        for term, (neutral_weight, offensive_weight) in weights.items()
        if offensive_weight > OFFENSIVE_WEIGHT_RATIO * neutral_weight or OBSCENITY_PATTERN.search(term)
    }
    offensive_terms = (offensive_terms | labels.slurs | labels.obscenities) - labels.innocent

    # This second pass runs after the word-level decision, so it never makes a whole word offensive.
    unambiguous_slurs = {term for term in labels.slurs if weights[term][False] < 2 * weights[term][True]}
    groups_by_word = defaultdict(list)
    for group in labels.groups:
        for word in group.words:
            groups_by_word[word].append(group)
    for sense in senses:
        [(term, weight), *other_terms] = sense.term_weights.items()
        is_candidate = (
            not other_terms and (weight < MINOR_SENSE_WEIGHT or bool(sense.labels)) and sense.source != "wikipedia"
        )
        sense.offensive = bool(
            sense.offensive
            or (is_candidate and any(_refers_to_group(sense, group) for group in groups_by_word.get(term, ())))
            or (
                weight < RARE_SENSE_WEIGHT
                and SLANG_LABEL.search(sense.labels)
                and _contains_term(sense.text, group_names)
            )
            or _contains_term(sense.text, unambiguous_slurs)
        )
    senses += list(_split_labeled_senses(senses))
    return offensive_terms


def _refers_to_group(sense: Sense, group: Group) -> bool:
    """Return True if `sense.text` contains one of `group.names`, or one of `group.hints` if `sense` is slang."""
    return _contains_term(sense.text, group.names | group.hints if SLANG_LABEL.search(sense.labels) else group.names)


def _split_labeled_senses(senses: Sequence[Sense]) -> Iterator[Sense]:
    """Mark the senses that offensive.toml lists. For a shared sense, yield an offensive copy for the listed term."""
    sense_patterns = read_labels().senses
    for sense in senses:
        for term in [
            term
            for term in sense.term_weights
            if term in sense_patterns and re.search(sense_patterns[term], sense.text)
        ]:
            if len(sense.term_weights) == 1:
                sense.offensive = True
            elif not sense.offensive:
                sense.links = [link for link in sense.links if link[1] != term]
                yield replace(sense, term_weights={term: sense.term_weights.pop(term)}, offensive=True, links=[])


def is_offensive_word(word: str, lemmas: Sequence[str], offensive_terms: set[str]) -> bool:
    """Return True if `word` is offensive. An inflected form is offensive if all of its `lemmas` are."""
    if word in read_labels().innocent:
        return False
    return (
        word in offensive_terms
        or (bool(lemmas) and offensive_terms.issuperset(lemmas))
        or bool(OBSCENITY_PATTERN.search(word))
    )


def _contains_term(text: str, terms: Set[str]) -> bool:
    """Return True if a unigram or bigram of `text`, or its singular, is in `terms`."""
    words = WORD_PATTERN.findall(LATIN_NAME.sub("", text).lower())
    ngrams = [*words, *map(" ".join, pairwise(words))]
    return not terms.isdisjoint([*ngrams, *(term[:-1] for term in ngrams if PLURAL_PATTERN.search(term))])

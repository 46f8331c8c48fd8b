"""Merges Open English WordNet into WordNet 3.0, which is retained for its proper names and sense counts."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from recipes.english.senses import Sense, find_capitalized_terms, read_yaml

PARTS_OF_SPEECH = {"n": "noun", "v": "verb", "a": "adjective", "s": "adjective", "r": "adverb"}
LINK_TYPES = {"hypernym": "hypernym", "similar": "similar", "domain_topic": "whole"}
NEW_SYNSET_PREFIXES = ("8", "9")  # Id prefixes of the synsets that are not in Princeton WordNet.
ADDITIONAL_SENSE_WEIGHT = 0.5  # Weight of a new sense of an existing term.


def read_synsets(directory: Path) -> dict[str, dict[str, Any]]:
    paths = (path for pos in ("noun", "verb", "adj", "adv") for path in sorted(directory.glob(f"{pos}.*.yaml")))
    return {key: synset for path in paths for key, synset in read_yaml(path).items()}


def extend_wordnet(wordnet: Sequence[Sense], synsets: Mapping[str, dict[str, Any]]) -> Iterator[Sense]:
    """Add new members to the senses in `wordnet` in place, and yield the new senses.

    Usage labels are ignored, because they mark "teacher" and "woman" as disparaging.
    """
    existing_terms = {term for sense in wordnet for term in sense.term_weights}
    sense_by_text = {(sense.text, term): sense for sense in wordnet for term in sense.term_weights}
    for key, synset in synsets.items():
        text, members = synset["definition"][0], [term.lower() for term in synset["members"]]
        term_weights = {term: 1.0 for term in members if term not in existing_terms}
        if existing_sense := next(
            (sense_by_text[text, term] for term in members if (text, term) in sense_by_text), None
        ):
            existing_sense.term_weights |= term_weights
            existing_sense.names |= find_capitalized_terms(synset["members"]).intersection(term_weights)
            continue
        if key.startswith(NEW_SYNSET_PREFIXES):
            term_weights = {term: term_weights.get(term, ADDITIONAL_SENSE_WEIGHT) for term in members}
        links = [
            (kind, term, other_term.lower(), weight * ADDITIONAL_SENSE_WEIGHT)
            for relation, kind in LINK_TYPES.items()
            for other_key in synset.get(relation, ())
            for other_term in synsets[other_key]["members"]
            for term, weight in term_weights.items()
        ]
        if term_weights:
            part_of_speech = PARTS_OF_SPEECH[synset["partOfSpeech"]]
            yield Sense(
                "wordnet",
                text,
                term_weights,
                "",
                part_of_speech,
                find_capitalized_terms(synset["members"]),
                links=links,
            )

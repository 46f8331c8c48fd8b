"""Parses all source dictionaries into senses, example sentences and facts."""

import csv
import re
from collections.abc import Container, Iterator
from dataclasses import dataclass
from pathlib import Path

from recipes.english.cache import load_or_compute
from recipes.english.open_wordnet import extend_wordnet, read_synsets
from recipes.english.senses import Sense, find_capitalized_terms, read_lines
from recipes.english.wiktionary import extract_spelling_variants, read_idioms, read_wiktionary
from recipes.english.wordnet import read_irregular_forms, read_wordnet

# Both files are model-labelled. names.tsv has the frequent, well-known names that no source defines.
# It also has "black person", because WordNet's only synset for that term includes slurs.
MODEL_LABELED_PATHS = (
    Path(__file__).parents[1] / "written" / "definitions.tsv",
    Path(__file__).with_name("names.tsv"),
)
ADDITIONAL_SENSE_WEIGHT = 0.75  # Weight of a model-labelled sense of a term that has other senses.
CONCEPTNET_FACT = re.compile(r"(.+?) (?:is found in|is used for|is an?|can|causes) (.+)\.")


@dataclass
class Dictionaries:
    senses: list[Sense]
    examples: list[str]
    facts: list[tuple[str, str]]
    spelling_variants: dict[str, str]
    irregular_lemmas: dict[str, str]  # Maps an irregular form to its lemma.


def read_dictionaries(source_directory: Path, work_directory: Path) -> Dictionaries:
    wordnet, wordnet_examples = read_wordnet(source_directory / "wordnet")
    wiktionary, examples = read_wiktionary(source_directory / "wiktionary.txt.xz")
    synsets = load_or_compute(
        work_directory, "open-wordnet", lambda: read_synsets(source_directory / "english-wordnet")
    )
    senses = [*wordnet, *extend_wordnet(wordnet, synsets), *wiktionary, *read_idioms(source_directory / "idioms.yml")]
    senses += _read_model_labeled_senses({term for sense in senses for term in sense.term_weights})
    facts = [
        match.groups()
        for match in map(CONCEPTNET_FACT.match, read_lines(source_directory / "conceptnet.txt.xz"))
        if match
    ]
    return Dictionaries(
        senses,
        wordnet_examples + examples,
        facts,
        extract_spelling_variants(wiktionary),
        read_irregular_forms(source_directory / "wordnet"),
    )


def _read_model_labeled_senses(defined_terms: Container[str]) -> Iterator[Sense]:
    for path in MODEL_LABELED_PATHS:
        for row in csv.DictReader(read_lines(path), delimiter="\t", quoting=csv.QUOTE_NONE):
            term = row["term"].lower()
            term_weights = {term: ADDITIONAL_SENSE_WEIGHT if term in defined_terms else 1}
            yield Sense(
                "written",
                row["definition"],
                term_weights,
                "",
                row["part of speech"],
                find_capitalized_terms([row["term"]]),
            )

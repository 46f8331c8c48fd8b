"""The vocabulary and its senses: the shared input of the model, the dictionary and the encoder."""

from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from recipes.english import corpora
from recipes.english.cache import load_or_compute
from recipes.english.dictionaries import read_dictionaries
from recipes.english.items import RARE_WORD_HOLDOUT, hold_out_senses
from recipes.english.leads import convert_leads_to_senses, read_leads
from recipes.english.offensive import mark_offensive_senses
from recipes.english.senses import Sense
from recipes.english.terms import Terms, select_terms


class Lexicon(NamedTuple):
    terms: Terms
    senses: list[Sense]  # Excludes the held-out senses.
    held_out: list[tuple[str, Sense]]  # Each pair is a rare word and its test definition.
    examples: list[str]
    facts: list[tuple[str, str]]

    @property
    def all_senses(self) -> list[Sense]:
        return [*self.senses, *(sense for _, sense in self.held_out)]


def load_lexicon(source_directory: Path, work_directory: Path) -> Lexicon:
    return load_or_compute(work_directory, "lexicon", lambda: _build_lexicon(source_directory, work_directory))


def _build_lexicon(source_directory: Path, work_directory: Path) -> Lexicon:
    dictionaries = load_or_compute(
        work_directory, "dictionaries", lambda: read_dictionaries(source_directory, work_directory)
    )
    leads = load_or_compute(work_directory, "leads", lambda: read_leads(source_directory / "encyclopedia"))
    phrases = chain(
        (term for sense in dictionaries.senses for term in sense.term_weights if corpora.is_phrase(term, sense)),
        (
            term
            for lead in leads
            if lead.is_name or lead.mention_count >= 5
            for term in filter(corpora.is_phrase, lead.terms)
        ),
    )
    case_counts = corpora.CaseCountTable(corpora.build_phrase_index(source_directory, work_directory, phrases))
    senses = dictionaries.senses + convert_leads_to_senses(leads, dictionaries.senses, case_counts)
    terms = select_terms(replace(dictionaries, senses=senses), case_counts, mark_offensive_senses(senses))

    held_out_senses = hold_out_senses(terms, senses, {"rare word": RARE_WORD_HOLDOUT})["rare word"]
    excluded_ids = {id(sense) for _, sense in held_out_senses}
    retained_senses = [sense for sense in senses if id(sense) not in excluded_ids]
    return Lexicon(terms, retained_senses, held_out_senses, dictionaries.examples, dictionaries.facts)

"""Ranks each term's synonyms and antonyms.

A link's strength is the weight of the shared sense for both terms. It is multiplied by the similarity of their word
vectors and by the other term's log frequency, so that "large" ranks above "prodigious" for "big". The weights were
tuned by inspecting the results for frequent words.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from multicue.storage.dictionary import Relation
from multicue.storage.vocabulary import OFFENSIVE, PARTS_OF_SPEECH, STOPWORD
from recipes.english.senses import Sense, read_lines
from recipes.english.slur_pairs import SlurPairs
from recipes.english.terms import Terms

MAX_RELATED_WORDS = {"synonym": 20, "antonym": 15}
LISTED_ANTONYM_WEIGHT, SIMILAR_WEIGHT, GLOSS_WEIGHT, INDIRECT_WEIGHT, TROPONYM_WEIGHT = 0.8, 0.5, 0.45, 0.4, 0.28
MIN_STRENGTH = 0.06
MAX_GLOSS_TERM_RANK = 60_000  # Terms above this frequency rank get no gloss synonyms, which would be noisy.
INDIRECT_ANTONYM_POS = sum(PARTS_OF_SPEECH[pos] for pos in ("adjective", "adverb", "verb"))
NONSTANDARD_LABEL = re.compile(r"slang|derogatory|regional|Scot|Australia|Ireland|Northern|nonstandard|uncommon")
GLOSS_SEPARATOR = re.compile(r"[;,] (?:or |and )?")
NEGATION = re.compile(r"Not (\w+)[.;]")

type Strengths = dict[int, dict[int, float]]


def list_relations(
    terms: Terms, senses: Sequence[Sense], vectors: np.ndarray, slur_pairs: SlurPairs
) -> dict[Relation, list[list[tuple[int, bool]]]]:
    """Return each word's related words. An inflected form with no links inherits those of its lemma.

    `vectors` has a unit vector, or zeros, for each term.
    """
    neutral_strengths = _compute_strengths(terms, [sense for sense in senses if not sense.offensive])
    offensive_strengths = _compute_strengths(terms, [sense for sense in senses if sense.offensive])
    for source_id, target_id in _read_antonym_pairs(terms):
        neutral_strengths["antonym"][source_id][target_id] = neutral_strengths["antonym"][target_id][source_id] = max(
            neutral_strengths["antonym"][source_id].get(target_id, 0), LISTED_ANTONYM_WEIGHT
        )
    _add_indirect_antonyms(terms, neutral_strengths["synonym"], neutral_strengths["antonym"])
    frequency_factors = np.log(terms.frequencies.clip(30, 30_000)) / np.log(30_000)

    def rank_related_words(word_id: int, strengths: dict[int, float], relation: Relation) -> list[int]:
        other_ids = [other_id for other_id in strengths if terms.lemmas[other_id] != terms.lemmas[word_id]]
        similarity = np.where(
            vectors[other_ids].any(axis=1) & vectors[word_id].any(), vectors[other_ids] @ vectors[word_id], 0.25
        )
        scores = (
            np.array([strengths[other_id] for other_id in other_ids])
            * (0.2 + similarity.clip(0))
            * frequency_factors[other_ids]
        )
        return [other_ids[index] for index in np.argsort(-scores, kind="stable")[: MAX_RELATED_WORDS[relation]]]

    def list_related_words(word_id: int, relation: Relation) -> list[tuple[int, bool]]:
        neutral_ids = (
            rank_related_words(word_id, neutral_strengths[relation][word_id], relation)
            if neutral_strengths[relation].get(word_id)
            else []
        )
        offensive_ids = (
            rank_related_words(word_id, offensive_strengths[relation][word_id], relation)
            if offensive_strengths[relation].get(word_id)
            else []
        )
        flagged_entries = [
            (other_id, bool(terms.flags[other_id] & OFFENSIVE) or (word_id, other_id) in slur_pairs)
            for other_id in neutral_ids
        ]
        return flagged_entries + [(other_id, True) for other_id in offensive_ids if other_id not in neutral_ids]

    lists_by_relation = {
        relation: [list_related_words(word_id, relation) for word_id in range(len(terms))]
        for relation in MAX_RELATED_WORDS
    }
    return {
        relation: [
            related_entries or lists[lemma] for related_entries, lemma in zip(lists, terms.links.lemmas, strict=True)
        ]
        for relation, lists in lists_by_relation.items()
    }


def _read_antonym_pairs(terms: Terms) -> list[tuple[int, ...]]:
    lines = (line for line in read_lines(Path(__file__).with_name("opposites.txt")) if not line.startswith("#"))
    pairs = (tuple(map(terms.get_id, pair.split("/"))) for line in lines for pair in line.split())
    return [pair for pair in pairs if -1 not in pair]


def _compute_strengths(terms: Terms, senses: Sequence[Sense]) -> dict[Relation, Strengths]:
    strengths: dict[Relation, Strengths] = {relation: defaultdict(dict) for relation in MAX_RELATED_WORDS}
    for sense in senses:
        for kind, term, other_term, strength in (*sense.iterate_links(), *_extract_gloss_links(terms, sense)):
            # A verb's hypernym is a near-synonym (stroll, walk), but a noun's is not (poodle, dog).
            synonym_weights = {
                "similar": SIMILAR_WEIGHT,
                "hypernym": TROPONYM_WEIGHT * (sense.part_of_speech == "verb"),
            }
            relation, strength = (
                ("synonym", synonym_weights[kind] * strength) if kind in synonym_weights else (kind, strength)
            )
            if (
                relation in strengths
                and strength >= MIN_STRENGTH
                and -1 not in (pair := (terms.get_id(term), terms.get_id(other_term)))
            ):
                for source_id, target_id in (pair, pair[::-1]):
                    strengths[relation][source_id][target_id] = max(
                        strengths[relation][source_id].get(target_id, 0), strength
                    )
    for word_id, antonyms in strengths["antonym"].items():
        for other_id in antonyms:
            strengths["synonym"][word_id].pop(other_id, None)
    return strengths


def _extract_gloss_links(terms: Terms, sense: Sense) -> Iterator[tuple[str, str, str, float]]:
    """Yield an antonym link for a gloss such as "Not happy.", and synonym links for one such as "Joyful; merry."."""
    if sense.source not in ("wiktionary", "idioms") or sense.is_obsolete or NONSTANDARD_LABEL.search(sense.labels):
        return
    [(term, weight)] = sense.term_weights.items()
    if negation := NEGATION.match(sense.text):
        yield "antonym", term, negation[1], SIMILAR_WEIGHT * weight
    elif 0 <= terms.get_id(term) < MAX_GLOSS_TERM_RANK and not sense.text.startswith(("Not ", "Without ", "Lacking ")):
        for clause in sense.text.rstrip(".").lower().split("; "):
            glosses = [re.sub("^(?:an?|to) ", "", gloss) for gloss in GLOSS_SEPARATOR.split(clause)]
            word_ids = [terms.keys.get(gloss, -1) for gloss in glosses]
            if -1 not in word_ids and not any(terms.flags[word_id] & STOPWORD for word_id in word_ids):
                yield from (("synonym", term, gloss, GLOSS_WEIGHT * weight) for gloss in glosses)


def _add_indirect_antonyms(terms: Terms, synonyms: Strengths, antonyms: Strengths) -> None:
    """Propagate WordNet's sparse antonyms through synonyms: "freezing" inherits the antonym of "cold"."""
    direct_antonyms = {word_id: dict(strengths) for word_id, strengths in antonyms.items()}
    for word_id, antonym_strengths in direct_antonyms.items():
        for antonym_id, strength in antonym_strengths.items():
            for synonym_id, similarity in synonyms.get(word_id, {}).items():
                indirect_strength = INDIRECT_WEIGHT * strength * similarity
                shared_pos = (
                    terms.flags[word_id] & terms.flags[synonym_id] & terms.flags[antonym_id] & INDIRECT_ANTONYM_POS
                )
                if shared_pos and indirect_strength >= 2 * MIN_STRENGTH and antonym_id not in synonyms[synonym_id]:
                    for source_id, target_id in ((synonym_id, antonym_id), (antonym_id, synonym_id)):
                        antonyms[source_id][target_id] = max(antonyms[source_id].get(target_id, 0), indirect_strength)

"""Finds the (cue, word) pairs that are associated only through a slur: ("gay", "fairy") but not ("wand", "fairy").

Offensive senses are excluded from the features, but corpora and word vectors still encode them. These pairs are
therefore moved to the segment of a row that is read only with `offensive=True`.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from multicue.indexing.model_writer import Row, SplitRow
from multicue.storage.vocabulary import OFFENSIVE
from recipes.english.offensive import read_labels
from recipes.english.senses import Sense
from recipes.english.terms import Terms

PEOPLE_PATTERN = re.compile(r"\b(?:person|people|man|woman|child|american)s?$")
DEFINING_RANK = 15  # Rank given to a word in the row of a cue that occurs in its offensive definition.


def is_offensive_term(terms: Terms, term: str) -> bool:
    return (word_id := terms.get_id(term)) >= 0 and bool(terms.flags[word_id] & OFFENSIVE)


def filter_offensive_senses(terms: Terms, senses: Iterable[Sense]) -> Iterator[Sense]:
    """Yield the non-offensive senses, and each offensive sense restricted to its terms that are flagged offensive."""
    for sense in senses:
        if not sense.offensive:
            yield sense
        elif term_weights := {
            term: weight for term, weight in sense.term_weights.items() if is_offensive_term(terms, term)
        }:
            yield replace(
                sense, term_weights=term_weights, links=[link for link in sense.links if link[1] in term_weights]
            )


class SlurPairs:
    def __init__(self, terms: Terms, senses: Sequence[Sense]) -> None:
        self.terms = terms
        self.forms, self.phrases_by_component = defaultdict(set), defaultdict(set)
        for word_id, term in enumerate(terms.words):
            self.forms[terms.lemmas[word_id]].add(word_id)
            for component in term.replace("-", " ").split() if not term.isalpha() else ():
                self.phrases_by_component[component].add(word_id)

        labels = read_labels()
        self.blocked_ids_by_cue: dict[int, set[int]] = defaultdict(set)
        slur_ids, demeaning_ids = self._expand_to_ids(labels.slurs), self._expand_to_ids(labels.demeaning)
        self.people = self._expand_to_ids(labels.people)
        # Word ids blocked for a whole query that is about people, by cue id.
        self.blocked_for_people: dict[int, set[int]] = defaultdict(set)
        for group in labels.groups:
            name_ids, word_ids = self._expand_to_ids(group.names), self._expand_to_ids(group.words)
            phrase_ids = {phrase_id for name in group.names for phrase_id in self.phrases_by_component.get(name, ())}
            people_name_ids = name_ids | {
                word_id for word_id in phrase_ids if PEOPLE_PATTERN.search(terms.words[word_id])
            }
            hint_ids, stereotype_ids = self._expand_to_ids(group.hints), demeaning_ids if group.stereotyped else set()
            _block_pairs(self.blocked_ids_by_cue, name_ids | phrase_ids | slur_ids | hint_ids, word_ids)
            _block_pairs(self.blocked_ids_by_cue, people_name_ids | slur_ids, stereotype_ids)
            _block_pairs(
                self.blocked_ids_by_cue, (word_ids | demeaning_ids) - name_ids if group.stereotyped else (), name_ids
            )
            _block_pairs(self.blocked_for_people, people_name_ids | hint_ids, word_ids)
            insult_ids = self._expand_to_ids(labels.insults | group.caricatures) if group.stereotyped else set()
            _block_pairs(self.blocked_for_people, people_name_ids, stereotype_ids | insult_ids)

        self.defined_by_cue: dict[int, set[int]] = defaultdict(set)
        for sense in senses:
            if sense.offensive and not sense.is_obsolete:
                word_ids = {terms.get_id(term) for term in sense.term_weights if not is_offensive_term(terms, term)} - {
                    -1
                }
                cue_ids = {
                    *terms.extract_content_word_ids(sense.text),
                    *terms.extract_phrase_ids(sense.text),
                    *map(terms.get_id, sense.term_weights),
                }
                for cue_id in cue_ids - {-1}:
                    self.defined_by_cue[cue_id] |= word_ids - {cue_id}

    def _expand_to_ids(self, labeled_terms: Iterable[str]) -> set[int]:
        """Return the ids of `labelled_terms` and of their inflected forms."""
        vocabulary_ids = {self.terms.get_id(term) for term in labeled_terms} - {-1}
        return vocabulary_ids.union(*(self.forms.get(word_id, ()) for word_id in vocabulary_ids))

    def __contains__(self, pair: tuple[int, int]) -> bool:
        return pair[1] in self.blocked_ids_by_cue.get(pair[0], ())

    def split_row(self, cue_id: int, row: Row) -> Row | SplitRow:
        if cue_id not in self.blocked_ids_by_cue and cue_id not in self.defined_by_cue:
            return row
        word_ids, values = row
        is_blocked = np.isin(word_ids, list(self.blocked_ids_by_cue.get(cue_id, ())))
        offensive_entries = dict(zip(word_ids[is_blocked].tolist(), values[is_blocked].tolist(), strict=True))
        if cue_id in self.defined_by_cue and len(values):
            min_value = float(np.sort(values)[-DEFINING_RANK:][0])
            for word_id in self.defined_by_cue[cue_id].difference(word_ids[~is_blocked].tolist()):
                offensive_entries[word_id] = max(offensive_entries.get(word_id, 0), min_value)
        neutral_count = np.count_nonzero(~is_blocked)
        return SplitRow(
            np.append(word_ids[~is_blocked], np.uint32([*offensive_entries])),
            np.append(values[~is_blocked], [*offensive_entries.values()]),
            neutral_count,
        )


def _block_pairs(blocked_ids_by_cue: dict[int, set[int]], cue_ids: Iterable[int], word_ids: set[int]) -> None:
    for cue_id in cue_ids:
        blocked_ids_by_cue[cue_id] |= word_ids

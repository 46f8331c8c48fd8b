"""Ranks lemmas, and suggests each in the inflection that the query specifies."""

import math
from collections.abc import Callable, Iterator
from itertools import islice

from multicue.lexicon.inflection_table import INFLECTIONS, get_table_forms, inflect_lemma, load_table
from multicue.query.reading import Reading
from multicue.search._row_scoring import is_allowed
from multicue.search._suggestions import Suggestion
from multicue.search.context import SearchContext
from multicue.search.explanation import Explanation
from multicue.search.filters import Restriction
from multicue.search.glossary_resources import GlossaryResources
from multicue.search.rankers import pipeline
from multicue.search.rankers.frequency import compute_log_frequency
from multicue.storage.vocabulary import NAME, PARTS_OF_SPEECH

type ContextFactory = Callable[[tuple[Restriction, ...]], SearchContext]

MIN_LEMMA_COUNT = 50
MIN_RESTRICTED_LEMMA_COUNT = 2000  # Used if restrictions apply to the inflected form, since they reject most lemmas.

# Restrictions of these kinds apply to the lemma. All the others apply to the inflected form.
_LEMMA_KINDS = ("exclusion", "sound", "part_of_speech")


def find_inflected(
    get_context: ContextFactory, restrictions: tuple[Restriction, ...], reading: Reading, k: int
) -> list[Suggestion]:
    return [suggestion for suggestion, _ in islice(InflectedSearch(get_context, restrictions).rank(reading, k), k)]


def explain_inflected(
    get_context: ContextFactory, restrictions: tuple[Restriction, ...], reading: Reading, word: str
) -> Explanation | None:
    """Explain `word` by the lemma that it was suggested for, or return None if it is not among the suggestions."""
    search = InflectedSearch(get_context, restrictions)
    for suggestion, lemma_id in search.rank(reading, MIN_RESTRICTED_LEMMA_COUNT):
        if suggestion.word == word and search.subject:
            return Explanation(word, suggestion.score, suggestion.score, (), reading.unknown)
        if suggestion.word == word:
            return pipeline.explain(search.lemma_context, reading, lemma_id)._replace(word=word)
    return None


class InflectedSearch:
    """An out-of-vocabulary form cannot be filtered, so it is suggested only if no restriction applies to forms."""

    def __init__(self, get_context: ContextFactory, restrictions: tuple[Restriction, ...]) -> None:
        [(self.inflection, self.subject), *_] = sorted(
            (value for kind, value, negated in restrictions if kind == "inflection" and not negated),
            key=lambda value: value[1] is None,
        )
        other_restrictions = tuple(
            restriction for restriction in restrictions if restriction.kind != "inflection" or restriction.negated
        )
        self.form_context = get_context(
            tuple(restriction for restriction in other_restrictions if restriction.kind != "part_of_speech")
        )
        self.has_form_restrictions = any(restriction.kind not in _LEMMA_KINDS for restriction in other_restrictions)
        self.part_of_speech = INFLECTIONS[self.inflection][0]
        self.resources = self.form_context.resources
        lemma_restrictions = tuple(
            restriction for restriction in other_restrictions if restriction.kind in _LEMMA_KINDS
        )
        if not self.subject:
            lemma_restrictions += (Restriction("part_of_speech", (self.part_of_speech,)),)
        self.lemma_context = get_context(lemma_restrictions)

    def rank(self, reading: Reading, k: int) -> Iterator[tuple[Suggestion, int]]:
        """Yield the suggestions in order, each with the id of the word that it inflects."""
        if self.subject:
            yield from self._list_subject_forms()
            return
        count = max(2 * k, MIN_RESTRICTED_LEMMA_COUNT if self.has_form_restrictions else MIN_LEMMA_COUNT)
        vocabulary, suggested_forms = self.resources.vocabulary, set()
        for word_id, score, confidence in pipeline.rank(self.lemma_context, reading, min(count, vocabulary.size)):
            forms = self._get_allowed_forms(
                self._get_lemma(vocabulary.get_word(word_id)), bool(vocabulary.flags[word_id] & NAME)
            )
            if forms and forms[0][0] not in suggested_forms:
                suggested_forms.add(forms[0][0])
                yield Suggestion(forms[0][0], score, math.nan if self.has_form_restrictions else confidence), word_id

    def _list_subject_forms(self) -> Iterator[tuple[Suggestion, int]]:
        source = self.resources.english_source
        lemma, word_id = self._get_lemma(self.subject), source.lookup.get_id(self.subject)
        is_withheld = word_id in source.policy.withheld_ids and not self.form_context.options["offensive"]
        flag = PARTS_OF_SPEECH[self.part_of_speech]
        has_form = lemma in load_table()[self.part_of_speech] or (
            word_id >= 0 and source.vocabulary.flags[word_id] & flag
        )
        for form, form_id in self._get_allowed_forms(lemma, is_name=False) if has_form and not is_withheld else ():
            yield Suggestion(form, compute_log_frequency(self.form_context, form_id) if form_id >= 0 else 0.0), -1

    def _get_lemma(self, word: str) -> str:
        """Return `word` itself if it can be inflected, as "saw" can, and otherwise its lemma."""
        source = self.resources.english_source
        if isinstance(self.resources, GlossaryResources) and not self.subject:
            return word  # The English lookup would change the term's spelling.
        if get_table_forms(word, self.inflection) or (word_id := source.lookup.get_id(word)) < 0:
            return word
        return source.vocabulary.get_word(source.vocabulary.get_lemma_id(word_id))

    def _get_allowed_forms(self, lemma: str, is_name: bool) -> list[tuple[str, int]]:
        """Return the spellings that may be suggested, each with its id or -1, the most frequent first."""
        forms = []
        for form in inflect_lemma(lemma, self.inflection):
            if (form_id := self.resources.lookup.get_term_id(form)) >= 0:
                forms += [(form, form_id)] * is_allowed(self.form_context.searcher, form_id)
            elif not (self.has_form_restrictions or is_name):
                forms.append((form, -1))
        return sorted(forms, key=lambda form: (form[1] < 0, form[1]))

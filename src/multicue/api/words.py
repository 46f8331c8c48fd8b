"""Single-word lookups: entries, relations, pronunciations, completions and ids."""

from collections.abc import Iterable
from functools import cached_property
from typing import Literal, NamedTuple, get_args

lazy import numpy as np
lazy from numpy.typing import NDArray

from multicue.errors import ArgumentError
from multicue.lexicon.term_lookup import MAX_QUERY_CHARS
from multicue.search.options import MAX_SOUND_CHARS, WordSet
from multicue.storage.vocabulary import NAME, get_part_of_speech_names
from multicue.utils.arguments import (
    check_boolean,
    check_choice,
    check_integer,
    check_string,
    check_strings,
    format_value,
)
lazy from multicue.search.filters import make_prefix_filter
lazy from multicue.search.resources import ModelResources
lazy from multicue.storage.dictionary import Definition

type WordRelation = Literal["synonym", "antonym", "homophone"]


class Entry(NamedTuple):
    """A word's lexical data. The English model has definitions and pronunciations. A glossary has definitions."""

    word: str
    frequency: int
    lemma: str
    inflections: tuple[str, ...]
    parts_of_speech: tuple[str, ...]
    labels: tuple[str, ...]
    definitions: tuple[Definition, ...] = ()
    pronunciation: str | None = None
    syllables: int | None = None


class WordLookups:
    """Mixin with the methods of an index or a model that take a word instead of a query."""

    @property
    def resources(self) -> ModelResources:
        raise NotImplementedError

    def entry(self, word: str, *, offensive: bool = False) -> Entry:
        """Return the Entry of `word`. Offensive senses are omitted unless `offensive` is True.

        >>> import multicue
        >>> entry = multicue.load().entry("wings")
        >>> entry.lemma, entry.parts_of_speech
        ('wing', ('noun', 'verb'))
        """
        resources, word_id, offensive = self.resources, self._get_known_id(word), check_boolean("offensive", offensive)
        vocabulary, policy = resources.vocabulary, resources.policy
        flags, is_withheld = vocabulary.flags[word_id], word_id in policy.withheld_ids
        return Entry(
            vocabulary.get_word(word_id),
            vocabulary.frequencies[word_id],
            vocabulary.get_word(vocabulary.get_lemma_id(word_id)),
            tuple(self.words(policy.filter_words(vocabulary.get_form_ids(word_id)[1:], offensive or is_withheld))),
            get_part_of_speech_names(flags),
            ("name",) * bool(flags & NAME) + ("offensive",) * is_withheld,
            tuple(resources.get_definitions(word_id, offensive)),
            *(resources.sounds.get_pronunciation_entry(word_id) if resources.sounds else (None, None)),
        )

    def related(self, word: str, relation: WordRelation, *, offensive: bool = False) -> list[str]:
        """Return a word's synonyms, antonyms or homophones, the strongest first.

        >>> import multicue
        >>> multicue.load().related("deep", "antonym")[0]
        'shallow'
        """
        resources, offensive = self.resources, check_boolean("offensive", offensive)
        check_choice("relation", relation, get_args(WordRelation.__value__))
        if relation == "homophone":
            word_ids = resources.phonetic_index.find_homophones(check_string("word", word, MAX_SOUND_CHARS))
            return self.words(resources.policy.filter_words(word_ids, offensive))
        if resources.dictionary is None:
            raise ArgumentError(
                f"{resources.container.name} has no dictionary, which relation={relation!r} requires: "
                "use the bundled English model"
            )
        return self.words(resources.get_related_ids(self._get_known_id(word), relation, offensive))

    def pronounce(self, spelling: str) -> str:
        """Return the probable phonemes of any spelling, in the ARPAbet, with a digit for the stress of each vowel.

        >>> import multicue
        >>> multicue.load().pronounce("giraffe")
        'JH ER0 AE1 F'
        """
        return self.resources.phonetic_index.pronounce(check_string("spelling", spelling, MAX_SOUND_CHARS))

    def complete(self, prefix: str, k: int = 10, *, offensive: bool = False) -> list[str]:
        """Return the `k` most frequent words and terms that begin with `prefix`.

        >>> import multicue
        >>> multicue.load().complete("hippopo", 1)
        ['hippopotamus']
        """

        resources, k = self.resources, check_integer("k", k)
        prefix_filter = make_prefix_filter(
            resources, check_string("prefix", prefix), check_boolean("offensive", offensive)
        )
        return list(
            map(resources.vocabulary.get_word, prefix_filter.get_most_frequent(min(k, resources.vocabulary.size)))
        )

    def did_you_mean(self, cue: str, most: int = 3) -> list[str]:
        """Return known words that `cue` may be a misspelling of, most probable first, excluding offensive words.

        >>> import multicue
        >>> multicue.load().did_you_mean("sextent", 1)
        ['sextant']
        """
        resources = self.resources
        key = resources.lookup.text.make_key(check_string("cue", cue))
        return resources.corrector.find_candidates(key, check_integer("most", most))

    def tokenize(self, text: str) -> list[str]:
        """Return the words and terms of `text`, normalised as this file's corpus was.

        >>> import multicue
        >>> multicue.load().tokenize("Ice cream, please!")
        ['ice cream', 'please']
        """
        lookup = self.resources.lookup
        return [key for key, _ in lookup.segment_terms(lookup.text.split_words(check_string("text", text))) if key]

    def ids(self, words: Iterable[str]) -> NDArray[np.int64]:
        """Return the id of each of `words`, or -1 if it is unknown. Ids are frequency ranks, starting at 0.

        >>> import multicue
        >>> multicue.load().ids(["the", "zzxq"]).tolist()
        [0, -1]
        """

        return np.fromiter(map(self.resources.lookup.get_id, check_strings("words", words)), np.int64)

    def words(self, ids: Iterable[int] | None = None) -> list[str]:
        """Return the words for `ids`, skipping the padding value -1. If `ids` is None, return the whole vocabulary.

        >>> import multicue
        >>> multicue.load().words([0, -1])
        ['the']
        """
        vocabulary = self.resources.vocabulary
        if ids is None:
            return list(vocabulary.all_words)
        return [
            vocabulary.get_word(check_integer("an id", word_id, 0, vocabulary.size - 1))
            for word_id in ids
            if word_id != -1
        ]

    @cached_property
    def word_set(self) -> WordSet:
        """The vocabulary as a WordSet, used when this object is passed as `within` or `exclude`."""
        return WordSet(self.resources.vocabulary.all_words)

    def __contains__(self, word: object) -> bool:
        return isinstance(word, str) and self.resources.lookup.get_id(word) >= 0

    def _get_known_id(self, word: str) -> int:
        if (word_id := self.resources.lookup.get_id(check_string("word", word, MAX_QUERY_CHARS))) < 0:
            raise ArgumentError(f"word {format_value(word)} is not in the vocabulary")
        return word_id

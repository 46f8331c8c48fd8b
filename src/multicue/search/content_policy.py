"""Decides which words and definitions are withheld unless `offensive=True`. No other module makes that decision."""

import re
from collections.abc import Iterable, Sequence, Set
from functools import cached_property, lru_cache, partial

from multicue.lexicon.term_lookup import TermLookup
from multicue.storage.dictionary import Definition, Dictionary
from multicue.storage.vocabulary import NAME, OFFENSIVE

# Maximum number of cached words. Search-as-you-type requests mostly the same definitions at each keystroke.
DEFINITION_CACHE_SIZE = 2048

# A definition that matches the first expression is chosen only for a query that matches the second.
_SENSITIVE_TOPICS = (
    (
        r"""\b(?:(?:for|have|has|having|had|during|oral|anal|casual)\ sex\b(?!\ (?:cell|chromosome|hormone))
        |sex\ (?:act|appeal|toy|work|with|partner|object)|sexual(?!\ (?:reproduc|orientation|identity|dimorph|matur))
        |sexually(?!\ (?:reproduc|matur|transmit|attracted\ (?:\w+\ )?to\ (?:\w+\ ){1,4}(?:sex|gender|m[ae]n|wom[ae]n)))
        |penis|vagina|vulva|genital|testicles|semen|ejacul|masturbat|orgasm|copulat|coitus|fellatio|cunnilingus|sodom
        |erotic|porn|prostitut|promiscu|brothel|fornicat|libido)""",
        r"""\b(?:sex|penis|vagina|vulva|genital|testic|semen|sperm|ejacul|masturbat|orgasm|copulat|coitus|intercourse
        |erotic|porn|prostitut|promiscu|brothel|libido|lust|seduc|arous|naked|nude|virgin|contracept|pregnan|mat(?:e|ing)\b
        |adulter|unfaithful|celiba|chast|rape|kinky|fetish|reproduct|puberty|sleep\w*\ with)""",
    ),
    (
        r"""\b(?:derogatory|pejorative|disparaging|offensive\ (?:term|name|word)|slur\)|vulgar\)
        |term\ of\ (?:abuse|contempt))""",
        r"\b(?:derogatory|pejorative|disparag|offensive|slur|vulgar|insult|rude|abus|contempt|swear)",
    ),
)
_NO_IDS: frozenset[int] = frozenset()


class ContentPolicy:
    """The content policy of one file. Sense-level and group-specific filtering require a `dictionary`."""

    def __init__(self, lookup: TermLookup, dictionary: Dictionary | None) -> None:
        self._lookup, self._dictionary = lookup, dictionary
        self.withheld_ids = _find_withheld_ids(lookup)  # These words are excluded from every query.
        self._get_inoffensive_definitions = lru_cache(DEFINITION_CACHE_SIZE)(
            partial(_read_inoffensive_definitions, lookup, dictionary, self.withheld_ids)
        )

    def filter_words(self, word_ids: Iterable[int], offensive: bool) -> list[int]:
        return [word_id for word_id in word_ids if offensive or word_id not in self.withheld_ids]

    def get_group_withheld_ids(self, cue_ids: Iterable[int]) -> Set[int]:
        """Return the ids of words that are slurs or stereotypes for `cue_ids`, if those denote a group of people.

        For example, "ape" is excluded for "a man from Africa", but not for "a large African primate".
        """
        if self._dictionary is None:
            return _NO_IDS
        return self._dictionary.get_slurs({part for cue_id in cue_ids for part in self._split_term(cue_id)})

    @cached_property
    def people_mask(self) -> bytes | None:
        """One byte per word id, 1 if the word denotes people. Group slurs are excluded only if a cue is such a word."""
        if self._dictionary is None:
            return None
        mask = bytearray(self._lookup.vocabulary.size)
        for word_id in self._dictionary.container.get_array("people", "I"):
            mask[word_id] = 1
        return bytes(mask)

    @cached_property
    def people_term_mask(self) -> bytes | None:
        """`people_mask`, extended to multiword terms that contain such a word. Computing it scans the vocabulary."""
        if (mask := self.people_mask) is None:
            return None
        words = self._lookup.vocabulary.all_words
        person_nouns = {word for word, is_person in zip(words, mask, strict=True) if is_person}
        return bytes(not person_nouns.isdisjoint(word.split(" ")) for word in words)

    def get_definitions(self, word_id: int, offensive: bool) -> Sequence[Definition]:
        """Return a word's definitions. Unless `offensive`, omit those that are offensive or use a withheld word."""
        if self._dictionary is None:
            return ()
        return (
            self._dictionary.get_definitions(word_id, True) if offensive else self._get_inoffensive_definitions(word_id)
        )

    def filter_definitions(self, definitions: Iterable[Definition], query_text: str) -> list[Definition]:
        """Omit the sexual and the derogatory definitions, unless `query_text` is about the same topic."""
        return [
            definition
            for definition in definitions
            if all(
                _matches_regex(_SENSITIVE_TOPICS[topic][1], query_text)
                for topic in _get_sensitive_topics(definition.text)
            )
        ]

    def _split_term(self, word_id: int) -> list[int]:
        """Return `word_id` and the ids of its component words, since any component may denote people."""
        vocabulary = self._lookup.vocabulary
        term = vocabulary.get_word(word_id)
        return (
            [word_id, *(part for part in map(vocabulary.get_id, term.split(" ")) if part >= 0)]
            if " " in term
            else [word_id]
        )


def _find_withheld_ids(lookup: TermLookup) -> frozenset[int]:
    """Return the words that are flagged as offensive, and their inflections."""
    vocabulary = lookup.vocabulary
    flags = bytes(vocabulary.flags)[::4].translate(bytes(bool(byte & OFFENSIVE) for byte in range(256)))
    flagged_ids = [match.start() for match in re.finditer(b"\x01", flags)]
    withheld_ids = set(flagged_ids)
    for word_id in flagged_ids:
        if vocabulary.get_lemma_id(word_id) != word_id:
            continue
        withheld_ids.update(
            form_id for form_id in vocabulary.get_form_ids(word_id) if vocabulary.get_lemma_id(form_id) == word_id
        )
        # Treat a regular form as an inflection if it is not a name and has no other forms in the table.
        word = vocabulary.get_word(word_id)
        for spelling in (
            (f"{word}s", f"{word}es", f"{word.removesuffix('e')}ing") if lookup.text.language == "en" else ()
        ):
            form_id = vocabulary.get_id(spelling)
            if form_id >= 0 and vocabulary.get_form_ids(form_id) == [form_id] and not vocabulary.flags[form_id] & NAME:
                withheld_ids.add(form_id)
    return frozenset(withheld_ids)


def _read_inoffensive_definitions(
    lookup: TermLookup, dictionary: Dictionary | None, withheld_ids: Set[int], word_id: int
) -> list[Definition]:
    def is_inoffensive(text: str) -> bool:
        return withheld_ids.isdisjoint(map(lookup.vocabulary.get_id, lookup.text.split_words(text)))

    definitions = dictionary.get_definitions(word_id) if dictionary else []
    if is_inoffensive(" ".join([definition.text for definition in definitions])):
        return definitions
    return [definition for definition in definitions if is_inoffensive(definition.text)]


@lru_cache(8 * DEFINITION_CACHE_SIZE)
def _get_sensitive_topics(definition: str) -> tuple[int, ...]:
    return tuple(
        index for index, (expression, _) in enumerate(_SENSITIVE_TOPICS) if _matches_regex(expression, definition)
    )


def _matches_regex(expression: str, text: str) -> bool:
    return re.search(expression, text, re.IGNORECASE | re.VERBOSE) is not None

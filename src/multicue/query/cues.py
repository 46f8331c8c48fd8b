"""Converts a description or keywords into weighted word ids."""

import re
from typing import NamedTuple

from multicue.query.config import ParserConfig
from multicue.query.keywords import has_sentence_structure, is_modified_phrase
from multicue.storage.vocabulary import STOPWORD

# Among keywords, "coffee beans" may be one cue or two, so the term and its words each get this weight. Of 0, 0.5 and 1,
# it was the most accurate on the EAT training items whose cues happen to form a term.
AMBIGUOUS_TERM_WEIGHT = 0.5

type Term = tuple[str, int]  # A term is (normalised spelling, word id or -1).

_TERM_SEPARATOR = re.compile(r'[,;](?!\d)|"')


class Cues(NamedTuple):
    weights: dict[int, float]
    unknown: list[str]
    sentence: str | None = None  # `sentence` is the encoder's input.


class CueExtractor:
    """Extracts the cues of one query, and caches the segmentation of each text."""

    def __init__(self, config: ParserConfig) -> None:
        self.config, self.lookup, self.vocabulary = config, config.lookup, config.lookup.vocabulary
        self._terms: dict[str, list[Term]] = {}

    def extract_cues(self, text: str, is_sentence: bool) -> Cues:
        """Return the cues of `text`, parsed as a sentence or as keywords. A comma or a quote terminates a term."""
        settings = self.lookup.text
        segment_texts = [text] if settings.tokens == "whitespace" else _TERM_SEPARATOR.split(text)
        segments = list(map(self.segment_terms, segment_texts))
        terms = [term for segment in segments for term in segment]
        if (is_sentence and " " in text) or self._is_sentence(segments):
            weights, unknown_terms, _ = self._partition_terms(text, terms, drops_stopwords=True)
            if self.config.uses_encoder and weights:  # The encoder handles numerals, so they are not unknown.
                unknown_terms = [term for term in unknown_terms if not term[0].isdigit()]
            return Cues(weights, unknown_terms, " ".join(text.replace('"', "").split()))
        known_weights, unknown_terms, _ = self._partition_terms(text, terms, drops_stopwords=settings.language != "en")
        multiword_keys = {
            word_id: key for segment in segments if len(segment) > 1 for key, word_id in segment if " " in key
        }
        weights = {}
        for word_id in known_weights:
            component_ids = (
                map(self.vocabulary.get_id, multiword_keys[word_id].split(" ")) if word_id in multiword_keys else ()
            )
            weights |= {
                component_id: AMBIGUOUS_TERM_WEIGHT
                for component_id in component_ids
                if component_id >= 0 and component_id not in known_weights
            }
            weights[word_id] = AMBIGUOUS_TERM_WEIGHT if word_id in multiword_keys else 1.0
        return Cues(weights, unknown_terms)

    def extract_content_words(self, text: str) -> Cues:
        return self._partition_terms(text, self.segment_terms(text), drops_stopwords=True)

    def segment_terms(self, text: str) -> list[Term]:
        """Return the longest terms of `text`. An idiom such as "on the table" matches only all of `text`."""
        if (terms := self._terms.get(text)) is None:
            words = self.lookup.text.split_words(text)
            text_id = self.vocabulary.get_id(key := " ".join(words))
            exact_terms = [(key, text_id)] if text_id >= 0 else self.lookup.segment_terms(words, self._is_content_word)
            terms = self._terms[text] = [
                (key, word_id if word_id >= 0 else next(self.lookup.get_variant_ids(key), -1))
                for key, word_id in exact_terms
            ]
        return terms

    def _is_sentence(self, segments: list[list[Term]]) -> bool:
        if self.lookup.text.language != "en":
            return False
        if any(len(terms) > 1 and has_sentence_structure([key.lower() for key, _ in terms]) for terms in segments):
            return True
        return (
            self.config.uses_encoder
            and len(segments) == 1
            and is_modified_phrase(
                [self.vocabulary.flags[word_id] if word_id >= 0 else 0 for _, word_id in segments[0]]
            )
            and self.config.lexicon.is_modifier(segments[0][0][0])
        )

    def _is_content_word(self, word: str) -> bool:
        word_id = self.vocabulary.get_id(word)
        return word_id < 0 or not self.vocabulary.flags[word_id] & STOPWORD

    def _partition_terms(self, text: str, terms: list[Term], drops_stopwords: bool) -> Cues:
        """Partition `terms` into known word ids and unknown keys. Stopwords are kept if there is no other term."""
        if len(terms) < 2 and text.strip():
            terms = [(text.strip(), terms[0][1] if terms else -1)]
        flags, word_ids = self.vocabulary.flags, [word_id for _, word_id in terms]
        content_ids = [
            word_id for word_id in word_ids if word_id < 0 or not (drops_stopwords and flags[word_id] & STOPWORD)
        ]
        weights = {word_id: 1.0 for word_id in content_ids or word_ids if word_id >= 0}
        return Cues(weights, [key or text for key, word_id in terms if word_id < 0])

"""Defines `Phrase`, a match of a grammar rule with its preamble: the connective words that precede the match.

The same words can be a constraint or description text, as in "a marriage that ends in divorce". The preamble
disambiguates them, and contains any negation.
"""

from collections.abc import Sequence
from functools import cached_property

from multicue.query._matcher import Token
from multicue.query.config import Lexicon
from multicue.query.english import (
    COGNITION_WORDS,
    IDIOM_NOUNS,
    NEGATIONS,
    PREAMBLE_WORDS,
    PRIMARY_CLAUSE_STARTERS,
    RELATION_NOUNS,
    SECONDARY_CLAUSE_STARTERS,
    WORD_NOUNS,
    is_boundary,
)
from multicue.query.grammar import Capture
from multicue.query.keywords import make_word_set

MAX_PREAMBLE_TOKENS = 16
# The word after a subject introducer is the question's subject, and never starts a preamble: "another word for never".
_SUBJECT_INTRODUCERS = make_word_set("for of means meaning mean like say synonym synonyms antonym antonyms")
_NEGATIVE_PHRASES = ("anything but", "other than", "rather than", "instead of", "apart from", "aside from", "leave out")
_QUESTION_NOUNS = WORD_NOUNS | IDIOM_NOUNS | RELATION_NOUNS
_STATEMENT_WORDS = make_word_set("it its i im but must should")
# Any other single word between punctuation and a constraint is a cue, as in "think 6 letters".
_ONE_WORD_PREAMBLES = (PRIMARY_CLAUSE_STARTERS | SECONDARY_CLAUSE_STARTERS | WORD_NOUNS) | make_word_set(
    "a an the anything something only exactly also plus just then have be are got needs please use uses using all both"
)


class Phrase:
    """`tokens[start:end]` is the match. `min_index` is the index after the previous constraint, or 0."""

    def __init__(
        self,
        tokens: Sequence[Token],
        start: int,
        end: int,
        captures: tuple[Capture, ...],
        min_index: int,
        lexicon: Lexicon,
    ) -> None:
        self.tokens, self.start, self.min_index, self.lexicon = tokens, start, min_index, lexicon
        self.end, self.captures = end, captures
        self.words = [token.word for token in tokens[start:end]]
        self.previous_word, self.next_word = tokens[start - 1].word, tokens[end].word
        self.first_word, self.last_word = tokens[start].word, tokens[end - 1].word
        self.follows_negation = False  # This is True if the previous constraint is negated.
        self.is_inline = False  # This is True if the phrase modifies the next word, as in "a 6-letter fruit"

    def get_captures(self, name: str) -> list[Sequence[Token]]:
        return [self.tokens[start:end] for capture, start, end in self.captures if capture == name]

    def has_capture(self, name: str) -> bool:
        return name in [capture[0] for capture in self.captures]

    def get_preceding_tokens(self, count: int) -> Sequence[Token]:
        return self.tokens[max(self.start - count, 0) : self.start]

    @property
    def is_complete(self) -> bool:
        """Return True if punctuation or another clause starts at `end`."""
        return is_boundary(self.tokens, self.end)

    @cached_property
    def preamble_start(self) -> int:
        """Return the start index of the preamble, such as "but it does not" before "start with l"."""
        tokens, run_start = self.tokens, self.start
        while (
            run_start > max(self.min_index, self.start - MAX_PREAMBLE_TOKENS)
            and tokens[run_start - 1].word in PREAMBLE_WORDS
        ):
            run_start -= 1
        if self._is_segment_start(run_start) and not (run_start < self.start and self._is_cue(run_start)):
            return run_start
        candidate_indexes = [
            index
            for index in range(run_start, self.start)
            if index and (tokens[index - 1].word not in _SUBJECT_INTRODUCERS or tokens[index].word in ("with", "that"))
        ]
        for index in candidate_indexes:
            if f"{tokens[index].word} {tokens[index + 1].word}" in _NEGATIVE_PHRASES:
                return index
        for clause_starters in (PRIMARY_CLAUSE_STARTERS, SECONDARY_CLAUSE_STARTERS):
            if indexes := [index for index in candidate_indexes if tokens[index].word in clause_starters]:
                return indexes[0]
        return self.start

    @cached_property
    def preamble_words(self) -> list[str]:
        return [token.word for token in self.tokens[self.preamble_start : self.start]]

    @cached_property
    def negation_indexes(self) -> list[int]:
        """Return the token indexes of the negations in the preamble."""
        words = self.preamble_words
        return [
            self.preamble_start + offset
            for offset, word in enumerate(words)
            if (word in NEGATIONS and not _is_discourse_negation(words[offset : offset + 3]))
            or " ".join(words[offset : offset + 2]) in _NEGATIVE_PHRASES
        ]

    @property
    def is_negated(self) -> bool:
        """Return True if the phrase is negated. Negation extends over "or": "doesn't start with b or end in y"."""
        return len(self.negation_indexes) % 2 == 1 or (self.follows_negation and self.is_alternative)

    @property
    def is_alternative(self) -> bool:
        """Return True if "or" joins the phrase to the previous constraint."""
        return self.follows_constraint and "or" in self.preamble_words[:2]

    @property
    def is_optional(self) -> bool:
        """Return True if the preamble makes the constraint optional, as "doesn't have to" and "need not" do."""
        preamble_text = " ".join(self.preamble_words)
        return self.is_negated and any(words in preamble_text for words in ("t have to", "t need to", "need not"))

    @property
    def follows_constraint(self) -> bool:
        intervening_tokens = self.tokens[self.min_index : self.preamble_start]
        return self.min_index > 0 and all(token.kind == "punctuation" for token in intervening_tokens)

    @property
    def starts_segment(self) -> bool:
        return self._is_segment_start(self.preamble_start)

    @property
    def is_separate_clause(self) -> bool:
        """Return True if the phrase is a separate clause, as in "sad, 4 letters" or "sad and it has 4 letters"."""
        return self.starts_segment or not _STATEMENT_WORDS.isdisjoint(self.preamble_words) or self.refers_to_answer

    @cached_property
    def refers_to_answer(self) -> bool:
        """Return True if the phrase's grammatical subject is the answer word, as in "a word that ..."."""
        for token in reversed(self.tokens[max(self.preamble_start - 4, 0) : self.start]):
            if token.word in _QUESTION_NOUNS:
                return True
        return self.follows_constraint

    @property
    def follows_request(self) -> bool:
        """Return True if `tokens[min_index:start]` is a request, such as "I would love" or "could you find"."""
        return is_request(self.tokens, self.min_index, self.start)

    def _is_cue(self, index: int) -> bool:
        """Return True if the segment at `index` starts with a cue, as in "think 6 letters" or "a stick with ..."."""
        first_word, second_word = (token.word for token in self.tokens[index : index + 2])
        if self.start == index + 1:
            return first_word not in _ONE_WORD_PREAMBLES
        return (
            first_word in ("a", "an", "the", "to")
            and second_word not in WORD_NOUNS
            and second_word not in ("one", "only")
        )

    def _is_segment_start(self, index: int) -> bool:
        return index == self.min_index or self.tokens[index - 1].kind == "punctuation"


def _is_discourse_negation(words: list[str]) -> bool:
    """Return True if `words` start with a negation that applies to no constraint, as in "not sure" or "no it's"."""
    return not COGNITION_WORDS.isdisjoint(words) or words[:2] in (["no", "it"], ["no", "its"])


def is_request(tokens: Sequence[Token], start: int, end: int) -> bool:
    """Return True if `tokens[start:end]` is one short segment with the form of a request, such as "I need"."""
    words = [token.word for token in tokens[start:end]]
    if len(words) > MAX_PREAMBLE_TOKENS or any(token.kind == "punctuation" for token in tokens[start:end]):
        return False
    is_first_person = not {"i", "id", "im", "ive", "my", "me"}.isdisjoint(words[:4])
    return (
        (is_first_person or words[1:2] == ["you"]) and words[0] not in ("when", "if", "where", "what", "how")
    ) or words[:3] == ["how", "do", "i"]

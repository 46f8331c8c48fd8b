"""Defines the parser's configuration and its lexicon interface."""

from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple, Protocol

from multicue.lexicon.term_lookup import TermLookup
from multicue.query.reading import RelationName


class Lexicon(Protocol):
    """Provides the word predicates that distinguish a constraint from description text."""

    def is_word(self, text: str) -> bool: ...

    def is_frequent(self, text: str) -> bool:
        """Return True if `text` is too frequent to be treated as a misspelling."""

    def is_modifier(self, text: str) -> bool:
        """Return True if the main sense of `text` is an adjective or an adverb."""

    def is_affix(self, pattern: str) -> bool:
        """Return True if many words match `pattern`, such as "*phobia"."""


class ParserConfig(NamedTuple):
    lookup: TermLookup
    lexicon: Lexicon
    correct: bool | None  # None enables spelling correction only for a string query.
    correct_word: Callable[[str, Sequence[int]], str | None]  # Its arguments are a misspelling and context word ids.
    has_relation: Callable[[int, RelationName], bool]
    uses_grammar: bool
    uses_encoder: bool
    ignored_indexes: Collection[int] = ()

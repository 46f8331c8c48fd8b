"""Converts letter, syllable and word count phrases into ranges."""

from collections.abc import Iterable, Sequence
from itertools import groupby, pairwise

from multicue.query._matcher import Token
from multicue.query.clauses import NOT_UNDERSTOOD, Clause, ClauseKind, Ranges, format_ranges
from multicue.query.english import GRAMMAR_NOUNS, NUMBERS
from multicue.query.keywords import make_word_set
from multicue.query.phrase import Phrase

UNBOUNDED_COUNT = 64  # This sentinel represents every larger count, since no term is longer.
UNITS: dict[ClauseKind, str] = {"length": "letter", "syllables": "syllable", "word_count": "word"}

_ALL_COUNTS = frozenset(range(1, UNBOUNDED_COUNT + 1))
_FIXED_SYLLABLES = {"monosyllabic": 1, "disyllabic": 2, "trisyllabic": 3}
_LESS_THAN_WORDS = make_word_set("under below less fewer shorter <")
_GREATER_THAN_WORDS = make_word_set("over above more longer greater exceed exceeding > up")
_AT_MOST_WORDS = make_word_set("most max maximum within tops <=")
_AT_LEAST_WORDS = make_word_set("least min minimum plus + >=")
_BOUND_WORDS = _LESS_THAN_WORDS | _GREATER_THAN_WORDS | _AT_MOST_WORDS | _AT_LEAST_WORDS
_PREPOSITIONAL_BOUNDS = _BOUND_WORDS - make_word_set("less fewer shorter more longer greater")
_COMPARATIVES = make_word_set("than fewer longer shorter upwards beyond")
_APPROXIMATION_WORDS = make_word_set("about around roughly approximately approx ~ ish so")
# In a segment that contains one of _LANGUAGE_TOPICS, a letter or syllable count is likely description text.
_LANGUAGE_TOPICS = frozenset(
    noun + ending
    for noun in make_word_set(
        """abbreviation acronym alphabet code combination foot glyph group haiku line mail meter metre metrical pair
        poem poetry post sequence sound string symbol verse password envelope novel play story"""
    )
    for ending in ("", "s")
)
# After one of _COUNTING_WORDS, the count is a verb's object or part of a longer phrase: "wrote 3 letters".
_COUNTING_WORDS = make_word_set("the first last same only between than or to from by on sent wrote got write send all")


def build_quantity_clause(phrase: Phrase) -> Clause | None:
    [[unit, *_]] = phrase.get_captures("unit")
    kind: ClauseKind = "syllables" if "syl" in unit.word else "length"
    counts = set(_ALL_COUNTS)
    if unit.word in _FIXED_SYLLABLES:
        counts = {_FIXED_SYLLABLES[unit.word]}
    for amount in phrase.get_captures("amount"):
        counts &= _evaluate_amount(amount)
    units = {word[:3] for word in phrase.words} & {"syl", "let"}
    overlaps_next_bound = (phrase.last_word in _BOUND_WORDS and phrase.next_word == "than") or (
        phrase.last_word in _PREPOSITIONAL_BOUNDS and phrase.next_word in NUMBERS
    )
    overlaps_next_amount = phrase.last_word in NUMBERS and phrase.next_word.startswith(("syl", "let"))
    if (
        not counts
        or len(units) > 1
        or overlaps_next_bound
        or overlaps_next_amount
        or not _is_form_constraint(phrase, unit)
    ):
        return None
    previous_words = {token.word for token in phrase.tokens[max(phrase.start - 2, phrase.min_index) : phrase.start]}
    follows_comparative = phrase.tokens[phrase.start - 1].kind == "word" and previous_words & _COMPARATIVES
    if follows_comparative and not phrase.is_negated:
        return NOT_UNDERSTOOD  # The grammar has no rule for this bound, as in "a bit more like 6 letters"
    return make_range_clause(kind, _ALL_COUNTS - counts if phrase.is_negated else counts)


def build_unitless_length_clause(phrase: Phrase) -> Clause | None:
    """Return a length clause for a trailing number, as in "leg joint, 5", or None if it is in the vocabulary."""
    [[amount]] = phrase.get_captures("amount")
    is_last_phrase = phrase.end >= len(phrase.tokens) - 2
    if (
        not (is_last_phrase and amount.word.isdigit() and phrase.tokens[phrase.start - 1].text.isalpha())
        or phrase.min_index
    ):
        return None
    return None if phrase.lexicon.is_word(amount.word) else make_range_clause("length", [int(amount.word)])


def build_enumeration_clause(phrase: Phrase) -> Clause | None:
    """Return a clause for a crossword enumeration such as (6) or (3,4). In (4-6), the hyphen separates two words."""
    lengths = [tokens[0].word for tokens in phrase.get_captures("amount")]
    if not all(map(str.isdigit, lengths)):
        return None
    if len(lengths) == 1:
        return make_range_clause("length", [int(lengths[0])])
    pattern = " ".join("?" * int(length) for length in lengths)
    alternatives = (pattern, pattern.replace(" ", "-")) if phrase.tokens[phrase.start + 2].word == "to" else (pattern,)
    return Clause("letters", alternatives, f"words of {' and '.join(lengths)} letters")


def build_word_count_clause(phrase: Phrase) -> Clause | None:
    [[amount]] = phrase.get_captures("amount")
    is_question = phrase.next_word in ("for", "that", "which", "meaning", "with")
    if not phrase.is_separate_clause or phrase.is_negated or is_question or _is_language_topic(phrase):
        return None
    return make_range_clause("word_count", [NUMBERS.get(amount.word, 1)])


def make_range_clause(kind: ClauseKind, counts: Iterable[int]) -> Clause:
    runs = [
        [count for _, count in run] for _, run in groupby(enumerate(sorted(counts)), lambda pair: pair[1] - pair[0])
    ]
    ranges = tuple((run[0], None if run[-1] == UNBOUNDED_COUNT else run[-1]) for run in runs)
    return Clause(kind, ranges, format_ranges(ranges, UNITS[kind]))


def expand_ranges(ranges: Ranges) -> set[int]:
    return {count for min_count, max_count in ranges for count in range(min_count, (max_count or UNBOUNDED_COUNT) + 1)}


def _evaluate_amount(tokens: Sequence[Token]) -> set[int]:
    """Return the counts that `tokens`, such as "no more than 6", allow, or an empty set if they are malformed."""
    words = {token.word for token in tokens}
    numbers = [NUMBERS[token.word] for token in tokens if token.word in NUMBERS] or [1]
    min_count, max_count = numbers[0], numbers[-1]
    if numbers != sorted(numbers) or ("," in words and "or" not in words):
        return set()
    if tokens[0].word in ("up", "upto") or not words.isdisjoint(_AT_MOST_WORDS):
        counts = set(range(1, max_count + 1))
    elif not words.isdisjoint(_AT_LEAST_WORDS):
        counts = set(range(min_count, UNBOUNDED_COUNT + 1))
    elif not words.isdisjoint(_LESS_THAN_WORDS):
        counts = set(range(1, max_count + _is_inclusive(tokens)))
    elif not words.isdisjoint(_GREATER_THAN_WORDS):
        counts = set(range(min_count + 1 - _is_inclusive(tokens), UNBOUNDED_COUNT + 1))
    elif not words.isdisjoint(("to", "through", "thru", "between")):
        counts = set(range(min_count, max_count + 1))
    elif len(numbers) == 1 and not words.isdisjoint(_APPROXIMATION_WORDS):
        counts = set(range(max(min_count - 1, 1), max_count + 2))
    else:
        counts = set(numbers)
    return set(_ALL_COUNTS - counts) if tokens[0].word in ("no", "not") else counts


def _is_inclusive(tokens: Sequence[Token]) -> bool:
    """Return True if `tokens` express an inclusive bound, such as "6 or fewer" but not "fewer than 6"."""
    return len(tokens) > 2 and any(
        token.word in ("or", "and") and next_token.word in _LESS_THAN_WORDS | _GREATER_THAN_WORDS
        for token, next_token in pairwise(tokens)
    )


def _is_language_topic(phrase: Phrase) -> bool:
    """Return True if the punctuation-delimited segment of `phrase` contains a word of `_LANGUAGE_TOPICS`."""
    for tokens in (
        reversed(phrase.get_preceding_tokens(12)),
        phrase.tokens[phrase.end : phrase.end + 12],
    ):
        for token in tokens:
            if token.kind == "punctuation":
                break
            if token.word in _LANGUAGE_TOPICS:
                return True
    return False


def _is_form_constraint(phrase: Phrase, unit: Token) -> bool:
    """Return True if the quantity describes the answer's spelling or sound. Sets `phrase.is_inline`."""
    if phrase.next_word in GRAMMAR_NOUNS:
        phrase.is_inline = True
        return True
    if unit.word.startswith("char") or unit.word in ("long", "length") or unit.word in _FIXED_SYLLABLES:
        return phrase.is_separate_clause and phrase.is_complete
    if phrase.tokens[phrase.end - 2].word == "single" and unit.word == "letter":
        return False
    if phrase.previous_word in ("the", "those", "these") and unit.word.endswith("s"):
        return False
    if _is_language_topic(phrase):
        return phrase.refers_to_answer and phrase.is_complete
    if not phrase.is_complete:
        if phrase.last_word in ("letter", "syllable", "lettered"):
            phrase.is_inline = True
            return True
        is_modified = phrase.next_word in ("of", "in", "from", "on", "per", "you") or phrase.next_word.endswith("ed")
        return phrase.is_separate_clause and (phrase.follows_constraint or not is_modified)
    preceding_word = phrase.tokens[phrase.preamble_start - 1].word
    is_object = not phrase.preamble_words and (
        preceding_word in _COUNTING_WORDS or preceding_word in ("writing", "sending", "using")
    )
    return phrase.is_separate_clause or not is_object

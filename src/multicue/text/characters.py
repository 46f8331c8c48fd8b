"""Character classes: the single definition of word and sentence boundaries."""

import unicodedata
from typing import Literal

type Tokens = Literal["words", "technical", "whitespace"]

APOSTROPHES = "'’"
# Languages in which an apostrophe ends a word (l'eau), each with the prefixes that are exceptions (aujourd'hui).
ELISION_EXCEPTIONS = {"fr": ("aujourd", "presqu", "prud", "quelqu"), "it": (), "ca": ()}
# The soft hyphen, the two zero-width joiners and the word joiner.
IGNORABLE_CHARACTERS = "\u00ad\u200c\u200d\u2060"
# NUL, the zero-width space and the byte-order mark.
ZERO_WIDTH_SPACES = "\0\u200b\ufeff"
# The no-break, figure, thin and narrow spaces, as in 12 000.
THOUSANDS_SPACES = "\u00a0\u2007\u2009\u202f"

TERMINATORS = ".!?…؟۔"  # These end a sentence only if a space follows.
HARD_TERMINATORS = "。！？।॥።"  # These end a sentence even if no space follows.
CLOSE_PUNCTUATION = "\"'”’“‘»«›‹)]}）」』】》_*"  # May occur between a terminator and the following space.
SENTENCE_END = "[{}][{}]*".format(TERMINATORS + HARD_TERMINATORS, CLOSE_PUNCTUATION.replace("]", r"\]"))

# Control characters with which a corpus reader overrides the punctuation. Neither ends a paragraph.
SENTENCE_BREAK = "\x1e"  # Ends the sentence unconditionally.
WORD_BREAK = "\x1f"  # Separates two words, and never ends a sentence, even after a terminator.

# Code point ranges of compatibility forms: presentation, full-width and mathematical forms, IJ and long s.
_COMPATIBILITY_RANGES = (
    ("\ufb00", "\ufdf9"),
    ("\ufe70", "\uffdc"),
    ("\U0001d400", "\U0001d7ff"),
    ("Ĳ", "ĳ"),
    ("ſ", "ſ"),
)

# Scripts written without spaces, keyed by the first word of the Unicode character name. Each value is the
# approximate number of alphabetic letters that one character is equivalent to.
_UNSPACED_WEIGHTS = {"CJK": 3, "HIRAGANA": 2, "KATAKANA": 1, "THAI": 1, "LAO": 1, "KHMER": 1, "MYANMAR": 1}


def classify_character(tokens: Tokens, character: str) -> list[str]:
    """Return the classes of `character` that all rule versions share. `_tokenizer.pyx` defines each class."""
    if character.isspace() or character in ZERO_WIDTH_SPACES:
        return ["space"]
    category = unicodedata.category(character)
    is_technical = tokens == "technical"
    if tokens == "whitespace" or category[0] in "LN" or (is_technical and character == "_"):
        return ["letter", "upper"] if category in ("Lu", "Lt") else ["letter"]
    conditions = {
        "extend": category[0] == "M" or (is_technical and character in "+#"),
        "mid letter": character in APOSTROPHES or (is_technical and character in "-."),
        "ignorable": character in IGNORABLE_CHARACTERS,
        "terminator": character in TERMINATORS,
        "hard terminator": character in HARD_TERMINATORS,
        "close punctuation": character in CLOSE_PUNCTUATION,
    }
    return [name for name, is_member in conditions.items() if is_member]


def fold_compatibility_form(character: str) -> str:
    """Apply NFKC if `character` is in _COMPATIBILITY_RANGES ("ﬁ" to "fi"). Full NFKC would also fold "²" to "2"."""
    if any(range_start <= character <= range_end for range_start, range_end in _COMPATIBILITY_RANGES):
        folded_text = unicodedata.normalize("NFKC", character)
        return character if " " in folded_text else folded_text
    return character


def get_unspaced_weight(character: str) -> int:
    """Return the length of `character` in letter equivalents, or 0 if its script separates words with spaces."""
    if character <= "\u0e00":
        return 0
    return _UNSPACED_WEIGHTS.get(unicodedata.name(character, "").partition(" ")[0], 0)

"""Text normalization and word splitting, shared by training and inference.

This is BERT's uncased normalizer and pre-tokenizer, with four additions: compatibility characters and typographic
punctuation are folded, whitespace control characters separate words, a final full stop is removed, and characters that
have no token are replaced.
"""

import re
import unicodedata
from collections.abc import Container

_ASCII_WORD_OR_PUNCTUATION = re.compile("[a-z0-9]+|[!-~]")
_ASCII_PUNCTUATION = str.maketrans("‘’“”‐‒–—―−⁄", "''\"\"------/")
_LATIN_DIGRAPHS = {"ß": "ss", "ð": "th", "þ": "th", "ŋ": "ng"}
_LATIN_NAME = re.compile("LATIN SMALL (?:LETTER|LIGATURE) (?:DOTLESS )?([A-Z]{1,2})(?: WITH .*)?")
_GREEK_NAME = re.compile("GREEK SMALL LETTER (?:FINAL )?([A-Z]+)")
# Symbols that carry meaning in a description, as currency symbols do. Others, such as emoji and bullets, are removed.
_NAMED_SYMBOLS = "°§¶©®†‰×÷±√∞≈≤≥∫"


def split_words(text: str, vocabulary: Container[str]) -> list[str]:
    """Return the lower-case words and punctuation marks of `text`, for a WordPiece model with `vocabulary`."""
    if text.isascii() and text.isprintable():
        return _ASCII_WORD_OR_PUNCTUATION.findall(text.lower().rstrip(". "))
    text = "".join(map(_normalize_character, unicodedata.normalize("NFKD", text).translate(_ASCII_PUNCTUATION)))
    words = (word if word.isascii() else _replace_unknown_characters(word, vocabulary) for word in text.split())
    return " ".join(words).rstrip(". ").split()


def _normalize_character(char: str) -> str:
    """Lower-case `char`, remove it if it is an accent or invisible, and isolate punctuation and CJK ideographs."""
    category = unicodedata.category(char)
    if char.isspace():
        return " "
    if category[0] == "C" or category == "Mn" or char == "\N{REPLACEMENT CHARACTER}":
        return ""
    is_punctuation = category[0] == "P" or (char.isascii() and not char.isalnum())
    is_ideograph = category == "Lo" and unicodedata.name(char, "").startswith("CJK")
    return f" {char} " if is_punctuation or is_ideograph else char.lower()


def _replace_unknown_characters(word: str, vocabulary: Container[str]) -> str:
    """Approximate in ASCII the characters that are not in `vocabulary`, any of which would make `word` [UNK]."""
    if len(word) == 1 and word not in vocabulary and (match := _GREEK_NAME.fullmatch(unicodedata.name(word, ""))):
        return match[1].lower().replace("lamda", "lambda")  # Unicode spells this name without the b.
    return "".join(char if char.isascii() or char in vocabulary else _approximate_character(char) for char in word)


def _approximate_character(char: str) -> str:
    """Return a Latin letter's transliteration, a symbol's name or a space. Other letters and digits are unchanged."""
    name = unicodedata.name(char, "")
    if char in _NAMED_SYMBOLS or unicodedata.category(char) == "Sc":
        return f" {name.removesuffix(' SIGN').replace('-', ' ').lower()} "
    if match := _LATIN_NAME.fullmatch(name):
        return match[1].lower()
    return _LATIN_DIGRAPHS.get(char, char if char.isalnum() else " ")

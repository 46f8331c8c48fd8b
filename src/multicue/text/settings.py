"""Tokenization settings. Each file stores its own, and applies them to queries as well as to its corpus."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from typing import Any, NamedTuple
from unicodedata import category, is_normalized, normalize

from multicue.errors import FormatError
from multicue.text import characters
from multicue.text._tokenizer import CharacterTable, Tokenizer
from multicue.text.characters import ELISION_EXCEPTIONS, Tokens
lazy from multicue.text.languages import get_abbreviations

# Increment RULES_VERSION when any text would tokenize differently. Files with an older version keep their behavior.
# Version 2 added ligatures, digit groups, elision, the Turkish i, and the length limit for unspaced scripts.
RULES_VERSION = 2

MAX_WORD_CHARS = 64
# The maximum sum of `get_unspaced_weight` over a word, which equals five Chinese or fifteen Thai characters.
MAX_UNSPACED_WEIGHT = 15

DOTLESS_I_LANGUAGES = ("tr", "az", "crh", "tt")


class TextSettings(NamedTuple):
    """The settings for tokenizing and normalizing text.

    >>> TextSettings().split_words("The ﬁsh cost $12,000, John's friend said.")
    ['the', 'fish', 'cost', '12,000', 'john', 'friend', 'said']
    >>> TextSettings(language="fr").make_key("L'eau")
    'l eau'
    """

    tokens: Tokens = "words"
    keep_case: bool = False
    language: str = "en"
    rules: int = RULES_VERSION

    @classmethod
    def from_manifest(cls, section: Mapping[str, Any]) -> TextSettings:
        """Parse `section`, the "text" section of a manifest."""
        rules = section.get("rules", 1)
        if rules > RULES_VERSION:
            raise FormatError(
                f"unsupported text rules version {rules}: expected at most {RULES_VERSION}; upgrade multicue"
            )
        return cls(section["tokens"], section["keep_case"], section["language"], rules)

    def split_words(self, text: str) -> list[str]:
        """Return the normalized words of `text`, with "" for a word that is too long or not valid Unicode."""
        try:
            return Tokenizer(_get_character_table(self)).split_words(text.encode())
        except UnicodeEncodeError:  # `text` contains surrogate escapes, so its encoding and words are unknown.
            return [""]

    def make_key(self, term: str) -> str:
        """Return the vocabulary key of `term`: its normalized words, joined by spaces."""
        return " ".join(self.split_words(term))

    def lower(self, word: str) -> str:
        """Return `word` in lower case, using the case mapping of `language`."""
        if self.rules == 1:
            return word.lower()
        lowercase_word = (word.replace("I", "ı") if self.language in DOTLESS_I_LANGUAGES else word).lower()
        return lowercase_word.replace("i\u0307", "i")  # str.lower maps İ to i and a combining dot.

    def create_word_tokenizer(self) -> Tokenizer:
        """Return a tokenizer that only splits words. It is cheap to create, because it loads no abbreviations."""
        return Tokenizer(_get_character_table(self))

    def create_tokenizer(self, phrases: Iterable[Sequence[str]] = ()) -> Tokenizer:
        """Return a corpus tokenizer, which also detects sentence boundaries and joins `phrases`."""
        requires_uppercase: dict[str, bool] = {}
        for abbreviation in get_abbreviations(self.language):
            for form in (abbreviation, abbreviation.capitalize()):
                if (word := self.make_key(form)) and " " not in word:  # The dotted-letter rule covers "z.B.".
                    requires_uppercase[word] = requires_uppercase.get(word, True) and abbreviation[0].isupper()
        return Tokenizer(_get_character_table(self), requires_uppercase, phrases)

    def _classify_character(self, character: str) -> list[str]:
        classes = characters.classify_character(self.tokens, character)
        if self.rules == 1:
            return classes
        if character in (characters.SENTENCE_BREAK, characters.WORD_BREAK):
            return ["hard terminator"] if character == characters.SENTENCE_BREAK else []
        if category(character) == "Cc":  # Otherwise terminal escape codes would be part of whitespace tokens.
            return ["space"]
        splits_on_punctuation = self.tokens != "whitespace"
        conditions = {
            "digit separator": splits_on_punctuation and character in ".,",
            "thousands space": splits_on_punctuation and character in characters.THOUSANDS_SPACES,
            "elision": splits_on_punctuation
            and character in characters.APOSTROPHES
            and self.language in ELISION_EXCEPTIONS,
            "mid letter": splits_on_punctuation and character == "·" and self.language == "ca",  # As in "col·legi".
            "unspaced": characters.get_unspaced_weight(character),
        }
        return classes + [name for name, is_member in conditions.items() if is_member]

    def _normalize_word(self, word: str) -> str:
        """Return the stored form of `word`, or "" if it exceeds the length limits."""
        if self.rules > 1 and not is_normalized("NFKC", word):
            word = "".join(map(characters.fold_compatibility_form, word))
        word = normalize("NFC", word)
        if not self.keep_case:
            word = normalize("NFC", self.lower(word))
        if self.rules > 1 and max(word) > "\u0e00":
            # Whitespace tokens are usually pre-segmented, so their limit is doubled.
            max_weight = MAX_UNSPACED_WEIGHT * (2 if self.tokens == "whitespace" else 1)
            if sum(map(characters.get_unspaced_weight, word)) > max_weight:
                return ""
        return word if len(word) <= MAX_WORD_CHARS else ""


@cache
def _get_character_table(settings: TextSettings) -> CharacterTable:
    strips_possessive = settings.language == "en" and settings.tokens != "whitespace"
    unelided_prefixes = [
        form
        for prefix in ELISION_EXCEPTIONS.get(settings.language, ())
        for form in (prefix, prefix.title(), prefix.upper())
    ]
    return CharacterTable(
        settings._classify_character, settings._normalize_word, MAX_WORD_CHARS, strips_possessive, unelided_prefixes
    )

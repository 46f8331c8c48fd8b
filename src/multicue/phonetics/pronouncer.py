"""Pronunciation of arbitrary spellings, by dictionary lookup with a grapheme-to-phoneme (G2P) fallback."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from itertools import islice, product

from multicue.phonetics._g2p import G2PModel
from multicue.phonetics.numerals import NUMBER_WORDS, expand_numerals
from multicue.phonetics.phonemes import count_syllables, encode_arpabet

MAX_PRONUNCIATIONS = 4
MAX_PHONEMES = 255
_TRANSLITERATIONS = str.maketrans(
    {"’": "'", "æ": "ae", "œ": "oe", "ø": "o", "ł": "l", "ð": "th", "þ": "th", "&": " and "}
)
_LETTER_ARPABET = """EY1, B IY1, S IY1, D IY1, IY1, EH1 F, JH IY1, EY1 CH, AY1, JH EY1, K EY1, EH1 L, EH1 M,
    EH1 N, OW1, P IY1, K Y UW1, AA1 R, EH1 S, T IY1, Y UW1, V IY1, D AH1 B AH0 L Y UW0, EH1 K S, W AY1, Z IY1"""
_LETTER_NAMES = dict(zip("abcdefghijklmnopqrstuvwxyz", map(encode_arpabet, _LETTER_ARPABET.split(",")), strict=True))
# Consonant clusters that can begin a word in English spelling.
_ONSET = "s?[bcfgkp]h?[lr]|s?[dt]h?[rw]|s?c?h[lmnrw]?|s[cklmnptvw]|[gkprtwz]h|[gkp]n|[gk]w|p[fst]|t[sz]|v[lr]|wr|z[lw]"
# Matches a word with no vowel ("nhs"), or with one final vowel after an invalid onset ("gpu", "hdmi").
_INITIALISM = re.compile(f"[^aeiouy]+|(?!(?:{_ONSET}|sq).$)[^aeiouy']{{2,4}}[aeiou]")


def normalize_words(spelling: str) -> list[str]:
    """Return the words of `spelling` in the letters a to z, with accents removed and numerals expanded."""
    letters = unicodedata.normalize("NFKD", spelling.casefold()).translate(_TRANSLITERATIONS)
    letters = "".join(char for char in letters if not unicodedata.combining(char))
    return re.findall("[a-z]+(?:'[a-z]+)*", letters if letters.isalpha() else expand_numerals(letters))


class PronunciationLookup:
    def __init__(self, look_up_term: Callable[[str], Sequence[bytes]], g2p_model: G2PModel) -> None:
        self._look_up_term, self._g2p_model = look_up_term, g2p_model

    def __call__(self, spelling: str, hypothesis_count: int = 1) -> Sequence[bytes]:
        """Return the pronunciations of `spelling`, primary first, or none if it has no Latin letter or digit."""
        words = normalize_words(spelling)
        if not words:
            return ()
        # Numbers are composed word by word, because CMUdict's entry for "twenty-one" does not rhyme with "one".
        term_variants = () if NUMBER_WORDS.issuperset(words) else self._look_up_term(" ".join(words))
        variants = term_variants or map(
            b"".join, product(*(self._pronounce_word(word, hypothesis_count) for word in words))
        )
        return [phonemes[-MAX_PHONEMES:] for phonemes in islice(variants, MAX_PRONUNCIATIONS)]

    def is_in_dictionary(self, spelling: str) -> bool:
        return all(map(self._look_up_term, normalize_words(spelling)))

    def _pronounce_word(self, word: str, hypothesis_count: int) -> Sequence[bytes]:
        if variants := self._look_up_term(word):
            return variants
        hypotheses = [] if _INITIALISM.fullmatch(word) else self._g2p_model.predict_pronunciations(word.encode())
        syllabic_hypotheses = list(filter(count_syllables, hypotheses))[:hypothesis_count]
        return syllabic_hypotheses or [b"".join(_LETTER_NAMES.get(letter, b"") for letter in word)]

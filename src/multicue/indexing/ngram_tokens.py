"""Maps the tokens of imported n-grams to words, by the rules that are applied to queries."""

import re
from enum import IntEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from multicue.indexing._ngram_kernels import normalize_spellings
from multicue.text._word_table import WordTable
from multicue.text.characters import HARD_TERMINATORS, TERMINATORS
from multicue.text.settings import TextSettings

FIRST_NON_WORD = 2**32 - 8


class NonWord(IntEnum):
    """A token that occupies a position in an n-gram, but is not in the vocabulary."""

    PUNCTUATION = FIRST_NON_WORD
    UNKNOWN = FIRST_NON_WORD + 1  # <UNK>, or a token that is too long or is several words, such as a URL.
    SENTENCE_START = FIRST_NON_WORD + 2
    SENTENCE_END = FIRST_NON_WORD + 3


_MARKERS = {
    **dict.fromkeys(("<S>", "<s>", "_START_"), NonWord.SENTENCE_START),
    **dict.fromkeys(("</S>", "</s>", "_END_"), NonWord.SENTENCE_END),
    **dict.fromkeys(("<UNK>", "<unk>"), NonWord.UNKNOWN),
    # SRILM's pause, and the Penn Treebank's brackets.
    **dict.fromkeys(("-pau-", "-LRB-", "-RRB-", "-LSB-", "-RSB-", "-LCB-", "-RCB-"), NonWord.PUNCTUATION),
}
_TERMINATOR = re.compile(f"[{TERMINATORS}{HARD_TERMINATORS}]+")


class Lexicon(NamedTuple):
    """The normalised words of one parser's spellings."""

    text: NDArray[np.uint8]  # `text` and `offsets` have the layout of `LexiconArrays`.
    offsets: NDArray[np.uint64]
    word_ids: NDArray[np.uint32]  # For each spelling, its word's index in `offsets`, or a NonWord.
    is_capitalized: NDArray[np.bool_]  # For each spelling, True if its first character is upper case.


class TokenNormalizer:
    def __init__(self, text: TextSettings) -> None:
        self._text = text
        keys = (text.make_key(chr(code)) if chr(code).isalnum() else "" for code in range(128))
        self._ascii_map = bytes(ord(key) if key and key.isascii() else 0 for key in keys) + bytes(128)

    def normalize_token(self, token: str) -> str | NonWord:
        if marker := _MARKERS.get(token.lstrip("\ufeff")):
            return marker
        match self._text.split_words(token):
            case []:
                return NonWord.SENTENCE_END if _TERMINATOR.fullmatch(token) else NonWord.PUNCTUATION
            case [word] if word:
                return word
        return NonWord.UNKNOWN

    def normalize_lexicon(self, spellings: WordTable) -> Lexicon:
        words, word_ids = normalize_spellings(spellings, self._ascii_map, self.normalize_token)
        spelling_text, spelling_offsets, _ = spellings.to_arrays()
        first_bytes = spelling_text[spelling_offsets[:-1]]
        is_capitalized = (first_bytes >= ord("A")) & (first_bytes <= ord("Z"))
        for spelling_id in np.flatnonzero(first_bytes > 127).tolist():
            is_capitalized[spelling_id] = spellings.get_word(spelling_id)[0].istitle()
        return Lexicon(*words.to_arrays()[:2], word_ids, is_capitalized)

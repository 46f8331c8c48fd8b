"""End-of-line dehyphenation: govern-/ment becomes one word, and well-/known remains two."""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import pairwise

from multicue.corpus._newlines import HYPHENATION_MARKER, HYPHENS
from multicue.text._word_table import WordTable
from multicue.text.characters import APOSTROPHES
from multicue.text.inflection import get_inflector
from multicue.text.settings import MAX_WORD_CHARS, TextSettings

_SOFT_HYPHEN = "\u00ad"
_LETTERS = re.compile(rf"[^\W\d_]{{0,{MAX_WORD_CHARS}}}")
_MAX_FRAGMENT_BYTES = 4 * (MAX_WORD_CHARS + 1)  # Upper bound of a word fragment and its hyphen in UTF-8.
_NEUTRAL_SETTINGS = TextSettings(language="none")


class Dehyphenator:
    """Resolves each hyphenation with an English lexicon and the vocabulary of `sample`, text from the same file.

    All text is UTF-8, with HYPHENATION_MARKER after each line-final hyphen.
    """

    def __init__(self, sample: bytes) -> None:
        self._sample = sample

    def dehyphenate_text(self, text: bytes) -> bytes:
        """Replace each HYPHENATION_MARKER in `text` with a space, or remove it together with its hyphen."""
        if HYPHENATION_MARKER not in text:
            return text
        segments = text.split(HYPHENATION_MARKER)
        resolved_segments = [
            _strip_hyphen(left_segment) if self._is_single_word(left_segment, right_segment) else left_segment + b" "
            for left_segment, right_segment in pairwise(segments)
        ]
        return b"".join([*resolved_segments, segments[-1]])

    def dehyphenate_blocks(self, blocks: Iterable[bytes]) -> Iterator[bytes]:
        """Dehyphenate `blocks`. A word fragment at the end of a block is prepended to the next block."""
        fragment = b""
        for block in blocks:
            text = fragment + block
            end = len(text)
            if text.endswith(HYPHENATION_MARKER):
                left_segment = _strip_hyphen(text[:-1])
                end = len(left_segment) - len(_get_trailing_letters(left_segment).encode())
            yield self.dehyphenate_text(text[:end])
            fragment = text[end:]
        yield self.dehyphenate_text(fragment)

    def _is_single_word(self, left_segment: bytes, right_segment: bytes) -> bool:
        if left_segment.endswith(_SOFT_HYPHEN.encode()):
            return True
        suffix = _get_leading_letters(right_segment[:_MAX_FRAGMENT_BYTES].decode(errors="ignore"))
        if not suffix[:1].islower() or not (
            prefix := _get_trailing_letters(_strip_hyphen(left_segment[-_MAX_FRAGMENT_BYTES:]))
        ):
            return False
        return self._is_word(prefix + suffix) or not (self._is_word(prefix) and self._is_word(suffix))

    def _is_word(self, word: str) -> bool:
        return bool(get_inflector("en")(word)) or _NEUTRAL_SETTINGS.lower(word) in self._vocabulary

    @cached_property
    def _vocabulary(self) -> WordTable:
        tokenizer = _NEUTRAL_SETTINGS.create_tokenizer()
        # Joining the fragments with a digit keeps both the fragments and the joined word out of the vocabulary.
        text = b"0".join(map(_strip_hyphen, self._sample.split(HYPHENATION_MARKER)))
        for apostrophe in APOSTROPHES:  # Fragments contain only letters, so words are split at apostrophes too.
            text = text.replace(apostrophe.encode(), b" ")
        tokenizer.feed(text)
        return tokenizer.lexicon


def _strip_hyphen(text: bytes) -> bytes:
    return next((text.removesuffix(hyphen) for hyphen in map(str.encode, HYPHENS) if text.endswith(hyphen)), text)


def _get_leading_letters(text: str) -> str:
    match = _LETTERS.match(text)
    return match[0] if match else ""


def _get_trailing_letters(text: bytes) -> str:
    return _get_leading_letters(text[-_MAX_FRAGMENT_BYTES:].decode(errors="ignore")[::-1])[::-1]

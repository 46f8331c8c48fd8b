"""Fuzzy prefix search, for completing a misspelt prefix."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator

MAX_CHARACTER = chr(0x10FFFF)
MAX_PREFIX_LENGTH = 64


class PrefixCorrector:
    """Traverses a sorted word list as an implicit trie, in which each prefix is a contiguous range."""

    def __init__(self, words: Iterable[str]) -> None:
        self._words = sorted(words, key=str.lower)
        self._keys = [word if word.islower() else word.lower() for word in self._words]

    def find_completions(self, prefix: str, max_edits: int) -> set[str]:
        """Return the words that start within `max_edits` edits of `prefix`, ignoring case.

        An edit is an insertion, a deletion, a substitution or a transposition of adjacent characters.
        """
        if len(prefix) > MAX_PREFIX_LENGTH:
            return set()
        return {
            word
            for corrected_prefix in set(self._correct_suffix("", prefix.lower(), max_edits))
            for word in self._words[
                self._find_index(corrected_prefix) : self._find_index(corrected_prefix + MAX_CHARACTER)
            ]
        }

    def _correct_suffix(self, stem: str, suffix: str, max_edits: int) -> Iterator[str]:
        """Yield each prefix of a word that consists of `stem` and at most `max_edits` edits of `suffix`."""
        if not max_edits or not suffix:
            if self._has_prefix(stem + suffix):
                yield stem + suffix
            return
        if not self._has_prefix(stem):
            return
        yield from self._correct_suffix(stem + suffix[0], suffix[1:], max_edits)
        yield from self._correct_suffix(stem, suffix[1:], max_edits - 1)
        yield from self._correct_suffix(stem + suffix[1::-1], suffix[2:], max_edits - 1)
        for child in self._iterate_children(stem):
            yield from self._correct_suffix(child, suffix, max_edits - 1)
            yield from self._correct_suffix(child, suffix[1:], max_edits - 1)

    def _iterate_children(self, stem: str) -> Iterator[str]:
        """Yield each prefix of a word that is `stem` and one more character."""
        index = self._find_index(stem + "\0")
        while index < len(self._keys) and self._keys[index].startswith(stem):
            child = self._keys[index][: len(stem) + 1]
            yield child
            index = max(self._find_index(child + MAX_CHARACTER), index + 1)

    def _has_prefix(self, prefix: str) -> bool:
        index = self._find_index(prefix)
        return index < len(self._keys) and self._keys[index].startswith(prefix)

    def _find_index(self, key: str) -> int:
        return bisect_left(self._keys, key)

"""The Codenames rule that a clue must not be a form, a part or a compound of a word on the board."""

import unicodedata
from collections.abc import Iterable, Iterator

from multicue.api.file import FileFinder

MIN_PART_LENGTH = 3  # A shorter part matches only as a prefix or a suffix: "ox" in "oxtail", but not in "toxic".
MAX_PART_RANK = 10_000  # Both parts of a closed compound are among this many most frequent words.
MIN_STEM_LENGTH = 4
MAX_SUFFIX_LENGTH = 2  # The shorter word may have this many letters after a shared stem, as in "scien-ce".


class ClueRules:
    """Decides which clues are legal while `words` are on the board.

    The test compares spellings, so it also rejects some unrelated words, such as "heart" for "ear".

    >>> rules = ClueRules(["horseshoe", "mouse"], multicue.load())
    >>> [clue for clue in ["horse", "snowshoe", "mice", "pony"] if rules.is_legal(clue)]
    ['pony']
    """

    def __init__(self, words: Iterable[str], model: FileFinder) -> None:
        self._model = model
        components = {component for word in words for component in _split_components(word)}
        parts = {part for component in components for part in self._split_compound(component)}
        # Homophones include variant spellings, such as "grey" for "gray".
        self._homophones = {
            homophone
            for component in components
            if component in model
            for homophone in model.related(component, "homophone")
            if component[0] == homophone[0] and abs(len(component) - len(homophone)) <= MAX_SUFFIX_LENGTH
        }
        self._components = components
        self._forms = {form for word in components | parts | self._homophones for form in self._get_forms(word)}

    def is_legal(self, clue: str) -> bool:
        """Return True if `clue` is one word of letters that shares no form, stem or part with a word on the board."""
        if not clue.isalpha():
            return False
        spelling = "".join(_split_components(clue))
        return not (
            any(_has_part(spelling, form) for form in self._forms)
            or any(
                _has_part(component, form) or _has_same_stem(component, form)
                for form in self._get_forms(spelling)
                for component in self._components
            )
        )

    def _get_forms(self, word: str) -> set[str]:
        if word not in self._model:
            return {word}
        entry = self._model.entry(word, offensive=True)
        return {word, entry.word, entry.lemma, *entry.inflections}

    def _split_compound(self, word: str) -> Iterator[str]:
        """Yield both parts of each split of `word` into two frequent words."""
        for offset in range(MIN_PART_LENGTH, len(word) - MIN_PART_LENGTH + 1):
            parts = word[:offset], word[offset:]
            if all(0 <= word_id < MAX_PART_RANK for word_id in self._model.ids(parts)):
                yield from parts


def _split_components(term: str) -> list[str]:
    """Return the runs of two or more letters in `term`, in lower case and without accents."""
    characters = (
        character for character in unicodedata.normalize("NFKD", term) if not unicodedata.combining(character)
    )
    runs = "".join(character if character.isalpha() else " " for character in characters).casefold().split()
    return [run for run in runs if len(run) > 1]


def _has_part(word: str, part: str) -> bool:
    return part in word if len(part) >= MIN_PART_LENGTH else word.startswith(part) or word.endswith(part)


def _has_same_stem(word: str, other_word: str) -> bool:
    min_length = max(MIN_STEM_LENGTH, min(len(word), len(other_word)) - MAX_SUFFIX_LENGTH)
    return len(word) >= min_length and other_word.startswith(word[:min_length])

from collections.abc import Callable, Iterable, Sequence

from multicue.text._word_table import WordTable

MAX_PARAGRAPH_WORDS: int
FIRST_SENTINEL: int

class CharacterTable:
    def __init__(
        self,
        classify_character: Callable[[str], Iterable[str]],
        normalize_word: Callable[[str], str],
        max_word_chars: int,
        strips_possessive: bool,
        unelided_prefixes: Iterable[str],
    ) -> None: ...

class Tokenizer:
    lexicon: WordTable
    unsplit_bytes: int
    @property
    def nbytes(self) -> int: ...
    def __init__(
        self,
        characters: CharacterTable,
        abbreviations: dict[str, bool] | None = None,
        phrases: Iterable[Sequence[str]] = (),
    ) -> None: ...
    def get_totals(self) -> tuple[int, int, int, int, int]: ...
    def feed(self, block: bytes) -> memoryview: ...
    def split_words(self, text: bytes) -> list[str]: ...
    def locate_tokens(self, block: bytes) -> tuple[bytearray, bytes]: ...
    def locate_words(self, text: bytes, start: int, stop: int) -> tuple[list[str], list[int]]: ...

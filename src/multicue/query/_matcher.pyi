import typing
from collections.abc import Callable, Iterable
from collections.abc import Sequence as _Sequence

type _Kind = typing.Literal["word", "quoted", "prefix", "suffix", "pattern", "punctuation"]

class Token:
    word: str
    text: str
    kind: _Kind
    start: int
    end: int
    def __init__(self, word: str, text: str, start: int, end: int, kind: _Kind = "word") -> None: ...
    def replace(self, *, word: str | None = None, end: int | None = None, kind: _Kind | None = None) -> Token: ...

def append_ascii_words(tokens: list[Token], text: str, offset: int) -> int: ...

class TokenBuffer:
    def __init__(self, tokens: list[Token], predicate_count: int, capture_names: list[str]) -> None: ...
    def find_next(
        self, expressions: list[Expression], start: int, stop: int
    ) -> tuple[int, list[tuple[int, int, tuple[tuple[str, int, int], ...]]]]: ...

class Expression: ...

class Literal(Expression):
    def __init__(self, words: frozenset[str]) -> None: ...

class Terminal(Expression):
    def __init__(
        self,
        predicate_index: int,
        width: int,
        kinds: frozenset[str],
        max_length: int,
        predicate: Callable[[_Sequence[Token], int], bool] | None,
    ) -> None: ...

class Sequence(Expression):
    def __init__(self, items: Iterable[Expression]) -> None: ...

class Choice(Expression):
    def __init__(self, alternatives: Iterable[Expression]) -> None: ...

class Repetition(Expression):
    def __init__(self, item: Expression, max_count: int) -> None: ...

class Group(Expression):
    def __init__(self, name_index: int, item: Expression) -> None: ...

"""Compiles grammar rules in an EBNF notation into the expressions of `_matcher.pyx`.

| Notation     | Matches                                                              |
|--------------|----------------------------------------------------------------------|
| `a b`        | A sequence                                                           |
| `a/b`        | One token whose word is any of these                                 |
| `x | y`      | Either sequence                                                      |
| `( )` `[ ]`  | A group; an optional group                                           |
| `{ }`        | Up to MAX_REPEATS repetitions                                        |
| `<name>`     | Another rule                                                         |
| `NAME`       | One token that is of a token class. `&NAME` tests it and consumes none |
| `name=x`     | `x`, and captures its token range                                    |

Rules are not recursive and repetition is bounded, so the work at one position is bounded, and a scan of all positions
is linear in the number of tokens.
"""

import re
import sys
from collections import deque
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from itertools import batched
from pathlib import Path
from typing import NamedTuple

from multicue.query import _matcher
from multicue.query._matcher import Expression, Token, TokenBuffer

type Capture = tuple[str, int, int]  # A capture is (name, start token index, end token index).

MAX_REPEATS = 6

_SYMBOL = re.compile(r"[()\[\]{}|]|\w+=|[^\s()\[\]{}|]+")
_CLOSING_BRACKETS = {"(": ")", "[": "]", "{": "}"}


class TokenClass(NamedTuple):
    """Matches a token of one of `kinds` that has at most `max_length` characters and satisfies `predicate`."""

    kinds: str = "word quoted prefix suffix pattern punctuation"
    predicate: Callable[[Sequence[Token], int], bool] | None = None
    max_length: int = sys.maxsize


def read_rules(path: Path) -> dict[str, str]:
    """Read the rules in `path`. Each starts at an unindented `name =`, and a line that starts with # is a comment."""
    text = re.sub(r"(?m)^#.*", "", path.read_text(encoding="utf-8"))
    _, *names_and_bodies = re.split(r"(?m)^(\w+) =", text)
    return dict(batched(names_and_bodies, 2, strict=True))


class Grammar:
    """A set of named rules, each compiled on first use."""

    def __init__(self, rules: Mapping[str, str], token_classes: Mapping[str, TokenClass]) -> None:
        self.rules, self.token_classes = rules, token_classes
        self._capture_names = sorted(set(re.findall(r"(\w+)=", " ".join(rules.values()))))
        self.get_expression = cache(self._compile_rule)

    def make_token_buffer(self, tokens: list[Token]) -> TokenBuffer:
        return TokenBuffer(tokens, len(self.token_classes), self._capture_names)

    def find_ends(self, rule: str, tokens: Sequence[Token], start: int) -> list[int]:
        """Return the end of each match of `rule` at `tokens[start]`. At most 2 * MAX_REPEATS tokens are read."""
        token_window = [*tokens[start : start + 2 * MAX_REPEATS], tokens[-1]]
        _, matches = self.make_token_buffer(token_window).find_next([self.get_expression(rule)], 0, 1)
        return [start + match[0] for match in matches]

    def get_literals(self) -> frozenset[str]:
        """Return every word that a rule matches literally."""
        return frozenset(re.findall(r"(?<![<\w])[a-z]+(?![\w=>])", " ".join(self.rules.values())))

    def _compile_rule(self, name: str) -> Expression:
        return self._compile_choice(deque([*_SYMBOL.findall(self.rules[name]), ")"]), ")")

    def _compile_choice(self, symbols: deque[str], closing_bracket: str) -> Expression:
        sequences: list[list[Expression]] = [[]]
        while symbols[0] != closing_bracket:
            if symbols[0] == "|":
                symbols.popleft()
                sequences.append([])
            else:
                sequences[-1].append(self._compile_item(symbols))
        symbols.popleft()
        alternatives = [items[0] if len(items) == 1 else _matcher.Sequence(items) for items in sequences]
        return alternatives[0] if len(alternatives) == 1 else _matcher.Choice(alternatives)

    def _compile_item(self, symbols: deque[str]) -> Expression:
        symbol = symbols.popleft()
        if symbol in _CLOSING_BRACKETS:
            group = self._compile_choice(symbols, _CLOSING_BRACKETS[symbol])
            return group if symbol == "(" else _matcher.Repetition(group, 1 if symbol == "[" else MAX_REPEATS)
        if symbol[:-1] in self._capture_names and symbol[-1] == "=":
            return _matcher.Group(self._capture_names.index(symbol[:-1]), self._compile_item(symbols))
        if symbol[1:-1] in self.rules and symbol[0] == "<":
            return self.get_expression(symbol[1:-1])
        if symbol.isupper():
            name = symbol.removeprefix("&")
            kinds, predicate, max_length = self.token_classes[name]
            predicate_index = list(self.token_classes).index(name)
            return _matcher.Terminal(
                predicate_index, int(name == symbol), frozenset(kinds.split()), max_length, predicate
            )
        return _matcher.Literal(frozenset(symbol.split("/")))

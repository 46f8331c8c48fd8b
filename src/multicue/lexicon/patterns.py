"""Compiles a spelling pattern into the steps that the filter kernel matches. The user guide has the syntax."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from functools import cache, lru_cache
from typing import NamedTuple

from multicue.errors import ArgumentError
from multicue.kernels.filters import DIRECT_CODE_LIMIT, PATTERN_ELEMENT_BYTES, SEPARATORS, WILDCARD
from multicue.utils.arguments import format_value

MAX_PATTERN_PARTS = 16  # A word may be matched against each comma-separated part, so their count is bounded.
ANY_CHARACTER = (1 << 8 * PATTERN_ELEMENT_BYTES) - 1 & ~(1 << WILDCARD)
MAX_EXTRA_CHARACTERS = WILDCARD - 1 - DIRECT_CODE_LIMIT  # The code WILDCARD - 1 represents all other characters.

_STEP = re.compile(r"\[(?P<negated>[\^!])?(?P<members>[^\]]+)\]|.")
_SPACED_LETTERS = re.compile(r"(?=.*[?._])[^\s*](?: [^\s*]){2,}")


class PatternPart(NamedTuple):
    """A word must match `steps` if `must_match` is True, and must not match them otherwise."""

    steps: tuple[str, ...]  # Each step is a character, a wildcard or a character class.
    must_match: bool = True


class CompiledPattern(NamedTuple):
    parts: list[tuple[bytes, bool, bool]]  # Each part is (step bitsets, `must_match`, skips separators).
    extra_characters: tuple[int, ...]  # These code points are >= DIRECT_CODE_LIMIT, in ascending order.
    first_character: str  # Every match starts with this character. It is "" if there is none.
    last_character: str


def parse_pattern(text: str) -> list[PatternPart]:
    """Return the parts that a word must satisfy to match the pattern `text`."""
    text = unicodedata.normalize("NFC", text.replace("’", "'").replace("…", "..."))
    if _SPACED_LETTERS.fullmatch(text):
        raise ArgumentError(
            f"the pattern {format_value(text)} has spaces between its letters, and a space matches only a space:"
            f" write {format_value(text.replace(' ', ''))}"
        )
    part_texts = dict.fromkeys(part.strip() for part in re.findall(r"(?:\[[^\]]+\]|[^,])+", text))
    if len(part_texts) > MAX_PATTERN_PARTS:
        raise ArgumentError(
            f"pattern must have at most {MAX_PATTERN_PARTS} comma-separated parts, not {len(part_texts)}"
        )
    if not (parts := [part for part_text in part_texts for part in _parse_part(part_text)]):
        raise ArgumentError(f"the pattern {format_value(text)} is empty: expected a value such as 'm*' or '??ch?'")
    return parts


def compile_pattern(parts: Iterable[PatternPart]) -> CompiledPattern:
    """Compile each step of `parts` into a bitset of character codes."""
    parts = list(dict.fromkeys(parts))
    characters = "".join(step for part in parts for step in part.steps)
    extra_characters = (
        ()
        if characters.isascii()
        else tuple(sorted({code for code in map(ord, characters) if code >= DIRECT_CODE_LIMIT}))
    )
    if len(extra_characters) > MAX_EXTRA_CHARACTERS:
        raise ArgumentError(
            f"pattern must have at most {MAX_EXTRA_CHARACTERS} distinct characters at or above"
            f" U+{DIRECT_CODE_LIMIT:04X}, not {len(extra_characters)}"
        )
    compiled_parts = [
        (b"".join([_compile_step(step, extra_characters) for step in steps]), must_match, _skips_separators(steps))
        for steps, must_match in parts
    ]
    required_steps = [steps for steps, must_match in parts if must_match]
    first_character, last_character = (
        next((steps[end] for steps in required_steps if _is_literal(steps[end])), "") for end in (0, -1)
    )
    return CompiledPattern(compiled_parts, extra_characters, first_character, last_character)


def escape_pattern(text: str) -> str:
    """Return the pattern that only `text` matches."""
    return re.sub(r"[*?._#@,\[+/]|^-", r"[\g<0>]", text)


@lru_cache(1024)
def _compile_step(step: str, extra_characters: tuple[int, ...]) -> bytes:
    return _get_step_bits(step, extra_characters).to_bytes(PATTERN_ELEMENT_BYTES, "little")


def _get_step_bits(step: str, extra_characters: tuple[int, ...]) -> int:
    if step == "*":
        return 1 << WILDCARD
    if step in "?._":
        return ANY_CHARACTER
    if step in "#@":
        return _get_latin_letter_bits()[step == "@"]
    match = _STEP.fullmatch(step)
    assert match
    bits = 0
    for range_start, range_end in re.findall(r"(.)(?:-(.))?", match["members"] or step):
        if range_end and not range_start <= range_end < chr(DIRECT_CODE_LIMIT):
            raise ArgumentError(
                f"pattern range {range_start}-{range_end} is reversed or out of bounds:"
                f" expected start <= end < U+{DIRECT_CODE_LIMIT:04X}"
            )
        code = (
            ord(range_start)
            if ord(range_start) < DIRECT_CODE_LIMIT
            else DIRECT_CODE_LIMIT + extra_characters.index(ord(range_start))
        )
        bits |= (2 << ord(range_end)) - (1 << code) if range_end else 1 << code
    return ANY_CHARACTER & ~bits if match["negated"] else bits


def _parse_part(text: str) -> list[PatternPart]:
    if match := re.fullmatch(r"//([\w?.]+)", text.replace(" ", "")):
        counts = Counter(letter for letter in match[1] if letter not in "?._")
        letter_parts = (PatternPart(("*", *(letter, "*") * count)) for letter, count in counts.items())
        return [PatternPart(("?",) * len(match[1])), *letter_parts]
    if match := re.fullmatch(r"([-+])([^\W_]+)", text):
        return [PatternPart(("*", f"[{'^' * (match[1] == '+')}{match[2]}]", "*"), must_match=False)]
    steps = tuple(match[0] for match in _STEP.finditer(re.sub(r"\*+(?![^\[]*\])", "*", text)))
    if "[" in steps:
        raise ArgumentError(
            f"the pattern {format_value(text)} has a [ with no letters and ] after it: expected a class such as [ae]"
        )
    return [PatternPart(steps)] if steps else []


def _is_literal(step: str) -> bool:
    return len(step) == 1 and step not in "*?._#@"


def _skips_separators(steps: Iterable[str]) -> bool:
    """Return True if `steps` has no separator. Matching then skips separators, so "new york" has length 7."""
    return not any(step in SEPARATORS or (len(step) == 3 and step[1] in SEPARATORS) for step in steps)


@cache
def _get_latin_letter_bits() -> tuple[int, int]:
    """Return the consonant bitset and the vowel bitset. Both include accented letters, and y is a vowel."""
    bitsets = [0, 0]
    for code in range(0x250):
        if (letter := chr(code)).isalpha():
            bitsets[unicodedata.normalize("NFD", letter.lower())[0] in "aeiouyæøœıə"] |= 1 << code
    return bitsets[0], bitsets[1]

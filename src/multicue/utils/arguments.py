"""Argument validation for the public API. In each function, `name` is the parameter name for the error message."""

import operator
import os
import re
import reprlib
from collections.abc import Collection, Iterable
from itertools import islice
from typing import Any

from multicue.errors import ArgumentError, ArgumentTypeError

SIZE_UNITS = "KMGT"
MAX_THREADS = 1024


def format_value(value: object) -> str:
    """Return the repr of `value`, truncated for use in an error message."""
    return reprlib.repr(value)


def check_boolean(name: str, value: Any) -> bool:
    if not _is_boolean(value):
        raise ArgumentTypeError(f"{name} must be true or false, not {format_value(value)}")
    return bool(value)


def _is_boolean(value: Any) -> bool:
    return type(value).__name__ == "bool"  # Also matches numpy.bool, without importing numpy.


def check_integer(name: str, value: Any, min_value: int = 0, max_value: int | None = None) -> int:
    try:
        integer = operator.index(None if _is_boolean(value) else value)  # type: ignore[arg-type]
    except TypeError:
        raise ArgumentTypeError(f"{name} must be an integer, not {format_value(value)}") from None
    if integer < min_value or (max_value is not None and integer > max_value):
        bounds = f"at least {min_value}" if max_value is None else f"from {min_value} to {max_value:,}"
        raise ArgumentError(f"{name} must be {bounds}, not {integer}")
    return integer


def check_choice(name: str, value: Any, choices: Collection[str]) -> str:
    if not isinstance(value, str) or value not in choices:
        error_type = ArgumentError if isinstance(value, str) else ArgumentTypeError
        raise error_type(f"{name} must be one of {', '.join(choices)}, not {format_value(value)}")
    return value


def check_string(name: str, value: Any, max_length: int | None = None) -> str:
    if not isinstance(value, str):
        raise ArgumentTypeError(f"{name} must be a str, not {type(value).__name__}")
    if max_length is not None and len(value) > max_length:
        raise ArgumentError(f"{name} must have at most {max_length:,} characters, not {len(value):,}")
    return str(value)


def check_strings(name: str, values: Any, max_count: int | None = None) -> list[str]:
    """Convert an iterable of str to a list. A single str is rejected, because it would iterate over characters."""
    if isinstance(values, str | bytes) or not isinstance(values, Iterable):
        raise ArgumentTypeError(f"{name} must be a list of str, not {type(values).__name__}")
    strings = list(values if max_count is None else islice(values, max_count + 1))
    if max_count is not None and len(strings) > max_count:
        raise ArgumentError(f"{name} must have at most {max_count:,} entries, not {len(strings):,} or more")
    for value in strings:
        if not isinstance(value, str):
            raise ArgumentTypeError(f"{name} must be a list of str, but an element has type {type(value).__name__}")
    return list(map(str, strings))


def parse_byte_size(name: str, value: int | str) -> int:
    """Parse a byte count, or a size such as "500M" or "1.5GiB". Units are powers of 1,024."""
    if not isinstance(value, str):
        return check_integer(name, value, 1)
    if not (match := re.fullmatch(rf"(\d+\.?\d*) ?([{SIZE_UNITS}])(?:I?B)?", value.upper().strip())):
        raise ArgumentError(f"{name} must be a size with a unit, such as 500M or 2G, not {value!r}")
    return check_integer(name, int(float(match[1]) * 1024 ** (1 + SIZE_UNITS.index(match[2]))), 1)


def get_thread_count(threads: int | None) -> int:
    """Return `threads`, or if it is None the number of CPUs available to this process."""
    if threads is not None:
        return check_integer("threads", threads, 1, MAX_THREADS)
    return os.process_cpu_count() or 1

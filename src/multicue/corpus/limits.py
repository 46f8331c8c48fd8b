"""Size limits that the memory budget imposes on records and documents."""

import math
from collections.abc import Iterable

from multicue.errors import InputError

# Bytes budgeted per character of a record or document. Parsing uses up to 29 bytes, and counting uses the remainder.
BYTES_PER_CHAR = 64
_MIN_MEMORY = 64 << 20  # Lower bound of the budget from which the limits are computed.
_MAX_MEASURED_CHARS = 1 << 29  # Length measurement stops at this limit, so that infinite input is rejected.


def get_max_item_count(memory: int, bytes_per_item: int = BYTES_PER_CHAR) -> int:
    """Return the maximum number of characters or tags that fit in a budget of `memory` bytes."""
    return max(memory, _MIN_MEMORY) // bytes_per_item


def make_length_error(
    subject: str, char_count: int, remaining_lengths: Iterable[int] = (), bytes_per_char: int = BYTES_PER_CHAR
) -> InputError:
    """Return the error for an oversized text whose length is `char_count` plus the sum of `remaining_lengths`."""
    for length in remaining_lengths:
        char_count += length
        if char_count > _MAX_MEASURED_CHARS:
            return InputError(f"{subject} is longer than {_MAX_MEASURED_CHARS:,} characters: split it")
    return make_budget_error(f"{subject} of {char_count:,} characters", char_count * bytes_per_char)


def make_budget_error(subject: str, required_bytes: int) -> InputError:
    return InputError(f"{subject} exceeds the memory budget: use --memory {math.ceil(required_bytes / 2**20)}M")

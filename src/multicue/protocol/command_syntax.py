"""Parses the command-line query syntax: words, `river:2` for a weight, and `--not money` for a negative cue.

Consecutive unweighted words are joined into one text, so quoting them does not change the query.
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import groupby

from multicue.errors import ArgumentError
from multicue.lexicon.term_lookup import check_query_length
from multicue.utils.arguments import format_value

# The quantifiers are possessive, so that a long run of digits is matched in linear time.
WEIGHT_PATTERN = r"(?i:[-+]?(?:(?:\d++\.?\d*+|\.\d++)(?:e[-+]?\d++)?|nan|inf))"
WEIGHTED_CUE_PATTERN = rf"(?s)(.+):({WEIGHT_PATTERN})"
# A quote opens only at the start of a word and closes only at the end of one, so the apostrophe of dogs' is literal.
ARGUMENT_PATTERN = rf"""(--not=)?(?:(["'])(.*?)\2(:{WEIGHT_PATTERN})?(?!\S)|(\S+))"""


def parse_line(line: str) -> str | dict[str, float]:
    """Parse a line of `--batch` input or the text of a search box.

    >>> parse_line('"ice cream":2 cold --not winter')
    {'ice cream': 2.0, 'cold': 1.0, 'winter': -1.0}
    >>> parse_line("a meal eaten at 12:00")
    'a meal eaten at 12:00'
    """
    if ":" not in line and "--" not in line:
        return line
    check_query_length(len(line))
    cues, negative_cues = [], []
    matches = re.finditer(ARGUMENT_PATTERN, line)
    for match in matches:
        if match[0] == "--not":
            negative_cues.append(_unquote_argument(next(matches, None)))
        elif match[1]:
            negative_cues.append(_unquote_argument(match))
        elif re.match("--[a-z]", match[0]):
            flag = format_value(match[0].partition("=")[0])
            raise ArgumentError(
                f"{flag} is a flag, where a cue is expected: pass it as an option of the command or request"
            )
        else:
            cues.append(_unquote_argument(match))
    query = parse_arguments(cues, negative_cues)
    return line if isinstance(query, str) else query


def parse_arguments(cues: Sequence[str], negative_cues: Sequence[str] = ()) -> str | dict[str, float]:
    """Parse `cues` and `negative_cues`, the shell-split arguments of `multicue find`."""
    check_query_length(sum(map(len, [*cues, *negative_cues])))
    weighted_cues = [_split_weight(part) for cue in cues for part in _split_argument(cue)]
    if not negative_cues and all(weight is None for _, weight in weighted_cues):
        return _join_arguments(cues)
    weights: dict[str, float] = defaultdict(float)
    for is_unweighted, group in groupby(weighted_cues, lambda pair: pair[1] is None):
        for cue, weight in [(_join_arguments([word for word, _ in group]), None)] if is_unweighted else group:
            weights[cue] += 1 if weight is None else weight
    for cue, weight in map(_split_weight, negative_cues):
        weights[cue] -= 1 if weight is None else abs(weight)
    return dict(weights)


def _join_arguments(arguments: Sequence[str]) -> str:
    """Join `arguments` with spaces, restoring the quotes that delimit a multi-word term among other cues."""
    return " ".join(
        f'"{argument}"' if " " in argument.strip() and len(arguments) > 1 else argument.strip()
        for argument in arguments
    )


def _split_argument(argument: str) -> list[str]:
    """Split `argument` into words if a non-final word has a weight: "bee sweet:2 hive", but not "ice cream:2"."""
    words = argument.split()
    return words if any(_split_weight(word)[1] is not None for word in words[:-1]) else [argument]


def _split_weight(argument: str) -> tuple[str, float | None]:
    """Split `argument` into a cue and a weight, which is None if the cue's last word has no letter, as in 12:00."""
    match = re.fullmatch(WEIGHTED_CUE_PATTERN, argument) if ":" in argument else None
    if match and any(map(str.isalpha, match[1].rpartition(" ")[2])):
        return match[1], float(match[2])
    return argument, None


def _unquote_argument(match: re.Match[str] | None) -> str:
    if match is None:
        raise ArgumentError("--not needs a cue as its value, but the query ends after it")
    return match[5] or match[3] + (match[4] or "")

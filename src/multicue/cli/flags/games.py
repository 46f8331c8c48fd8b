"""The word lists and the diagnostics that the word game commands share."""

from argparse import ArgumentParser
from collections.abc import Iterable

from multicue.cli.flags import parse_comma_list
from multicue.cli.output import print_message
from multicue.games import ClueResult, GroupResult, GuessResult


def add_word_list_option(parser: ArgumentParser, flag: str, help_text: str) -> None:
    parser.add_argument(flag, nargs="+", action="extend", default=[], metavar="WORD", help=help_text)


def parse_words(arguments: Iterable[str]) -> list[str]:
    """Split `arguments` at commas and line breaks. Spaces within an argument are kept, as in "ice cream"."""
    return parse_comma_list(",".join(line for argument in arguments for line in argument.splitlines()))


def print_word_notices(result: ClueResult | GuessResult | GroupResult, unknown_handling: str) -> None:
    for word, correction in result.corrected.items():
        print_message(f"multicue: read {word!r} as {correction!r}")
    if result.unknown:
        print_message(f"multicue: not in the vocabulary: {', '.join(map(repr, result.unknown))} ({unknown_handling})")

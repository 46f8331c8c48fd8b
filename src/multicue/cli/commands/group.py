"""Split words into groups of equal size, and name each. Separate words with spaces or commas, and quote a phrase."""

from argparse import ArgumentParser, Namespace

from multicue.cli.flags.games import parse_words, print_word_notices
from multicue.cli.output import get_terminal_header, print_json, print_table
from multicue.games import group_words


def configure_parser(parser: ArgumentParser) -> None:
    parser.add_argument("words", nargs="+", metavar="WORD")
    parser.add_argument("--size", type=int, default=4, metavar="N", help="words in each group (default: %(default)s)")
    parser.add_argument("--json", action="store_true")


def run_command(args: Namespace) -> None:
    result = group_words(parse_words(args.words), args.size)
    if args.json:
        print_json(result._asdict() | {"groups": [group._asdict() for group in result.groups]})
        return
    print_word_notices(result, "grouped by embedding alone")
    print_table(
        ([group.name or "?", ", ".join(group.words)] for group in result.groups), get_terminal_header("name", "words")
    )

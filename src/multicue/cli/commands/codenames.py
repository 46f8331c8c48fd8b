"""Give a clue for the uncovered words of a Codenames board (--team), or guess from a clue (--clue and --board).

Separate words with spaces or commas, and quote a phrase.
"""

from argparse import ArgumentParser, Namespace

from multicue.cli.flags import get_explicit_flags
from multicue.cli.flags.games import add_word_list_option, parse_words, print_word_notices
from multicue.cli.output import get_terminal_header, print_json, print_table
from multicue.errors import ArgumentError, MulticueError
from multicue.games import find_clues, guess_words

SPYMASTER_FLAGS = ("team", "opponents", "bystanders", "assassin", "exclude", "k")
GUESSER_FLAGS = ("clue", "board", "count")


def configure_parser(parser: ArgumentParser) -> None:
    add_word_list_option(parser, "--team", "the words to give a clue for")
    add_word_list_option(parser, "--opponents", "the other team's words")
    add_word_list_option(parser, "--bystanders", "the neutral words")
    add_word_list_option(parser, "--assassin", "the word that loses the game, or several")
    add_word_list_option(parser, "--exclude", "clues that were given before")
    parser.add_argument("-k", type=int, help="the number of clues (default: 1)")
    parser.add_argument("--clue", metavar="WORD", help="guess from this clue")
    add_word_list_option(parser, "--board", "with --clue: the words to choose from")
    parser.add_argument("--count", type=int, metavar="N", help="with --clue: the number of guesses (default: all)")
    parser.add_argument("--json", action="store_true")


def run_command(args: Namespace) -> None:
    spymaster_flags, guesser_flags = (
        ["-k" if name == "k" else f"--{name}" for name in names if getattr(args, name) not in (None, [])]
        for names in (SPYMASTER_FLAGS, GUESSER_FLAGS)
    )
    if spymaster_flags and guesser_flags:
        raise ArgumentError(
            f"{spymaster_flags[0]} (spymaster mode) and {guesser_flags[0]} (guesser mode) are mutually exclusive"
        )
    if args.team:
        _print_clues(args)
    elif args.clue is not None and args.board:
        _print_guesses(args)
    else:
        raise ArgumentError(
            "expected --team to give a clue, or --clue and --board to guess, "
            f"got {', '.join(spymaster_flags + guesser_flags) or 'no flags'}"
        )


def _print_clues(args: Namespace) -> None:
    result = find_clues(
        *map(parse_words, (args.team, args.opponents, args.bystanders, args.assassin)),
        exclude=parse_words(args.exclude),
        **get_explicit_flags(args, ["k"]),
    )
    if not result.clues:
        raise MulticueError(f"no legal clue is associated with the words of --team, {args.team}")
    if args.json:
        print_json(result._asdict() | {"clues": [clue._asdict() for clue in result.clues]})
        return
    print_word_notices(result, "never intended; avoided by embedding and by similar spelling")
    print_table(
        ([clue.word, str(clue.count), ", ".join(clue.intended)] for clue in result.clues),
        get_terminal_header("clue", "count", "intended"),
    )


def _print_guesses(args: Namespace) -> None:
    result = guess_words(args.clue, parse_words(args.board), args.count)
    if args.json:
        print_json(result._asdict() | {"guesses": [guess._asdict() for guess in result.guesses]})
        return
    print_word_notices(result, "ranked by embedding alone")
    print_table(
        ([word, f"{probability:.3f}"] for word, probability in result.guesses),
        get_terminal_header("word", "probability"),
    )

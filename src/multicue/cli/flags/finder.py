"""Flags of the commands that query a finder. Flags for the options of `find` are generated from OPTIONS."""

from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from typing import Any

from multicue.api.loading import is_finder_file, load
from multicue.cli.flags import add_encoding_option, get_explicit_flags, parse_weights
from multicue.cli.flags.methods import add_method_options, create_method
from multicue.search.options import OPTIONS, BooleanOption, FilterOptions, FindOptions, Option, WordListOption, WordSet
lazy from multicue.api.base import Finder
lazy from multicue.utils.sheets import read_words

# `method` has separate flags, and each command sets `on_unknown` itself.
FLAG_OPTIONS = {name: option for name, option in OPTIONS.items() if name not in ("method", "on_unknown")}


def add_finder_options(parser: ArgumentParser) -> None:
    parser.add_argument(
        "-i",
        "--input",
        action="append",
        default=[],
        metavar="FILE",
        help="an index or a model; several make an ensemble (default: english, the bundled model)",
    )
    parser.add_argument("--weights", type=parse_weights, metavar="W,W", help="a weight for each file of an ensemble")
    add_encoding_option(parser)
    filter_group = parser.add_argument_group("filter options")
    scoring_group = parser.add_argument_group("parsing and scoring options")
    for name, option in FLAG_OPTIONS.items():
        group = filter_group if name in FilterOptions.__optional_keys__ else scoring_group
        group.add_argument("--" + name.replace("_", "-"), **get_argument_spec(option))
    add_method_options(parser)


def get_argument_spec(option: Option) -> dict[str, Any]:
    """Return the `add_argument` keywords for `option`. An omitted flag is parsed as None."""
    if isinstance(option, BooleanOption):
        return {"action": BooleanOptionalAction, "help": option.help + " (default)" * (option.default is True)}
    default_note = "" if option.default is None else f" (default: {option.default})"
    return {"metavar": option.placeholder or "FILE", "help": option.help + default_note}


def open_finder(args: Namespace) -> Finder:
    if len(args.input) > 1 or args.weights:
        return load(args.input, weights=args.weights)
    return load(args.input[0]) if args.input else load()


def get_find_options(args: Namespace, finder: Finder | None = None) -> FindOptions:
    """Convert flags to options of `find`. The vocabulary of `finder` identifies multiword terms in word lists."""
    options: Any = {
        name: parse_flag_value(FLAG_OPTIONS[name], value, finder, args.encoding)
        for name, value in get_explicit_flags(args, FLAG_OPTIONS).items()
    }
    if (method := create_method(args)) is not None:
        options["method"] = method
    return options  # type: ignore[no-any-return]


def parse_flag_value(
    option: Option, value: str | bool, finder: Finder | None = None, encoding: str | None = None
) -> Any:
    if isinstance(value, bool):
        return value
    if not isinstance(option, WordListOption):
        return option.parse(value)
    if is_finder_file(value):
        with load(value) as vocabulary_source:
            return WordSet(vocabulary_source.words())
    return WordSet(read_words(value, (finder or ()).__contains__, encoding=encoding))

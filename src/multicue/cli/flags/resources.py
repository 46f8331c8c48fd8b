"""Flags of the commands that read one resource of an index."""

from argparse import ArgumentParser, Namespace
from typing import Any

from multicue.api.index import Index
from multicue.cli.flags import add_encoding_option, get_keyword_arguments
from multicue.storage.resources import MEASURE_NAMES, RESOURCE_NAMES
lazy from multicue.utils.sheets import read_words


def add_resource_options(parser: ArgumentParser, resource: str = "paragraph", measure: str | None = None) -> None:
    parser.add_argument("-i", "--input", required=True, metavar="INDEX")
    parser.add_argument("--resource", choices=RESOURCE_NAMES, default=resource, help=f"default: {resource}")
    parser.add_argument(
        "--measure", choices=MEASURE_NAMES, default=measure, help=f"default: {measure or 'counts alone'}"
    )


def add_ranking_options(parser: ArgumentParser, resource: str, min_joint: int) -> None:
    add_resource_options(parser, resource, "g2")
    parser.add_argument("-k", type=int, default=10, help="the number of results (default: 10)")
    parser.add_argument(
        "--min-joint", type=int, default=min_joint, metavar="N", help="ignore rarer pairs (default: %(default)s)"
    )
    parser.add_argument("--stoplist", metavar="FILE|auto", help="words to exclude; auto selects the function words")
    add_encoding_option(parser)
    parser.add_argument("--json", action="store_true")


def get_ranking_arguments(args: Namespace, index: Index) -> dict[str, Any]:
    options = get_keyword_arguments(args, "input", "json", "encoding")
    if args.stoplist not in (None, "auto"):
        options["stoplist"] = read_words(args.stoplist, index.__contains__, encoding=args.encoding)
    return options

"""Count a corpus into an index."""

import time
from argparse import ArgumentParser, Namespace
from typing import get_args

from multicue.api.building import build
from multicue.cli.commands.info import print_build_summary
from multicue.cli.flags import get_keyword_arguments, parse_comma_list
from multicue.cli.flags.counting import add_counting_options
from multicue.cli.output import open_progress_bar
from multicue.corpus import COLUMNS, FORMATS, LAYOUTS
from multicue.storage.resources import RESOURCES
from multicue.text.characters import Tokens


def configure_parser(parser: ArgumentParser) -> None:
    parser.add_argument("paths", nargs="+", metavar="PATH", help="files and directories; - is standard input")
    add_counting_options(parser, "default: by corpus size")
    parser.add_argument(
        "--scheduler", metavar="ADDRESS", help="count on a Dask cluster that shares the spill directory"
    )
    group = parser.add_argument_group("what to count")
    group.add_argument("--resources", type=parse_comma_list, metavar="A,B", help=f"default: {','.join(RESOURCES)}")
    group.add_argument("--order", type=int, metavar="N", help="the longest n-grams, 1 to 5 (default: 3)")
    group.add_argument("--window", type=int, metavar="N", help="words on each side (default: 4)")
    group.add_argument(
        "--store-text", action="store_true", help="keep the whole text in the index, for multicue examples"
    )
    group = parser.add_argument_group("words")
    group.add_argument(
        "--tokens", choices=get_args(Tokens.__value__), help="technical keeps C++ and USB-C (default: words)"
    )
    group.add_argument("--keep-case", action="store_true")
    group.add_argument("--language", metavar="CODE", help="such as id or de, or none (default: en)")
    group.add_argument("--phrases", metavar="FILE", help="terms to count as one word, one a line")
    group = parser.add_argument_group("files")
    group.add_argument("--include", action="append", metavar="GLOB", help="in directories, read only matching files")
    group.add_argument("--exclude", action="append", metavar="GLOB", help="in directories, skip matching files")
    group.add_argument("--format", choices=FORMATS)
    group.add_argument(
        "--fields", type=parse_comma_list, metavar="A,B", help="the text fields of JSON Lines or a table"
    )
    group.add_argument("--column", choices=COLUMNS, help="of CoNLL-U or a vertical corpus (default: form)")
    group.add_argument("--layout", choices=LAYOUTS)
    group.add_argument("--encoding", help="of the corpus, --phrases and --inflections (default: utf-8)")
    group.add_argument("--dedupe", action="store_true", help="count an exact duplicate paragraph once")


def run_command(args: Namespace) -> None:
    start_time = time.perf_counter()
    with open_progress_bar() as progress:
        index = build(**get_keyword_arguments(args), progress=progress)
    print_build_summary(index, args.out, time.perf_counter() - start_time)

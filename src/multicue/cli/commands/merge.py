"""Sum indexes that were built with --min-count 1 --min-pair-count 1."""

import time
from argparse import ArgumentParser, Namespace

from multicue.api.building import merge
from multicue.cli.commands.info import print_build_summary
from multicue.cli.flags import add_encoding_option, get_keyword_arguments
from multicue.cli.flags.counting import add_counting_options
from multicue.cli.output import open_progress_bar


def configure_parser(parser: ArgumentParser) -> None:
    parser.add_argument("paths", nargs="+", metavar="INDEX")
    add_counting_options(parser, "default: 1")
    add_encoding_option(parser)


def run_command(args: Namespace) -> None:
    start_time = time.perf_counter()
    with open_progress_bar() as progress:
        index = merge(**get_keyword_arguments(args), progress=progress)
    print_build_summary(index, args.out, time.perf_counter() - start_time)

"""Build a reverse dictionary from a table of terms and definitions."""

import time
from argparse import ArgumentParser, Namespace

from multicue.api.glossary import build_glossary
from multicue.cli.commands.info import print_build_summary
from multicue.cli.flags import add_encoding_option, add_force_option, get_keyword_arguments
from multicue.cli.output import open_progress_bar


def configure_parser(parser: ArgumentParser) -> None:
    parser.add_argument("table", metavar="TABLE", help="CSV, TSV, JSON Lines or Parquet; a term may have several rows")
    parser.add_argument("-o", "--out", required=True, metavar="GLOSSARY")
    parser.add_argument("--term-column", metavar="NAME", help="default: a heading such as term, word or name")
    parser.add_argument(
        "--definition-column", metavar="NAME", help="default: a heading such as definition, meaning or description"
    )
    add_encoding_option(parser)
    parser.add_argument("--threads", type=int, metavar="N", help="default: one for each processor")
    add_force_option(parser)


def run_command(args: Namespace) -> None:
    start_time = time.perf_counter()
    with open_progress_bar() as progress:
        glossary = build_glossary(**get_keyword_arguments(args), progress=progress)
    print_build_summary(glossary, args.out, time.perf_counter() - start_time)

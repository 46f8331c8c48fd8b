"""Flags of the commands that write an index."""

from argparse import ArgumentParser

from multicue.cli.flags import add_force_option


def add_counting_options(parser: ArgumentParser, pruning_default: str) -> None:
    parser.add_argument("-o", "--out", required=True, metavar="INDEX")
    add_force_option(parser)
    parser.add_argument("--min-count", type=int, metavar="N", help=f"minimum count of a word ({pruning_default})")
    parser.add_argument(
        "--min-pair-count", type=int, metavar="N", help=f"minimum count of a pair or n-gram ({pruning_default})"
    )
    parser.add_argument("--inflections", metavar="FILE|none|auto", help="a lemma and its forms on each line")
    parser.add_argument("--threads", type=int, metavar="N", help="default: one for each processor")
    add_memory_options(parser)


def add_memory_options(parser: ArgumentParser) -> None:
    parser.add_argument("--memory", metavar="SIZE", help="at least 192M (default: 2G)")
    parser.add_argument("--spill-dir", metavar="DIRECTORY", help="for temporary files (default: the output directory)")

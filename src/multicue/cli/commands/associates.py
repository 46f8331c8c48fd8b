"""List the words most associated with one word."""

from argparse import ArgumentParser, Namespace

from multicue.api.index import Index
from multicue.cli.flags.resources import add_ranking_options, get_ranking_arguments
from multicue.cli.output import get_terminal_header, print_json, print_table


def configure_parser(parser: ArgumentParser) -> None:
    parser.add_argument("word")
    add_ranking_options(parser, resource="paragraph", min_joint=1)
    parser.add_argument("--pool", action="store_true", help="sum the counts of the word's inflections")


def run_command(args: Namespace) -> None:
    index = Index(args.input)
    associates = index.associates(**get_ranking_arguments(args, index))
    if args.json:
        print_json([associate._asdict() for associate in associates])
    else:
        print_table(
            ([word, f"{score:.4f}", str(joint_count)] for word, score, joint_count in associates),
            get_terminal_header("word", "score", "joint"),
        )

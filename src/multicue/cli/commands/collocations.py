"""List the most strongly associated pairs of a whole corpus."""

from argparse import ArgumentParser, Namespace

from multicue.api.index import COLLOCATION_MIN_JOINT, Index
from multicue.cli.flags.resources import add_ranking_options, get_ranking_arguments
from multicue.cli.output import get_terminal_header, print_json, print_message, print_table


def configure_parser(parser: ArgumentParser) -> None:
    add_ranking_options(parser, resource="bigram", min_joint=COLLOCATION_MIN_JOINT)


def run_command(args: Namespace) -> None:
    index = Index(args.input)
    collocations = index.collocations(**get_ranking_arguments(args, index))
    if args.k and not collocations and args.min_joint > 1:
        print_message(f"multicue: no pair occurs at least {args.min_joint} times: try a lower --min-joint")
    if args.json:
        print_json([collocation._asdict() for collocation in collocations])
    else:
        rows = (
            [left_word, right_word, f"{score:.4f}", str(joint_count)]
            for left_word, right_word, score, joint_count in collocations
        )
        print_table(rows, get_terminal_header("a", "b", args.measure, "joint"))

"""Compile an index into a model: one method's rows, truncated and quantised."""

import time
from argparse import ArgumentParser, Namespace

from multicue.api.index import Index
from multicue.cli.commands.info import print_build_summary
from multicue.cli.flags import add_force_option, get_explicit_flags
from multicue.cli.flags.methods import add_method_options, create_method
from multicue.cli.output import open_progress_bar


def configure_parser(parser: ArgumentParser) -> None:
    parser.add_argument("index")
    parser.add_argument("-o", "--out", required=True, metavar="MODEL")
    parser.add_argument("--size", help="maximum size of the model (default: 80M)")
    parser.add_argument("--threads", type=int, metavar="N", help="default: one for each processor")
    add_force_option(parser)
    add_method_options(parser)


def run_command(args: Namespace) -> None:
    start_time = time.perf_counter()
    with open_progress_bar() as progress:
        options = get_explicit_flags(args, ("size", "threads", "force"))
        model = Index(args.index).compile(args.out, method=create_method(args), progress=progress, **options)
    print_build_summary(model, args.out, time.perf_counter() - start_time)

"""Make an index from n-gram counts, or from the tables of a Leipzig Corpora Collection download."""

import time
from argparse import ArgumentParser, Namespace
from inspect import signature
from typing import Any, get_args

from multicue.api.building import import_leipzig
from multicue.api.index import Index
from multicue.api.ngram_import import import_ngrams
from multicue.cli.commands.info import print_build_summary
from multicue.cli.flags import get_keyword_arguments, parse_comma_list
from multicue.cli.flags.counting import add_counting_options
from multicue.cli.output import open_progress_bar
from multicue.corpus.leipzig_detection import is_leipzig_download
from multicue.errors import ArgumentError
from multicue.text.characters import Tokens


def configure_parser(parser: ArgumentParser) -> None:
    parser.add_argument(
        "paths",
        nargs="+",
        metavar="PATH",
        help="files and directories of n-gram counts (- is standard input), or a Leipzig directory or tar.gz",
    )
    add_counting_options(parser, "default: 1")
    parser.add_argument("--language", metavar="CODE", help="such as id or de, or none (default: en)")
    parser.add_argument("--encoding", metavar="CODEC", help="of the n-gram counts and --inflections (default: utf-8)")
    group = parser.add_argument_group("n-gram counts")
    group.add_argument(
        "--resources",
        type=parse_comma_list,
        metavar="A,B",
        help="of bigram, window and conjunct (default: all that the n-grams support)",
    )
    group.add_argument("--order", type=int, metavar="N", help="the longest n-grams to store, 1 to 5 (default: 5)")
    group.add_argument(
        "--tokens", choices=get_args(Tokens.__value__), help="whitespace keeps punctuation (default: technical)"
    )
    group.add_argument("--keep-case", action="store_true", default=None)
    group.add_argument("--include", action="append", metavar="GLOB", help="in directories, read only matching files")
    group.add_argument("--exclude", action="append", metavar="GLOB", help="in directories, skip matching files")


def run_command(args: Namespace) -> None:
    start_time, options = time.perf_counter(), get_keyword_arguments(args, "paths")
    if download_path := next(filter(is_leipzig_download, args.paths), None):
        index = _import_download(download_path, len(args.paths), options)
    else:
        with open_progress_bar() as progress:
            index = import_ngrams(args.paths, **options, progress=progress)
    print_build_summary(index, args.out, time.perf_counter() - start_time)


def _import_download(download_path: str, path_count: int, options: dict[str, Any]) -> Index:
    if path_count > 1:
        raise ArgumentError(
            f"{download_path} is a Leipzig download, so it must be the only path, not one of {path_count}"
        )
    if unsupported_names := sorted(options.keys() - signature(import_leipzig).parameters.keys()):
        flag = f"--{unsupported_names[0].replace('_', '-')}"
        raise ArgumentError(f"{flag} applies to n-gram counts, and {download_path} is a Leipzig download")
    return import_leipzig(download_path, **options)

"""Show a word, a phrase or a pair in context. The index must have been built with --store-text."""

import shutil
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence

from multicue.api.index import Index
from multicue.cli.output import print_json, print_message, print_table
from multicue.counts.concordance import ELLIPSIS, Example
from multicue.counts.concordance_format import MAX_NEAR_DISTANCE

MIN_CONTEXT_COLUMNS = 20


def configure_parser(parser: ArgumentParser) -> None:
    parser.add_argument("phrase", nargs="+", metavar="PHRASE")
    parser.add_argument("-i", "--input", required=True, metavar="INDEX")
    parser.add_argument(
        "--near", metavar="WORD", help=f"require this word or phrase within {MAX_NEAR_DISTANCE} words, in the sentence"
    )
    parser.add_argument("-k", type=int, default=10, help="the number of results (default: 10)")
    parser.add_argument("--json", action="store_true")


def run_command(args: Namespace) -> None:
    examples = Index(args.input).find_examples(" ".join(args.phrase), args.k, near=args.near)
    if args.json:
        print_json([example._asdict() for example in examples])
    elif not examples:
        print_message("no examples")
    elif not sys.stdout.isatty():
        print_table([*example[:3], _format_source(example)] for example in examples)
    else:
        # A pair's context is not truncated, because that could remove the `near` word.
        width = shutil.get_terminal_size().columns if args.near is None else None
        print("\n".join(format_lines(examples, width)))


def format_lines(examples: Sequence[Example], width: int | None) -> list[str]:
    """Return lines of about `width` columns that are aligned on the match, or unaligned lines if `width` is None."""
    sources = list(map(_format_source, examples))
    source_width = max(map(len, sources))
    prefixes = [source.ljust(source_width + 2 * bool(source_width)) for source in sources]
    if width is None:
        return [
            f"{prefix}{example.left}[{example.match}]{example.right}"
            for prefix, example in zip(prefixes, examples, strict=True)
        ]
    match_width = max(len(example.match) for example in examples) + len("[]")
    context_columns = max((width - len(prefixes[0]) - match_width) // 2, MIN_CONTEXT_COLUMNS)
    left_columns = min(context_columns, max(len(example.left) for example in examples))
    lines = []
    for prefix, (left, match, right, _) in zip(prefixes, examples, strict=True):
        visible_left = left if len(left) <= context_columns else ELLIPSIS + left[1 - context_columns :]
        visible_right = right if len(right) <= context_columns else right[: context_columns - 1] + ELLIPSIS
        lines.append(f"{prefix}{visible_left:>{left_columns}}[{match}]{visible_right}")
    return lines


def _format_source(example: Example) -> str:
    """Return `example.source` with whitespace collapsed, because a tab or a newline would misalign the columns."""
    return " ".join((example.source or "").split())

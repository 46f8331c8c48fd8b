"""Count an n-gram, or list the most frequent that match a pattern such as 'dark *' or 'wom?n'."""

from argparse import ArgumentParser, Namespace

from multicue.api.index import Index
from multicue.cli.output import get_terminal_header, print_json, print_table


def configure_parser(parser: ArgumentParser) -> None:
    parser.add_argument(
        "pattern", nargs="+", help="words, with * for a word or any part of one, and ? for one letter (quote it)"
    )
    parser.add_argument("-i", "--input", required=True, metavar="INDEX")
    parser.add_argument("-k", type=int, default=10, help="the number of results (default: 10)")
    parser.add_argument("--json", action="store_true")


def run_command(args: Namespace) -> None:
    index, pattern = Index(args.input), " ".join(args.pattern)
    ngram_counts = index.ngrams(pattern, args.k)
    if not ngram_counts and args.k and set("*?").isdisjoint(pattern):
        ngram_counts = [(" ".join(index.tokenize(pattern)), 0)]
    if args.json:
        print_json([{"ngram": ngram, "count": count} for ngram, count in ngram_counts])
    else:
        print_table(([ngram, str(count)] for ngram, count in ngram_counts), get_terminal_header("n-gram", "count"))

"""Run a human evaluation of top suggestions: write a rating sheet, and score the completed sheets."""

import json
import os
from argparse import ArgumentParser, Namespace
from itertools import combinations
from typing import Any

from multicue.api.loading import load
from multicue.cli.commands.eval import format_percentage, get_input_paths
from multicue.cli.flags import add_encoding_option, add_force_option
from multicue.cli.flags.finder import add_finder_options, get_find_options, open_finder
from multicue.cli.output import print_message, print_table
from multicue.errors import ArgumentError
from multicue.evaluation import judgments
from multicue.evaluation.judgments import UNRATED_SHEET, Rating
from multicue.utils.atomic import Output

_RATING_LABELS = [rating.label for rating in Rating]


def configure_parser(parser: ArgumentParser) -> None:
    subparsers = parser.add_subparsers(dest="subcommand", required=True)

    sample_parser = subparsers.add_parser("sample", help="write a sheet for raters")
    sample_parser.add_argument("items", help="a file with a target and its cues on each line")
    sample_parser.add_argument("-o", "--out", required=True, metavar="FILE", help="the sheet to write, as .csv or .tsv")
    sample_parser.add_argument(
        "--size", type=int, default=judgments.DEFAULT_SAMPLE_SIZE, metavar="N", help="(default: %(default)s)"
    )
    sample_parser.add_argument("--seed", type=int, default=0, metavar="N", help="the same seed gives the same sample")
    add_force_option(sample_parser)
    add_finder_options(sample_parser)

    score_parser = subparsers.add_parser("score", help="report on completed sheets")
    score_parser.add_argument("sheets", nargs="+", metavar="SHEET", help="one for each rater")
    score_parser.add_argument(
        "--items", metavar="FILE", help="the sampled item file, for the table against its targets"
    )
    score_parser.add_argument("--lenient", action="store_true", help="let an inflection of the target match")
    score_parser.add_argument("--language", default="en", help="whose inflections --lenient accepts (default: en)")
    score_parser.add_argument(
        "-i", "--input", metavar="FILE", help="the sampled index or model, whose inflections --lenient accepts"
    )
    add_force_option(score_parser)
    add_encoding_option(score_parser)
    score_parser.add_argument("-o", "--out", metavar="FILE", help="write the merged ratings")
    score_parser.add_argument("--json", action="store_true", help="print the report as JSON")


def run_command(args: Namespace) -> None:
    (_write_sample if args.subcommand == "sample" else _score_sheets)(args)


def _write_sample(args: Namespace) -> None:
    Output(args.out, UNRATED_SHEET, inputs=[args.items, *get_input_paths(args)], force=args.force)
    finder = open_finder(args)
    options = get_find_options(args, finder)
    questions = judgments.sample_questions(
        finder, args.items, size=args.size, seed=args.seed, encoding=args.encoding, **options
    )
    judgments.write_ratings(dict.fromkeys(questions), args.out, force=args.force)
    print_message(f"wrote {len(questions):,} items to {args.out}: give each rater a copy")


def _score_sheets(args: Namespace) -> None:
    ratings_by_rater = {path: judgments.read_ratings(path, encoding=args.encoding) for path in args.sheets}
    if len(set(map(os.path.realpath, ratings_by_rater))) < len(args.sheets):
        raise ArgumentError(f"sheets must be distinct files, one per rater, not {', '.join(args.sheets)}")
    merged_ratings = judgments.merge_ratings(ratings_by_rater.values())
    report: dict[str, Any] = {
        "ratings": _RATING_LABELS,
        "agreement": [
            {
                "raters": [first_rater, second_rater],
                **judgments.compute_agreement(ratings_by_rater[first_rater], ratings_by_rater[second_rater])._asdict(),
            }
            for first_rater, second_rater in combinations(ratings_by_rater, 2)
        ],
        "table": {"all": [list(merged_ratings.values()).count(rating) for rating in Rating]},
        "shares": {"acceptable": judgments.acceptable(merged_ratings)._asdict()},
    }
    if args.items:
        finder = load(args.input) if args.input else None
        gold_comparison = judgments.cross_tabulate_ratings(
            merged_ratings,
            args.items,
            lenient=args.lenient,
            language=args.language,
            finder=finder,
            encoding=args.encoding,
        )
        report["table"] = {"match": gold_comparison.match, "mismatch": gold_comparison.mismatch, **report["table"]}
        report["shares"]["matching"] = gold_comparison.matching._asdict()
    if args.out:
        Output(args.out, UNRATED_SHEET, inputs=[*args.sheets, args.items, args.input], force=args.force)
        judgments.write_ratings(merged_ratings, args.out, force=args.force)
    if args.json:
        print(json.dumps(report))
    else:
        _print_report(report)


def _print_report(report: dict[str, Any]) -> None:
    for pair in report["agreement"]:
        print("{} (rows) and {} (columns): {} items in common".format(*pair["raters"], pair["items"]))
        _print_counts("rating", dict(zip(_RATING_LABELS, pair["table"], strict=True)))
        statistic_labels = {
            "observed": "agreement",
            "kappa": "kappa, three classes",
            "two_class_kappa": "kappa, two classes",
        }
        print_table(
            [[name, "undefined" if pair[key] is None else f"{pair[key]:.3f}"] for key, name in statistic_labels.items()]
        )
        print()
    _print_counts("merged", report["table"])
    rows = [[name, *map(format_percentage, estimate.values())] for name, estimate in report["shares"].items()]
    print_table(rows, header=["answers", "%", "95% low", "95% high"])


def _print_counts(row_heading: str, table: dict[str, list[int]]) -> None:
    rows = [[name, *map(str, counts), str(sum(counts))] for name, counts in table.items()]
    print_table(rows, header=[row_heading, *_RATING_LABELS, "total"])
    print()

"""Evaluate a model or an index on items with known targets."""

import json
import shlex
from argparse import ArgumentParser, Namespace

from multicue.api.base import Finder
from multicue.cli import Parser
from multicue.cli.flags import add_force_option
from multicue.cli.flags.finder import add_finder_options, get_find_options, open_finder
from multicue.cli.output import print_table
from multicue.errors import ArgumentError
from multicue.evaluation import Evaluation, compare, evaluate, plot_histogram, plot_precision, read_items
from multicue.evaluation.metrics import DEFAULT_CUTOFFS, RESULTS_FILE, SCORING_MODES
from multicue.evaluation.plots import PLOT_FILE, create_figure
from multicue.search.options import FindOptions
from multicue.utils.atomic import Output

_BASELINE = "baseline"


def configure_parser(parser: ArgumentParser) -> None:
    parser.add_argument("items", help="a file with a target and its cues on each line")
    add_finder_options(parser)
    parser.add_argument(
        "-n", type=parse_cutoffs, default=DEFAULT_CUTOFFS, metavar="N,...", help="report P@n (default: 1,10,25)"
    )
    parser.add_argument("--threads", type=int, default=1, metavar="N")
    parser.add_argument("--json", action="store_true", help="print the metrics as JSON")
    parser.add_argument("--results", metavar="FILE", help="write each item's result, as .tsv or .csv")
    parser.add_argument("--plot", metavar="FILE", help="plot precision against n, as .png, .svg or .pdf")
    parser.add_argument("--histogram", metavar="FILE", help="plot a histogram of the top-1 scores")
    add_force_option(parser)
    parser.add_argument("--lenient", action="store_true", help="accept inflections in --plot and --compare")
    parser.add_argument(
        "--compare",
        action="append",
        default=[],
        metavar="FLAGS",
        help='also evaluate these flags, which inherit only -i and --encoding: --compare "--method ets" (repeatable)',
    )


def preprocess_arguments(arguments: list[str]) -> list[str]:
    """Join --compare to its value with "=", because argparse would parse the value as flags."""
    if arguments[-1:] == ["--compare"]:
        raise ArgumentError('--compare requires a string of flags, as in --compare "--method ets", but has no value')
    remaining_arguments = iter(arguments)
    return [
        f"{argument}={next(remaining_arguments)}" if argument == "--compare" else argument
        for argument in remaining_arguments
    ]


def run_command(args: Namespace) -> None:
    configurations = {_BASELINE: args} | {flags: _parse_configuration(flags, args) for flags in args.compare}
    _check_outputs(args, list(configurations.values()))
    items = read_items(args.items, encoding=args.encoding)
    # Validate all configurations before the first evaluation, so that an invalid configuration fails early.
    finders = {name: _open_configuration(settings) for name, settings in configurations.items()}
    evaluations = {
        name: evaluate(finder, items, n=args.n, threads=args.threads, **options)
        for name, (finder, options) in finders.items()
    }
    if args.results:
        evaluations[_BASELINE].write_results(args.results, force=args.force)
    if args.plot:
        plot_precision(evaluations, args.plot, lenient=args.lenient, force=args.force)
    if args.histogram:
        plot_histogram(evaluations, args.histogram, force=args.force)
    if args.compare:
        _print_comparison(evaluations, args)
    else:
        _print_evaluation(evaluations[_BASELINE], args)


def parse_cutoffs(text: str) -> list[int]:
    return [int(number) for number in text.split(",")]


def _parse_configuration(flags: str, args: Namespace) -> Namespace:
    parser = Parser(prog="multicue eval", add_help=False)
    add_finder_options(parser)
    try:
        settings = parser.parse_args(shlex.split(flags))
    except ValueError as error:
        raise ArgumentError(f"in --compare {flags!r}: {error}") from error
    settings.input = settings.input or args.input
    settings.encoding = settings.encoding or args.encoding
    return settings


def _open_configuration(settings: Namespace) -> tuple[Finder, FindOptions]:
    finder = open_finder(settings)
    options = get_find_options(settings, finder)
    finder.find_many([], **options)
    return finder, options


def _check_outputs(args: Namespace, configurations: list[Namespace]) -> None:
    """Validate the output paths before the evaluation runs."""
    input_paths = [args.items, *(path for settings in configurations for path in get_input_paths(settings))]
    outputs = [(args.results, RESULTS_FILE), (args.plot, PLOT_FILE), (args.histogram, PLOT_FILE)]
    output_paths = [
        Output(output_path, kind, inputs=input_paths, force=args.force).target
        for output_path, kind in outputs
        if output_path
    ]
    if len(set(output_paths)) < len(output_paths):
        raise ArgumentError(
            f"--results, --plot and --histogram must be distinct paths, not {', '.join(map(str, output_paths))}"
        )
    for plot_path in filter(None, (args.plot, args.histogram)):
        create_figure(plot_path)


def get_input_paths(settings: Namespace) -> list[str]:
    """Return the paths in --input, --within and --exclude."""
    return [*settings.input, *filter(None, (settings.within, settings.exclude))]


def _print_evaluation(evaluation: Evaluation, args: Namespace) -> None:
    if args.json:
        print(json.dumps(evaluation.summary()))
        return
    estimates = {
        f"{scoring} {name}": estimate
        for scoring, lenient in SCORING_MODES.items()
        for name, estimate in evaluation.figures(lenient=lenient).items()
    }
    rows = [
        [name, *map(format_percentage, estimate)]
        for name, estimate in (estimates | {"coverage": evaluation.coverage}).items()
    ]
    print_table(rows, header=[f"{len(evaluation.results)} items", "%", "95% low", "95% high"])


def _print_comparison(evaluations: dict[str, Evaluation], args: Namespace) -> None:
    n, scoring = min(args.n), "lenient" if args.lenient else "strict"
    comparisons = compare(evaluations, n=n, lenient=args.lenient)
    if args.json:
        summaries = {name: evaluation.summary() for name, evaluation in evaluations.items()}
        for name, result in comparisons.items():
            summaries[name]["against_baseline"] = {"scoring": scoring, "n": n, **result._asdict()}
        print(json.dumps(summaries))
        return
    rows = []
    for name, evaluation in evaluations.items():
        estimates = [*evaluation.figures(lenient=args.lenient).values(), evaluation.coverage]
        comparison = comparisons.get(name)
        comparison_cells = (
            [str(comparison.wins), str(comparison.losses), f"{comparison.p_value:.2g}"] if comparison else ["-"] * 3
        )
        rows.append([name, *(format_percentage(estimate.value) for estimate in estimates), *comparison_cells])
    metric_names = evaluations[_BASELINE].figures()
    print_table(rows, header=[f"{scoring}, %", *metric_names, "coverage", f"wins@{n}", f"losses@{n}", "p"])


def format_percentage(fraction: float) -> str:
    return f"{100 * fraction:.2f}"

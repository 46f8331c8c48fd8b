"""Find the word that some cues, or a description, point to."""

import re
import sys
from argparse import ArgumentParser, Namespace
lazy from shutil import get_terminal_size

from multicue.cli.flags import get_explicit_flags
from multicue.cli.flags.finder import (
    add_finder_options,
    get_argument_spec,
    get_find_options,
    open_finder,
    parse_flag_value,
)
from multicue.cli.output import format_bar, get_terminal_header, print_message, print_table
from multicue.errors import ArgumentError, MulticueError, UnknownCuesError
from multicue.protocol.command_syntax import parse_arguments
from multicue.protocol.messages import REQUEST_OPTIONS, Request, encode_suggestions
lazy from multicue.api.base import Finder
lazy from multicue.cli.batch import answer_lines
lazy from multicue.search._suggestions import Suggestions
lazy from multicue.search.explanation import Explanation, Share

MIN_DEFINITION_WIDTH = 20


def configure_parser(parser: ArgumentParser) -> None:
    parser.add_argument("cues", nargs="*", help="keywords, weighted words (river:2) or a description")
    parser.add_argument("--not", dest="negative", action="append", default=[], metavar="CUE", help="a negative cue")
    for name, option in REQUEST_OPTIONS.items():
        parser.add_argument(f"-{name}" if name == "k" else f"--{name}", **get_argument_spec(option))
    parser.add_argument("--json", action="store_true", help="print the suggestions as JSON")
    parser.add_argument("--batch", metavar="FILE", help="answer one query per line, in JSON; - is standard input")
    add_finder_options(parser)


def preprocess_arguments(arguments: list[str]) -> list[str]:
    """Prefix a space to the suffix in "ends in -ing", so that argparse parses it as a positional argument."""
    return [
        f" {argument}"
        if previous_argument in ("in", "with", "suffix") and re.fullmatch(r"-[^\W\d_]{2,}[,.;?]?", argument)
        else argument
        for previous_argument, argument in zip(["", *arguments], arguments, strict=False)
    ]


def run_command(args: Namespace) -> None:
    if args.batch is not None and (args.cues or args.negative):
        raise ArgumentError(f"--batch reads its queries from {args.batch}, and cannot be combined with cues or --not")
    finder = open_finder(args)
    request_fields = {
        name: parse_flag_value(REQUEST_OPTIONS[name], value)
        for name, value in get_explicit_flags(args, REQUEST_OPTIONS).items()
    }
    request = Request(options=get_find_options(args, finder), **request_fields)
    if args.batch is not None:
        answer_lines(args.batch, finder, request)
        return

    request = request.with_typed_cues(parse_arguments(args.cues, args.negative))
    suggestions = _find_suggestions(finder, request)
    _print_query_diagnostics(finder, request, suggestions)
    if args.json:
        sys.stdout.write(encode_suggestions(finder, request, suggestions).decode() + "\n")
    elif request.explain:
        _print_explanations([finder.explain(request.cues, word, **request.options) for word, _ in suggestions])
    elif suggestions:
        _print_suggestions(
            finder, request._replace(define=request_fields.get("define", sys.stdout.isatty())), suggestions
        )


def _find_suggestions(finder: Finder, request: Request) -> Suggestions:
    try:
        return finder.find(request.cues, request.k, **request.options)
    except UnknownCuesError as error:
        if not error.unknown:
            raise ArgumentError(
                "at least one positive cue is required, got 0. For example: multicue find dark coffee beans"
            ) from error
        raise MulticueError(
            "no known cue: " + ", ".join(_format_unknown_cue(cue, finder) for cue in error.unknown)
        ) from error


def _print_query_diagnostics(finder: Finder, request: Request, suggestions: Suggestions) -> None:
    """Report relations, constraints, corrections and unknown cues. Report a plain description only on a terminal."""
    reading = suggestions.reading
    if reading and (
        any(clause.kind != "description" for clause in reading.clauses) or (reading.description and sys.stdout.isatty())
    ):
        print_message(f"multicue: read as {reading._replace(unknown=())}")
    for cue in suggestions.unknown:
        print_message(f"multicue: skipped the unknown cue {_format_unknown_cue(cue, finder)}")
    if not suggestions and request.k:
        print_message("multicue: no word matches the query")


def _format_unknown_cue(cue: str, finder: Finder) -> str:
    corrections = finder.did_you_mean(cue)
    return f"{cue!r} (did you mean {' or '.join(corrections)}?)" if corrections else repr(cue)


def _print_suggestions(finder: Finder, request: Request, suggestions: Suggestions) -> None:
    is_terminal, words = sys.stdout.isatty(), [word for word, _ in suggestions]
    columns = {"word": words, "score": [f"{score:.{2 if is_terminal else 4}f}" for _, score in suggestions]}
    if is_terminal and suggestions[0].confidence is not None:
        columns["confidence"] = [f"{suggestion.confidence:.0%}" for suggestion in suggestions]
    if request.define:
        definitions = [
            definition.text if definition else ""
            for definition in finder.define(words, request.cues, **request.options)
        ]
        if not is_terminal:
            columns["definition"] = definitions
        elif any(definitions):
            used_width = sum(max(map(len, [title, *cells])) + 2 for title, cells in columns.items())
            columns["definition"] = _truncate_definitions(definitions, used_width)
    print_table(zip(*columns.values(), strict=True), get_terminal_header(*columns))


def _truncate_definitions(definitions: list[str], used_width: int) -> list[str]:
    width = max(get_terminal_size().columns - used_width, MIN_DEFINITION_WIDTH)
    return [text if len(text) <= width else text[:width].rsplit(" ", 1)[0][: width - 1] + "…" for text in definitions]


def _print_explanations(explanations: list[Explanation]) -> None:
    """Print one row per score contribution. The rows of a word sum to its score."""
    is_terminal = sys.stdout.isatty()
    term_lists = [
        [
            *(
                (_format_label(contribution), contribution.score, _format_evidence(contribution))
                for contribution in explanation.shares
            ),
            ("(prior)", explanation.prior, ""),
        ]
        for explanation in explanations
    ]
    max_score = max((abs(score) for rows in term_lists for _, score, _ in rows), default=0) or 1
    table = []
    for explanation, rows in zip(explanations, term_lists, strict=True):
        for row_index, (label, score, evidence) in enumerate(rows if explanation.prior else rows[:-1]):
            word_cells = ["", ""] if is_terminal and row_index else [explanation.word, f"{explanation.score:.2f}"]
            table.append(
                [*word_cells, label, f"{score:.2f}", *([format_bar(score / max_score)] * is_terminal), evidence]
            )
    print_table(table, get_terminal_header("word", "score", "cue", "share", "", ""))


def _format_label(contribution: Share) -> str:
    if contribution.source != "row":
        return f"({contribution.source})"
    return f"({contribution.cue})" if contribution.ally else contribution.cue


def _format_evidence(contribution: Share) -> str:
    return "".join(
        f"{pair.form} + {pair.word}: {pair.joint:,} in {pair.resource}, {pair.expected:,.2f} expected"
        for pair in contribution.evidence[:1]
    )

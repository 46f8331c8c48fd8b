"""The command-line entry point. Each command is a module in `commands`, which is imported on demand."""

import sys
from argparse import ArgumentParser
from collections.abc import Sequence
from importlib import import_module
from typing import Any, NoReturn

from multicue import __version__
from multicue.cli.signals import handle_stop_signals
from multicue.cli.streams import wrap_standard_streams
from multicue.errors import ArgumentError, MulticueError, OutputError

COMMANDS = {
    "find": "find the word that some cues point to",
    "serve": "serve a page and an HTTP API",
    "build": "build an index from a corpus",
    "build-glossary": "build a reverse dictionary from a table of terms and definitions",
    "merge": "sum the counts of unpruned indexes",
    "import": "build an index from n-gram counts or a Leipzig download",
    "compile": "compile an index into a small, fast model",
    "info": "describe or verify a file",
    "ngrams": "count n-grams, with the wildcards * and ?",
    "examples": "show a word, a phrase or a pair in context",
    "associates": "list one word's strongest associates",
    "collocations": "list a corpus's strongest pairs",
    "export": "write a resource as a table or a sparse matrix, or write a synonym file",
    "codenames": "give a clue for a Codenames board, or guess from one",
    "group": "split words into equal groups, and name each",
    "eval": "score a method on items with known targets",
    "items": "generate items from association norms",
    "judge": "run a study with human raters",
    "bench": "measure query latency and throughput",
}
MODULE_NAMES = {"import": "import_counts", "build-glossary": "build_glossary"}


class Parser(ArgumentParser):
    """An ArgumentParser that raises ArgumentError instead of exiting."""

    def __init__(self, **kwargs: Any) -> None:
        kwargs["color"] = False  # The wrapped standard output would escape ANSI colour codes.
        super().__init__(**kwargs)

    def error(self, message: str) -> NoReturn:
        raise ArgumentError(f"{message} (see {self.prog} --help)")


def main(argv: Sequence[str] | None = None) -> int:
    with wrap_standard_streams():
        try:
            with handle_stop_signals():
                _dispatch_command(list(sys.argv[1:] if argv is None else argv))
                sys.stdout.flush()
        except MulticueError as error:
            if isinstance(error.__cause__, BrokenPipeError) and isinstance(error, OutputError):
                return 141  # 128 + SIGPIPE: the consumer closed the pipe.
            return _report_error(str(error), 2 if isinstance(error, ArgumentError) else 1)
        except KeyboardInterrupt:
            return _report_error("interrupted", 130)
        except MemoryError:
            return _report_error("out of memory", 1)
        except OSError as error:
            return 141 if isinstance(error, BrokenPipeError) else _report_error(str(error), 1)
    return 0


def _dispatch_command(argv: list[str]) -> None:
    if not argv or argv[0] not in COMMANDS:
        parser = Parser(prog="multicue", description="Find the word that a few cue words point to.")
        parser.add_argument("--version", action="version", version=f"multicue {__version__}")
        subparsers = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
        for name, summary in COMMANDS.items():
            subparsers.add_parser(name, help=summary)
        parser.parse_args(argv[:1] or ["--help"])
    name, *arguments = argv
    command = import_module(f"multicue.cli.commands.{MODULE_NAMES.get(name, name)}")
    arguments = getattr(command, "preprocess_arguments", list)(arguments)
    parser = Parser(prog=f"multicue {name}", description=command.__doc__, allow_abbrev=False)
    command.configure_parser(parser)
    # Positional arguments may be intermixed with flags. argparse does not support that with subparsers.
    parse_arguments = parser.parse_args if name == "judge" else parser.parse_intermixed_args
    command.run_command(parse_arguments(arguments))


def _report_error(message: str, exit_code: int) -> int:
    print("multicue:", " ".join(message.splitlines()), file=sys.stderr)
    return exit_code

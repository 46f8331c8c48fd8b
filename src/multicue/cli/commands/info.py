"""Describe an index or a model."""

from argparse import ArgumentParser, Namespace
from collections.abc import Mapping
from typing import Any

from multicue.api.file import FileFinder
from multicue.api.loading import load
from multicue.cli.output import format_byte_size, print_json, print_message, print_table

COUNT_LABELS = {"long_words": "left out as too long to be words"}


def configure_parser(parser: ArgumentParser) -> None:
    parser.add_argument("file", nargs="?", help="default: the English model")
    parser.add_argument("-i", "--input", metavar="FILE", help="equivalent to the positional argument")
    parser.add_argument("--verify", action="store_true", help="check every array's checksum")
    parser.add_argument("--json", action="store_true")


def run_command(args: Namespace) -> None:
    finder = load(args.file or args.input)
    if args.verify:
        finder.verify()
        print_message("every checksum matches")
    if args.json:
        print_json(finder.info())
    else:
        print_table(_format_info(finder.info()))


def print_build_summary(finder: FileFinder, output_path: str, seconds: float) -> None:
    print_message(f"wrote {output_path} in {seconds:.1f} s")
    for label, text in _format_info(finder.info()):
        print_message(f"  {label:<11} {text}")


def _format_info(info: Mapping[str, Any]) -> list[list[str]]:
    fields = {
        "file": f"{info['kind']}, format {info['format']}, {format_byte_size(info['bytes'])}",
        "vocabulary": f"{info['vocabulary']['size']:,} words",
        "text": _format_settings(info["text"]),
        "sources": ", ".join("{files:,} {format} ({layout})".format(**group) for group in info["sources"]),
        "skipped": "; ".join(map(_format_skipped_files, info.get("passed_over", ()))),
        "corpus": _format_counts(dict(sorted(info["corpus"].items(), key=lambda count: -count[1]))),
        "settings": _format_settings(info.get("settings", {})),
        "entries": _format_counts({name: table["entries"] for name, table in info.get("tables", {}).items()}),
        "examples": _format_stored_text(info["concordance"]) if "concordance" in info else "",
        "method": _format_settings(info.get("method", {})),
        "rows": _format_counts(info.get("rows", {})),
        "versions": _format_settings(info.get("versions", {})),
    }
    return [[label, text] for label, text in fields.items() if text]


def _format_stored_text(concordance: Mapping[str, int]) -> str:
    return f"the file contains the corpus's text ({format_byte_size(concordance['text_bytes'])})"


def _format_skipped_files(group: Mapping[str, Any]) -> str:
    names = [*group["names"], "..."] if group["files"] > len(group["names"]) else group["names"]
    return f"{group['files']:,} {group['kind']} ({', '.join(names)})"


def _format_counts(counts: Mapping[str, int]) -> str:
    return ", ".join(
        f"{count:,} {COUNT_LABELS.get(name, name.replace('_', ' '))}" for name, count in counts.items() if count
    )


def _format_settings(settings: Mapping[str, Any]) -> str:
    return ", ".join(f"{name} {value}" for name, value in settings.items() if value is not None)

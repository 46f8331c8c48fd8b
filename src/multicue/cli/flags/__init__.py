"""Flags shared by several commands. Each has the name of the corresponding Python keyword argument."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterable
from typing import Any


def add_force_option(parser: ArgumentParser) -> None:
    parser.add_argument("--force", action="store_true", help="overwrite a file that this command did not write")


def add_encoding_option(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--encoding",
        metavar="CODEC",
        help="of word lists and tables that are not Unicode or Windows-1252, as in cp1251",
    )


def parse_comma_list(text: str) -> list[str]:
    return [part.strip() for part in text.split(",") if part.strip()]


def parse_weights(text: str) -> list[float]:
    return list(map(float, parse_comma_list(text)))


def get_explicit_flags(args: Namespace, names: Iterable[str]) -> dict[str, Any]:
    """Return the flags in `names` that are not None, so that the library's defaults apply to omitted flags."""
    return {name: value for name in names if (value := getattr(args, name, None)) is not None}


def get_keyword_arguments(args: Namespace, *excluded_names: str) -> dict[str, Any]:
    return get_explicit_flags(args, vars(args).keys() - set(excluded_names))

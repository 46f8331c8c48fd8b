"""CSV and TSV parsing and delimiter detection, shared by the corpus readers and the sheet readers."""

import re
from collections.abc import Iterable, Iterator, Sequence
from importlib.util import find_spec, module_from_spec
from typing import Any, NamedTuple, Protocol

DELIMITERS = "\t;,|"  # Listed by priority: earlier delimiters are less likely to be punctuation.
MAX_HEADER_LINES = 10  # The number of leading lines that are searched for a header.

_QUOTED_CELL = re.compile(r'"((?:[^"]++|"")*+)"')


def _load_private_csv_module() -> Any:
    """Load a separate instance of `_csv`. `field_size_limit` is module state, and the global limit must not change."""
    spec: Any = find_spec("_csv")
    module = module_from_spec(spec)
    spec.loader.exec_module(module)
    module.field_size_limit(2**31 - 1)
    return module


_csv = _load_private_csv_module()
CsvError: type[Exception] = _csv.Error


class CsvReader(Protocol):
    line_num: int

    def __iter__(self) -> Iterator[list[str]]: ...
    def __next__(self) -> list[str]: ...


class Header(NamedTuple):
    line: int  # Zero-based line index.
    delimiter: str
    names: list[str]


def parse_csv_rows(lines: Iterable[str], delimiter: str) -> CsvReader:
    """Parse `lines`, which have no line terminators, into cells of any size. Invalid quoting raises CsvError."""
    reader: CsvReader = _csv.reader(
        (f"{line}\n" for line in lines), delimiter=delimiter, strict=True, skipinitialspace=True
    )
    return reader


def unquote_cell(cell: str) -> str:
    """Remove quotation marks that enclose the whole of `cell`. Other quotation marks are literal text."""
    match = _QUOTED_CELL.fullmatch(cell)
    return match[1].replace('""', '"') if match else cell


def find_header_candidates(lines: Sequence[str], delimiters: str = DELIMITERS) -> list[Header]:
    """Split each leading line with each of `delimiters`. The caller selects a candidate by its column names."""
    return [
        Header(line_index, delimiter, next(_csv.reader([line], delimiter=delimiter)))
        for line_index, line in enumerate(lines[:MAX_HEADER_LINES])
        if line or not line_index
        for delimiter in dict.fromkeys(delimiters)
    ]


def detect_delimiter(lines: Sequence[str]) -> str | None:
    """Return the first delimiter that occurs outside quotation marks in at least half of the first 1,000 lines."""
    sample = [re.sub(r'(?<![^\t;,| ])"[^"\t]*"', "x", line) for line in lines[:1000] if line.strip()]
    for delimiter in DELIMITERS:
        if 2 * sum(delimiter in line for line in sample) >= len(sample):
            return delimiter
    return None

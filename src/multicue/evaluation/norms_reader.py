"""Reader for free-association norms: plain tables, and the published formats of SWOW, USF and EAT."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path

from multicue.errors import InputError
from multicue.utils.arguments import format_value
from multicue.utils.paths import StrPath
from multicue.utils.sheets import Sheet, find_columns, make_line_error, parse_sheet, read_lines

# A stimulus, a response, and the number of participants who gave the response.
type ResponseRecord = tuple[str, str, int]

_STIMULUS_HEADING = r"stimulus|cue"
_RESPONSE_HEADING = r"response|target"
_RANKED_RESPONSE_HEADING = r"r[1-3]"  # SWOW records three responses per participant.
# Count headings, in priority order. SWOW's count is R123 or R1, and its N is the stimulus total. USF's count is #P.
_COUNT_HEADINGS = (r"count|freq(uency)?", "r123", "r1", "p", "n")
_MISSING_RESPONSES = ("", "<na>", "no more responses", "unknown word")
_UNQUOTED_NA = re.compile(r"NA(?<![^\t;,]NA)(?![^\t;,])")
_HTML_TAGS = re.compile(r"(\s*</?(html|body|pre)>)+\s*", re.IGNORECASE)
_EAT_RESPONSES = re.compile(r"[^|]*\|\d+(\|[^|]*\|\d+)*\|?")


def read_norms(paths: Iterable[StrPath], encoding: str | None = None) -> dict[str, Counter[str]]:
    """Return the response counts of each stimulus, with keys in lower case and in file order."""
    response_counts: dict[str, Counter[str]] = defaultdict(Counter)
    for path in paths:
        for stimulus, response, count in _read_records(path, encoding):
            if count and response.lower() not in _MISSING_RESPONSES and stimulus != "<NA>":
                response_counts[stimulus.lower()][response.lower()] += count
    return response_counts


def _read_records(path: StrPath, encoding: str | None) -> Iterator[ResponseRecord]:
    lines = ["" if _HTML_TAGS.fullmatch(line) else line for line in read_lines(path, encoding)]  # USF files are HTML.
    sample_lines = list(islice(filter(str.strip, lines), 100))
    if len(sample_lines) > 1 and "|" not in sample_lines[0] and _EAT_RESPONSES.fullmatch(sample_lines[1].strip()):
        return _parse_eat_records(path, lines)
    # R writes a missing value as NA, and quotes the word "NA". An upper-case file is assumed not to be R output.
    if 2 * sum(map(str.isupper, sample_lines)) < len(sample_lines):
        lines = [_UNQUOTED_NA.sub("<NA>", line) if "NA" in line else line for line in lines]
    return _parse_table_records(parse_sheet(path, lines, _is_header))


def _parse_eat_records(path: StrPath, lines: Sequence[str]) -> Iterator[ResponseRecord]:
    """Parse pairs of lines: a stimulus, then its responses and counts, as in CUP|40|COFFEE|30."""
    if Path(path).name.lower().startswith("rs_concise"):  # Both EAT files have the same syntax.
        raise InputError(f"{path} maps responses to stimuli, not stimuli to responses: use EAT's sr_concise")
    nonempty_lines = ((line_number, line.strip()) for line_number, line in enumerate(lines, 1) if line.strip())
    for line_number, stimulus in nonempty_lines:
        _, responses = next(nonempty_lines, (0, ""))
        if "|" in stimulus or not _EAT_RESPONSES.fullmatch(responses):
            cause = f"expected a stimulus, followed by a line like CUP|40|COFFEE|30, got {format_value(responses)}"
            raise make_line_error(path, line_number, f"{cause} after {format_value(stimulus)}")
        for response, count in re.findall(r"([^|]*)\|(\d+)(?:\||$)", responses):
            yield stimulus, response.strip(), int(count)


def _is_header(headings: list[str]) -> bool:
    """Return True if `headings` is a header. A row with a number, such as "stimulus, response, 40", is a record."""
    has_stimulus = find_columns(_STIMULUS_HEADING, headings)
    has_response = find_columns(f"{_RESPONSE_HEADING}|{_RANKED_RESPONSE_HEADING}", headings)
    return bool(has_stimulus and has_response) and not any(map(str.isdecimal, headings))


def _resolve_columns(sheet: Sheet, column_count: int) -> tuple[int, list[int], int | None]:
    """Return the stimulus column, the response columns and the count column."""
    if not sheet.headings:
        return 0, [1], 2 if column_count == 3 else None
    stimulus_column, response_column = sheet.find_column(_STIMULUS_HEADING) or 0, sheet.find_column(_RESPONSE_HEADING)
    if response_column is None:
        return stimulus_column, find_columns(_RANKED_RESPONSE_HEADING, sheet.headings), None
    count_column = next((column for column in map(sheet.find_column, _COUNT_HEADINGS) if column is not None), None)
    return stimulus_column, [response_column], count_column


def _parse_table_records(sheet: Sheet) -> Iterator[ResponseRecord]:
    """Yield the records of `sheet`. Without a count column, each row contains the responses of one participant."""
    first_row = next(iter(sheet))
    column_count = len(sheet.headings) or min(len(first_row.nonempty_cells), 3)
    stimulus_column, response_columns, count_column = _resolve_columns(sheet, column_count)
    may_be_aggregated = count_column is None and column_count > 2 and len(response_columns) == 1
    if may_be_aggregated and not _has_duplicate_pair(sheet, stimulus_column, response_columns[0]):
        raise sheet.make_error(
            first_row, "no response is repeated and no column is named 'count': name the count column"
        )
    for row in sheet:
        if any(row.cells[column_count:]) or not row.get_cell(stimulus_column):
            cause = f"expected a stimulus, a response and a count: name other columns in a header (got {row.cells})"
            raise sheet.make_error(row, cause)
        count = 1 if count_column is None else sheet.parse_integer(row, count_column, "count")
        for column in response_columns:
            yield row.get_cell(stimulus_column), row.get_cell(column), count


def _has_duplicate_pair(sheet: Sheet, stimulus_column: int, response_column: int) -> bool:
    """Return True if `sheet` repeats a (stimulus, response) pair, which an aggregated table never does."""
    seen_pairs = set()
    for row in sheet:
        if (pair := (row.get_cell(stimulus_column).lower(), row.get_cell(response_column).lower())) in seen_pairs:
            return True
        seen_pairs.add(pair)
    return False

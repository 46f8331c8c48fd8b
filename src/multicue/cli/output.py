"""Output formatting. Results are written to standard output, and diagnostics to standard error."""

import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any
lazy import json

lazy from tqdm import tqdm

lazy from multicue.utils.progress import Progress

BAR_EIGHTHS = " ▏▎▍▌▋▊▉"
BAR_WIDTH = 8


def print_message(message: str) -> None:
    print(message, file=sys.stderr)


def print_table(rows: Iterable[Sequence[str]], header: Sequence[str] | None = None) -> None:
    """Align the columns on a terminal, and separate them with tabs in a pipe."""
    table = [*([header] if header else []), *rows]
    if not sys.stdout.isatty():
        sys.stdout.write("".join("\t".join(row) + "\n" for row in table))
        return
    columns = list(zip(*table, strict=True))
    widths = [max(map(len, column)) for column in columns]
    is_numeric = [all(cell.lstrip("-")[:1] in "0123456789" for cell in column[bool(header) :]) for column in columns]
    for row in table:
        cells = (
            cell.rjust(width) if is_right_aligned else cell.ljust(width)
            for cell, width, is_right_aligned in zip(row, widths, is_numeric, strict=True)
        )
        print("  ".join(cells).rstrip())


def get_terminal_header(*names: str) -> Sequence[str] | None:
    """Return `names` on a terminal and None otherwise, so that piped output contains only results."""
    return names if sys.stdout.isatty() else None


def format_bar(fraction: float) -> str:
    full_blocks, eighths = divmod(round(8 * BAR_WIDTH * abs(fraction)), 8)
    return ("█" * full_blocks + BAR_EIGHTHS[eighths] if fraction >= 0 else "░" * max(full_blocks, 1)).ljust(BAR_WIDTH)[
        :BAR_WIDTH
    ]


def print_json(value: Any) -> None:
    print(json.dumps(value, ensure_ascii=False))


def format_byte_size(size: int) -> str:
    return f"{size / 2**20:,.1f} MiB" if size >= 2**20 else f"{size / 2**10:,.1f} KiB"


@contextmanager
def open_progress_bar() -> Iterator[Progress]:
    """Yield a Progress callback that displays a progress bar if standard error is a terminal."""
    bars: dict[str, Any] = {}

    def update_progress(stage: str, completed_count: int, total: int | None) -> None:
        if stage not in bars:
            close_bars()
            unit_options: Any = {"unit": "B", "unit_scale": True} if stage == "reading" else {"unit": ""}
            bars[stage] = tqdm(desc=stage, total=total, leave=False, disable=None, file=sys.__stderr__, **unit_options)
        bars[stage].update(completed_count - bars[stage].n)

    def close_bars() -> None:
        while bars:
            bars.popitem()[1].close()

    try:
        yield update_progress
    finally:
        close_bars()

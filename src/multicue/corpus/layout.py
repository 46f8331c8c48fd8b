"""Detects and unwraps hard-wrapped text."""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import Literal, get_args

from multicue.corpus._newlines import unwrap_lines
from multicue.corpus.dehyphenation import Dehyphenator
from multicue.text.characters import SENTENCE_END

type Layout = Literal["auto", "lines", "wrapped"]
LAYOUTS = get_args(Layout.__value__)
HEAD_SIZE = 1 << 18  # Bytes sampled for detection. The sample must exceed a book's table of contents.

_WRAP_WIDTHS = range(25, 161)
_MAX_PARAGRAPH_LINES = 300  # A longer run without a blank line is classified as a list.
_MIN_FILL_RATIO = 0.7  # Minimum length of a wrapped line, as a fraction of the longest line's length.
BLANK_LINE = re.compile(r"\n\s*\n")
FINAL_SENTENCE_END = re.compile(rf"{SENTENCE_END}$")
_FINAL_PUNCTUATION = re.compile(rf"(?:{SENTENCE_END}|[:;,\"”’)\]—-])$")


def detect_layout(head: str) -> str:
    """Classify `head` by a length-weighted majority vote of its runs of non-blank lines.

    A short single-line run is the same in both layouts, and has no vote.
    """
    runs = BLANK_LINE.split(head.strip())
    if len(runs) == 1 and not any(
        line.lstrip()[:1].islower() for line in runs[0].split("\n", _MAX_PARAGRAPH_LINES)[1:]
    ):
        return "lines"  # Headings and captions also lack final punctuation, but the next line is capitalized.
    voting_runs = [run for run in runs if "\n" in run or len(run) >= _WRAP_WIDTHS.stop]
    score, remaining_weight = 0, sum(map(len, voting_runs))
    for run in voting_runs:
        if abs(score) > remaining_weight:
            break
        score += len(run) if _is_wrapped(run) else -len(run)
        remaining_weight -= len(run)
    return "wrapped" if score > 0 else "lines"


def _is_wrapped(run: str) -> bool:
    """Return True if `run` ends with punctuation and most of its lines break mid-sentence near the margin."""
    lines = list(map(str.rstrip, run.split("\n", _MAX_PARAGRAPH_LINES)))
    width = max(map(len, lines))
    if len(lines) > _MAX_PARAGRAPH_LINES or width not in _WRAP_WIDTHS or not _FINAL_PUNCTUATION.search(lines[-1][-4:]):
        return False
    min_length = _MIN_FILL_RATIO * width
    wrapped_lines = [
        line
        for line, next_line in pairwise(lines)
        if (len(line) >= min_length or len(line) + len(next_line.split(maxsplit=1)[0]) >= min_length)
        and (line[-1:].isalpha() or not FINAL_SENTENCE_END.search(line[-4:]))
    ]
    return 2 * len(wrapped_lines) >= len(lines) - 1


def unwrap_blocks(blocks: Iterable[bytes], head: bytes) -> Iterator[bytes]:
    """Convert `blocks` of complete hard-wrapped lines to chunks in which a newline ends only a paragraph."""
    return Dehyphenator(unwrap_lines(head)).dehyphenate_blocks(map(unwrap_lines, blocks))

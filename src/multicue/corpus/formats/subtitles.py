"""SubRip, WebVTT and SBV subtitles. A sentence may span cues, and a pause ends a paragraph."""

import re
from collections.abc import Iterable, Iterator
from itertools import filterfalse, pairwise

from multicue.corpus.chunking import batch_texts
from multicue.corpus.cleaning import RUBY_ANNOTATION
from multicue.corpus.document import Document
from multicue.corpus.formats.titles import is_title
from multicue.errors import InputError
from multicue.text.characters import SENTENCE_BREAK
from multicue.utils.arguments import format_value
from multicue.utils.delimited import MAX_HEADER_LINES

type _Cue = tuple[int, int, list[str]]  # (start in seconds, end in seconds, lines of speech)

_MIN_PAUSE_SECONDS = 3  # This heuristic threshold exceeds the typical gap between two speaker turns.
_MAX_CUE_LINES = 1000  # A longer cue is yielded in parts, which bounds memory use.
_MAX_ROLLING_LINES = 3
_SAMPLE_LINE_COUNT = 300
_TIMESTAMP = r"(?:(\d{1,4}):)?(\d\d?):(\d\d?)(?:[,.:]\d++)?"
# The second separator is that of SBV, whose timestamps have a decimal point.
_TIMING = re.compile(rf"\[?{_TIMESTAMP}(?:\s*--> *|(?<=\.\d\d\d),|(?<=\.\d\d),){_TIMESTAMP}\]?")
_MALFORMED_TIMING = re.compile(r"-?\d++:[\d:.,; ]++[-–—]++ ?>")
_CUE_SETTINGS = re.compile(r"\s+(?:[XY][12]|align|line|position|region|size|vertical|[ADLST]):\S+")
_WEBVTT_BLOCK_START = re.compile(r"(?:WEBVTT|NOTE)(?:\s|$)|(?:STYLE|REGION)$")
_MARKUP = re.compile(
    r"</?(?:[bcisu]|em|strong|ruby|r[bt]c?)(?:\.[^<>\s]*+)?>|</?(?:v|lang|font|span)\b[^<>]*+>|<[\d:.]++>"
    r"|\{(?:\\|[a-z]:)[^{}]*+\}|\{/?[biu]\}",
    re.IGNORECASE,
)
_ESCAPED_SPACE = re.compile(r"\\[Nnh]|\[br\]|<br ?/?>")


def is_match(document: Document) -> bool:
    return _is_webvtt(document) or any(map(_TIMING.match, document.sample_lines[:MAX_HEADER_LINES]))


def read_text(document: Document) -> Iterator[str]:
    if document.sample_lines and not is_match(document):
        raise InputError(
            f"expected a cue timing in the first {MAX_HEADER_LINES} non-blank lines, got"
            f" {format_value(document.sample_lines[0])} as the first: use --format text for plain text"
        )
    is_webvtt = _is_webvtt(document)
    head_lines = document.head.split("\n", _SAMPLE_LINE_COUNT)[:_SAMPLE_LINE_COUNT]
    is_rolling = _is_rolling(_parse_cues(head_lines, is_webvtt))
    return batch_texts(_extract_speech(_parse_cues(document.iter_lines(), is_webvtt), is_rolling), terminator=" ")


def _is_webvtt(document: Document) -> bool:
    return any(line.startswith("WEBVTT") for line in document.sample_lines[:1]) or document.suffix == ".vtt"


def _parse_cues(lines: Iterable[str], is_webvtt: bool) -> Iterator[_Cue]:
    """Yield each cue. Its text extends to the next timing line, without that cue's identifier or WebVTT metadata."""
    start = end = -_MIN_PAUSE_SECONDS  # `start` and `end` are negative before the first timing line.
    texts: list[str] = []
    is_after_blank, is_block_start, is_metadata, has_numbers = True, False, False, False
    for line_number, line in enumerate(lines, 1):
        if not (line := line.lstrip("\ufeff").strip()):
            is_after_blank, is_metadata = True, False
            continue
        if timing := _TIMING.match(line):
            if texts and texts[-1].isdecimal() and (is_block_start or (has_numbers and not is_after_blank)):
                has_numbers = True
                texts.pop()
            elif texts and is_webvtt and is_block_start and not is_after_blank:
                texts.pop()
            yield start, end, texts if start >= 0 else list(filterfalse(is_title, texts))
            start_hours, start_minutes, start_seconds, end_hours, end_minutes, end_seconds = timing.groups(0)
            start = 3600 * int(start_hours) + 60 * int(start_minutes) + int(start_seconds)
            end = 3600 * int(end_hours) + 60 * int(end_minutes) + int(end_seconds)
            inline_text = _CUE_SETTINGS.sub("", line[timing.end() :]).strip() if timing.end() < len(line) else ""
            texts, is_block_start, is_metadata = [inline_text] if inline_text else [], False, False
        elif is_metadata or (is_webvtt and is_after_blank and _WEBVTT_BLOCK_START.match(line)):
            is_block_start, is_metadata = False, True
        elif ">" in line and _MALFORMED_TIMING.match(line):
            raise InputError(
                f"line {line_number}: expected a timing like 00:01,000 --> 00:02,000, got {format_value(line)}"
            )
        else:
            if len(texts) >= _MAX_CUE_LINES:
                yield start, end, texts
                start, texts = end, []
            texts.append(line)
            is_block_start = is_after_blank
        is_after_blank = False
    yield start, end, texts


def _strip_markup(lines: list[str]) -> list[str]:
    text = "\n".join(lines)
    if "<" in text or "{" in text or "\\" in text or "[" in text:
        text = _ESCAPED_SPACE.sub(" ", _MARKUP.sub("", RUBY_ANNOTATION.sub("", text)))
        return list(filter(None, map(str.strip, text.split("\n"))))
    return lines


def _count_repeated_lines(previous_lines: list[str], lines: list[str]) -> int:
    """Return the length of the longest prefix of `lines` that is a suffix of `previous_lines`.

    The last line of a multi-line cue is always new.
    """
    max_count = min(max(len(lines) - 1, 1), len(previous_lines), _MAX_ROLLING_LINES)
    return next((count for count in range(max_count, 0, -1) if lines[:count] == previous_lines[-count:]), 0)


def _is_rolling(cues: Iterable[_Cue]) -> bool:
    """Return True if most multi-line `cues` start with the end of the previous cue, as automatic captions do."""
    cue_lines = filter(None, (_strip_markup(lines) for _, _, lines in cues))
    repeat_flags = [
        _count_repeated_lines(previous_lines, lines) > 0
        for previous_lines, lines in pairwise(cue_lines)
        if len(lines) > 1
    ]
    return 2 * sum(repeat_flags) > len(repeat_flags)


def _extract_speech(cues: Iterable[_Cue], is_rolling: bool) -> Iterator[str]:
    previous_end = 0
    previous_lines: list[str] = []
    for start, end, raw_lines in cues:
        if abs(start - previous_end) >= _MIN_PAUSE_SECONDS:
            yield "\n"
            previous_lines = []
        lines = _strip_markup(raw_lines)
        for line in lines[_count_repeated_lines(previous_lines, lines) :] if is_rolling else lines:
            yield SENTENCE_BREAK + line if line[0] == "-" else line  # A leading dash marks a change of speaker.
        previous_end, previous_lines = end, lines or previous_lines
    yield "\n"

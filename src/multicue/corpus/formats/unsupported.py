"""Rejects text formats that would produce wrong counts if they were read as prose."""

import re
from itertools import pairwise

from multicue.corpus.cleaning import TAG, UNAMBIGUOUS_TAG, strip_html_tags
from multicue.corpus.count_dialects import ARPA_KIND, ARPA_MESSAGE
from multicue.corpus.document import Document
from multicue.corpus.errors import TEXT_FORMAT_HINT, NotProseError
from multicue.corpus.formats import tables
from multicue.corpus.formats.jsonl import JSON_LINES_HINT
from multicue.utils.delimited import DELIMITERS

_SUFFIXES_BY_KIND = {
    "AsciiDoc": ".adoc .asciidoc",
    "BibTeX": ".bib",
    "MediaWiki": ".mediawiki",
    "Pod": ".pod",
    "Textile": ".textile",
    "LaTeX": ".tex",
    "Texinfo": ".texi",
    "SubStation Alpha": ".ass .ssa",
    "timed text": ".lrc .scc .smi",
    "e-mail": ".eml .emlx .mbox .mbx .mht .mhtml",
    "language model": ".arpa",
}
_KIND_BY_SUFFIX = {suffix: kind for kind, suffixes in _SUFFIXES_BY_KIND.items() for suffix in suffixes.split()}
_MAIL_HEADER = r"(?:[\w-]++:.*\n(?:[ \t].*\n)*+)"
# Each pattern is matched at the start of the text.
_PATTERN_BY_KIND = {
    "e-mail": re.compile(
        rf"\s*+(?:From \S+ .*\d\d:\d\d.*\n)?(?={_MAIL_HEADER}*?From:.*@)"
        rf"{_MAIL_HEADER}*?(?:Subject|Date|Message-ID|MIME-Version|Received):",
        re.IGNORECASE,
    ),
    "language model": re.compile(r"(?:.*+\n){0,10}?\\data\\\s++ngram +1 *="),
    "word vectors": re.compile(r"(?:\d+ \d+\n)?(?:\S++(?:[ \t]-?\d++\.\d++(?:e-?\d++)?){3,}+ ?\n){2}"),
    "SubStation Alpha": re.compile(r"\s*+\[Script Info\]"),
    "timed text": re.compile(r"\s*+(?:\{\d++\}\{\d*+\}.*\n){2}|(?:\[\w++:.*\]\n)*(?:\[\d\d:\d\d\.\d{2,3}\].*\n){2}"),
}
_JSON_START = re.compile(
    r"""(?:\s*\[)*+ \s* \{ \s* ["'][^\n]*?["'] \s* :                              # An object, or an array of objects.
      | (?:\s*\[)++ \s* "(?:[^"\\\n]|\\.)*+" \s* (?:,\s*"|\][\s\]]*+(?:[,\[]|\Z))  # An array of strings.""",
    re.VERBOSE,
)
_XML_PROLOG = re.compile(r"\s*<(?:\?xml|!doctype|!--)", re.IGNORECASE)

_WORD = r"[^\s,;]++"
_NGRAM = rf"(?P<ngram>{_WORD}(?: {_WORD}){{0,4}}?|[,;])"
# Google Books n-grams have several numbers after the n-gram.
_COUNT_LAST_PATTERN = re.compile(rf"{_NGRAM}(?: *[\t,;] *| +)(?:[\d.]++[\t,; ])*(?P<count>\d++)(?:\.\d++)?")
# Matches the output of `uniq -c`.
_COUNT_FIRST_PATTERN = re.compile(rf"(?P<count>\d++)(?: *[\t,;] *| +){_NGRAM}(?<![\w\"'”][.!?])")
_RANK_FIRST_PATTERN = re.compile(rf"\d++\t{_NGRAM}\t(?P<count>\d++)")


def check_suffix(document: Document) -> None:
    if (kind := _KIND_BY_SUFFIX.get(document.suffix)) and document.raw_prefix.strip():
        raise _make_unsupported_error(kind)


def check_content(document: Document) -> None:
    if not document.sample_lines:
        return
    if document.suffix == ".json" or _JSON_START.match(document.head):
        raise NotProseError(f"the content is JSON, not JSON Lines: {JSON_LINES_HINT}, {TEXT_FORMAT_HINT}", "JSON")
    for kind, pattern in _PATTERN_BY_KIND.items():
        if pattern.match(document.head):
            raise _make_unsupported_error(kind)
    if _is_xml(document) and not tables.has_text_field(document):
        hint = f"extract its text, use --format html, {TEXT_FORMAT_HINT}"
        raise NotProseError(f"the content is XML or HTML, whose tags would count as words: {hint}", "XML")
    if _is_count_list(document.sample_lines) and not tables.has_text_field(document):
        hint = f"load it with multicue import, build from the source text, {TEXT_FORMAT_HINT}"
        raise NotProseError(f"the content is a list of counts, not running text: {hint}", "list of counts")


def _make_unsupported_error(kind: str) -> NotProseError:
    if kind == ARPA_KIND:
        return NotProseError(f"unsupported format ({kind}): {ARPA_MESSAGE}, {TEXT_FORMAT_HINT}", kind)
    message = f"unsupported format ({kind}), whose syntax would count as words: extract its text, {TEXT_FORMAT_HINT}"
    return NotProseError(message, kind)


def _is_xml(document: Document) -> bool:
    """Return True if `document` starts as XML, or if over 10% of its head is tags that cleaning does not remove."""
    head = document.head
    if document.suffix == ".xml" or _XML_PROLOG.match(head):
        return True
    if "<" not in head or not (UNAMBIGUOUS_TAG.search(head) or "/>" in head):
        return False
    head = strip_html_tags(head)
    return bool(TAG.match(head.lstrip())) or len(TAG.sub("", head)) < 0.9 * len(head)


def _is_count_list(lines: list[str]) -> bool:
    """Return True if 90% of the `lines` after the first are an n-gram and a number that is not an ordinal."""
    if len(lines) < 2:
        return False
    is_delimited = any(delimiter in lines[1] for delimiter in DELIMITERS)
    for pattern in _COUNT_LAST_PATTERN, _COUNT_FIRST_PATTERN, _RANK_FIRST_PATTERN:
        if pattern.fullmatch(lines[1]) or pattern.fullmatch(lines[-1]):
            matches = list(filter(None, map(pattern.fullmatch, lines)))
            counts = [int(match["count"][:18]) for match in matches]
            increment_count = sum(right == left + 1 for left, right in pairwise(counts))
            if len(counts) >= max(0.9 * (len(lines) - 1), 2) and 2 * increment_count < len(counts) - 1:
                if is_delimited or len(counts) >= 20 or max(counts) >= 1000:
                    return True
                # A short list of small numbers may be a recipe ("2 eggs"), so more evidence is required.
                is_descending = len(counts) >= 3 and counts == sorted(counts, reverse=True)
                if pattern is _COUNT_LAST_PATTERN:
                    return is_descending or len(counts) >= 5
                return is_descending and len(counts) >= 5 and len({match["ngram"].count(" ") for match in matches}) == 1
    return False

"""Decoding of a table or word list into lines."""

import re
import unicodedata
from pathlib import Path

lazy import chardet
lazy from bs4.dammit import EncodingDetector

from multicue.errors import ArgumentError, InputError
from multicue.utils.arguments import check_string, format_value
from multicue.utils.paths import StrPath
from multicue.utils.sheets.rows import make_line_error

_BINARY_CHARACTER = re.compile(r"[\x00-\x08\x0e-\x1f\ufffd]")
_LINE_TERMINATOR = re.compile(r"\r\n?|\n")
_NON_ASCII_WORD = re.compile(rb"(?<![A-Za-z])[A-Za-z]*+[\x80-\xff][A-Za-z\x80-\xff]*+")
# Matches English loanwords such as café, naïve and Zoë, which are too small a sample for the encoding detector.
_LOANWORD = re.compile(rb"[A-Za-z]+(?:[\xe9\xeb\xef][A-Za-z]*)+")
# Each group of candidate code pages, keyed by a pattern that the sample must contain for the group to be considered.
_CANDIDATE_CODE_PAGES = {
    rb"": ["cp1252", "cp1250", "cp1254", "cp1257", "cp932", "cp949", "gb18030", "big5"],
    rb"[\xc0-\xff]{2}|[\xa1-\xff]{3}": ["cp1251", "cp1253", "cp1255", "cp1256", "cp874", "koi8-r"],
    rb"[\x82-\x84\x86-\x8b\x8e\x9a\x9e\x9f]": ["cp850", "macroman"],  # These bytes are rare in Windows-1252 text.
}
_ENCODING_HINT = "save the file as UTF-8, or specify its encoding with --encoding"


def read_lines(path: StrPath, encoding: str | None = None, *, has_comments: bool = True) -> list[str]:
    """Return the NFC-normalized lines of `path` without terminators.

    If `has_comments`, comments and Markdown fences become empty lines.
    `encoding` applies to a file that has no byte-order mark and is not UTF-8, so one value serves all the inputs of
    a command. If it is None or UTF-8, such a file must be plausible as Windows-1252.
    """
    legacy_encoding = _check_encoding(encoding)
    try:
        content = Path(path).read_bytes()
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror or error}") from error
    text = _decode_content(path, content, legacy_encoding)
    if match := _BINARY_CHARACTER.search(text):
        cause = f"expected plain text, found the character U+{ord(match[0]):04X}: {_ENCODING_HINT}"
        raise make_line_error(path, _count_lines(text[: match.start()]), cause)
    text = unicodedata.normalize("NFC", text.replace("\ufeff", ""))  # Concatenated files have inner byte-order marks.
    return ["" if has_comments and line.startswith(("# ", "```")) else line for line in _LINE_TERMINATOR.split(text)]


def _check_encoding(encoding: str | None) -> str | None:
    """Validate `encoding`, and return None if it is None or UTF-8."""
    if encoding is None:
        return None
    check_string("encoding", encoding)
    try:
        is_utf8 = "é".encode(encoding, "replace").endswith("é".encode())
    except LookupError, ValueError:
        raise ArgumentError(f"encoding must be a text codec such as cp1251, not {format_value(encoding)}") from None
    return None if is_utf8 else encoding


def _decode_content(path: StrPath, content: bytes, legacy_encoding: str | None) -> str:
    content, bom_encoding = EncodingDetector.strip_byte_order_mark(content)
    # Invalid bytes become U+FFFD. UTF-16 without a byte-order mark is often valid UTF-8, but has control characters.
    if bom_encoding is None and not _BINARY_CHARACTER.search(text := content.decode(errors="replace")):
        return text
    has_utf8_text = not content.decode(errors="ignore").isascii()
    encoding = bom_encoding or legacy_encoding or ("utf-8" if has_utf8_text else "cp1252")
    try:
        text = content.decode(encoding)
    except UnicodeDecodeError as error:
        line_number = _count_lines(content[: error.start].decode(encoding, "replace"))
        cause = f"byte 0x{content[error.start]:02x} is not valid {encoding}: {_ENCODING_HINT}"
        raise make_line_error(path, line_number, cause) from error
    is_fallback = encoding == "cp1252" and legacy_encoding is None
    if is_fallback and not _BINARY_CHARACTER.search(text) and not _is_plausible_windows_1252(content):
        line_number = _count_lines(content.decode("ascii", "replace").partition("\ufffd")[0])
        cause = f"the text is not UTF-8 and is implausible as Windows-1252: {_ENCODING_HINT}, such as cp1250 or cp1251"
        raise make_line_error(path, line_number, cause)
    return text


def _is_plausible_windows_1252(content: bytes) -> bool:
    """Return True if Windows-1252 gives the most probable decoding. Almost any byte sequence is valid in it."""
    # Only distinct non-ASCII words are evidence: English headers and entries would dominate the statistics.
    words = dict.fromkeys(_NON_ASCII_WORD.findall(content))
    if all(map(_LOANWORD.fullmatch, words)):
        return True
    sample = b" ".join(words)
    if sample.isupper():  # The detector's language models are trained on mostly lower-case text.
        sample = sample.decode("latin-1").lower().encode("latin-1")
    code_pages = [
        name for pattern, names in _CANDIDATE_CODE_PAGES.items() if re.search(pattern, sample) for name in names
    ]
    results = chardet.detect_all(sample, ignore_threshold=True, include_encodings=code_pages)
    best_encodings = [result["encoding"] for result in results if result["confidence"] >= results[0]["confidence"]]
    return all(sample.decode(name or "cp1252", "replace") == sample.decode("cp1252") for name in best_encodings)


def _count_lines(text: str) -> int:
    return len(_LINE_TERMINATOR.findall(text)) + 1

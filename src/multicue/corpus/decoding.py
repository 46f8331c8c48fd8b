"""Converts a byte stream to valid UTF-8 with LF newlines, and rejects binary content."""

import codecs
import io
import re
from collections.abc import Iterator

from multicue.corpus._newlines import normalize_newlines
from multicue.corpus.errors import NotProseError, format_error_context
from multicue.corpus.streams import read_chunks
from multicue.errors import InputError
from multicue.storage.container import MAGIC

BINARY_KIND = "binary"

# Maps each magic number to (kind, description).
_SIGNATURES = {
    b"%PDF-": ("PDF", "a PDF file: convert it to plain text"),
    b"%!PS": ("PostScript", "a PostScript file: convert it to plain text"),
    b"{\\rtf": ("Office document", "an RTF file: convert it to plain text"),
    b"PK\x03\x04": ("archive", "a zip archive or an Office document: extract it, or save it as plain text"),
    MAGIC: ("multicue file", "a multicue index or model"),
}
_ENCODING_BY_BOMS = {
    (codecs.BOM_UTF8,): "utf-8",
    (codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE): "utf-32",  # Tested first: BOM_UTF16_LE is a prefix of BOM_UTF32_LE.
    (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE): "utf-16",
}
_CONTROL_CHAR = re.compile(r"[\x00-\x08\x0e-\x19]")
_SURROGATE = re.compile(r"[\ud800-\udfff]")
_ENCODING_HINT = "if the file is text, set --encoding (such as cp1252 or utf-16)"


def transcode_to_utf8(stream: io.BufferedReader, encoding: str) -> Iterator[bytes]:
    """Yield `stream` as valid UTF-8, in chunks with arbitrary boundaries. A byte-order mark overrides `encoding`."""
    prefix = stream.peek()
    for signature, (kind, description) in _SIGNATURES.items():
        if prefix.startswith(signature):
            raise NotProseError(f"expected text, got {description}", kind)
    encoding = next((name for boms, name in _ENCODING_BY_BOMS.items() if prefix.startswith(boms)), encoding)
    try:
        text = prefix.decode(encoding, "replace")
        if len(_CONTROL_CHAR.findall(text)) > max(2, len(text) // 20):
            raise NotProseError(f"the content is binary, or not {encoding}: {_ENCODING_HINT}", BINARY_KIND)
        if codecs.lookup(encoding).name == "utf-8":
            yield from _validate_utf8(read_chunks(stream))
        else:
            yield from map(str.encode, codecs.iterdecode(read_chunks(stream), encoding))
    except UnicodeError as error:
        detail = f"near {format_error_context(error)}" if isinstance(error, UnicodeDecodeError) else error
        raise InputError(f"the content is not {encoding} ({detail}): {_ENCODING_HINT}") from error


def _validate_utf8(chunks: Iterator[bytes]) -> Iterator[bytes]:
    decode = codecs.getincrementaldecoder("utf-8")().decode
    for chunk in chunks:
        decode(chunk)
        yield chunk
    decode(b"", True)


def normalize_chunk_newlines(chunks: Iterator[bytes]) -> Iterator[bytes]:
    """Apply `normalize_newlines` to `chunks`, including the newline sequences that span a chunk boundary."""
    pending_bytes = b""  # Up to two trailing CRs, which an LF in the next chunk may complete.
    for chunk in chunks:
        chunk, pending_bytes = pending_bytes + chunk, b""
        if b"\r" in chunk:
            end = len(chunk) - chunk.endswith(b"\r") - chunk.endswith(b"\r\r")
            chunk, pending_bytes = normalize_newlines(chunk[:end]), chunk[end:]
        yield chunk
    yield normalize_newlines(pending_bytes)


def encode_replacing_surrogates(text: str) -> bytes:
    """Encode `text` as UTF-8, with a space for each lone surrogate, such as the JSON escape of a truncated emoji."""
    try:
        return text.encode()
    except UnicodeEncodeError:
        return _SURROGATE.sub(" ", text).encode()

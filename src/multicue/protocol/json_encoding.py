"""Encodes responses as compact JSON, with msgspec."""

import json
import re
from typing import Any

import msgspec

lazy from multicue.search._suggestions import Suggestions

# JSON allows these characters unescaped, but a terminal interprets DEL and the C1 controls, and some readers split
# lines at U+2028 and U+2029.
_UNSAFE_CHARACTER = re.compile("[\x7f-\x9f\u2028\u2029]")
DECIMALS = 4
_encode = msgspec.json.Encoder().encode


class SuggestionRecord(msgspec.Struct, omit_defaults=True, gc=False):
    word: str
    score: float
    confidence: float | None = None


def encode_json(value: Any) -> bytes:
    """Return `value` as one line of UTF-8 JSON, with control characters and lone surrogates escaped."""
    try:
        json_bytes = _encode(value)
    except UnicodeEncodeError:  # msgspec rejects a lone surrogate, which a request can contain as an escape.
        return json.dumps(msgspec.to_builtins(value), separators=(",", ":")).encode()
    if json_bytes.isascii() and 0x7F not in json_bytes:
        return json_bytes
    return _UNSAFE_CHARACTER.sub(lambda match: f"\\u{ord(match[0]):04x}", json_bytes.decode()).encode()


def serialize_suggestions(suggestions: Suggestions, details: list[dict[str, Any]] | None = None) -> list[Any]:
    """Return a record for each suggestion, rounded to DECIMALS and extended by the matching item of `details`."""
    records = suggestions.to_records(SuggestionRecord, DECIMALS)
    if details is None:
        return records
    return [msgspec.to_builtins(record) | detail for record, detail in zip(records, details, strict=True)]


def encode_response(
    suggestions: Suggestions, details: list[dict[str, Any]] | None = None, request_id: str | float | None = None
) -> bytes:
    """Return `suggestions` as one JSON response, terminated by a line feed."""
    response: dict[str, Any] = {} if request_id is None else {"id": request_id}
    response["suggestions"] = serialize_suggestions(suggestions, details)
    response["unknown"] = suggestions.unknown
    if (reading := suggestions.reading) is not None:
        response["corrected"] = reading.corrected
        response["reading"] = {
            "summary": str(reading),
            "cues": reading.cues,
            "description": reading.description,
            "relation": reading.relation,
            "constraints": [constraint._asdict() for constraint in reading.constraints],
            "clauses": [clause._asdict() for clause in reading.clauses],
        }
    return encode_json(response) + b"\n"

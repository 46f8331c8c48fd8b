"""JSON Lines: one object per line."""

import json
import re
from collections.abc import Iterator
from typing import Any

from multicue.corpus.chunking import batch_texts
from multicue.corpus.decoding import encode_replacing_surrogates
from multicue.corpus.document import Document
from multicue.corpus.records import (
    FIELDS_HINT,
    convert_to_text,
    get_field_keys,
    has_prose,
    join_fields,
    normalize_field_name,
    require_fields,
)
from multicue.errors import InputError

JSON_LINES_HINT = "write one JSON object per line (jq -c '.[]' converts an array)"

_JSON_LINE = re.compile(r'\s*\{[ \t]*(?:"[^\n]*(?:\}[ \t]*\n|\Z)|\}[ \t]*\n)')
_MAX_LINES_WITHOUT_FIELD = 1000  # The file is rejected if no selected field occurs within this many lines.
_MAX_TRACKED_FIELDS = 1000


def is_match(document: Document) -> bool:
    head = document.head
    if document.suffix in (".jsonl", ".ndjson") or _JSON_LINE.match(head):
        return True
    return "{" in head and 2 * head.count('\n{"') > head.count("\n")


def read_text(document: Document) -> Iterator[bytes]:
    return map(encode_replacing_surrogates, batch_texts(_read_paragraphs(document)))


def parse_records(document: Document) -> Iterator[tuple[int, dict[str, Any]]]:
    """Yield the line number and the object of each non-blank line."""
    parse_json = json.JSONDecoder(strict=False).decode
    for line_number, line in enumerate(document.iter_lines(), 1):
        if line := line.strip("\ufeff \t"):
            try:
                record = parse_json(line)
            except (ValueError, RecursionError) as error:
                cause = getattr(error, "msg", error)
                raise InputError(f"line {line_number} is not valid JSON ({cause}): {JSON_LINES_HINT}") from error
            if not isinstance(record, dict):
                raise InputError(f"line {line_number} must be a JSON object, not {type(record).__name__}")
            yield line_number, record


def _read_paragraphs(document: Document) -> Iterator[str]:
    """Yield one paragraph per record. Each selected field must occur in at least one record."""
    target_keys = get_field_keys(document.options.fields)
    seen_names: dict[str, None] = {}
    selected_names: list[str] = []  # The spellings of the selected fields, in the order of `target_keys`.
    error_message = None
    for line_number, record in parse_records(document):
        if not record.keys() <= seen_names.keys():
            seen_names |= {
                name: None
                for name in record
                if len(seen_names) < _MAX_TRACKED_FIELDS or normalize_field_name(name) in target_keys
            }
            selected_names = [name for key in target_keys for name in seen_names if normalize_field_name(name) == key]
        if not selected_names and line_number > _MAX_LINES_WITHOUT_FIELD:
            break
        text = join_fields([convert_to_text(record.get(name), name, "line", line_number) for name in selected_names])
        if not document.options.fields and not text.strip() and record.keys().isdisjoint(selected_names):
            error_message = error_message or _describe_unselected_prose(record, line_number)
        if error_message and selected_names:
            raise InputError(error_message)
        yield text
    if seen_names:
        require_fields(document, seen_names)


def _describe_unselected_prose(record: dict[str, Any], line_number: int) -> str | None:
    """Return an error message if `record`, which lacks the default field, has prose in another field."""
    for name, value in record.items():
        if isinstance(value, str) and has_prose(value):
            return f"line {line_number} has no field 'text', but has prose in field {name[:40]!r}: {FIELDS_HINT}"
    return None

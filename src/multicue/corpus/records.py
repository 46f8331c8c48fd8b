"""Field selection and paragraph construction for JSON Lines, CSV, TSV and Parquet."""

import re
from collections.abc import Iterable, Sequence

from multicue.corpus._newlines import HYPHENATION_MARKER, HYPHENS
from multicue.corpus.cleaning import UNAMBIGUOUS_TAG, strip_all_tags
from multicue.corpus.decoding import encode_replacing_surrogates
from multicue.corpus.dehyphenation import Dehyphenator
from multicue.corpus.document import Document
from multicue.corpus.errors import TEXT_FORMAT_HINT, NotProseError
from multicue.corpus.layout import BLANK_LINE, HEAD_SIZE, detect_layout
from multicue.errors import InputError
from multicue.text.characters import SENTENCE_BREAK

FIELDS_HINT = "select the text fields with --fields"

_MAX_REPORTED_FIELDS = 20
# Matches 5 words, or 12 characters of an unspaced script.
_PROSE = re.compile(r'(?: [^\s\d",:;]++,?+){5}|[^\x00-\u0dff]{12}')
_NEWLINE_BEFORE_LOWERCASE = re.compile(r"\n(?=[ \t]*[^\W\d_A-ZÀ-ÞΑ-ΩА-Я])")
_LINE_FINAL_HYPHEN = re.compile(rf"([{HYPHENS}])[ \t]*\n[ \t]*")


def has_prose(text: str) -> bool:
    return bool(_PROSE.search(text))


def normalize_field_name(name: str) -> str:
    """Return the lookup key of `name`, which ignores case and surrounding whitespace."""
    return name.strip("\ufeff \t").casefold()


def get_field_keys(fields: Sequence[str]) -> list[str]:
    return list(dict.fromkeys(map(normalize_field_name, fields))) or ["text"]


def describe_missing_field(fields: Sequence[str], available_names: Iterable[str]) -> str | None:
    """Return an error message if one of `fields` is not in `available_names`, else None."""
    names = list(available_names)
    available_keys = set(map(normalize_field_name, names))
    if missing_keys := [key for key in get_field_keys(fields) if key not in available_keys]:
        name_list = ", ".join(repr(name[:40]) for name in names[:_MAX_REPORTED_FIELDS])
        name_list += ", ..." * (len(names) > _MAX_REPORTED_FIELDS)
        return f"the file has no field {missing_keys[0]!r}, only {name_list or 'empty records'}: {FIELDS_HINT}"
    return None


def require_fields(document: Document, available_names: Iterable[str]) -> None:
    """Raise if a selected field is missing: InputError if the records contain prose, else NotProseError."""
    if message := describe_missing_field(document.options.fields, available_names):
        message = f"{message}, {TEXT_FORMAT_HINT}"
        if document.suffix == ".json" and len(document.sample_lines) == 1 and not document.options.fields:
            raise NotProseError(message, "JSON")
        if document.options.fields or document.suffix == ".jsonl" or has_prose(document.head):
            raise InputError(message)
        raise NotProseError(message, "data with no text field")


def convert_to_text(value: object, field_name: str, record_label: str, record_number: int) -> str:
    """Return the text of `value`, which must be a string, a number, a list of those, or None."""
    if isinstance(value, str):
        return value
    items = [item for item in (value if isinstance(value, list) else [value]) if item is not None]
    for item in items:
        if type(item) not in (str, int, float):
            raise InputError(
                f"{record_label} {record_number}: field {field_name!r} must be text, "
                f"not {type(item).__name__}: {FIELDS_HINT}"
            )
    # A list of single words is a tokenized text. Any other list contains sentences or paragraphs.
    texts = list(map(str, items))
    return (SENTENCE_BREAK if any(" " in text for text in texts) else " ").join(texts)


def join_fields(texts: list[str]) -> str:
    """Return the field values `texts` as one line, with SENTENCE_BREAK between fields."""
    paragraph = SENTENCE_BREAK.join(texts)
    if "\n" not in paragraph and "<" not in paragraph:
        return paragraph
    return SENTENCE_BREAK.join(map(_flatten_field, texts))


def _flatten_field(text: str) -> str:
    """Strip HTML, and replace each newline with SENTENCE_BREAK unless `text` is wrapped or lowercase follows."""
    if UNAMBIGUOUS_TAG.search(text):
        text = strip_all_tags(text)
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    head = text[:HEAD_SIZE]
    text = BLANK_LINE.sub(SENTENCE_BREAK, text)
    if _NEWLINE_BEFORE_LOWERCASE.search(text):
        marked_text = encode_replacing_surrogates(_LINE_FINAL_HYPHEN.sub(rf"\1{HYPHENATION_MARKER.decode()}", text))
        text = Dehyphenator(marked_text[:HEAD_SIZE]).dehyphenate_text(marked_text).decode()
        text = text.replace("\n", " ") if detect_layout(head) == "wrapped" else _NEWLINE_BEFORE_LOWERCASE.sub(" ", text)
    return text.replace("\n", SENTENCE_BREAK)

"""WikiExtractor output, as <doc> elements or as JSON. The title and each line of an article are paragraphs."""

import re
from collections.abc import Iterator

from multicue.corpus.chunking import batch_texts
from multicue.corpus.cleaning import strip_all_tags, unescape_entities
from multicue.corpus.decoding import encode_replacing_surrogates
from multicue.corpus.document import Document
from multicue.corpus.formats import vertical
from multicue.corpus.formats.jsonl import parse_records
from multicue.corpus.records import FIELDS_HINT, convert_to_text
from multicue.errors import InputError
from multicue.text.characters import SENTENCE_BREAK

_FIRST_ARTICLE = re.compile(
    r'\s*(?:<doc id="[^\n]*title="|\{"id": ?"?\d+"?,(?: ?"revid": ?"?\d*"?,)? ?"url":[^\n]*?"title":)'
)
_DOC_TAG = re.compile(r'<doc id=[^\n]{0,2000}?">')  # A title may contain unescaped quotes and angle brackets.
# Matches MediaWiki behavior switches, such as __NOTOC__, and WikiExtractor's placeholders for formulas and code.
_PLACEHOLDERS = [re.compile(r"__[A-Z_]{3,30}__"), re.compile(r"formula_\d+"), re.compile(r"codice_\d+")]


def is_match(document: Document) -> bool:
    if not (match := _FIRST_ARTICLE.match(document.head)):
        return False
    if "<doc" in match[0]:
        return not vertical.is_match(document)  # Sketch Engine uses the same tag.
    return "wiki" in match[0] and not document.options.fields  # Other JSON Lines files have the same keys.


def read_text(document: Document) -> Iterator[bytes]:
    is_json = document.head.lstrip().startswith("{")
    for block in batch_texts(_read_articles(document)) if is_json else document.iter_blocks():
        text = strip_all_tags(unescape_entities(_DOC_TAG.sub("\n", block)))  # Recent versions escape residual tags.
        for placeholder in _PLACEHOLDERS if "_" in text else ():
            text = placeholder.sub(SENTENCE_BREAK, text)
        yield encode_replacing_surrogates(text)


def _read_articles(document: Document) -> Iterator[str]:
    for line_number, record in parse_records(document):
        if "text" not in record:
            raise InputError(f"line {line_number} has no field 'text', only {list(record)}: {FIELDS_HINT}")
        title, text = (convert_to_text(record.get(name), name, "line", line_number) for name in ("title", "text"))
        if text.partition("\n")[0] != title:  # Older versions repeat the title as the first line.
            yield title
        yield text

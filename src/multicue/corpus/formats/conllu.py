"""CoNLL-U, the format of Universal Dependencies, and CoNLL-U Plus, whose first line declares its columns.

Each line is a word, and a blank line ends a sentence.
"""

import re
from collections.abc import Iterable, Iterator
from itertools import count

from multicue.corpus.chunking import batch_texts, split_lines
from multicue.corpus.document import Document
from multicue.corpus.formats.titles import count_title_lines, iter_body_blocks
from multicue.corpus.formats.tokens import join_tokens
from multicue.errors import InputError
from multicue.text.characters import APOSTROPHES, get_unspaced_weight
from multicue.utils.arguments import format_value

_FIRST_WORD = re.compile(r"1(?:-\d+)?(?:\t[^\t\n]+){9}")
_ROW = re.compile(r"#|\d+(?:[-.]\d+)?\t")
_COLUMNS_DECLARATION = re.compile(r"^\ufeff?# *global\.columns *=(.*)", re.MULTILINE)
_NEW_PARAGRAPH = re.compile(r"^\ufeff?# *new(?:par|doc)\b", re.MULTILINE)
_RANGE_OR_EMPTY_NODE_ID = re.compile(r"(\d{1,9})([-.])(\d{1,9})")


def is_match(document: Document) -> bool:
    lines = document.sample_lines[_count_title_lines(document) :]
    if lines and _COLUMNS_DECLARATION.match(lines[0]):
        return True
    first_word = next((line for line in lines if line[0] != "#"), "")
    return bool(_FIRST_WORD.fullmatch(first_word)) and document.suffix not in (".csv", ".tsv", ".json")


def read_text(document: Document) -> Iterator[str]:
    blocks = iter_body_blocks(document, _count_title_lines(document))
    lines = split_lines(block.replace("\ufeff", "") for block in blocks)  # Concatenated files repeat the BOM.
    use_lemmas = document.options.column == "lemma"
    if _COLUMNS_DECLARATION.search(document.head):
        lines = _reorder_columns(lines, use_lemmas)
    separator = "" if _NEW_PARAGRAPH.search(document.head) else "\n"  # Without markers, each sentence is a paragraph.
    return batch_texts(_parse_sentences(lines, use_lemmas, separator), terminator="")


def _count_title_lines(document: Document) -> int:
    return count_title_lines(document.sample_lines, _ROW.match)


def _reorder_columns(lines: Iterable[str], use_lemmas: bool) -> Iterator[str]:
    """Convert the word lines of CoNLL-U Plus to the columns ID, FORM, LEMMA and MISC."""
    names: list[str] = []
    default_ids = count(1)
    for line_number, line in enumerate(lines, 1):
        cells = line.rstrip().split("\t")
        if declaration := _COLUMNS_DECLARATION.match(line):
            names, required_name = declaration[1].split(), "LEMMA" if use_lemmas else "FORM"
            if required_name not in names:
                raise InputError(f"line {line_number}: global.columns must include {required_name}, not only {names}")
        elif names and line.strip() and not (cells[0].startswith("#") and len(cells) == 1):
            if len(cells) < len(names):
                raise InputError(f"line {line_number}: expected {len(names)} tab-separated columns, got {len(cells)}")
            row = dict(zip(names, cells, strict=False))
            word_id = row.get("ID") or str(next(default_ids))
            line = "\t".join([word_id, *(row.get(name, "_") for name in ("FORM", "LEMMA", "MISC"))])
        yield line


def _parse_sentences(lines: Iterable[str], use_lemmas: bool, separator: str) -> Iterator[str]:
    """Yield each sentence as surface forms ("du"), or if `use_lemmas` as lemmas of syntactic words ("de le")."""
    tokens: list[str] = []
    range_end = 0  # Last word id of the multiword token that was appended most recently.
    is_attached = False  # True if the previous token has SpaceAfter=No.
    for line_number, line in enumerate(lines, 1):
        cells = line.split("\t", 3)
        if len(cells) == 4 and cells[0].isdecimal():
            if range_end:
                if len(cells[0]) < 10 and int(cells[0]) <= range_end:
                    continue
                range_end = 0
        elif not (line := line.strip(" \t")) or line[0] == "#":
            if tokens:
                yield join_tokens(tokens) + separator
                tokens, range_end, is_attached = [], 0, False
            if _NEW_PARAGRAPH.match(line):
                yield "\n"
            continue
        elif len(cells) < 4 or not (word_id := _RANGE_OR_EMPTY_NODE_ID.fullmatch(cells[0])):
            raise InputError(
                f"line {line_number} is not CoNLL-U: expected tab-separated ID, FORM, LEMMA and tags, "
                f"got {format_value(line)}"
            )
        elif word_id[2] == "." or use_lemmas:
            continue
        else:
            range_end = int(word_id[3])
        if use_lemmas:
            tokens.append(cells[1] if cells[2] == "_" else cells[2])
            continue
        if is_attached and _is_word_char(cells[1][:1]) and _is_word_char(tokens[-1][-1:]):
            tokens[-1] += cells[1]
        else:
            tokens.append(cells[1])
        is_attached = "SpaceAfter=No" in cells[3]
    yield join_tokens(tokens) + "\n"


def _is_word_char(char: str) -> bool:
    """Return False for punctuation and for unspaced scripts, whose tokens remain separate despite SpaceAfter=No."""
    return not get_unspaced_weight(char) if char.isalnum() else char in APOSTROPHES

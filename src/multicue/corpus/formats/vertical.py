"""Vertical text, as in CWB, Sketch Engine and TreeTagger: one token per line, with optional columns and tag lines."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from multicue.corpus.chunking import batch_texts, split_lines
from multicue.corpus.document import Document
from multicue.corpus.formats import tables
from multicue.corpus.formats.titles import count_title_lines, iter_body_blocks
from multicue.corpus.formats.tokens import join_tokens
from multicue.corpus.layout import BLANK_LINE
from multicue.errors import InputError
from multicue.text._tokenizer import MAX_PARAGRAPH_WORDS
from multicue.text.characters import HARD_TERMINATORS, TERMINATORS
from multicue.utils.arguments import format_value
from multicue.utils.delimited import CsvError, parse_csv_rows, unquote_cell

_STRUCTURE_LINE = re.compile(r"<[/?!]?([\w.:-]+)(?:\s[^\t]*|/)?>|-(DOCSTART)-.*|# [^\t]*")
_SENTENCE_TAGS = ("s", "sentence", "seg")
_PARAGRAPH_TAGS = ("p", "paragraph", "head", "u", "text", "doc", "document", "article", "DOCSTART")
_SENTENCE_TERMINATORS = frozenset(TERMINATORS + HARD_TERMINATORS)
_BOUNDARY_LINE = re.compile(rf'"?(?:</?s>|[{TERMINATORS}{HARD_TERMINATORS},])"?(?:[\s,;]|$)')
_HEADER = re.compile(r"(?:word|token|form)(?:\t(?:lemma|\w*pos|tag)\b.*)", re.IGNORECASE)
_MISSING_LEMMAS = ("", "_", "<unknown>", "@card@", "@ord@", "[number]", "__UNDEF__")
_POS_SUFFIX = re.compile(r"-[a-z]$")  # Matches the suffix of Sketch Engine's lempos attribute, such as tea-n.


class _LemmaColumn(NamedTuple):
    column_index: int
    has_pos_suffix: bool

    def get_lemma(self, cells: list[str]) -> str:
        """Return the first of the |-separated lemmas in `cells`, or the form if the lemma is missing."""
        lemma = cells[self.column_index] if self.column_index < len(cells) else ""
        lemma = _POS_SUFFIX.sub("", lemma) if self.has_pos_suffix else lemma
        return cells[0] if lemma in _MISSING_LEMMAS else lemma.strip("|").partition("|")[0]


class _Dialect:
    """The delimiter, title and columns of a file, inferred from its sample lines."""

    def __init__(self, document: Document) -> None:
        lines = document.sample_lines
        self.source_delimiter = _detect_delimiter(lines)
        self.is_canonical = self.source_delimiter in ("\t", None) and not any(" \t" in line for line in lines)
        lines = list(map(self.normalize_line, lines))
        # CoNLL shared-task files separate columns with spaces.
        self.separator = "\t" if self.source_delimiter else None
        column_counts = Counter(len(line.split(self.separator)) for line in lines if _is_token_line(line))
        self.column_count = max(column_counts, key=lambda count: (column_counts[count], -count), default=1)
        # In a file of one column, a title cannot be distinguished from a token that contains spaces.
        self.title_count = count_title_lines(lines, self._is_body_line) if self.column_count > 1 else 0
        self.lines = list(filter(None, lines[self.title_count :]))
        self.rows = [line.split(self.separator) for line in self.lines if _is_token_line(line)]
        id_count = sum(len(row) > 1 and row[0].isdecimal() for row in self.rows)
        self.has_id_column = id_count > 0.9 * len(self.rows)

    def normalize_line(self, line: str) -> str:
        """Return `line` with tab delimiters, and without quoting or padding."""
        delimiter = self.source_delimiter or "\t"
        cells = [unquote_cell(cell.strip()) for cell in line.split(delimiter)]
        if delimiter != "\t" and '"' in line:
            with suppress(CsvError):  # For an unquoted `"` token, the plain split is correct.
                cells = next(parse_csv_rows([line], delimiter))
        return "\t".join(cells).rstrip()

    def _is_body_line(self, line: str) -> bool:
        cells = line.split(self.separator)
        if not _is_token_line(line):
            return bool(line)
        return len(cells) > 1 if self.separator and self.column_count > 1 else len(cells) == self.column_count


def is_match(document: Document) -> bool:
    """Return True if the rows have equal column counts and, unlike in a word list, some mark a sentence boundary."""
    if document.options.fields or not any(map(_BOUNDARY_LINE.match, document.sample_lines)):
        return False
    dialect = _Dialect(document)
    rows = dialect.rows
    if dialect.source_delimiter in (",", ";") and tables.has_text_field(document):
        return False
    has_punctuation = any(row[0] in _SENTENCE_TERMINATORS or row[0] == "," for row in rows)
    if not (has_punctuation or "<s>" in dialect.lines or "</s>" in dialect.lines):
        return False
    word_count = sum(" " not in row[0] and "</" not in row[0] and any(map(str.isalpha, row[0])) for row in rows)
    complete_rows = [row for row in rows if len(row) == dialect.column_count]
    if word_count < max(len(rows) / 2, 2) or len(complete_rows) < 0.8 * len(rows):
        return False
    # Space-separated columns differ from verse with equally long lines by having a column of tags.
    tag_columns = list(zip(*complete_rows, strict=True))[1:]
    return bool(dialect.separator) or not tag_columns or any(map(_is_tag_column, tag_columns))


def read_text(document: Document) -> Iterator[str]:
    return batch_texts(_read_sentences(document), terminator="")


def _is_token_line(line: str) -> bool:
    return bool(line) and not _STRUCTURE_LINE.fullmatch(line)


def _is_tag_column(cells: tuple[str, ...]) -> bool:
    return "".join(cells).isupper() or 2 * len(set(cells)) <= len(cells)


def _detect_delimiter(lines: list[str]) -> str | None:
    if any("\t" in line for line in lines):
        return "\t"
    token_lines = list(filter(_is_token_line, lines))
    for delimiter in ";,":
        if 2 * sum(delimiter in line[1:-1] and f"{delimiter} " not in line for line in token_lines) > len(token_lines):
            return delimiter
    return None


def _find_lemma_column(rows: list[list[str]]) -> _LemmaColumn:
    """Return the first column that mostly shares a prefix with the form, preferring one that is not a copy of it."""
    match_counts = Counter(
        index
        for row in rows
        if row[0].isalpha()
        for index, cell in enumerate(row[1:], 1)
        if cell.strip("|")[:2].lower() == row[0][:2].lower()
    )
    word_count = sum(row[0].isalpha() for row in rows)
    candidates = [index for index, count in sorted(match_counts.items()) if 2 * count >= word_count]
    if not candidates:
        raise InputError("column is 'lemma', but the file has no lemma column: use --column form")
    complete_rows = [row for row in rows if len(row) > candidates[-1]]
    distinct_columns = (i for i in candidates if any(row[i].lower() != row[0].lower() for row in complete_rows))
    index = next(distinct_columns, candidates[0])
    suffix_count = sum(bool(_POS_SUFFIX.search(row[index])) for row in complete_rows)
    return _LemmaColumn(index, 2 * suffix_count > len(complete_rows))


def _has_blank_line_separators(head: str) -> bool:
    """Return True if blank lines follow most sentences, and not only paragraphs."""
    return 2 * len(BLANK_LINE.findall(head.strip())) > head.count("\n.") + head.count('\n"."')


def _read_sentences(document: Document) -> Iterator[str]:
    """Yield the sentences of `document`. Without markers, each ends at a terminator and is its own paragraph."""
    dialect = _Dialect(document)
    separator, is_canonical, has_id_column = dialect.separator, dialect.is_canonical, dialect.has_id_column
    rows = [row[1:] for row in dialect.rows if len(row) > 1] if has_id_column else dialect.rows
    lemma_column = _find_lemma_column(rows) if rows and document.options.column == "lemma" else None
    tags = {match[1] or match[2] for match in map(_STRUCTURE_LINE.fullmatch, dialect.lines) if match}
    has_sentence_markers = not tags.isdisjoint(_SENTENCE_TAGS) or _has_blank_line_separators(document.head)
    terminator = "\n" if tags.isdisjoint(_PARAGRAPH_TAGS) else ""
    header = dialect.lines[0] if rows and _HEADER.fullmatch(dialect.lines[0]) else None
    if dialect.column_count == 1:
        separator = "\t"  # A token may contain spaces.
    tokens: list[str] = []
    for line in split_lines(iter_body_blocks(document, dialect.title_count)):
        line = line.lstrip("\ufeff ").rstrip()
        if not is_canonical or '"' in line:
            line = dialect.normalize_line(line)
        structure_match = _STRUCTURE_LINE.fullmatch(line.lstrip()) if line[:1] in "<-#\t" else None
        if line and not structure_match and line != header:
            cells = line.split(separator)
            if separator is None and len(cells) > dialect.column_count:
                raise InputError(
                    f"expected {dialect.column_count} space-separated columns, got {len(cells)} in {format_value(line)}"
                )
            if has_id_column and len(cells) > 1:
                del cells[0]
            tokens.append(lemma_column.get_lemma(cells) if lemma_column else cells[0])
            if (has_sentence_markers or cells[0] not in _SENTENCE_TERMINATORS) and len(tokens) < MAX_PARAGRAPH_WORDS:
                continue
        tag = structure_match[1] or structure_match[2] if structure_match else "s"
        if tokens and (tag in _SENTENCE_TAGS or tag in _PARAGRAPH_TAGS):
            yield join_tokens(tokens) + terminator
            tokens = []
        if tag in _PARAGRAPH_TAGS:
            yield "\n"
    yield join_tokens(tokens) + "\n"

"""The registry of readers, and format detection.

A format is a module in this package, an entry in `_READERS` and a value of `Format`. The module defines
`read_text(document)`, which yields str or UTF-8 chunks in which a newline ends only a paragraph. It may define
`is_match(document)`, which inspects the head of the file. A library that only one format needs is imported lazily.
"""

from collections.abc import Callable, Iterator
from typing import Literal, NamedTuple, get_args

from multicue.corpus.document import Document, ReadOptions
from multicue.corpus.errors import NotProseError
from multicue.corpus.formats import (
    conllu,
    html,
    jsonl,
    leipzig,
    markdown,
    parquet,
    rst,
    subtitles,
    tables,
    tagged,
    text,
    unsupported,
    vertical,
    wikiextractor,
)
from multicue.errors import ArgumentError

type Format = Literal[
    "auto",
    "conllu",
    "csv",
    "html",
    "jsonl",
    "leipzig",
    "markdown",
    "parquet",
    "rst",
    "subtitles",
    "tagged",
    "text",
    "tsv",
    "vertical",
    "wikiextractor",
]
FORMATS = get_args(Format.__value__)

_RECORDS_LAYOUT = "records"  # The layout of the formats that have fields.
_TOKENS_LAYOUT = "tokens"  # The layout of the formats that have lemmas.


class Reader(NamedTuple):
    format: Format
    read_text: Callable[[Document], Iterator[str | bytes]]
    layout: str | None  # Reported in the build summary. None if the layout is detected per file.
    suffixes: str = ""  # Space-separated suffixes that select this reader without content detection.
    is_match: Callable[[Document], bool] | None = None
    libraries: tuple[str, ...] = ()  # Distributions whose versions affect the extracted text.


# Readers are listed in detection order: if no suffix selects a reader, the first whose `is_match` returns True is used.
_READERS = (
    Reader("parquet", parquet.read_text, _RECORDS_LAYOUT, ".parquet", parquet.is_match),
    Reader("wikiextractor", wikiextractor.read_text, "lines", "", wikiextractor.is_match),
    Reader("jsonl", jsonl.read_text, _RECORDS_LAYOUT, "", jsonl.is_match),
    Reader("conllu", conllu.read_text, _TOKENS_LAYOUT, ".conllu .conllup", conllu.is_match),
    Reader("subtitles", subtitles.read_text, "cues", ".srt .vtt .sbv", subtitles.is_match),
    Reader("vertical", vertical.read_text, _TOKENS_LAYOUT, ".vrt .vert", vertical.is_match),
    Reader("html", html.read_text, "blocks", ".html .htm .xhtml .xht", html.is_match, ("selectolax",)),
    Reader(
        "markdown",
        markdown.read_text,
        "blocks",
        ".md .markdown .mdx .qmd .rmd",
        markdown.is_match,
        ("pyromark", "selectolax"),
    ),
    Reader("rst", rst.read_text, "blocks", ".rst .rest", rst.is_match, ("docutils",)),
    Reader("leipzig", leipzig.read_text, "lines", "", leipzig.is_match),
    Reader("tagged", tagged.read_text, None, "", tagged.is_match),
    Reader("tsv", tables.read_tsv, _RECORDS_LAYOUT, "", tables.is_tsv),
    Reader("csv", tables.read_csv, _RECORDS_LAYOUT, "", tables.is_csv),
    Reader("text", text.read_text, None),
)
_READER_BY_FORMAT: dict[str, Reader] = {reader.format: reader for reader in _READERS}
_READER_BY_SUFFIX = {suffix: reader for reader in _READERS for suffix in reader.suffixes.split()}

TEXT_SUFFIXES = {".txt", ".text", ".csv", ".tsv", ".jsonl", ".ndjson", *_READER_BY_SUFFIX}


def check_options(options: ReadOptions, has_texts: bool) -> None:
    reader = _READER_BY_FORMAT.get(options.format)
    if reader and options.fields and reader.layout != _RECORDS_LAYOUT:
        raise ArgumentError(f"fields requires format jsonl, csv, tsv or parquet, not {reader.format!r}")
    if options.column == "lemma" and (has_texts or (reader and reader.layout != _TOKENS_LAYOUT)):
        actual = "texts" if has_texts else repr(options.format)
        raise ArgumentError(f"column 'lemma' requires format conllu or vertical, not {actual}")


def select_reader(document: Document) -> Reader:
    options = document.options
    reader = _READER_BY_FORMAT.get(options.format) or _READER_BY_SUFFIX.get(document.suffix) or _detect_reader(document)
    if options.column == "lemma" and reader.layout != _TOKENS_LAYOUT:
        raise NotProseError(f"column 'lemma' requires format conllu or vertical, not {reader.format!r}", "no lemmas")
    return reader


def _detect_reader(document: Document) -> Reader:
    unsupported.check_suffix(document)
    if html.has_html_prefix(document):  # Must precede the first access to `head`, which fixes the encoding.
        html.apply_declared_encoding(document)
    matching_readers = (reader for reader in _READERS if reader.is_match and reader.is_match(document))
    reader = next(matching_readers, _READER_BY_FORMAT["text"])
    if reader.format in ("text", "leipzig", "tsv", "csv"):  # Unsupported content can resemble these formats.
        unsupported.check_content(document)
    return reader

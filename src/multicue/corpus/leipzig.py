"""Downloads of the Leipzig Corpora Collection: tab-separated tables without a header or quoting."""

import io
import re
from collections.abc import Callable, Iterator
from pathlib import Path, PurePath
from typing import NamedTuple

from multicue.corpus.compression import get_uncompressed_name
from multicue.corpus.document import Document, ReadOptions
from multicue.corpus.errors import annotate_read_errors
from multicue.corpus.files import find_files
from multicue.corpus.records import has_prose
from multicue.corpus.streams import MissingTableError, is_tar, iter_tar_members, open_stream
from multicue.errors import InputError
from multicue.utils.arguments import format_value
from multicue.utils.paths import StrPath

_SENTENCES_SUFFIX = "-sentences.txt"
_TABLE_NAME = re.compile(
    r"(.*)-(?:(?:sentences|sentences_tagged|words|words_pos_base|co_[ns]|sim_w_co|inv_w|inv_so|sources|meta)\.txt"
    r"|import\.sql)"
)
_ID_COLUMN = re.compile(r'"?\d[\d.]*+"? *[\t,;]')


class _RowSchema(NamedTuple):
    pattern: str  # A regex with one capture group for each column that is returned.
    description: str


_WORD_ID = r"([0-9]{1,8}) *\t *"
_COUNT = r"([0-9]{1,13})(?:\.0)?"
_PAIR_SCHEMA = _RowSchema(
    rf"{_WORD_ID}{_WORD_ID}{_COUNT} *\t *([0-9]{{1,12}}(?:\.[0-9]*)?(?:[eE][-+]?0?[0-9])?) *(?:\t.*)?",
    "two words' numbers, a count and a significance",
)
_SCHEMAS = {
    # Older files have an extra column before the frequency.
    "-words.txt": _RowSchema(rf"{_WORD_ID}([^\t]*?) *\t(?:[^\t]*\t)? *{_COUNT}", "a number, a word and its frequency"),
    "-co_s.txt": _PAIR_SCHEMA,
    "-co_n.txt": _PAIR_SCHEMA,
    "-inv_w.txt": _RowSchema(rf"{_WORD_ID}([0-9]{{1,9}}) *(?:\t.*)?", "a word id and a sentence id"),
    _SENTENCES_SUFFIX: _RowSchema(r"([^\t]*)\t(.*)", "a sentence id and a sentence"),
}


def exclude_auxiliary_tables(paths: list[Path], encoding: str) -> list[Path]:
    """Return `paths` without the auxiliary tables of each download whose sentences are in `paths`."""
    sentence_paths = {get_table_path(path, _SENTENCES_SUFFIX) for path in paths if _has_suffix(path, _SENTENCES_SUFFIX)}

    def is_excluded(path: Path) -> bool:
        if _has_suffix(path, _SENTENCES_SUFFIX) or get_table_path(path, _SENTENCES_SUFFIX) not in sentence_paths:
            return False
        with annotate_read_errors(path):
            if not path.is_file():  # Sampling would consume a pipe.
                return False
            with open_stream(path) as (stream, _):
                return _is_auxiliary_table(path, stream, encoding)

    return [path for path in paths if not is_excluded(path)]


def _is_auxiliary_table(path: PurePath, stream: io.BufferedReader, encoding: str) -> bool:
    """Return True if both the name `path` and the first lines of `stream` are those of an auxiliary table."""
    if not _TABLE_NAME.fullmatch(get_uncompressed_name(path).name):
        return False
    if _has_suffix(path, ".sql"):
        return True
    try:
        lines = Document(stream, ReadOptions(encoding=encoding), path).sample_lines
    except InputError:  # The caller reports the file when it reads or skips it.
        return False
    is_tagged_copy = _has_suffix(path, "_tagged.txt")
    rows = [line for line in lines if _ID_COLUMN.match(line) and (is_tagged_copy or not has_prose(line))]
    return len(rows) >= 0.8 * len(lines)


def iter_sentence_members(
    archive: io.BufferedReader, encoding: str, report_skipped: Callable[[str], object]
) -> Iterator[io.BufferedReader]:
    """Yield each sentence table in `archive`. Then call `report_skipped` with each non-table member's path."""
    skipped_names = []

    def record_member(path: PurePath, stream: io.BufferedReader) -> None:
        if not _is_auxiliary_table(path, stream, encoding):
            skipped_names.append(str(path))

    yield from _select_members(archive, _SENTENCES_SUFFIX, record_member)
    for name in skipped_names:
        report_skipped(name)


def _select_members(
    archive: io.BufferedReader,
    suffix: str,
    handle_mismatch: Callable[[PurePath, io.BufferedReader], None] | None = None,
) -> Iterator[io.BufferedReader]:
    """Yield the members of `archive` whose names end with `suffix`. Raise MissingTableError if there is none."""
    has_match = False
    for path, stream in iter_tar_members(archive):
        if path.name.endswith(suffix):
            has_match = True
            yield stream
        elif handle_mismatch:
            handle_mismatch(path, stream)
    if not has_match:
        message = f"the tar archive has no *{suffix}: extract it, unless it is a Leipzig download"
        raise MissingTableError(message, "archive")


def _has_suffix(path: PurePath, suffix: str) -> bool:
    return get_uncompressed_name(path).name.endswith(suffix)


def get_table_path(path: Path, suffix: str) -> Path | None:
    """Return the path of the table `suffix` in the download that contains `path`, or None if `path` is no table."""
    match = _TABLE_NAME.fullmatch(get_uncompressed_name(path).name)
    return path.with_name(match[1] + suffix) if match else None


def read_leipzig_rows(download: StrPath, suffix: str) -> Iterator[tuple[str, ...]]:
    """Yield the rows of the table `suffix`, such as "-words.txt". `download` is a directory, a tar.gz or any table."""
    path = _find_table(Path(download), suffix)
    with annotate_read_errors(path), open_stream(path) as (stream, _):
        if not is_tar(stream) and not _has_suffix(path, suffix):
            raise InputError(
                f"the file is not a Leipzig download: expected its directory or its tar.gz, got {path.name!r}"
            )
        for index, table in enumerate(_select_members(stream, suffix) if is_tar(stream) else [stream]):
            if index:
                raise InputError(
                    f"the archive contains several *{suffix} tables (expected 1, got {index + 1} or more): extract it"
                    " and pass one download"
                )
            yield from _parse_rows(Document(table, ReadOptions(), path).iter_lines(), suffix)


def _parse_rows(lines: Iterator[str], suffix: str) -> Iterator[tuple[str, ...]]:
    pattern, description = _SCHEMAS[suffix]
    match_row = re.compile(pattern).fullmatch
    for line_number, line in enumerate(lines, 1):
        if row := match_row(line := line.strip("\ufeff \t")):
            yield row.groups()
        elif line and suffix != _SENTENCES_SUFFIX:  # A sentence may contain an unescaped newline.
            raise InputError(
                f"line {line_number} of *{suffix} must be {description}, tab-separated, not {format_value(line)}"
            )


def _find_table(download: Path, suffix: str) -> Path:
    files = find_files([download])
    if download.is_dir():
        matches = [file.path for file in files if _has_suffix(file.path, suffix)]
    elif table_path := get_table_path(download, suffix):
        with annotate_read_errors(download.parent):
            matches = [
                path for path in download.parent.iterdir() if get_uncompressed_name(path).name == table_path.name
            ]
    else:
        return download
    if len(matches) != 1:
        error_type = InputError if matches else MissingTableError
        raise error_type(f"cannot read {download}: expected one *{suffix} in a Leipzig download, found {len(matches)}")
    return matches[0]

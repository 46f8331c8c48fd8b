"""Parquet, read in batches of rows. Only the selected columns are loaded."""

from collections.abc import Iterator
from typing import Any

from multicue.corpus.chunking import batch_texts
from multicue.corpus.document import Document, SeekableFile
from multicue.corpus.errors import make_corruption_error
from multicue.corpus.limits import get_max_item_count, make_length_error
from multicue.corpus.records import (
    convert_to_text,
    describe_missing_field,
    get_field_keys,
    join_fields,
    normalize_field_name,
)
from multicue.errors import InputError, MissingExtraError

_BATCH_BYTES = 1 << 20
_MAX_BATCH_ROWS = 1024  # Dictionary encoding stores a repeated value once, so the stored size underestimates a batch.


def is_match(document: Document) -> bool:
    return document.raw_prefix.startswith(b"PAR1\x15")  # The magic number and the first byte of a page header.


def read_text(document: Document) -> Iterator[str]:
    try:
        import pyarrow
        import pyarrow.parquet
    except ImportError:
        raise MissingExtraError("parquet") from None
    if document.seekable_file is None:
        raise InputError("format 'parquet' requires a seekable file, not compressed or piped input")
    try:
        with (
            document.seekable_file.path.open("rb") as file,
            pyarrow.parquet.ParquetFile(
                file, buffer_size=_BATCH_BYTES, pre_buffer=False, page_checksum_verification=True
            ) as table,
        ):
            yield from batch_texts(_read_paragraphs(table, document, document.seekable_file))
    except (pyarrow.ArrowException, OSError, UnicodeDecodeError) as error:
        raise make_corruption_error(error) from error


def _read_paragraphs(table: Any, document: Document, file: SeekableFile) -> Iterator[str]:
    fields, names = document.options.fields, table.schema_arrow.names
    if message := describe_missing_field(fields, names):
        raise InputError(message)
    names = [name for key in get_field_keys(fields) for name in names if normalize_field_name(name) == key]
    file_size, row_number, max_length = file.path.stat().st_size, 0, get_max_item_count(document.options.memory)
    for group_index in range(table.num_row_groups):
        metadata = table.metadata.row_group(group_index)
        batch_size = min(_BATCH_BYTES * metadata.num_rows // max(metadata.total_byte_size, 1) + 1, _MAX_BATCH_ROWS)
        for batch in table.iter_batches(batch_size, [group_index], names, use_threads=False):
            for values in zip(*(batch[name].to_pylist() for name in names), strict=True):
                row_number += 1
                texts = [
                    convert_to_text(value, name, "row", row_number) for value, name in zip(values, names, strict=True)
                ]
                if (length := sum(map(len, texts))) > max_length:
                    raise make_length_error("a row", length)
                yield join_fields(texts)
            estimated_offset = file_size * row_number // max(table.metadata.num_rows, row_number, 1)
            file.counter.byte_count = max(file.counter.byte_count, estimated_offset)

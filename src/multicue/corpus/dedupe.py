"""Removes duplicate paragraphs. Their digests are stored on disk, so that memory use is bounded."""

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing
from hashlib import blake2b
from pathlib import Path
from tempfile import TemporaryDirectory

from multicue.errors import OutputError

# The single transaction is never committed, so pages are written only when the 32 MB page cache overflows.
_SETUP_SQL = """
    PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA cache_size = -32768;
    CREATE TABLE digests (digest BLOB PRIMARY KEY) WITHOUT ROWID;
"""


def remove_duplicates(blocks: Iterable[bytes], spill_dir: Path) -> Iterator[tuple[bytes, int]]:
    """Yield each block without duplicate paragraphs, and the number removed. Surrounding whitespace is ignored."""
    try:
        with (
            TemporaryDirectory(prefix=".dedupe-", dir=spill_dir) as directory,
            closing(sqlite3.connect(Path(directory, "digests"), check_same_thread=False)) as database,
        ):
            execute = database.executescript(_SETUP_SQL).execute
            for block in blocks:
                lines = block.replace("\ufeff".encode(), b" ").split(b"\n")
                paragraphs = list(filter(None, map(bytes.strip, lines)))
                unique_paragraphs = [
                    paragraph
                    for paragraph in paragraphs
                    if execute("INSERT OR IGNORE INTO digests VALUES (?)", (_compute_digest(paragraph),)).rowcount
                ]
                yield b"\n".join([*unique_paragraphs, b""]), len(paragraphs) - len(unique_paragraphs)
    except (OSError, sqlite3.Error) as error:
        raise OutputError(f"cannot write the paragraph digests for dedupe in {spill_dir}: {error}") from error


def _compute_digest(paragraph: bytes) -> bytes:
    return blake2b(paragraph, digest_size=16).digest()

"""Plain text, with one paragraph per line or hard-wrapped. It is processed as UTF-8 bytes."""

from collections.abc import Iterator

from multicue.corpus.chunking import ParagraphSplitter
from multicue.corpus.document import Document
from multicue.corpus.layout import unwrap_blocks


def read_text(document: Document) -> Iterator[bytes]:
    if document.layout == "lines":
        return document.iter_utf8()
    return unwrap_blocks(ParagraphSplitter().split_chunks(document.iter_utf8()), document.head_utf8)

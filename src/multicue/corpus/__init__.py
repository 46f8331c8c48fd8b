"""Converts files, directories, pipes and strings to UTF-8 blocks with one paragraph per line.

    files -> streams, compression -> decoding -> document -> formats/ -> gutenberg -> chunking -> cleaning -> dedupe

`Corpus` runs this pipeline. `multicue.corpus.formats` documents the interface of a reader.
"""

from multicue.corpus.corpus import Corpus, ReadReport, Source
from multicue.corpus.document import COLUMNS, Column
from multicue.corpus.formats import FORMATS, Format
from multicue.corpus.layout import LAYOUTS, Layout
from multicue.corpus.leipzig import read_leipzig_rows

__all__ = [
    "COLUMNS",
    "FORMATS",
    "LAYOUTS",
    "Column",
    "Corpus",
    "Format",
    "Layout",
    "ReadReport",
    "Source",
    "read_leipzig_rows",
]

"""A reverse dictionary over the user's own terms and definitions."""

import os
from collections.abc import Iterable, Mapping
from typing import Unpack

from multicue.api.file import FileFinder
from multicue.errors import ArgumentTypeError
from multicue.search.glossary_engine import GlossaryEngine
from multicue.search.glossary_resources import GlossaryResources
from multicue.storage.glossary import KIND
from multicue.utils.arguments import check_string, check_strings, get_thread_count
from multicue.utils.atomic import Output
from multicue.utils.paths import StrPath
from multicue.utils.progress import Progress, ignore_progress
lazy from multicue.indexing.glossary_table import Columns, read_pairs, read_table
lazy from multicue.indexing.glossary_writer import write_glossary
lazy from multicue.indexing.output_kinds import GLOSSARY
lazy from multicue.lexicon.term_lookup import Query
lazy from multicue.search.options import FindOptions
lazy from multicue.search.rankers.glossary import select_definition
lazy from multicue.storage.dictionary import Definition


class Glossary(FileFinder):
    """Suggests only the glossary's terms, in their original spelling. A query may use any English words."""

    kind = KIND
    resources_type, engine_type = GlossaryResources, GlossaryEngine

    def define(self, words: Iterable[str], cues: Query = (), **options: Unpack[FindOptions]) -> list[Definition | None]:
        """Return the definition that gave each term its score for `cues`, or None where there is none."""
        engine = self.get_engine(options)
        (reading, _), resources = engine.parse(cues), engine.resources
        assert isinstance(resources, GlossaryResources)
        word_ids = map(resources.lookup.get_id, check_strings("words", words))
        return [select_definition(resources, reading, word_id) if word_id >= 0 else None for word_id in word_ids]


def build_glossary(
    table: StrPath | Iterable[tuple[str, str]] | Mapping[str, str | list[str]],
    out: StrPath,
    *,
    term_column: str | None = None,
    definition_column: str | None = None,
    encoding: str | None = None,
    threads: int | None = None,
    force: bool = False,
    progress: Progress = ignore_progress,
) -> Glossary:
    """Build the glossary `out` from a CSV, TSV, JSON Lines or Parquet file, or from (term, definition) pairs.

    A term may have several rows. Without `force`, `out` replaces only a glossary.

    >>> rows = [("Falcon", "The service that sends invoices."), ("Otter", "The tool that resets passwords.")]
    >>> build_glossary(rows, out="services.model").find("I forgot my login")[0].word
    'Otter'
    """
    for name, value in (("term_column", term_column), ("definition_column", definition_column), ("encoding", encoding)):
        if value is not None:
            check_string(name, value)
    threads = get_thread_count(threads)
    if isinstance(table, str | os.PathLike):
        output = Output(out, GLOSSARY, inputs=[table], force=force)
        rows = read_table(table, Columns(term_column, definition_column), encoding)
    elif isinstance(table, Iterable) and not isinstance(table, bytes):
        output = Output(out, GLOSSARY, force=force)
        rows = read_pairs(table)
    else:
        raise ArgumentTypeError(f"table must be a path or (term, definition) pairs, not {type(table).__name__}")
    write_glossary(rows, output, threads, progress)
    return Glossary(out)

"""The public functions that write an index and open it. multicue.indexing implements them."""

import os
from collections.abc import Iterable, Sequence

from multicue.api.index import Index
from multicue.corpus import Column, Format, Layout
from multicue.errors import ArgumentError
from multicue.indexing.settings import CorpusSettings, CountSettings, JobSettings, Pruning, VocabularySettings
from multicue.storage.resources import RESOURCES
from multicue.text.characters import Tokens
from multicue.utils.paths import StrPath
from multicue.utils.progress import Progress, ignore_progress
lazy from multicue.indexing.builder import IndexBuilder
lazy from multicue.indexing.leipzig import import_download
lazy from multicue.indexing.merger import merge_indexes


def build(
    paths: StrPath | Iterable[StrPath] = (),
    out: StrPath | None = None,
    *,
    texts: Iterable[str] | None = None,
    min_count: int | None = None,
    min_pair_count: int | None = None,
    order: int = 3,
    resources: Iterable[str] = RESOURCES,
    window: int = 4,
    store_text: bool = False,
    tokens: Tokens = "words",
    keep_case: bool = False,
    language: str | None = None,
    phrases: StrPath | Iterable[str] = (),
    inflections: StrPath = "auto",
    format: Format = "auto",
    fields: Sequence[str] = (),
    column: Column = "form",
    layout: Layout = "auto",
    encoding: str = "utf-8",
    include: Sequence[str] = (),
    exclude: Sequence[str] = (),
    dedupe: bool = False,
    memory: int | str = "2G",
    threads: int | None = None,
    spill_dir: StrPath | None = None,
    scheduler: str | None = None,
    force: bool = False,
    progress: Progress = ignore_progress,
) -> Index:
    """Count the text of `paths` (files and directories) or of `texts` into the index `out`, and open it.

    The same text and settings give the same bytes for any `memory`, `threads` and `scheduler`. Without `force`,
    `out` replaces only an index that `build` wrote. With `store_text`, the index contains the whole text, for
    `Index.find_examples`. docs/reference/building.md describes each option.

    >>> index = build(texts=["Dark coffee beans.", "Dark coffee, green tea."], out="drinks.index")
    >>> index.count("dark coffee")
    2
    """
    if out is None:
        raise ArgumentError("out must be the path of the index to write, not None")
    IndexBuilder(
        CorpusSettings(paths, texts, format, fields, column, layout, encoding, include, exclude, dedupe),
        VocabularySettings(tokens, keep_case, language, phrases, inflections),
        CountSettings(resources, order, window, store_text),
        Pruning(min_count, min_pair_count),
        JobSettings(out, force, memory, spill_dir, threads, scheduler, progress),
    ).build_index()
    return Index(out)


def merge(
    paths: Iterable[StrPath],
    out: StrPath,
    *,
    min_count: int = 1,
    min_pair_count: int = 1,
    inflections: StrPath | None = None,
    encoding: str | None = None,
    memory: int | str = "2G",
    threads: int | None = None,
    spill_dir: StrPath | None = None,
    force: bool = False,
    progress: Progress = ignore_progress,
) -> Index:
    """Sum indexes that were built with `min_count` and `min_pair_count` 1, prune the sum, and open it.

    `inflections` is required if the inputs differ in it, or read it from a file. Without `force`, `out` replaces only
    a merged index.

    >>> paths = [build(texts=[f"{kind} coffee"], out=f"{kind}.index").path for kind in ("dark", "iced")]
    >>> merge(paths, "both.index").count("coffee")
    2
    """
    paths = [paths] if isinstance(paths, str | os.PathLike) else list(paths)
    job = JobSettings(out, force, memory, spill_dir, threads, progress=progress)
    merge_indexes(paths, inflections, encoding, Pruning(min_count, min_pair_count), job)
    return Index(out)


def import_leipzig(
    download: StrPath,
    out: StrPath,
    *,
    language: str | None = None,
    inflections: StrPath = "auto",
    encoding: str | None = None,
    memory: int | str = "2G",
    spill_dir: StrPath | None = None,
    force: bool = False,
) -> Index:
    """Import the `-words`, `-co_s` and `-co_n` tables from a directory or a tar.gz, and open the index.

    Case is preserved, because significances cannot be summed. Without `force`, `out` replaces only an imported index.

    >>> index = import_leipzig("ind_news_2020_1M.tar.gz", "id.index", language="id")  # doctest: +SKIP
    >>> index.find(["hitam", "minum", "biji"], method="leipzig")  # doctest: +SKIP
    """
    import_download(download, language, inflections, encoding, JobSettings(out, force, memory, spill_dir))
    return Index(out)

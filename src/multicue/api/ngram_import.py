"""The public function that makes an index from n-gram counts. multicue.indexing implements it."""

from collections.abc import Iterable, Sequence

from multicue.api.index import Index
from multicue.corpus.count_files import CountFileSettings
from multicue.indexing.settings import JobSettings, Pruning, VocabularySettings
from multicue.storage.resources import MAX_ORDER
from multicue.text.characters import Tokens
from multicue.utils.paths import StrPath
from multicue.utils.progress import Progress, ignore_progress
lazy from multicue.indexing.ngram_importer import NgramImporter


def import_ngrams(
    paths: StrPath | Iterable[StrPath],
    out: StrPath,
    *,
    min_count: int = 1,
    min_pair_count: int = 1,
    order: int = MAX_ORDER,
    resources: Iterable[str] | None = None,
    tokens: Tokens = "technical",
    keep_case: bool = False,
    language: str | None = None,
    inflections: StrPath = "auto",
    encoding: str = "utf-8",
    include: Sequence[str] = (),
    exclude: Sequence[str] = (),
    memory: int | str = "2G",
    threads: int | None = None,
    spill_dir: StrPath | None = None,
    force: bool = False,
    progress: Progress = ignore_progress,
) -> Index:
    r"""Sum the n-gram counts in `paths` (files and directories) into the index `out`, and open it.

    The files are in the layout of Web 1T or Google Books, or have words and a count on each line. `resources` defaults
    to all that the n-grams support. The result has the same bytes for any `memory` and `threads`. Without `force`,
    `out` replaces only an imported index. docs/reference/ngram-import.md describes each option.

    >>> from pathlib import Path
    >>> _ = Path("counts.txt").write_text("dark coffee\t40\nDark coffee\t2\ndark night\t7\n")
    >>> import_ngrams("counts.txt", "counts.index").ngrams("dark *")
    [('dark coffee', 42), ('dark night', 7)]
    """
    NgramImporter(
        CountFileSettings(paths, encoding, include, exclude),
        VocabularySettings(tokens, keep_case, language, (), inflections),
        resources,
        order,
        Pruning(min_count, min_pair_count),
        JobSettings(out, force, memory, spill_dir, threads, progress=progress),
    ).import_files()
    return Index(out)

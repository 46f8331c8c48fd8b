"""The parameters of `build`, `merge` and `import_leipzig`, grouped by the stage that reads them."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple, Self

from multicue.corpus import Column, Layout
from multicue.text.characters import Tokens
from multicue.utils.arguments import check_integer
from multicue.utils.paths import StrPath
from multicue.utils.progress import Progress, ignore_progress

MAX_COUNT = 2**56  # The exclusive upper bound of a packed count field.


class CorpusSettings(NamedTuple):
    """The settings for reading the corpus. The fields are keyword arguments of `Corpus`."""

    paths: StrPath | Iterable[StrPath]
    texts: Iterable[str] | None
    format: str
    fields: Sequence[str]
    column: Column
    layout: Layout
    encoding: str
    include: Sequence[str]
    exclude: Sequence[str]
    dedupe: bool


class VocabularySettings(NamedTuple):
    """The settings for tokenisation and inflection linking."""

    tokens: Tokens
    keep_case: bool
    language: str | None
    phrases: StrPath | Iterable[str]
    inflections: StrPath


class CountSettings(NamedTuple):
    """The settings that select the count tables. `store_text` also stores the text for concordances."""

    resources: Iterable[str]
    order: int
    window: int
    store_text: bool = False


class Pruning(NamedTuple):
    """Minimum counts of a word, and of a pair or n-gram. None selects the default for the corpus size."""

    min_count: int | None
    min_pair_count: int | None

    def check_ranges(self) -> Self:
        """Return the thresholds as Python integers, or raise ArgumentError."""
        min_count, min_pair_count = (
            None if value is None else check_integer(name, value, 1, MAX_COUNT)
            for name, value in self._asdict().items()
        )
        return self._replace(min_count=min_count, min_pair_count=min_pair_count)

    def apply_defaults(self, corpus_word_count: int) -> tuple[int, int]:
        """Return `min_count` and `min_pair_count`. Small corpora are not pruned, because their counts are sparse."""
        if corpus_word_count < 2_000_000:
            return self.min_count or 1, self.min_pair_count or 1
        if corpus_word_count < 10_000_000:
            return self.min_count or 3, self.min_pair_count or 1
        return self.min_count or 5, self.min_pair_count or 2


class JobSettings(NamedTuple):
    """The output path and the computing resources. None of them affects the bytes of the index."""

    out: StrPath
    force: bool
    memory: int | str
    spill_dir: StrPath | None
    threads: int | None = 1
    scheduler: str | None = None
    progress: Progress = ignore_progress

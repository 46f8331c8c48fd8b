"""The interface that an index, a model and an ensemble share."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Self, Unpack

from multicue.errors import ArgumentTypeError
from multicue.utils.arguments import get_thread_count
lazy from multicue.lexicon.term_lookup import Query
lazy from multicue.query.reading import Reading
lazy from multicue.search._suggestions import Suggestions
lazy from multicue.search.explanation import Explanation
lazy from multicue.search.options import FindOptions
lazy from multicue.storage.dictionary import Definition
lazy from multicue.utils.parallel import open_thread_pool

MAX_K = 2**32  # Exceeds the size of any vocabulary.
MAX_BATCH_SIZE = 128  # Maximum number of queries between two acquisitions of the GIL.


class Finder(ABC):
    """Abstract base class of the query interfaces. Instances are thread-safe and fork-safe."""

    language: str

    @abstractmethod
    def find(self, cues: Query = (), k: int = 10, **options: Unpack[FindOptions]) -> Suggestions:
        """Return the `k` words that best fit `cues`, best first."""

    @abstractmethod
    def find_many(
        self, queries: Iterable[Query], k: int = 10, *, threads: int | None = 1, **options: Unpack[FindOptions]
    ) -> list[Suggestions]:
        """Answer each query as `find` does, but with an empty list where no cue is known."""

    @abstractmethod
    def read(self, cues: Query, **options: Unpack[FindOptions]) -> Reading:
        """Return how `find` would parse a query, without running it."""

    @abstractmethod
    def define(self, words: Iterable[str], cues: Query = (), **options: Unpack[FindOptions]) -> list[Definition | None]:
        """Return the definition of each word that best fits `cues`, or None where there is none."""

    @abstractmethod
    def explain(self, cues: Query, word: str, **options: Unpack[FindOptions]) -> Explanation:
        """Return what each cue contributes to the score of `word`."""

    @abstractmethod
    def __contains__(self, word: object) -> bool: ...

    @abstractmethod
    def did_you_mean(self, cue: str, most: int = 3) -> list[str]:
        """Return known words that `cue` may be a misspelling of."""

    @abstractmethod
    def close(self) -> None:
        """Unmap the file. Queries in progress complete normally. Exiting a `with` block calls this method.

        >>> import multicue
        >>> with multicue.load() as model:
        ...     suggestions = model.find(["bee", "sweet"])
        """

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


def check_queries(queries: Iterable[Query]) -> list[Query]:
    if isinstance(queries, str | bytes | Mapping) or not isinstance(queries, Iterable):
        raise ArgumentTypeError(f"queries must be a list of queries, not {type(queries).__name__}")
    return list(queries)


def map_batches[Result](function: Callable[[slice], Result], count: int, threads: int | None) -> Sequence[Result]:
    """Call `function` on slices that partition `range(count)`, using up to `threads` threads."""
    threads = get_thread_count(threads)
    batch_size = max(min(MAX_BATCH_SIZE, count // (4 * threads)), 1)
    batches = [slice(start, start + batch_size) for start in range(0, count, batch_size)]
    if threads == 1 or len(batches) < 2:
        return list(map(function, batches))
    with open_thread_pool(threads) as pool:
        return list(pool.map(function, batches))

from collections.abc import Callable, Sequence, Set

from multicue._core import Searcher
from multicue.lexicon.term_lookup import Query, TermLookup
from multicue.search._suggestions import Suggestions

class FastPath:
    def __init__(
        self,
        searcher: Searcher,
        lookup: TermLookup,
        people_mask: bytes | None,
        get_withheld_ids: Callable[[Sequence[int]], Set[int]],
    ) -> None: ...
    def find(self, query: Query, k: int) -> Suggestions | None: ...
    def find_many(self, queries: list[Query], k: int) -> list[Suggestions | None]: ...
    def accepts(self, query: Query) -> bool: ...

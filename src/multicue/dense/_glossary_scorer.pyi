from collections.abc import Buffer, Sequence

from multicue._core import Searcher
from multicue.storage.container import Container

class GlossaryScorer:
    def __init__(self, container: Container, english_searcher: Searcher, english_ids: Sequence[int]) -> None: ...
    def find_nearest_terms(self, searcher: Searcher, embedding: Buffer, k: int) -> list[int]: ...
    def score_terms(
        self, embedding: Buffer, cues: Sequence[tuple[int, int, float]], term_ids: Sequence[int]
    ) -> dict[int, float]: ...
    def explain_term(
        self, embedding: Buffer, cues: Sequence[tuple[int, int, float]], term_id: int
    ) -> tuple[int, list[float], float, float]: ...

"""Selects the one ranker that scores a query's meaning."""

from collections.abc import Sequence
from typing import Protocol

from multicue.query.reading import Reading
from multicue.search.context import Hit, SearchContext
from multicue.search.explanation import Explanation
from multicue.search.glossary_reading import GlossaryReading
lazy from multicue.search.rankers import description, frequency, glossary, relation, rows


class Ranker(Protocol):
    def rank(self, context: SearchContext, reading: Reading, k: int, extra_ids: Sequence[int] = ()) -> list[Hit]: ...

    def explain(self, context: SearchContext, reading: Reading, word_id: int) -> Explanation: ...


def select_ranker(reading: Reading) -> Ranker:
    if not reading.has_meaning:
        return frequency
    if isinstance(reading, GlossaryReading):
        return glossary
    return relation if reading.subjects else description if reading.description else rows

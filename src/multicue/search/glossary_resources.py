"""The resources of a memory-mapped glossary file."""

from array import array
from collections.abc import Iterator, Sequence
from functools import cached_property

from multicue._core import StoredRows
from multicue.errors import ArgumentError
from multicue.search.glossary_text import TermSettings
from multicue.search.resources import ModelResources, Ranking
from multicue.storage.arrays import Array
from multicue.storage.dictionary import Definition
from multicue.storage.glossary import GlossaryVocabulary
lazy from multicue.dense._encoder import Encoder
lazy from multicue.methods import Method
lazy from multicue.search.glossary_retriever import GlossaryRetriever

# With every rule set to 0, RowSearcher applies only the filters.
_RULES = dict.fromkeys(("count_hits", "deeper", "depth", "drop_cues", "late_stoplist", "min_hits", "stoplist"), 0)


class GlossaryResources(ModelResources):
    vocabulary: GlossaryVocabulary
    vocabulary_type, settings_type = GlossaryVocabulary, TermSettings

    @cached_property
    def glossary_retriever(self) -> GlossaryRetriever:
        return GlossaryRetriever(self.container)

    @property
    def encoder(self) -> Encoder:
        return self.glossary_retriever.encoder

    def get_definitions(self, word_id: int, offensive: bool) -> Sequence[Definition]:
        """The content policy does not apply to the user's own terms and definitions."""
        return self.vocabulary.get_definitions(word_id)

    def find_form_ids(self, word: str) -> Iterator[int]:
        """Yield only the id of `word`, since terms that differ in case or spelling are distinct."""
        yield self.lookup.get_id(word)

    def get_ranking(self, method: Method | str | None) -> Ranking:
        if method is not None:
            raise ArgumentError(
                f"method applies to an index, and {self.container.name} is a glossary: it must be None, not {method!r}"
            )
        return self._empty_ranking

    @cached_property
    def _empty_ranking(self) -> Ranking:
        size = self.vocabulary.size
        starts, scales = array("Q", [0]) * (size + 1), array("f", [0]) * size
        return Ranking(StoredRows(self.vocabulary, Array.from_bytes(b""), starts, scales, scales, None), _RULES, ())

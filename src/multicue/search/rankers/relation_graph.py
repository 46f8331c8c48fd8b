"""The dictionary's synonyms and antonyms, as a weighted graph over word ids."""

from typing import NamedTuple

from multicue.query.reading import RelationName
from multicue.search.resources import ModelResources

type Edge = tuple[int, float]  # The fields are (target word id, strength from 0 to 1).

EXPANDED_EDGE_COUNT = 6  # Number of a word's strongest edges that paths traverse.
STRENGTH_DECAY = 0.25  # The edge at rank n has the strength 1 / (1 + STRENGTH_DECAY * n).


class RelationGraph(NamedTuple):
    resources: ModelResources
    offensive: bool

    def get_edges(self, word_id: int, relation: RelationName) -> list[Edge]:
        related_ids = self.resources.get_related_ids(word_id, relation, self.offensive)
        return [(related_id, 1 / (1 + STRENGTH_DECAY * rank)) for rank, related_id in enumerate(related_ids)]

    def get_paths(self, word_id: int, first_relation: RelationName, second_relation: RelationName) -> list[Edge]:
        """Return (end id, product of strengths) for each path of a `first_relation` and a `second_relation` edge."""
        return [
            (end_id, first_strength * second_strength)
            for middle_id, first_strength in self.get_edges(word_id, first_relation)[:EXPANDED_EDGE_COUNT]
            for end_id, second_strength in self.get_edges(middle_id, second_relation)
        ]

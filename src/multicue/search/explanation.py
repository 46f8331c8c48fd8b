"""The decomposition of a score into contributions."""

from typing import Literal, NamedTuple


class Evidence(NamedTuple):
    """A pair in an index. `association` is in the method's measure, or NPMI for the fused ranker."""

    form: str  # The inflected form of the cue.
    word: str
    resource: str
    joint: int
    expected: float
    association: float


class Share(NamedTuple):
    """One contribution to a score: that of a cue's row, a whole description, a relation to a cue, or a sound."""

    cue: str
    weight: float
    score: float  # For a row, `weight` times the word's value in the cue's row.
    evidence: tuple[Evidence, ...] = ()  # Sorted by descending association. It is empty for a model.
    ally: bool = False  # True for an expansion term, which is not in the query.
    source: Literal["row", "description", "relation", "sound"] = "row"


class Explanation(NamedTuple):
    """`score` is the sum of `prior`, which does not depend on the cues, and the `shares`."""

    word: str
    score: float
    prior: float
    shares: tuple[Share, ...]
    unknown: tuple[str, ...]

    def add_share(self, share: Share) -> Explanation:
        """Return a copy with `share` appended to `shares` and added to `score`."""
        return self._replace(score=self.score + share.score, shares=(*self.shares, share))

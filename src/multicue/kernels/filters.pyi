from collections.abc import Mapping, Sequence

from multicue.kernels.words import Words

WILDCARD: int
DIRECT_CODE_LIMIT: int
PATTERN_ELEMENT_BYTES: int
SEPARATORS: str

class Filter:
    def __init__(
        self,
        words: Words,
        *,
        flags: Mapping[str, int],
        limit: int,
        parts: Sequence[tuple[bytes, bool, bool]],
        extra_code_points: Sequence[int],
        masks: Sequence[bytes],
        avoid_cues: bool,
        one_per_lemma: bool,
        offensive: bool,
    ) -> None: ...
    def estimate_selectivity(self) -> float: ...
    def get_most_frequent(self, k: int) -> list[int]: ...

"""The Leipzig system of Feist et al. (CogALex-IV, 2014), on one corpus. An ensemble merges several."""

import math
from dataclasses import dataclass
from typing import Literal, get_args

import numpy as np
from numpy.typing import NDArray
lazy from Stemmer import Stemmer

from multicue._core import LeipzigRows, Rows
from multicue.errors import ArgumentError, ArgumentTypeError
from multicue.methods.base import EvidenceSpec, Method, Rules
from multicue.storage.resources import get_significance_table
from multicue.storage.tables import Tables
from multicue.storage.vocabulary import FUNCTION_WORD
from multicue.utils.arguments import check_boolean, check_choice, check_integer, format_value

type RankingMode = Literal["cues", "sum"]

TABLE_NAME = "sentence"
# The paper gives no threshold. "sum" uses p < 0.01, as Leipzig's published tables do. "cues" uses p < 0.0001, the most
# accurate of four values on the training items: at p < 0.01, frequent words are significant with every cue.
MIN_SIGNIFICANCE = {"sum": 6.63, "cues": 15.13}


@dataclass(frozen=True, kw_only=True)
class Leipzig(Method):
    """Ranks the words that have significant sentence co-occurrence with at least `min_hits` cues.

    `ranking="cues"` sorts by the number of such cues, and breaks ties by summed g2. That is our interpretation of the
    paper, and reproduces its results. `"sum"` follows its wording, and sorts by the sum alone. `min_significance` is
    the minimum g2; its default depends on `ranking`.

    At most `depth` words are returned. `stoplist` removes function words from them or, if none remains, from the top
    `deeper`. `stem` merges the words of each stem into its most frequent word.

    >>> Leipzig(ranking="sum", stem=True).settings["ranking"]
    'sum'
    """

    name = "leipzig"

    ranking: RankingMode = "cues"
    stoplist: bool = True
    stem: bool = False
    depth: int = 15
    deeper: int = 45
    min_joint: int = 3
    min_hits: int = 2
    min_significance: float | None = None

    def __post_init__(self) -> None:
        check_choice("ranking", self.ranking, get_args(RankingMode.__value__))
        check_boolean("stoplist", self.stoplist)
        check_boolean("stem", self.stem)
        for name, minimum in (("depth", 1), ("deeper", 0), ("min_joint", 1), ("min_hits", 1)):
            object.__setattr__(self, name, check_integer(name, getattr(self, name), minimum, 2**32))
        if self.min_significance is not None:
            if type(self.min_significance) not in (int, float):
                raise ArgumentTypeError(f"min_significance must be a number, not {format_value(self.min_significance)}")
            if not 0 <= self.min_significance < math.inf:
                raise ArgumentError(f"min_significance must be finite and at least 0, not {self.min_significance}")

    @property
    def threshold(self) -> float:
        return MIN_SIGNIFICANCE[self.ranking] if self.min_significance is None else self.min_significance

    def get_evidence_spec(self, tables: Tables) -> EvidenceSpec:
        return EvidenceSpec([TABLE_NAME], "g2", self.min_joint)

    def create_rows(self, tables: Tables) -> Rows:
        significances = (
            tables.get_counts(get_significance_table(TABLE_NAME))
            if get_significance_table(TABLE_NAME) in tables
            else None
        )
        stems = _group_by_stem(tables) if self.stem else (None, None)
        counts = tables.get_with_transpose(TABLE_NAME)
        return LeipzigRows(tables.vocabulary, counts, significances, self.min_joint, self.threshold, *stems)

    @property
    def rules(self) -> Rules:
        return Rules(
            min_hits=self.min_hits,
            count_hits=self.ranking == "cues",
            late_stoplist=FUNCTION_WORD if self.stoplist else 0,
            depth=self.depth,
            deeper=self.deeper,
        )

    @property
    def codebook_exponent(self) -> float:
        return 4


def _group_by_stem(tables: Tables) -> tuple[NDArray[np.uint32], NDArray[np.uint32]]:
    """Return, by word id, the most frequent word of the same stem, and the next word in the stem's circular list."""

    language = tables.manifest["text"]["language"]
    try:
        stemmer = Stemmer("porter" if language == "en" else language, 0)
    except KeyError:
        raise ArgumentError(f"stem=True requires a language with a Snowball stemmer, got {language!r}") from None
    representatives: dict[str, int] = {}
    stem_ids = [
        representatives.setdefault(stem, i) for i, stem in enumerate(stemmer.stemWords(tables.vocabulary.all_words))
    ]
    next_of_stem = list(range(len(stem_ids)))
    for word_id, stem_id in enumerate(stem_ids):
        next_of_stem[word_id], next_of_stem[stem_id] = next_of_stem[stem_id], word_id
    return np.array(stem_ids, np.uint32), np.array(next_of_stem, np.uint32)

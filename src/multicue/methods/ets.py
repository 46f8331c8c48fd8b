"""The ETS system of Flor and Beigman Klebanov (CogALex-IV, 2014)."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, get_args

from multicue._core import EtsRows, Measure, Rows
from multicue.errors import ArgumentError
from multicue.methods.base import EvidenceSpec, Method, Rules
from multicue.storage.resources import MEASURES, get_resource_tables
from multicue.storage.tables import Tables
from multicue.storage.vocabulary import STOPWORD
from multicue.utils.arguments import check_boolean, check_choice, check_integer

type Aggregate = Literal["ranks", "sum"]

PAPER_RESOURCES = ("bigram", "paragraph")


def compute_default_min_joint(token_count: int) -> int:
    """Return the default `min_joint` for `token_count`. The paper's value of 10 over-prunes smaller corpora."""
    return min(max(round((token_count / 8e6) ** 0.5), 1), 10)


@dataclass(frozen=True, kw_only=True)
class ETS(Method):
    """Scores a candidate by its maximum association with any form of a cue in any resource, then aggregates.

    `stoplist` removes the cues and, unless a cue is a stopword, stopwords. `resources` defaults to the paper's
    resources that the index has, and `min_joint` to a cutoff scaled to the corpus size. The paper prefers
    `aggregate="ranks"`; the sum is more accurate on our training items.

    >>> ETS(measure="g2", aggregate="ranks", resources=["paragraph"]).resources
    ('paragraph',)
    """

    name = "ets"

    measure: str = "npmi"
    aggregate: Aggregate = "sum"
    min_joint: int | None = None
    stoplist: bool = True
    inflect: bool = True
    resources: Sequence[str] | None = None

    def __post_init__(self) -> None:
        check_choice("measure", self.measure, MEASURES)
        check_choice("aggregate", self.aggregate, get_args(Aggregate.__value__))
        check_boolean("stoplist", self.stoplist)
        check_boolean("inflect", self.inflect)
        if self.min_joint is not None:
            object.__setattr__(self, "min_joint", check_integer("min_joint", self.min_joint, 1, 2**56))
        if self.resources is not None:
            object.__setattr__(self, "resources", tuple(get_resource_tables(self.resources)))
            if not self.resources:
                raise ArgumentError("resources must name at least one resource, got an empty sequence")

    def get_evidence_spec(self, tables: Tables) -> EvidenceSpec:
        names = self.resources or [name for name in get_resource_tables(PAPER_RESOURCES) if name in tables]
        if not names:
            raise ArgumentError(
                f"{tables.container.name} has neither of the default ETS resources, bigram and paragraph: "
                "set `resources` to one that it has"
            )
        min_joint = self.min_joint or compute_default_min_joint(tables.manifest["corpus"]["words"])
        return EvidenceSpec(names, self.measure, min_joint, cue_forms=self.inflect)

    def create_rows(self, tables: Tables) -> Rows:
        evidence_spec = self.get_evidence_spec(tables)
        counts = [tables.get_with_transpose(name) for name in evidence_spec.tables]
        measure = Measure[self.measure.upper()]
        return EtsRows(
            tables.vocabulary, counts, measure, evidence_spec.min_joint, self.aggregate == "ranks", self.inflect
        )

    @property
    def rules(self) -> Rules:
        return Rules(drop_cues=self.stoplist, stoplist=STOPWORD if self.stoplist else 0)

    @property
    def codebook_exponent(self) -> float:
        return 4 if self.aggregate == "sum" and self.measure in ("sll", "g2") else 1

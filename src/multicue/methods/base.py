"""The interface that every method implements."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any, ClassVar, NamedTuple

from multicue._core import Rows
from multicue.storage.tables import Tables


class Rules(NamedTuple):
    """A method's aggregation and filtering rules. A model stores them in its manifest, by field name."""

    min_hits: int = 1  # minimum number of cue rows that contain a candidate, capped at the cue count
    count_hits: bool = False  # rank by the number of cue rows that contain a candidate, then by the sum
    drop_cues: bool = True
    stoplist: int = 0  # word flags that exclude a candidate, unless a cue has the same flag
    late_stoplist: int = 0  # word flags removed from the top `depth`, or from the top `deeper` if none remains
    depth: int = 0  # maximum number of results; 0 for no limit
    deeper: int = 0


class EvidenceSpec(NamedTuple):
    """The tables and word forms that a method reads, for explanations."""

    tables: Sequence[str]
    measure: str
    min_joint: int = 1
    cue_forms: bool = False
    word_forms: bool = False


@dataclass(frozen=True, kw_only=True)
class Method(ABC):
    name: ClassVar[str]

    @abstractmethod
    def create_rows(self, tables: Tables) -> Rows: ...

    @abstractmethod
    def get_evidence_spec(self, tables: Tables) -> EvidenceSpec: ...

    def get_calibration(self, tables: Tables) -> Sequence[float]:
        """Return the parameters of kernels/confidence.pxi for `tables`, or () if the method is not calibrated."""
        return ()

    @property
    def rules(self) -> Rules:
        return Rules()

    @property
    def codebook_exponent(self) -> float:
        """The exponent of a model's power-law codebook. Values that span orders of magnitude need it above 1."""
        return 1

    @property
    def settings(self) -> dict[str, Any]:
        """The method's name and fields, in the form that a model's manifest stores."""
        fields = {name: list(value) if isinstance(value, tuple) else value for name, value in asdict(self).items()}
        return {"name": self.name} | fields

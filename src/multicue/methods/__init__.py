"""The methods that convert an index's counts to one sparse row per cue."""

from multicue.methods.base import Method
from multicue.methods.ets import ETS
from multicue.methods.fused import Fused
from multicue.methods.leipzig import Leipzig
from multicue.utils.arguments import check_choice

__all__ = ["ETS", "METHODS", "Fused", "Leipzig", "Method", "to_method"]

METHODS: dict[str, type[Method]] = {method.name: method for method in (Fused, ETS, Leipzig)}


def to_method(method: Method | str | None) -> Method:
    """Return `method` as a Method. A name selects that method's defaults, and None selects Fused."""
    return method if isinstance(method, Method) else METHODS[check_choice("method", method or Fused.name, METHODS)]()

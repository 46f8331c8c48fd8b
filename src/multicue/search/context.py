"""The inputs of a ranker: a file, a method and a filter, bound into a RowSearcher."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any
lazy from math import log

from multicue._core import MAX_CUES, FilterBitset, RowSearcher
from multicue.search.filters import Restriction, make_expansion_filter, make_filter
from multicue.search.options import DEFAULTS
from multicue.search.resources import ModelResources

type Hit = tuple[int, float, float]  # The fields are (word id, score, confidence or NaN).

NULL_LOGIT_INDEX = 2  # Index, in a calibration, of the log odds that no suggestion is the target.

# The target is assumed to pass a restriction of these kinds, which raises the confidence of the words that do.
_INFORMATIVE_KINDS = ("letters", "length", "word_count", "syllables", "rhyme", "part_of_speech", "within")


class SearchContext:
    """`options` holds a validated value for every option. `restrictions` come from `options` and query clauses."""

    def __init__(
        self, resources: ModelResources, options: Mapping[str, Any], restrictions: tuple[Restriction, ...]
    ) -> None:
        self.resources, self.options, self.restrictions = resources, options, restrictions
        rows, rules, calibration = resources.get_ranking(options["method"])
        self.filter = make_filter(resources, options, restrictions)
        self.sounds_like: str | None = self.get_value("sound")
        if calibration and any(restriction.kind in _INFORMATIVE_KINDS for restriction in restrictions):
            calibration = list(calibration)
            calibration[NULL_LOGIT_INDEX] += log(self.filter.estimate_selectivity())
        uses_expansion = options["refocus"] and options["combine"] == "sum" and rows.prior is not None
        self.searcher = RowSearcher(
            rows,
            self.filter,
            rules,
            expansion_terms=_get_expansion_terms(resources) if uses_expansion else None,
            calibration=calibration,
            use_minimum=options["combine"] == "min",
            ordered=options["ordered"],
        )

    def get_value(self, kind: str) -> Any:
        """Return the value of the first restriction of `kind` that is not negated, or None."""
        return next(
            (value for other_kind, value, negated in self.restrictions if other_kind == kind and not negated), None
        )

    def sum_associations(self, cue_ids: Sequence[int], word_ids: Sequence[int]) -> list[float]:
        """Return, for each of `word_ids`, the sum of its values in the rows of `cue_ids`."""
        cue_ids = list(dict.fromkeys(cue_ids))[:MAX_CUES]
        _, contributions, _, _ = self.searcher.explain(cue_ids, [1.0] * len(cue_ids), word_ids)
        return list(map(sum, zip(*contributions, strict=True))) or [0.0] * len(word_ids)

    @cached_property
    def english_context(self) -> SearchContext:
        """An unrestricted context on the file that supplies this one's synonyms and antonyms."""
        return SearchContext(self.resources.english_source, DEFAULTS | {"offensive": self.options["offensive"]}, ())

    @cached_property
    def all_forms_context(self) -> SearchContext:
        """A copy of this context with `one_per_lemma=False`."""
        return SearchContext(self.resources, {**self.options, "one_per_lemma": False}, self.restrictions)


def _get_expansion_terms(resources: ModelResources) -> FilterBitset:
    if resources.expansion_terms is None:
        resources.expansion_terms = FilterBitset(make_expansion_filter(resources))
    return resources.expansion_terms

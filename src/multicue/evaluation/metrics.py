"""Retrieval metrics: precision at n, mean reciprocal rank and coverage."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from numbers import Integral
from typing import Any, NamedTuple, Unpack

from multicue.errors import ArgumentError
from multicue.evaluation.items import Item, Items, load_items
from multicue.evaluation.matching import InflectionPredicate, find_rank, make_inflection_predicate
from multicue.evaluation.statistics import Estimate, compute_mcnemar_p_value, estimate_mean, estimate_proportion
from multicue.utils.arguments import get_thread_count
from multicue.utils.atomic import Output
from multicue.utils.paths import StrPath
from multicue.utils.sheets import make_table_kind, write_sheet
lazy from multicue.api.base import Finder
lazy from multicue.search._suggestions import Suggestions
lazy from multicue.search.options import FindOptions

DEFAULT_CUTOFFS = (1, 10, 25)
SCORING_MODES = {"strict": False, "lenient": True}
RESULTS_FILE = make_table_kind("a table of results", r"target,cues,answer,score,.*")
MAX_BATCH_SUGGESTIONS = 100_000  # A full batch holds about 15 MB of Suggestion objects.


class ItemResult(NamedTuple):
    """The result for one item. Ranks are one-based, and None if no suggestion matches the target."""

    item: Item
    answer: str | None
    score: float | None
    strict_rank: int | None
    lenient_rank: int | None
    covered: bool
    unknown: tuple[str, ...]


@dataclass(frozen=True, repr=False)
class Evaluation:
    """Per-item results, retrieved to depth `max(n)`. Every metric is averaged over all items, including uncovered ones.

    >>> cat = ItemResult(Item("cat", ("purr",)), "cats", 3.0, strict_rank=2, lenient_rank=1, covered=True, unknown=())
    >>> evaluation = Evaluation((cat,), n=(1, 10))
    """

    results: tuple[ItemResult, ...]
    n: tuple[int, ...]

    def __repr__(self) -> str:
        precisions = ", ".join(f"P@{n}={self.precision(n).value:.4f}" for n in self.n)
        return f"<Evaluation of {len(self.results)} items: strict {precisions}>"

    @property
    def depth(self) -> int:
        return max(self.n)

    @property
    def coverage(self) -> Estimate:
        """The fraction of items whose target is in the vocabulary and whose query returned a suggestion."""
        return estimate_proportion([result.covered for result in self.results])

    def hits(self, n: int = 1, *, lenient: bool = False) -> list[bool]:
        """Return, for each item, whether its target is among the first `n` suggestions.

        >>> evaluation.hits(1), evaluation.hits(1, lenient=True)
        ([False], [True])
        """
        if not 1 <= n <= self.depth:
            raise ArgumentError(f"n must be from 1 to {self.depth}, the evaluation depth, not {n}")
        return [rank is not None and rank <= n for rank in self._get_ranks(lenient)]

    def precision(self, n: int = 1, *, lenient: bool = False) -> Estimate:
        """Return P@n: the fraction of items whose target is among the first `n` suggestions.

        >>> evaluation.precision(10)
        Estimate(value=1.0, low=0.206..., high=1.0)
        """
        return estimate_proportion(self.hits(n, lenient=lenient))

    def mrr(self, *, lenient: bool = False) -> Estimate:
        """Return the mean reciprocal rank. A target ranked beyond `depth` contributes 0.

        >>> evaluation.mrr().value
        0.5
        """
        return estimate_mean([1 / rank if rank else 0.0 for rank in self._get_ranks(lenient)])

    def figures(self, *, lenient: bool = False) -> dict[str, Estimate]:
        """Return each P@n and the MRR, keyed by metric name.

        >>> list(evaluation.figures())
        ['P@1', 'P@10', 'MRR']
        """
        return {f"P@{n}": self.precision(n, lenient=lenient) for n in self.n} | {"MRR": self.mrr(lenient=lenient)}

    def summary(self) -> dict[str, Any]:
        """Return all metrics as a JSON-serialisable dict.

        >>> evaluation.summary()["lenient"]["P@1"]["value"]
        1.0
        """
        return {"items": len(self.results), "coverage": self.coverage._asdict()} | {
            scoring: {name: estimate._asdict() for name, estimate in self.figures(lenient=lenient).items()}
            for scoring, lenient in SCORING_MODES.items()
        }

    def write_results(self, out: StrPath, *, force: bool = False) -> None:
        """Write one row per item, as in `evaluation.write_results("results.csv")`."""
        rows = (
            (item.target, item.prompt, *result_fields, int(is_covered), ", ".join(unknown_cues))
            for item, *result_fields, is_covered, unknown_cues in self.results
        )
        write_sheet(Output(out, RESULTS_FILE, force=force), ["target", "cues", *ItemResult._fields[1:]], rows)

    def _get_ranks(self, lenient: bool) -> list[int | None]:
        return [result.lenient_rank if lenient else result.strict_rank for result in self.results]


class Comparison(NamedTuple):
    """A paired test. `wins` counts the hits of only the tested evaluation, and `losses` those of only the baseline."""

    wins: int
    losses: int
    p_value: float


def evaluate(
    finder: Finder,
    items: Items,
    *,
    n: int | Iterable[int] = DEFAULT_CUTOFFS,
    threads: int = 1,
    encoding: str | None = None,
    **options: Unpack[FindOptions],
) -> Evaluation:
    """Evaluate `finder` on an item file or an iterable of items.

    `encoding` is passed to `read_items`, and `options` to `find`.

    >>> import multicue
    >>> evaluate(multicue.load(), [Item("honey", ("bee", "sweet", "sticky"))], n=10)
    <Evaluation of 1 items: strict P@10=1.0000>
    """
    cutoffs = list(n) if isinstance(n, Iterable) else [n]
    if not cutoffs or not all(isinstance(cutoff, Integral) and cutoff >= 1 for cutoff in cutoffs):
        raise ArgumentError(f"n must be one or more positive integers, not {n!r}")
    item_list = load_items(items, encoding)
    options.setdefault("one_per_lemma", False)  # Strict matching requires every inflected form in the results.
    settings: Any = {name: list(value) if isinstance(value, Iterator) else value for name, value in options.items()}
    depth, is_inflection = int(max(cutoffs)), make_inflection_predicate(finder)
    batch_size = max(MAX_BATCH_SUGGESTIONS // depth, get_thread_count(threads))
    results = []
    for start in range(0, len(item_list), batch_size):
        batch = item_list[start : start + batch_size]
        batch_suggestions = finder.find_many([item.query for item in batch], k=depth, threads=threads, **settings)
        results += [
            _score_item(item, suggestions, finder, is_inflection)
            for item, suggestions in zip(batch, batch_suggestions, strict=True)
        ]
    return Evaluation(tuple(results), tuple(sorted(set(map(int, cutoffs)))))


def _score_item(item: Item, suggestions: Suggestions, finder: Finder, is_inflection: InflectionPredicate) -> ItemResult:
    words = [suggestion.word for suggestion in suggestions]
    return ItemResult(
        item,
        answer=words[0] if words else None,
        score=suggestions[0].score if words else None,
        strict_rank=find_rank(item.target, words),
        lenient_rank=find_rank(item.target, words, is_inflection),
        covered=bool(words) and item.target in finder,
        unknown=tuple(suggestions.unknown),
    )


def compare(evaluations: Mapping[str, Evaluation], *, n: int = 1, lenient: bool = False) -> dict[str, Comparison]:
    """Compare each evaluation's P@n with the first evaluation's, by McNemar's exact test on paired items.

    >>> hit = ItemResult(Item("cat", ("purr",)), "cat", 3.0, strict_rank=1, lenient_rank=1, covered=True, unknown=())
    >>> miss = hit._replace(answer="dog", strict_rank=None, lenient_rank=None)
    >>> compare({"old": Evaluation((miss,) * 6, n=(1,)), "new": Evaluation((hit,) * 6, n=(1,))})
    {'new': Comparison(wins=6, losses=0, p_value=0.03125)}
    """
    item_lists = {tuple(result.item.prompt for result in evaluation.results) for evaluation in evaluations.values()}
    if len(item_lists) != 1:
        raise ArgumentError(
            "evaluations must be non-empty, and all must have the same items in the same order:"
            f" expected 1 distinct item list, got {len(item_lists)}"
        )
    hits = {name: evaluation.hits(n, lenient=lenient) for name, evaluation in evaluations.items()}
    baseline_hits = hits.pop(next(iter(hits)))
    comparisons = {}
    for name, system_hits in hits.items():
        pairs = list(zip(system_hits, baseline_hits, strict=True))
        wins, losses = pairs.count((True, False)), pairs.count((False, True))
        comparisons[name] = Comparison(wins, losses, compute_mcnemar_p_value(wins, losses))
    return comparisons

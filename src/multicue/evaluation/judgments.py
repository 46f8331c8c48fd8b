"""Human evaluation as in Flor and Beigman Klebanov (2014): raters judge the top suggestion for sampled items."""

import random
from collections.abc import Iterable, Mapping
from enum import IntEnum
from pathlib import Path
from typing import NamedTuple, Unpack

from multicue.errors import InputError
from multicue.evaluation.items import Items, load_items
from multicue.evaluation.matching import find_rank, make_inflection_predicate, normalize_text
from multicue.evaluation.metrics import evaluate
from multicue.evaluation.statistics import Estimate, compute_cohens_kappa, estimate_proportion
from multicue.utils.arguments import check_integer
from multicue.utils.atomic import Output, OutputKind
from multicue.utils.paths import StrPath
from multicue.utils.sheets import has_header, read_sheet, write_sheet
lazy from multicue.api.base import Finder
lazy from multicue.search.options import FindOptions

DEFAULT_SAMPLE_SIZE = 180

_TITLE = "Rate each answer as a common associate of its cues: Just Right / OK / Inadequate"
_HEADINGS = ["item", "cues", "answer", "rating"]


class Rating(IntEnum):
    INADEQUATE = 0
    OK = 1
    JUST_RIGHT = 2

    @property
    def label(self) -> str:
        return ("Inadequate", "OK", "Just Right")[self]

    @property
    def is_acceptable(self) -> bool:
        return self >= Rating.OK


# Numeric ratings are rejected, because the direction of a numeric scale is ambiguous.
_RATING_ALIASES = {alias: rating for rating in Rating for alias in (rating.name.replace("_", ""), rating.name[0])} | {
    "JR": Rating.JUST_RIGHT,
    "OKAY": Rating.OK,
}


class Question(NamedTuple):
    """One row of a rating sheet. `item` is the one-based index in the item file. The target is omitted."""

    item: int
    cues: str
    answer: str


class Agreement(NamedTuple):
    """Inter-rater agreement on the questions that both rated. `table[first][second]` is the confusion matrix."""

    items: int
    table: list[list[int]]
    observed: float | None
    kappa: float | None
    two_class_kappa: float | None


class GoldTable(NamedTuple):
    """The count of each rating, for the answers that match the target and for those that do not."""

    match: list[int]
    mismatch: list[int]
    matching: Estimate


def sample_questions(
    finder: Finder,
    items: Items,
    *,
    size: int = DEFAULT_SAMPLE_SIZE,
    seed: int = 0,
    encoding: str | None = None,
    **options: Unpack[FindOptions],
) -> list[Question]:
    """Return the top suggestions for up to `size` random items. Items with no suggestion are skipped.

    >>> import multicue
    >>> sample_questions(multicue.load(), [("honey", ("bee", "sweet"))], size=50)
    [Question(item=1, cues='bee, sweet', answer=...)]
    """
    check_integer("size", size, 1)
    results = list(enumerate(evaluate(finder, items, n=1, encoding=encoding, **options).results, 1))
    # Shuffle before filtering, so that the samples of two finders overlap as much as possible.
    random.Random(seed).shuffle(results)
    return [
        Question(item_number, result.item.prompt, result.answer) for item_number, result in results if result.answer
    ][:size]


def _is_unrated(path: Path) -> bool:
    if not has_header(path, f"{_TITLE},*"):
        return False
    sheet = read_sheet(path, set(_HEADINGS).issubset)
    return sheet.headings == _HEADINGS and not any(any(row.cells[_HEADINGS.index("rating") :]) for row in sheet)


UNRATED_SHEET = OutputKind("a sheet with no ratings", _is_unrated)


def write_ratings(ratings: Mapping[Question, Rating | None], out: StrPath, *, force: bool = False) -> None:
    """Write a rating sheet. A sheet that contains ratings or comments is overwritten only with `force`.

    >>> write_ratings(dict.fromkeys([Question(1, "purr", "cat")]), "sheet.csv")  # empty, for raters to fill in
    """
    rows = [(*question, "" if rating is None else rating.label) for question, rating in ratings.items()]
    write_sheet(Output(out, UNRATED_SHEET, force=force), [_TITLE], [_HEADINGS, *rows])


def read_ratings(path: StrPath, *, encoding: str | None = None) -> dict[Question, Rating]:
    """Read one rater's sheet, in any order of rows and columns. Unrated rows are skipped.

    `encoding` has the same meaning as in `read_items`.

    >>> write_ratings({Question(1, "purr", "cat"): Rating.OK}, "first.csv")
    >>> read_ratings("first.csv")
    {Question(item=1, cues='purr', answer='cat'): <Rating.OK: 1>}
    """
    sheet = read_sheet(path, set(_HEADINGS).issubset, encoding=encoding)
    if not sheet.headings:
        raise sheet.make_error(
            sheet.rows[0], f"expected a header with the columns {', '.join(_HEADINGS)}, got {sheet.rows[0].cells}"
        )
    item_column, *columns = (sheet.find_column(heading) or 0 for heading in _HEADINGS)
    ratings: dict[Question, Rating] = {}
    for row in sheet.rows:
        cues, answer, rating_text = map(row.get_cell, columns)
        if not rating_text:
            continue
        rating = _RATING_ALIASES.get("".join(filter(str.isalnum, rating_text.upper())))
        if rating is None:
            raise sheet.make_error(row, f"rating must be Just Right, OK or Inadequate, not {rating_text!r}")
        if not (cues and answer):
            cause = f"the cues and answer cells of a rated row must not be empty, got {cues!r} and {answer!r}"
            raise sheet.make_error(row, cause)
        item_number = sheet.parse_integer(row, item_column, "item")
        if ratings.setdefault(Question(item_number, normalize_text(cues), normalize_text(answer)), rating) != rating:
            raise sheet.make_error(
                row, f"item {item_number} has a different rating than {rating.label} on an earlier line"
            )
    if not ratings:
        raise InputError(f"{path} has no ratings: expected at least 1 value in its rating column, got 0")
    return ratings


def compute_agreement(first: Mapping[Question, Rating], second: Mapping[Question, Rating]) -> Agreement:
    """Compute Cohen's kappa on three classes, and on two classes with Just Right and OK merged.

    >>> cat, dog = Question(1, "purr", "cat"), Question(2, "bark", "dog")
    >>> compute_agreement({cat: Rating.OK, dog: Rating.OK}, {cat: Rating.OK, dog: Rating.INADEQUATE}).observed
    0.5
    """
    rating_pairs = [(first[question], second[question]) for question in first if question in second]
    return Agreement(
        items=len(rating_pairs),
        table=[[rating_pairs.count((a, b)) for b in Rating] for a in Rating],
        observed=sum(a == b for a, b in rating_pairs) / len(rating_pairs) if rating_pairs else None,
        kappa=compute_cohens_kappa(rating_pairs),
        two_class_kappa=compute_cohens_kappa([(a.is_acceptable, b.is_acceptable) for a, b in rating_pairs]),
    )


def merge_ratings(raters: Iterable[Mapping[Question, Rating]]) -> dict[Question, Rating]:
    """Return the minimum rating of each question.

    >>> cat = Question(1, "purr", "cat")
    >>> merge_ratings([{cat: Rating.JUST_RIGHT}, {cat: Rating.OK}])[cat].label
    'OK'
    """
    merged_ratings: dict[Question, Rating] = {}
    for ratings in raters:
        for question, rating in ratings.items():
            merged_ratings[question] = min(rating, merged_ratings.get(question, rating))
    return merged_ratings


def acceptable(ratings: Mapping[Question, Rating]) -> Estimate:
    """Return the fraction of answers rated OK or Just Right.

    >>> acceptable({Question(1, "purr", "cat"): Rating.OK}).value
    1.0
    """
    return estimate_proportion([rating.is_acceptable for rating in ratings.values()])


def cross_tabulate_ratings(
    ratings: Mapping[Question, Rating],
    items: Items,
    *,
    lenient: bool = False,
    language: str = "en",
    finder: Finder | None = None,
    encoding: str | None = None,
) -> GoldTable:
    """Cross-tabulate `ratings` by whether the answer matches the target. `items` must be the sampled items.

    With `lenient`, the target's inflections match too. They come from `finder` if given, or else from `language`.

    >>> cross_tabulate_ratings({Question(1, "purr", "cats"): Rating.OK}, [("cat", ("purr",))], lenient=True).match
    [0, 1, 0]
    """
    is_inflection = make_inflection_predicate(language if finder is None else finder) if lenient else None
    items_by_number = dict(enumerate(load_items(items, encoding), 1))
    pairs = []
    for question, rating in ratings.items():
        item = items_by_number.get(question.item)
        if item is None or normalize_text(item.prompt) != normalize_text(question.cues):
            actual = f"it has {item.prompt!r}" if item else f"items has only {len(items_by_number)} rows"
            raise InputError(
                f"item {question.item} does not have the cues {question.cues!r} ({actual}): pass the sampled items"
            )
        pairs.append((find_rank(item.target, [question.answer], is_inflection) == 1, rating))
    return GoldTable(
        match=[pairs.count((True, rating)) for rating in Rating],
        mismatch=[pairs.count((False, rating)) for rating in Rating],
        matching=estimate_proportion([is_match for is_match, _ in pairs]),
    )

"""Defines `Clause`, the unit of a parsed query."""

from typing import Any, Literal, NamedTuple

type ClauseKind = Literal[
    "correction",
    "description",
    "relation",
    "definition",
    "letters",
    "length",
    "word_count",
    "syllables",
    "rhyme",
    "sound",
    "part_of_speech",
    "inflection",
    "exclusion",
    "register",
    "unknown",
]
type ClauseStatus = Literal["applied", "ignored", "overridden", "not_understood", "unsupported"]
type Ranges = tuple[tuple[int, int | None], ...]  # Ranges are inclusive, disjoint and ascending. None is unbounded.


class Clause(NamedTuple):
    """One component of a parsed query. docs/reference/query-syntax.md gives the `value` of each `kind`.

    >>> import multicue
    >>> clause = multicue.load().read("big, doesn't start with l").clauses[1]
    >>> clause.kind, clause.value, clause.negated, clause.span, clause.label
    ('letters', ('l*',), True, (5, 25), 'does not start with l')
    """

    kind: ClauseKind
    value: Any
    label: str  # `label` is a human-readable description of the clause.
    negated: bool = False
    span: tuple[int, int] = (0, 0)  # These offsets index the query string, or the list item or dict key.
    text: str = ""  # `text` is the input text at `span`.
    status: ClauseStatus = "applied"


NOT_UNDERSTOOD = Clause("unknown", None, "", status="not_understood")


def format_ranges(ranges: Ranges, unit: str) -> str:
    """Return a label such as "4 to 6 letters", for the singular `unit`."""

    def format_range(min_count: int, max_count: int | None) -> str:
        if max_count is None:
            return f"at least {min_count}"
        if max_count - min_count < 2:
            return str(min_count) if min_count == max_count else f"{min_count} or {max_count}"
        return f"at most {max_count}" if min_count == 1 else f"{min_count} to {max_count}"

    text = " or ".join(format_range(min_count, max_count) for min_count, max_count in ranges)
    return f"{text} {unit}" + "s" * (text != "1")


def make_correction(misspelling: str, word: str, text: str, span: tuple[int, int]) -> Clause:
    """Return the clause for a `misspelling` at `span` of `text`."""
    return Clause(
        "correction", (misspelling, word), f"{misspelling} corrected to {word}", False, span, text[slice(*span)]
    )


def make_register_clause(name: str, negated: bool = False) -> Clause:
    """Return a clause for the register `name`, with status "unsupported" because the model has no register labels."""
    name = "old-fashioned" if name == "fashioned" else name
    return Clause("register", name, f"{'not ' * negated}{name} usage", negated, status="unsupported")

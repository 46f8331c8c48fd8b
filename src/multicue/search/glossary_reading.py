"""Adapts the parser's reading to a glossary, in which a cue is any text, and need not be a term."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from multicue.lexicon.term_lookup import CueWeights, Query, TermLookup, check_weighted_cues
from multicue.query.clauses import Clause
from multicue.query.reading import Reading

# The parser's grammar matches no symbols, so these clauses stay in the description if they name a term such as C++.
_TERM_EXCLUSION = re.compile(r"(?i)(.+?)(?:,|,? but) not (.+)")
_TERM_QUESTION = re.compile(r"(?i)(?:define|definition of|meaning of|what is) (.+?)\??")


class GlossaryReading(Reading):
    """`cues` holds whole texts, and `description` joins the positive ones. `weights` and `subjects` are empty."""

    __slots__ = ()

    @property
    def has_meaning(self) -> bool:
        return self.description is not None

    def __str__(self) -> str:
        return str(Reading(*self._replace(weights=dict(enumerate(self.cues.values())))))


def restore_terms(lookup: TermLookup, clauses: Sequence[Clause]) -> tuple[Clause, ...]:
    """Turn a pattern that is spelt exactly as a term, such as C# or A*, back into a description."""
    return tuple(
        clause._replace(kind="description", value=clause.text, label=clause.text)
        if clause.kind == "letters" and lookup.get_exact_id(clause.text) >= 0
        else clause
        for clause in clauses
    )


def collect_cues(lookup: TermLookup, query: Query, clauses: Sequence[Clause]) -> dict[str, float]:
    """Return a dict that maps each cue text in `query` to its nonzero weight."""
    weighted_cues = check_weighted_cues(query)
    is_free_text = isinstance(query, str | Mapping) and not isinstance(query, CueWeights)
    cues: dict[str, float] = defaultdict(float)
    for clause in clauses:
        weights = (weight for text, weight in weighted_cues if weight > 0 and text[slice(*clause.span)] == clause.text)
        weight = next(weights, 1.0)
        cues |= {text: sign * weight for text, sign in _get_signed_texts(lookup, clause, has_description=bool(cues))}
    for text, weight in weighted_cues:
        if text.strip() and (weight < 0 or not is_free_text):
            cues[text.strip()] += weight
    return {text: weight for text, weight in cues.items() if weight}


def _get_signed_texts(lookup: TermLookup, clause: Clause, has_description: bool) -> Iterator[tuple[str, int]]:
    if clause.status != "applied":
        return
    if clause.kind == "description":
        yield from _split_description(lookup, clause.value.strip())
    elif clause.kind == "relation":
        relation, words = clause.value
        yield "not " * (relation == "antonym") + ", ".join(words), 1
    elif clause.kind == "exclusion" and has_description and -1 in map(lookup.get_id, clause.value):
        yield clause.label, 1  # In "soft, not browned", the last clause excludes no term, and describes the answer.


def _split_description(lookup: TermLookup, text: str) -> list[tuple[str, int]]:
    if lookup.get_exact_id(text) < 0:
        if (match := _TERM_QUESTION.fullmatch(text)) and lookup.get_exact_id(match[1]) >= 0:
            return [(match[1], 1)]
        if (match := _TERM_EXCLUSION.fullmatch(text)) and lookup.get_exact_id(match[2]) >= 0:
            return [(match[1], 1), (match[2], -1)]
    return [(text, 1)]

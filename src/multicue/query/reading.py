"""The result of parsing a query."""

from collections.abc import Iterator, Mapping
from typing import Any, Literal, NamedTuple

from multicue.query.clauses import Clause

type RelationName = Literal["synonym", "antonym"]


class Constraint(NamedTuple):
    """An applied clause as the option that would set it, and the phrase that it came from.

    A clause that no single option expresses has the clause's kind as its `option`, and its label as its `value`.
    """

    option: str
    value: Any
    phrase: str


class Reading(NamedTuple):
    """The parse result of a query. `str` returns a one-line summary.

    >>> import multicue
    >>> print(multicue.load().read("what's the oposite of generous? It starts with s"))
    opposite of generous; pattern s*; corrected oposite to opposite
    """

    cues: dict[str, float]  # `cues` maps each known word to its weight.
    weights: dict[int, float]  # `weights` maps each cue's word id to its weight.
    description: str | None = None  # `description` is the encoder's input sentence.
    subjects: Mapping[RelationName, tuple[int, ...]] = {}  # `subjects` maps each relation to its cues' word ids.
    clauses: tuple[Clause, ...] = ()  # Corrections come first, followed by the other clauses in text order.
    unknown: tuple[str, ...] = ()

    @property
    def has_meaning(self) -> bool:
        """True if any cue has a positive weight. Otherwise, only spelling or sound constraints can apply."""
        return any(weight > 0 for weight in self.weights.values())

    @property
    def relation(self) -> RelationName | None:
        """The relation of the answer to a cue, or None. If `subjects` has both, "antonym" takes precedence."""
        return "antonym" if "antonym" in self.subjects else next(iter(self.subjects), None)

    @property
    def corrected(self) -> dict[str, str]:
        """A mapping from each misspelling to its applied correction."""
        return dict(
            clause.value for clause in self.clauses if clause.kind == "correction" and clause.status == "applied"
        )

    @property
    def constraints(self) -> tuple[Constraint, ...]:
        clauses = filter(_is_applied_constraint, self.clauses)
        return tuple(Constraint(*_get_option(clause), clause.text) for clause in clauses)

    def __str__(self) -> str:
        return "; ".join(self._format_parts()) or "no cues"

    def _format_parts(self) -> Iterator[str]:
        words_by_id = dict(zip(self.weights, self.cues, strict=True))
        for relation, subject_ids in self.subjects.items():
            question = "opposite of" if relation == "antonym" else "another word for"
            yield f"{question} {', '.join(words_by_id[word_id] for word_id in subject_ids)}"
        subject_words = {words_by_id[word_id] for subject_ids in self.subjects.values() for word_id in subject_ids}
        positive_cues = [
            cue if weight == 1 else f"{cue}:{weight:g}"
            for cue, weight in self.cues.items()
            if weight > 0 and cue not in subject_words
        ]
        if self.description and (positive_cues or not subject_words):
            yield f'description "{self.description}"'
        elif positive_cues:
            yield f"cues {', '.join(positive_cues)}"
        if negative_cues := [cue for cue, weight in self.cues.items() if weight < 0]:
            yield f"not {', '.join(negative_cues)}"
        for clause in filter(_is_applied_constraint, self.clauses):
            option, value = _get_option(clause)
            yield clause.label if value is clause.label else f"{option.replace('_', ' ')} {value}"
        yield from (f"corrected {misspelling} to {word}" for misspelling, word in self.corrected.items())
        for clause in self.clauses:
            if clause.status in ("not_understood", "unsupported"):
                yield f'{clause.status.replace("_", " ")} "{clause.text}"'
        if self.unknown:
            yield f"skipped {', '.join(self.unknown)}"


def _is_applied_constraint(clause: Clause) -> bool:
    return clause.status == "applied" and clause.kind not in ("correction", "description", "relation")


def _get_option(clause: Clause) -> tuple[str, Any]:
    match clause.kind, clause.value, clause.negated:
        case ("letters", (pattern,), False) | ("definition", pattern, _):
            return "pattern", pattern
        case "length", ((min_count, max_count),), _ if max_count in (min_count, None):
            return "pattern", "?" * min_count + "*" * (max_count is None)
        case "word_count", ((2, None),), _:
            return "pattern", "* *"
        case "syllables", ((min_count, max_count),), _ if min_count == max_count:
            return "syllables", min_count
        case "rhyme", (word,), False:
            return "rhymes_with", word
        case "sound", word, _:
            return "sounds_like", word
        case "part_of_speech", names, False:
            return "pos", ",".join(names)
        case "inflection", (name, None), False:
            return "inflection", name
    return clause.kind, clause.label

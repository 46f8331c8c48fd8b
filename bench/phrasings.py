"""Scores the query parser on model-labelled phrasings, and times it.

python -m bench.phrasings [--show-errors]
"""

import json
import re
import statistics
import time
from argparse import ArgumentParser
from collections.abc import Iterable, Iterator, Mapping
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

import multicue
from multicue.query.clauses import Clause
from multicue.query.quantities import expand_ranges
from multicue.query.syntax import parse_text
from multicue.search.english_lexicon import EnglishLexicon

PHRASING_FILES = sorted(Path(__file__).with_name("phrasings_data").glob("*.jsonl"))
TIMING_REPEATS = 5

type Fact = tuple[str, Any, bool]  # The fields are (kind, canonical value, is_negated).

_TEMPLATES = {"starts": "{}*", "ends": "*{}", "contains": "*{}*"}


class Outcome(NamedTuple):
    text: str
    expected: frozenset[Fact]
    actual: frozenset[Fact]

    @property
    def is_correct(self) -> bool:
        return self.expected == self.actual

    @property
    def is_equivalent(self) -> bool:
        """True if `actual` equals `expected`, with a synonym fact counted as a description ("it means to yell").

        A synonym query also runs the encoder, and only adds the dictionary's synonyms to the candidates.
        """
        actual = {("description", frozenset(), False) if fact[0] == "synonym" else fact for fact in self.actual}
        return self.is_correct or self.expected == actual

    @property
    def is_reversed(self) -> bool:
        """True if `actual` inverts a polarity, swaps synonym and antonym, or has a range disjoint from `expected`."""
        for (kind, value, is_negated), (actual_kind, actual_value, is_actual_negated) in product(
            self.expected - self.actual, self.actual - self.expected
        ):
            if {kind, actual_kind} == {"synonym", "antonym"}:
                return True
            if (
                kind == actual_kind
                and kind in ("length", "syllables")
                and len(value & actual_value) <= 1 < len(actual_value)
            ):
                return True
            if kind == actual_kind and is_negated != is_actual_negated and value & actual_value:
                return True
        return False


def score_phrasings(model: multicue.Model, path: Path) -> list[Outcome]:
    outcomes = []
    for line in path.read_text("utf-8").splitlines():
        item = json.loads(line)
        expected = frozenset(_get_expected_facts(item["expected"]))
        try:
            actual = frozenset(_get_actual_facts(model.read(item["text"]).clauses))
        except multicue.MulticueError:
            actual = frozenset()
        outcomes.append(Outcome(item["text"], expected, actual))
    return outcomes


def _get_expected_facts(label: Mapping[str, Any]) -> Iterator[Fact]:
    for key, value in label.items():
        name, is_negated = key.removeprefix("not_"), key.startswith("not_")
        values = [str(item_text).lower() for item_text in (value if isinstance(value, list) else [value])]
        if name == "contains" and not is_negated:
            yield from (fact for item_text in values for fact in _get_pattern_facts([f"*{item_text}*"], False))
        elif name in _TEMPLATES:
            yield from _get_pattern_facts(map(_TEMPLATES[name].format, values), is_negated)
        elif name == "letter_at":
            for position, letter in value.items():
                padding = "?" * (abs(int(position)) - 1)
                yield from _get_pattern_facts(
                    [f"{padding}{letter}*" if int(position) > 0 else f"*{letter}{padding}"], False
                )
        elif name in ("pattern", "anagram"):
            yield from _get_pattern_facts(
                ["//" * (name == "anagram") + values[0].replace(" ", "" if name == "anagram" else " ")], False
            )
        elif name in ("length", "syllables"):
            yield name, frozenset(expand_ranges(((value[0] or 1, value[1]),))), False
        elif name == "description":
            yield name, frozenset(), False
        else:
            yield name, frozenset(item_text.replace("_", " ") for item_text in values), is_negated


def _get_actual_facts(clauses: Iterable[Clause]) -> Iterator[Fact]:
    names = {
        "rhyme": "rhymes",
        "sound": "sounds_like",
        "part_of_speech": "pos",
        "exclusion": "exclude",
        "definition": "define",
    }
    counts: dict[str, set[int]] = {}
    words: dict[tuple[str, bool], set[str]] = {}
    for kind, value, _, is_negated, *_ in clauses:
        if kind == "letters":
            yield from _get_pattern_facts(value, is_negated)
        elif kind in ("length", "syllables"):
            counts[kind] = expand_ranges(value) & counts.get(kind, expand_ranges(value))
        elif kind == "relation":
            words.setdefault((value[0], False), set()).update(map(str.lower, value[1]))
        elif kind == "inflection":
            yield kind, frozenset([value[0].replace("_", " ")]), is_negated
            yield from [("of", frozenset([value[1]]), False)] * bool(value[1])
        elif kind in names:
            words.setdefault((names[kind], is_negated), set()).update([value] if isinstance(value, str) else value)
        elif kind in ("description", "unknown"):  # The labels have no key for a register or a number of words.
            yield kind, frozenset(), False
    yield from ((kind, frozenset(allowed_counts), False) for kind, allowed_counts in counts.items())
    yield from ((kind, frozenset(value), is_negated) for (kind, is_negated), value in words.items())


def _get_pattern_facts(patterns: Iterable[str], is_negated: bool) -> Iterator[Fact]:
    """Yield a fact for each conjunct of `patterns`. An infix pattern is normalized to the "contains" label."""
    expanded_patterns = [
        re.sub(r"^\?(\*\w+\*)\?$", r"\1", "".join(characters).replace("_", "?"))
        for pattern in patterns
        for characters in product(
            *(
                pattern_element.strip("[]") if len(pattern_element) > 1 else pattern_element
                for pattern_element in re.findall(r"\[\w+\]|.", pattern)
            )
        )
    ]
    if is_negated:
        yield from (("letters", frozenset([pattern]), True) for pattern in expanded_patterns)
    elif len(expanded_patterns) == 1:
        yield from (("letters", frozenset([part]), False) for part in expanded_patterns[0].split(","))
    else:
        yield "letters", frozenset(expanded_patterns), False


def time_parser(model: multicue.Model, texts: Iterable[str]) -> float:
    """Return the median parse time of `texts` in seconds. Each text's time is its median over TIMING_REPEATS runs."""
    lexicon = EnglishLexicon(model.resources)
    durations: dict[str, list[float]] = {text: [] for text in texts}
    for _ in range(TIMING_REPEATS):
        for text, samples in durations.items():
            start = time.perf_counter()
            parse_text(text, lexicon, bool)
            samples.append(time.perf_counter() - start)
    return statistics.median(map(statistics.median, durations.values()))


def main() -> None:
    parser = ArgumentParser(prog="python -m bench.phrasings", description=__doc__)
    parser.add_argument("files", nargs="*", type=Path, default=PHRASING_FILES)
    parser.add_argument("--sentences", type=Path, help="an item file of descriptions, to time too")
    parser.add_argument("--show-errors", action="store_true")
    arguments, model = parser.parse_args(), multicue.load()
    for path in arguments.files:
        outcomes = score_phrasings(model, path)
        print(
            f"{path.name}: of {len(outcomes)}, {sum(outcome.is_correct for outcome in outcomes)} correct,"
            f" {sum(outcome.is_equivalent for outcome in outcomes)} correct or equivalent,"
            f" {sum(outcome.is_reversed for outcome in outcomes)} reversed;"
            f" median {1e6 * time_parser(model, (outcome.text for outcome in outcomes)):.0f} µs"
        )
        for text, expected, actual in (outcome for outcome in outcomes if not outcome.is_equivalent):
            if arguments.show_errors:
                print(f"  {text}\n    missing {_format_facts(expected - actual)}")
                print(f"    extra {_format_facts(actual - expected)}")
    if arguments.sentences:
        texts = [str(item.cues) for item in multicue.evaluation.read_items(arguments.sentences)]
        constrained_count = sum(bool(model.read(text).constraints) for text in texts)
        print(
            f"{arguments.sentences.name}: of {len(texts)}, {constrained_count} have a constraint;"
            f" median {1e6 * time_parser(model, texts):.0f} µs"
        )


def _format_facts(facts: Iterable[Fact]) -> str:
    return (
        ", ".join(f"{'not ' * is_negated}{kind} {sorted(value)[:6]}" for kind, value, is_negated in facts) or "nothing"
    )


if __name__ == "__main__":
    main()

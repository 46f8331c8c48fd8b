"""Generates queries from clauses, in varied wording and order, and checks the parse and the suggestions."""

import re
from collections.abc import Callable
from typing import NamedTuple

from hypothesis import assume, given, settings
from hypothesis import strategies as st

from tests.helpers.interfaces import get_words

NUMBER_WORDS = "zero one two three four five six seven eight nine ten eleven twelve".split()  # noqa: SIM905


class GeneratedClause(NamedTuple):
    text: str
    clause: tuple  # This is the expected (kind, value, negated) of the parsed clause.
    is_satisfied_by: Callable = lambda model, word: True


def get_letters(word):
    return re.sub("[ '-]", "", word)


def passes_option(model, word, **options):
    return bool(model.find(within=[word], pattern="*", **options))


@st.composite
def draw_meaning_clause(draw):
    word = draw(st.sampled_from(["big", "happy", "cold", "quick", "begin", "brave"]))
    description = draw(st.sampled_from(["a yellow fruit", "a tool for cutting wood", "to walk slowly", "a large bird"]))
    synonym_forms = ["another word for {}", "synonym for {}", "synonyms of {}", "what's another word for {}"]
    antonym_forms = ["opposite of {}", "the opposite of {}", "antonym of {}", "what is the opposite of {}"]
    forms, subject, clause = draw(
        st.sampled_from(
            [
                (synonym_forms, word, ("relation", ("synonym", (word,)), False)),
                (antonym_forms, word, ("relation", ("antonym", (word,)), False)),
                (["{}", "a word for {}"], description, ("description", description, False)),
            ]
        )
    )
    return GeneratedClause(draw(st.sampled_from(forms)).format(subject), clause)


@st.composite
def draw_letter_clause(draw, template, has_letter, positive_forms, negative_forms):
    letters = draw(st.lists(st.sampled_from("bcdeglmnrsty"), min_size=1, max_size=2, unique=True))
    is_negated = draw(st.booleans())
    quote_template = draw(st.sampled_from(["{}", '"{}"', "“{}”", "'{}'"]))
    letter_list = " or ".join(
        quote_template.format(draw(st.sampled_from([letter, letter.upper()]))) for letter in letters
    )
    pattern = template.format(letters[0] if len(letters) == 1 else f"[{''.join(letters)}]")
    return GeneratedClause(
        draw(st.sampled_from(negative_forms if is_negated else positive_forms)).format(letter_list),
        ("letters", (pattern,), is_negated),
        lambda model, word: any(has_letter(word, letter) for letter in letters) != is_negated,
    )


@st.composite
def draw_range_clause(draw, kind, unit, min_count, max_count, has_count):
    low = draw(st.integers(min_count, max_count))
    high = low + draw(st.integers(2, 3))
    form, expected = draw(
        st.sampled_from(
            [
                ("{low} {unit}", (low, low)),
                ("has exactly {low} {unit}", (low, low)),
                ("{low} to {high} {unit}", (low, high)),
                (f"{low}-{high} {{unit}}", (low, high)),
                ("between {low} and {high} {unit}", (low, high)),
                ("{low} or {next} {unit}", (low, low + 1)),
                ("under {high} {unit}", (1, high - 1)),
                ("fewer than {high} {unit}", (1, high - 1)),
                ("at most {high} {unit}", (1, high)),
                ("no more than {high} {unit}", (1, high)),
                ("{high} {unit} or fewer", (1, high)),
                ("at least {low} {unit}", (low, None)),
                ("more than {low} {unit}", (low + 1, None)),
                ("{low} or more {unit}", (low, None)),
            ]
        )
    )
    format_number = draw(st.sampled_from([str, NUMBER_WORDS.__getitem__]))
    text = form.format(low=format_number(low), high=format_number(high), next=format_number(low + 1), unit=unit)
    counts = range(expected[0], (expected[1] or 20) + 1)
    return GeneratedClause(text, (kind, (expected,), False), lambda model, word: has_count(model, word, counts))


@st.composite
def draw_part_of_speech_clause(draw):
    name, is_negated = draw(st.sampled_from(["noun", "verb", "adjective"])), draw(st.booleans())
    forms = ["not {}", "is not {}", "can't be {}"] if is_negated else ["is {}", "must be {}", "should be {}"]
    return GeneratedClause(
        draw(st.sampled_from(forms)).format(f"an {name}" if name == "adjective" else f"a {name}"),
        ("part_of_speech", (name,), is_negated),
        lambda model, word: (name in model.entry(word).parts_of_speech) != is_negated,
    )


@st.composite
def draw_rhyme_clause(draw):
    target, is_negated = draw(st.sampled_from(["day", "bold", "cat", "light"])), draw(st.booleans())
    forms = (
        ["doesn't rhyme with {}", "must not rhyme with {}"] if is_negated else ["rhymes with {}", "must rhyme with {}"]
    )
    return GeneratedClause(
        draw(st.sampled_from(forms)).format(target),
        ("rhyme", (target,), is_negated),
        lambda model, word: passes_option(model, word, rhymes_with=target) != is_negated,
    )


CONSTRAINTS = [
    draw_letter_clause(
        "{}*",
        str.startswith,
        ["starts with {}", "begins with {}", "starting with {}", "first letter is {}"],
        ["doesn't start with {}", "does not begin with {}", "not starting with {}", "first letter is not {}"],
    ),
    draw_letter_clause(
        "*{}",
        str.endswith,
        ["ends in {}", "ends with {}", "ending in {}", "last letter is {}"],
        ["doesn’t end in {}", "must not end with {}", "not ending in {}"],
    ),
    draw_letter_clause(
        "*{}*",
        str.__contains__,
        ["contains {}", "has the letter {} in it", "containing {}"],
        ["has no {} in it", "without the letter {}", "doesn't contain {}"],
    ),
    draw_range_clause("length", "letters", 3, 9, lambda model, word, counts: len(get_letters(word)) in counts),
    draw_range_clause(
        "syllables",
        "syllables",
        2,
        3,
        lambda model, word, counts: any(passes_option(model, word, syllables=count) for count in counts),
    ),
    draw_part_of_speech_clause(),
    draw_rhyme_clause(),
]


@st.composite
def draw_query_parts(draw):
    """Return a query as a list of (preceding separator, GeneratedClause) pairs."""
    strategies = draw(st.lists(st.sampled_from(CONSTRAINTS), min_size=1, max_size=4, unique_by=id))
    parts = [
        (draw(st.sampled_from([", ", "; ", ". ", " and ", " but ", " "])), draw(strategy)) for strategy in strategies
    ]
    index = draw(st.integers(0, len(parts)))
    if index < len(parts):  # A description does not end at "and" or a space without punctuation.
        parts[index] = (draw(st.sampled_from([", ", "; ", " - "])), parts[index][1])
    parts.insert(index, (", ", draw(draw_meaning_clause())))
    return parts


def join_parts(parts):
    return "".join(separator + part.text for separator, part in parts).removeprefix(parts[0][0])


@settings(max_examples=500)
@given(draw_query_parts())
def test_parse_equals_generated_clauses(english, parts):
    text = join_parts(parts)
    clauses = english.read(text).clauses
    assert [(clause.kind, clause.value, clause.negated) for clause in clauses] == [part.clause for _, part in parts]
    assert all(clause.status == "applied" and clause.text == text[slice(*clause.span)] for clause in clauses)


@settings(max_examples=150)
@given(draw_query_parts())
def test_suggestions_satisfy_every_clause(english, parts):
    words = get_words(english.find(join_parts(parts), 5))
    assert [(word, part.text) for word in words for _, part in parts if not part.is_satisfied_by(english, word)] == []


@settings(max_examples=150)
@given(draw_query_parts(), st.data())
def test_ignoring_clause_equals_query_without_it(english, parts, data):
    index = data.draw(st.integers(0, len(parts) - 1))
    remaining_parts = [(", ", part) for _, part in parts[:index] + parts[index + 1 :]]
    # Without another clause, "is a noun" is parsed as a description.
    assume([part.clause[0] for _, part in remaining_parts] != ["part_of_speech"])
    suggestions = english.find(join_parts(parts), ignore_clauses=[index], on_unknown="empty")
    assert suggestions.reading.clauses[index].status == "ignored"
    assert suggestions == english.find(join_parts(remaining_parts), on_unknown="empty")

"""Parses one English text into clauses. It uses the `Lexicon` predicates, but no word ids."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

lazy from rapidfuzz import process
lazy from rapidfuzz.distance import OSA

from multicue.query._matcher import Token
from multicue.query.clauses import Clause, make_correction
from multicue.query.config import Lexicon
from multicue.query.constraints import Constraint, scan_constraints
from multicue.query.english import FILLER_WORDS, GRAMMAR
from multicue.query.keywords import TRIGGER_WORDS
from multicue.query.questions import Question, parse_questions
from multicue.query.segments import CONSTRAINT_PLACEHOLDER
from multicue.query.tokenizer import normalize_text, remove_invisible_characters, tokenize

MAX_KEYWORD_CORRECTIONS = 8
# Each key is a vocabulary word that is also a common misspelling of a grammar keyword.
_REAL_WORD_ERRORS = {
    "stars": "starts",
    "stats": "starts",
    "smth": "something",
    "sth": "something",
    "wit": "with",
    "teh": "the",
    "wat": "what",
    "wats": "whats",
    "fro": "for",
    "whit": "with",
    "wth": "with",
    "latters": "letters",
    "lettres": "letters",
}
_GRAMMAR_WORDS = GRAMMAR.get_literals() | FILLER_WORDS
_PREFERRED_TARGETS = TRIGGER_WORDS | {"with", "least", "than", "most", "under", "that"}
# Ties in edit distance are broken by the order of this list.
_CORRECTION_TARGETS = sorted(
    (word for word in _GRAMMAR_WORDS if len(word) > 3), key=lambda word: (word not in _PREFERRED_TARGETS, word)
)


class ParsedText(NamedTuple):
    """Holds the clauses of one text. Description and subject words are uncorrected until `parser.py` resolves them."""

    corrections: list[Clause]  # These corrections apply only to grammar keywords.
    clauses: list[Clause]
    has_question_frame: bool


class Subjects(NamedTuple):
    """The value of a question's clause until it is resolved."""

    name: str | None  # `name` identifies the relation or the inflection.
    words: tuple[str, ...]
    description: str | None  # `description` is the optional encoder input.


def parse_text(input_text: str, lexicon: Lexicon, may_correct: Callable[[str], bool]) -> ParsedText:
    """Return the clauses of `input_text`, in order. `may_correct` returns True for a correctable spelling."""
    text = normalize_text(input_text, lexicon.is_word)
    tokens = tokenize(text, lexicon.is_word)
    corrected_tokens = _correct_keywords(tokens, lexicon, may_correct)
    constraints = scan_constraints(tokens, lexicon)
    remaining_tokens = _remove_constraints(tokens, constraints) if constraints else tokens
    questions, description, has_question_frame = parse_questions(remaining_tokens, lexicon, bool(constraints))
    if (
        constraints
        and not (description or questions)
        and all(_requires_cues(constraint.clause) for constraint in constraints)
    ):
        # A text such as "noun, verb" has no cues for its constraints, so it is parsed as a description.
        constraints, remaining_tokens, description = [], tokens, [(0, len(tokens) - 1)]
    for constraint in constraints:  # A description can continue on both sides of a constraint.
        start, end = tokens[constraint.start].start, tokens[constraint.end - 1].end
        text = text[:start] + " " * (end - start) + text[end:]

    clauses = [
        _set_clause_span(constraint.clause, input_text, tokens[constraint.clause_start : constraint.end])
        for constraint in constraints
    ]
    clauses += [
        _set_clause_span(
            _attach_subjects(question, remaining_tokens, text),
            input_text,
            remaining_tokens[question.start : question.end],
        )
        for question in questions
    ]
    if description and (description_text := _join_segments(remaining_tokens, description, text)):
        clauses.append(
            _set_clause_span(
                Clause("description", description_text, ""),
                input_text,
                remaining_tokens[description[0][0] : description[-1][1]],
            )
        )
    clauses.sort(key=lambda clause: clause.span)
    if not corrected_tokens:
        return ParsedText([], clauses, has_question_frame)

    literal_ranges = [*description, *(subject for question in questions for subject in question.subjects)]
    literal_tokens = {token for start, end in literal_ranges for token in remaining_tokens[start:end]}
    literal_tokens.update(tokens[index] for constraint in constraints for index in constraint.argument_indexes)
    corrections = [
        make_correction(token.text, token.word, input_text, (token.start, token.end))
        for token in corrected_tokens
        if token not in literal_tokens
    ]
    return ParsedText(corrections, clauses, has_question_frame)


def _correct_keywords(tokens: list[Token], lexicon: Lexicon, may_correct: Callable[[str], bool]) -> list[Token]:
    """Replace the `word` of each token that may be a misspelt word of the grammar, and return those tokens.

    The correction is tentative: it is reported and kept only if a rule then matches the token.
    """
    corrected_tokens: list[Token] = []
    for index, token in enumerate(tokens):
        word = token.word
        if (
            word in _GRAMMAR_WORDS
            or len(word) < 3
            or (word not in _REAL_WORD_ERRORS and lexicon.is_frequent(token.text))
        ):
            continue
        if word.isalpha() and may_correct(token.text) and (keyword := _find_keyword(word, lexicon.is_word(token.text))):
            tokens[index] = token.replace(word=keyword)
            corrected_tokens.append(tokens[index])
            if len(corrected_tokens) == MAX_KEYWORD_CORRECTIONS:
                break
    return corrected_tokens


def _find_keyword(word: str, is_word: bool) -> str | None:
    if word in _REAL_WORD_ERRORS:
        return _REAL_WORD_ERRORS[word]
    max_edits = 1 + (len(word) > 6 and not is_word)
    nearest_match = process.extractOne(word, _CORRECTION_TARGETS, scorer=OSA.distance, score_cutoff=max_edits)
    return nearest_match[0] if nearest_match else None


def _requires_cues(clause: Clause) -> bool:
    return clause.kind in ("part_of_speech", "inflection", "exclusion", "word_count")


def _remove_constraints(tokens: Sequence[Token], constraints: Sequence[Constraint]) -> list[Token]:
    remaining_tokens: list[Token] = []
    index = 0
    for constraint in constraints:
        remaining_tokens += tokens[index : constraint.start]
        index = constraint.end
        if not constraint.is_inline:
            offset = tokens[index - 1].end
            remaining_tokens.append(Token(",", CONSTRAINT_PLACEHOLDER, offset, offset, "punctuation"))
    return [*remaining_tokens, *tokens[index:]]


def _attach_subjects(question: Question, tokens: Sequence[Token], text: str) -> Clause:
    clause = question.clause
    if not question.subjects:
        return clause
    words = tuple(
        _get_text(tokens[start:end], text).strip("\"' ").removesuffix("'s") for start, end in question.subjects
    )
    description = None
    if question.description_start is not None:
        description = _get_text(tokens[question.description_start : question.subjects[-1][1]], text)
    name = clause.value[0] if clause.kind == "inflection" else clause.value
    return clause._replace(value=Subjects(name, words, description))


def _join_segments(tokens: Sequence[Token], segments: Sequence[tuple[int, int]], text: str) -> str:
    """Join `segments` with their original punctuation, or with a comma where a clause was removed."""
    runs: list[list[int]] = []
    for start, end in segments:
        separator_tokens = tokens[runs[-1][1] : start] if runs else ()
        if separator_tokens and all(
            token.kind == "punctuation" and token.text != CONSTRAINT_PLACEHOLDER for token in separator_tokens
        ):
            runs[-1][1] = end
        else:
            runs.append([start, end])
    joined_text = ", ".join(_get_text(tokens[start:end], text) for start, end in runs).rstrip("?!._… ")
    return joined_text + ")" * (joined_text.count("(") == joined_text.count(")") + 1)


def _get_text(tokens: Sequence[Token], text: str) -> str:
    return " ".join(remove_invisible_characters(text[tokens[0].start : tokens[-1].end]).split()) if tokens else ""


def _set_clause_span(clause: Clause, input_text: str, tokens: Sequence[Token]) -> Clause:
    start, end = tokens[0].start, tokens[-1].end
    label = clause.label or input_text[start:end]
    return Clause(clause.kind, clause.value, label, clause.negated, (start, end), input_text[start:end], clause.status)

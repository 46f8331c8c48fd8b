"""Parses the tokens left after constraint removal into questions, such as "the opposite of", and a description."""

from collections.abc import Iterator
from typing import NamedTuple

from multicue.query._matcher import Token
from multicue.query.clauses import NOT_UNDERSTOOD, Clause, make_register_clause
from multicue.query.config import Lexicon
from multicue.query.english import (
    ARTICLES,
    FILLER_WORDS,
    GRAMMAR,
    GRAMMAR_NOUNS,
    IDIOM_NOUNS,
    PRIMARY_CLAUSE_STARTERS,
    QUESTION_WORDS,
    REGISTERS,
    RELATION_NOUNS,
    WORD_NOUNS,
    join_tokens,
)
from multicue.query.keywords import FUNCTION_WORDS, make_word_set
from multicue.query.phrase import Phrase, is_request
from multicue.query.quantities import UNBOUNDED_COUNT, make_range_clause
from multicue.query.segments import (
    CONSTRAINT_PLACEHOLDER,
    FORM_NOUNS,
    FORM_VERBS,
    INTERJECTIONS,
    REQUEST_WORDS,
    TokenRange,
    find_segment_end,
    find_unparsed_constraint,
    follows_removed_constraint,
    has_first_person_pronoun,
    is_filler,
    skip_punctuation,
    starts_with_single_cue,
)
from multicue.query.subjects import (
    are_interchangeable,
    extend_subject_list,
    get_subject_range,
    has_required_modifier,
    is_metalinguistic,
    split_subjects,
)
from multicue.query.word_forms import get_inflection_name, make_inflection_clause

MAX_QUESTION_PREFIX = 14  # This many tokens, such as "what is another good", may precede a question.
MAX_CALLED_TOKENS = 7  # This bounds the length of a trailing phrase such as "is also known as a ___".

_RULE_TRIGGERS = {
    "definition": make_word_set("define def definition meaning meant mean means explain what whats"),
    "form": make_word_set(
        "plural plurals pluralize pluralise pl past participle ing form gerund comparative superlative"
    ),
    "antonym": make_word_set("opposite opposites opp antonym antonyms reverse contrary antithesis converse inverse"),
    "synonym": (WORD_NOUNS | IDIOM_NOUNS)
    | make_word_set(
        """synonym synonyms synonymous syn syns name names slang way ways say similar same like mean means meaning
        instead thesaurus alternative alternatives replacement substitute"""
    ),
    "description": make_word_set("describe name what whats"),
}
_ALL_TRIGGERS = FORM_NOUNS.union(FORM_VERBS, *_RULE_TRIGGERS.values(), ["called", "known", "not", "isnt"])
_EXPLICIT_NOUNS = GRAMMAR_NOUNS | {"plural", "past", "definition"}
_NON_HEADWORDS = GRAMMAR_NOUNS | ARTICLES | {"it", "that"}
_NON_INFLECTABLE_WORDS = FUNCTION_WORDS | GRAMMAR_NOUNS
_AMBIGUOUS_QUESTION_PREFIXES = (FUNCTION_WORDS | PRIMARY_CLAUSE_STARTERS | REQUEST_WORDS) | make_word_set(
    "also think other another"
)
_INTENSIFIERS = make_word_set("very at all so too really")
_FILLERS_AND_REGISTERS = FILLER_WORDS | REGISTERS
# These registers are informative to the encoder, so they are kept in the description.
_DESCRIPTIVE_REGISTERS = REGISTERS - make_word_set("formal technical casual")
# "opposite" followed by one of these nouns, as in "opposite side", is description text.
_OPPOSITE_NOUNS = make_word_set("angle direction end number party sex side team way")

_SYNONYM, _ANTONYM = Clause("relation", "synonym", ""), Clause("relation", "antonym", "")
_IDIOM = make_range_clause("word_count", range(2, UNBOUNDED_COUNT + 1))._replace(label="a phrase of several words")


class Question(NamedTuple):
    """`tokens[start:end]` hold the clause. Its words, if it has any, are the texts of the `subjects`."""

    clause: Clause
    start: int
    end: int
    subjects: tuple[TokenRange, ...] = ()
    description_start: int | None = None  # A relation's encoder input starts at this token index.


class ParsedQuestions(NamedTuple):
    questions: list[Question]
    description: list[TokenRange]
    has_question_frame: bool  # A frame such as "what do you call" marks the description as a sentence.


def parse_questions(tokens: list[Token], lexicon: Lexicon, has_constraints: bool) -> ParsedQuestions:
    """Split `tokens` at punctuation, and classify each segment as a question, filler or description."""
    words = {token.word for token in tokens}
    if not has_constraints and words.isdisjoint(_ALL_TRIGGERS):
        return ParsedQuestions([], [(0, len(tokens) - 1)] if len(tokens) > 1 else [], False)
    return _QuestionParser(tokens, lexicon, words, has_constraints).parse()


class _QuestionParser:
    """Each grammar rule has an `_accept_` method, which returns the index after the consumed tokens, or None.

    In those methods, the segment begins at `start`, and `tokens[subject_start:subject_end]` is the question's subject.
    """

    def __init__(self, tokens: list[Token], lexicon: Lexicon, words: set[str], has_constraints: bool) -> None:
        self.tokens, self.lexicon, self.words, self.has_constraints = tokens, lexicon, words, has_constraints
        self.token_buffer = GRAMMAR.make_token_buffer(tokens)
        self.rules = [
            rule
            for rule, triggers in _RULE_TRIGGERS.items()
            # A constraint can replace the trigger word, as in "5 letters for tired".
            if not triggers.isdisjoint(words) or (has_constraints and rule == "synonym")
        ]
        self.questions: list[Question] = []
        self.description: list[TokenRange] = []
        self.has_question_frame = False

    def parse(self) -> ParsedQuestions:
        tokens = self.tokens
        start = skip_punctuation(tokens, 0)
        while start < len(tokens) - 1:
            start = skip_punctuation(tokens, self._parse_segment(start))
        self._reinterpret_negation()
        if not (self.questions or self.has_question_frame or self.has_constraints):
            self.description = [(0, len(tokens) - 1)]
        elif any(question.subjects for question in self.questions):
            self.description = [span for span in self.description if not has_first_person_pronoun(tokens[slice(*span)])]
        elif not self.description and starts_with_single_cue(tokens):
            self.description = [(0, 1)]
        return ParsedQuestions(self.questions, self.description, self.has_question_frame)

    def _parse_segment(self, start: int) -> int:
        """Parse the segment at `start`, and return the index after the consumed tokens."""
        end = find_segment_end(self.tokens, start)
        for rule, phrase in self._match_questions(start, end):
            next_index = getattr(self, f"_accept_{rule}")(phrase, start, *get_subject_range(phrase))
            if next_index is not None:
                return int(next_index)
        if not (self._accept_negation(start, end) or self._accept_called_phrase(start, end)):
            self._add_unmatched_segment(start, end)
        return end

    def _match_questions(self, start: int, end: int) -> Iterator[tuple[str, Phrase]]:
        tokens, prefix_end = self.tokens, start
        while prefix_end < min(end - 1, start + MAX_QUESTION_PREFIX) and tokens[prefix_end].word in QUESTION_WORDS:
            prefix_end += 1
        starts_with_request = is_request(tokens, start, min(end, start + 4))
        stop = min(end, start + MAX_QUESTION_PREFIX) if starts_with_request else prefix_end + 1
        for rule in self.rules:
            expressions, index = [GRAMMAR.get_expression(rule)], start
            while index < stop:
                index, matches = self.token_buffer.find_next(expressions, index, stop)
                for match_end, _, captures in matches:
                    phrase = Phrase(tokens, index, match_end, captures, start, self.lexicon)
                    if index <= prefix_end or self._is_explicit(phrase):
                        yield rule, phrase
                index += 1

    def _is_explicit(self, phrase: Phrase) -> bool:
        """Return True if `phrase` is unambiguous after any request, as in "I would love an antonym of ugly"."""
        noun = phrase.first_word
        if phrase.last_word not in ("of", "for") or noun not in _EXPLICIT_NOUNS:
            return False
        return noun in WORD_NOUNS or bool(split_subjects(self.tokens, *get_subject_range(phrase), self.lexicon))

    def _accept_definition(self, phrase: Phrase, start: int, subject_start: int, subject_end: int) -> int | None:
        tokens, headword = self.tokens, self.tokens[subject_start:subject_end]
        # A grammar noun can be the headword, as in "what does antonym mean".
        is_grammar_headword = headword[0].word in GRAMMAR_NOUNS and len(headword) == 1 and "does" in phrase.words
        if self.description or (not is_grammar_headword and any(token.word in _NON_HEADWORDS for token in headword)):
            return None
        if len(headword) > 1 and not self.lexicon.is_word(join_tokens(headword)):
            return None
        if subject_start == phrase.start and skip_punctuation(tokens, phrase.end) < len(tokens) - 2:
            return None  # "old meaning, tight or stretched" is description text.
        is_elliptical = subject_start == phrase.start or (
            phrase.first_word in ("what", "whats") and subject_end == phrase.end
        )
        if is_elliptical and not all(token.word in INTERJECTIONS for token in tokens[start : phrase.start]):
            return None  # "more than what is required" is description text.
        if phrase.last_word == "meaning" and headword[0].word in FILLER_WORDS:
            return None
        self.questions.append(
            Question(Clause("definition", None, ""), phrase.start, phrase.end, ((subject_start, subject_end),))
        )
        return phrase.end

    def _accept_form(self, phrase: Phrase, start: int, subject_start: int, subject_end: int) -> int | None:
        [name_tokens] = phrase.get_captures("name")
        is_elliptical = phrase.has_capture("elliptical") or phrase.has_capture("subject")
        is_object = phrase.start > start and phrase.previous_word in ("of", "in", "with")
        # In "plural marriage, as with ...", the inflection name is a modifier.
        is_modifier = phrase.has_capture("elliptical") and len(self.tokens) - subject_end > 4
        if subject_start == subject_end or (is_elliptical and (self.description or is_object or is_modifier)):
            return None
        if not (name := get_inflection_name(name_tokens, phrase, is_standalone=is_elliptical)):
            return None
        clause, end = make_inflection_clause(name, None), max(subject_end, phrase.end)
        subjects = split_subjects(self.tokens, subject_start, subject_end, self.lexicon)
        excluded_words = _NON_INFLECTABLE_WORDS if is_elliptical else GRAMMAR_NOUNS
        if len(subjects) == 1 and self.tokens[subjects[0][0]].word not in excluded_words:
            self.questions.append(Question(clause, phrase.start, end, tuple(subjects)))
        elif is_elliptical or is_metalinguistic(self.tokens, subject_start):
            return None
        else:
            self.questions.append(Question(clause, phrase.start, phrase.end))
            self._add_framed_description(subject_start, subject_end)
        return end

    def _accept_antonym(self, phrase: Phrase, start: int, subject_start: int, subject_end: int) -> int | None:
        tokens = self.tokens
        if (
            subject_start == subject_end
            or is_metalinguistic(tokens, subject_start)
            or (tokens[start].word == "to" and subject_end - subject_start > 1)
        ):
            return None
        subjects, subject_end = extend_subject_list(
            phrase, split_subjects(tokens, subject_start, subject_end, self.lexicon), subject_end
        )
        if any(map(phrase.has_capture, ("elliptical", "subject", "requires_modifier"))):
            word = tokens[subject_start].word
            is_term = self.lexicon.is_word(f"{phrase.first_word} {word}") or word.removesuffix("s") in _OPPOSITE_NOUNS
            is_description = (
                word in FUNCTION_WORDS or word in WORD_NOUNS or (phrase.has_capture("elliptical") and is_term)
            )
            if len(subjects) != 1 or is_description or not has_required_modifier(phrase, subject_start, subject_end):
                return None
        end = max(subject_end, phrase.end)
        self._add_registers(start, phrase.start)
        if subjects:
            self.questions.append(Question(_ANTONYM, phrase.start, end, tuple(subjects)))
        else:
            self.questions.append(
                Question(_ANTONYM, phrase.start, end, ((subject_start, subject_end),), description_start=subject_start)
            )
        return end

    def _accept_synonym(self, phrase: Phrase, start: int, subject_start: int, subject_end: int) -> int | None:
        noun = next((capture[0].word for capture in phrase.get_captures("noun")), "")
        prefix_words = {token.word for token in self.tokens[start : phrase.start]}
        if not _is_synonym_question(phrase, start, subject_start, subject_end):
            return None
        if self.description and (_is_ambiguous_question(phrase) or noun.startswith("name")):
            return None
        if noun in IDIOM_NOUNS and REGISTERS.isdisjoint(prefix_words):
            self.questions.append(Question(_IDIOM, phrase.start, phrase.start + 1))
        text_start = self._add_registers(start, phrase.start + 1)
        if phrase.has_capture("similarity"):
            text_start = phrase.start
        elif text_start is None:
            text_start = subject_start
        subjects = split_subjects(self.tokens, subject_start, subject_end, self.lexicon)
        if has_relation_noun := phrase.first_word in RELATION_NOUNS:
            subjects, subject_end = extend_subject_list(phrase, subjects, subject_end)
        is_name_question = noun.startswith("name") and prefix_words.isdisjoint(("another", "other"))
        end = max(subject_end, phrase.end)
        if subjects and not is_name_question and (has_relation_noun or are_interchangeable(phrase, subjects)):
            self.questions.append(Question(_SYNONYM, phrase.start, end, tuple(subjects), text_start))
        elif phrase.has_capture("subject"):
            return None
        else:
            self._add_framed_description(text_start, subject_end)
        return end

    def _accept_description(self, phrase: Phrase, start: int, subject_start: int, subject_end: int) -> int | None:
        if self.description or all(token.word in ARTICLES for token in self.tokens[subject_start:subject_end]):
            return None
        self._add_framed_description(subject_start, self._find_called_phrase(subject_start, subject_end))
        return subject_end

    def _accept_negation(self, start: int, end: int) -> bool:
        """Parse `tokens[start:end]` as an antonym question if it is an initial segment such as "not very happy"."""
        if self.tokens[start].word not in ("not", "isnt") or self.description or self.questions:
            return False
        content_indexes = [index for index in range(start + 1, end) if self.tokens[index].word not in _INTENSIFIERS]
        if len(content_indexes) != 1 or self.tokens[content_indexes[0]].word == "sure":
            return False
        self.questions.append(Question(_ANTONYM, start, end, ((content_indexes[0], content_indexes[0] + 1),), start))
        return True

    def _reinterpret_negation(self) -> None:
        """Convert an initial negation to a description or exclusion if cues follow, as in "not huge, but large"."""
        if not self.questions:
            return
        first_question, *other_questions = self.questions
        has_other_cues = bool(self.description) or any(question.subjects for question in other_questions)
        if not (
            has_other_cues and first_question.subjects and self.tokens[first_question.start].word in ("not", "isnt")
        ):
            return
        if self.description and not self.has_question_frame:  # An example is "not tired, as after a good sleep".
            self.description.insert(0, (first_question.start, first_question.end))
            self.questions = other_questions
        else:
            word = join_tokens(self.tokens[slice(*first_question.subjects[0])])
            self.questions[0] = Question(Clause("exclusion", (word,), ""), first_question.start, first_question.end)

    def _accept_called_phrase(self, start: int, end: int) -> bool:
        """Add `tokens[start:end]` as a description without its trailing "is called" phrase, if it has one."""
        if self.words.isdisjoint(("called", "known")) or (called_start := self._find_called_phrase(start, end)) == end:
            return False
        if self.tokens[called_start].word == "called":  # The verb is at the start: "what is a group of lions called".
            opening_token_count = {"what": 2, "whats": 1}.get(self.tokens[start].word)
            if opening_token_count is None:
                return False
            start += opening_token_count
        self._add_framed_description(start, called_start)
        return True

    def _find_called_phrase(self, start: int, end: int) -> int:
        """Return the index at which a trailing "is called" phrase starts, or `end`."""
        stop = end - self.tokens[end - 1].word.startswith("_")
        for index in range(max(start, end - MAX_CALLED_TOKENS), end):
            if stop in GRAMMAR.find_ends("called", self.tokens, index):
                return index
        return end

    def _add_unmatched_segment(self, start: int, end: int) -> None:
        tokens, has_clauses = self.tokens, self.has_constraints or bool(self.questions)
        unparsed_start = find_unparsed_constraint(
            tokens, start, end, has_clauses, not WORD_NOUNS.isdisjoint(self.words)
        )
        if unparsed_start < end:
            self.questions.append(Question(NOT_UNDERSTOOD, unparsed_start, end))
            end = unparsed_start
        words = [token.word for token in tokens[start:end]]
        is_register_segment = _FILLERS_AND_REGISTERS.issuperset(words) and not REGISTERS.isdisjoint(words)
        if is_register_segment and (
            tokens[end].text == CONSTRAINT_PLACEHOLDER or (start > 0 and (self.questions or len(words) > 1))
        ):
            self._add_registers(start, end)
        elif not is_filler(words, self.words):
            has_conjunction = follows_removed_constraint(tokens, start) and words[0] in ("and", "but")
            self.description.append((start + has_conjunction, end))

    def _add_framed_description(self, start: int, end: int) -> None:
        if start < end:
            self.description.append((start, end))
        self.has_question_frame = True

    def _add_registers(self, start: int, end: int) -> int | None:
        """Add a clause for each register in `tokens[start:end]`. Return the index of the first descriptive one."""
        indexes = [index for index in range(start, end) if self.tokens[index].word in REGISTERS]
        for index in indexes:
            is_negated = self.tokens[index - 1].word in ("not", "no", "less", "non")
            self.questions.append(Question(make_register_clause(self.tokens[index].word, is_negated), index, index + 1))
        descriptive_index = next(
            (index for index in indexes if self.tokens[index].word in _DESCRIPTIVE_REGISTERS), None
        )
        return (
            descriptive_index - 1
            if descriptive_index and self.tokens[descriptive_index].word == "fashioned"
            else descriptive_index
        )


def _is_ambiguous_question(phrase: Phrase) -> bool:
    """Return True if the phrase's words, such as "means" or "like", are also common in descriptions."""
    return any(map(phrase.has_capture, ("similarity", "ambiguous", "requires_modifier")))


def _is_synonym_question(phrase: Phrase, start: int, subject_start: int, subject_end: int) -> bool:
    """Return False if `phrase` is a false positive of the synonym rule."""
    tokens, word = phrase.tokens, phrase.tokens[subject_start].word
    if subject_start == subject_end or not has_required_modifier(phrase, subject_start, subject_end):
        return False
    if phrase.has_capture("after_constraint") and not (
        phrase.start == start and follows_removed_constraint(tokens, start) and word != "me"
    ):
        return False
    if phrase.has_capture("ambiguous") and (
        word in ("of", "by", "for") or (phrase.start, phrase.first_word) == (0, "mean")
    ):
        return False  # "means of transport" is description text.
    if (
        _is_ambiguous_question(phrase)
        and phrase.start > start
        and phrase.previous_word not in _AMBIGUOUS_QUESTION_PREFIXES
    ):
        return False  # "nice kind mean" is a keyword list.
    if is_metalinguistic(tokens, subject_start) and "for" not in phrase.words:
        return False
    # This rejects "a word for my crossword" and "a word that describes or names".
    is_request_suffix = word in ("my", "it", "this", "a", "me") and all(
        token.word in FILLER_WORDS for token in tokens[subject_start:subject_end]
    )
    return subject_end - subject_start == 1 or not (is_request_suffix or word in ("or", "and"))

"""Parses each text of a query into clauses, and converts the applied clauses into cues.

text ──syntax.py──> clauses ──correct spelling, look words up──> Reading
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping

from multicue.errors import ArgumentError
from multicue.lexicon.term_lookup import CueWeights, Query, check_weighted_cues
from multicue.query.clauses import Clause, make_correction
from multicue.query.config import ParserConfig
from multicue.query.cues import CueExtractor, Cues
from multicue.query.keywords import FUNCTION_WORDS, PARSED_WORDS
from multicue.query.reading import Reading, RelationName
from multicue.storage.vocabulary import NAME
lazy from multicue.query.syntax import Subjects, parse_text
lazy from multicue.query.word_forms import make_inflection_clause

MAX_CORRECTIONS = 16  # The limit is per query, since each correction searches the vocabulary.

# A text that matches is never looked up as one term: "ice, cream" is two cues, and "x?ray" is a pattern.
_NON_TERM_SYNTAX = re.compile(r"[,*_)\[#/…]|\?.|\.\.\w|\s-\w")
_QUESTION_LABELS = {"synonym": "another word for", "antonym": "opposite of"}


def parse_query(query: Query, config: ParserConfig) -> Reading:
    """Parse `query`. A list item is always a cue, while a string or a dict key is parsed as free text."""
    is_free_text = isinstance(query, str | Mapping) and not isinstance(query, CueWeights)
    corrects_spelling = isinstance(query, str) if config.correct is None else config.correct
    parts = [(text, weight, is_free_text and weight > 0) for text, weight in check_weighted_cues(query)]
    builder = QueryBuilder(config, parts, None if corrects_spelling else {})
    corrections = [
        clause._replace(status="ignored") if index in config.ignored_indexes else clause
        for index, clause in enumerate(builder.corrections)
    ]
    if corrections != builder.corrections:
        # Undoing a correction can change the other clauses, which is why corrections come first in a Reading.
        builder = QueryBuilder(
            config, parts, dict(clause.value for clause in corrections if clause.status == "applied")
        )
    return builder.build_reading(corrections)


class QueryBuilder:
    """Collects the clauses of `parts`, each of which is a text, its weight, and whether it is free text.

    `fixed_corrections` lists the only corrections to make. If it is None, unambiguous misspellings are corrected.
    """

    def __init__(
        self, config: ParserConfig, parts: Iterable[tuple[str, float, bool]], fixed_corrections: dict[str, str] | None
    ) -> None:
        self.config, self.lookup, self.extractor = config, config.lookup, CueExtractor(config)
        self.corrections: list[Clause] = []
        self.replacements: dict[str, str | None] = dict(fixed_corrections or {})
        self.remaining_corrections = MAX_CORRECTIONS if fixed_corrections is None else 0
        self.items: list[tuple[Clause | None, Cues | None, float]] = []
        for text, weight, is_free_text in parts:
            self.items += ((clause, cues, weight) for clause, cues in self._parse_part(text, is_free_text))

    def build_reading(self, corrections: list[Clause]) -> Reading:
        clauses, weights = list(corrections), defaultdict[int, float](float)
        subject_ids: dict[RelationName, tuple[int, ...]] = {}
        sentences, unknown_terms = [], []
        has_sentence = self.config.uses_encoder and any(
            clause.kind == "description" and cues and cues.sentence and index not in self.config.ignored_indexes
            for index, (clause, cues) in enumerate(
                ((clause, cues) for clause, cues, _ in self.items if clause), len(clauses)
            )
        )
        for clause, cues, weight in self.items:
            is_ignored = clause is not None and len(clauses) in self.config.ignored_indexes
            if clause is not None:
                clauses.append(clause._replace(status="ignored") if is_ignored else clause)
            if cues is None or is_ignored or (clause and clause.kind == "exclusion" and not has_sentence):
                continue
            for word_id, fraction in cues.weights.items():
                weights[word_id] += weight * fraction
            unknown_terms += cues.unknown
            if cues.sentence and self.config.uses_encoder:
                sentences.append(cues.sentence)
            if clause is not None and clause.kind == "relation" and cues.weights:
                subject_ids[clause.value[0]] = (*subject_ids.get(clause.value[0], ()), *cues.weights)
        if max(self.config.ignored_indexes, default=-1) >= len(clauses):
            raise ArgumentError(
                f"ignore_clauses must contain indexes below {len(clauses)}, the number of clauses in this query,"
                f" not {max(self.config.ignored_indexes)}"
            )
        get_word = self.lookup.vocabulary.get_word
        if has_sentence and "antonym" in subject_ids:
            # The encoder is trained on antonym queries of the form "not WORD".
            sentences += (f"not {get_word(word_id)}" for word_id in subject_ids["antonym"])
        cue_weights = {get_word(word_id): weight for word_id, weight in weights.items()}
        description = "; ".join(sentences) or None
        return Reading(
            cue_weights, dict(weights), description, subject_ids, tuple(clauses), tuple(dict.fromkeys(unknown_terms))
        )

    def _parse_part(self, text: str, is_free_text: bool) -> Iterable[tuple[Clause | None, Cues | None]]:
        description_clause = (
            Clause("description", text, text.strip(), False, (0, len(text)), text) if is_free_text else None
        )
        if (word_id := self._find_exact_term_id(text, is_free_text)) >= 0:
            # The name "capital of France" is a term of the vocabulary, and also a description of Paris.
            is_name = self.lookup.vocabulary.flags[word_id] & NAME
            is_sentence = is_free_text and is_name and " of " in text
            return [(description_clause, Cues({word_id: 1.0}, [], text.strip() if is_sentence else None))]
        if not is_free_text:
            return [(None, self.extractor.extract_content_words(self._correct_text(text, text)))]
        if not self.config.uses_grammar or self._is_plain_keywords(text):
            return (
                [self._resolve_description(description_clause, text, False)]
                if description_clause and text.strip()
                else []
            )
        corrections, clauses, has_question_frame = parse_text(text, self.config.lexicon, self._may_correct)
        self.corrections += corrections
        clauses = _attach_inflection_subject(clauses)
        if not clauses and text.strip():
            return [(None, Cues({}, [text.strip()]))]
        return [self._resolve_clause(clause, text, has_question_frame) for clause in clauses]

    def _is_plain_keywords(self, text: str) -> bool:
        """Return True if no rule can match `text`, so that the grammar need not be loaded."""
        words = text.lower().split()
        return PARSED_WORDS.isdisjoint(words) and all(
            len(word) > 2 and word.isalpha() and self.config.lexicon.is_frequent(word) for word in words
        )

    def _find_exact_term_id(self, text: str, is_free_text: bool) -> int:
        # "not guilty" is a vocabulary term, but is parsed as a negation.
        if is_free_text and self.config.uses_grammar and text[:4].lower() == "not ":
            return -1
        word_id = self.lookup.vocabulary.get_id(text)
        if word_id >= 0 or _NON_TERM_SYNTAX.search(text):
            return word_id
        return self.lookup.get_exact_id(text) if is_free_text and text.count(" ") > 2 else self.lookup.get_id(text)

    def _resolve_clause(self, clause: Clause, source_text: str, has_question_frame: bool) -> tuple[Clause, Cues | None]:
        if clause.kind == "description":
            return self._resolve_description(clause, source_text, has_question_frame)
        if clause.kind == "exclusion":
            words = tuple(self._correct_text(word, source_text) for word in clause.value)
            label = f"not {' or '.join(words)}"
            # In "what cars run on, not diesel", the excluded word is also the best evidence for the answer.
            context_cues = self.extractor.extract_content_words(label)._replace(unknown=[], sentence=label)
            return clause._replace(value=words, label=label), context_cues
        if not isinstance(clause.value, Subjects):
            return clause, None
        name, input_words, description = clause.value
        words = tuple(self._correct_text(word, source_text) for word in input_words)
        if clause.kind == "relation":
            description = description and self._correct_text(description, source_text)
            return self._resolve_relation(clause, "antonym" if name == "antonym" else "synonym", words, description)
        if clause.kind == "inflection":
            resolved_clause = make_inflection_clause(str(name), words[0].lower())
            is_known = self.config.lexicon.is_word(words[0])
            return clause._replace(value=resolved_clause.value, label=resolved_clause.label), Cues(
                {}, [] if is_known else [words[0]]
            )
        word_id = self.lookup.get_id(words[0])
        word = self.lookup.vocabulary.get_word(word_id) if word_id >= 0 else words[0].lower()
        return clause._replace(value=word, label=f"definition of {word}"), Cues({}, [] if word_id >= 0 else [words[0]])

    def _resolve_description(self, clause: Clause, source_text: str, has_question_frame: bool) -> tuple[Clause, Cues]:
        text = self._correct_text(clause.value, source_text)
        return clause._replace(value=text, label=text), self.extractor.extract_cues(text, has_question_frame)

    def _resolve_relation(
        self, clause: Clause, relation: RelationName, words: tuple[str, ...], description: str | None
    ) -> tuple[Clause, Cues]:
        """Return a relation clause for `words`, or a description clause if the model has no `relation` for them."""
        word_ids = list(map(self.lookup.get_id, words))
        has_related_words = any(word_id >= 0 and self.config.has_relation(word_id, relation) for word_id in word_ids)
        label = f"{_QUESTION_LABELS[relation]} {' and '.join(words)}"
        resolved_clause = clause._replace(value=(relation, words), label=label)
        if has_related_words or description is None:
            unknown_words = [word for word, word_id in zip(words, word_ids, strict=True) if word_id < 0]
            return resolved_clause, Cues(
                {word_id: 1.0 for word_id in word_ids if word_id >= 0}, unknown_words, description
            )
        if relation == "antonym" and not description.lower().startswith(("not ", "isn")):
            content_cues = self.extractor.extract_content_words(description)
            is_short = description.count(" ") < 3 and FUNCTION_WORDS.isdisjoint(
                description.lower().removeprefix("very ").split()
            )
            if is_short or not self.config.uses_encoder:
                return resolved_clause, content_cues
            # The encoder embeds "the opposite of hot" like "hot", but is trained on negation with "not".
            description = "not " + re.sub(r"(?i)^(?:being|to be|to) ", "", description)
        elif relation == "antonym" and not self.config.uses_encoder:
            return resolved_clause, Cues({word_id: 1.0 for word_id in word_ids if word_id >= 0}, [])
        description_clause = clause._replace(kind="description", value=description, label=description)
        return description_clause, self.extractor.extract_cues(description, is_sentence=True)

    def _may_correct(self, misspelling: str) -> bool:
        return self.remaining_corrections > 0 or misspelling in self.replacements

    def _correct_text(self, text: str, source_text: str) -> str:
        """Return `text` with unambiguous misspellings corrected. Their spans are looked up in `source_text`."""
        if not (self.remaining_corrections or self.replacements):
            return text
        terms = self.extractor.segment_terms(text)
        for key in dict.fromkeys(key for key, word_id in terms if word_id < 0):
            if key not in self.replacements and self.remaining_corrections:
                self.remaining_corrections -= 1
                self.replacements[key] = self.config.correct_word(
                    key, [word_id for _, word_id in terms if word_id >= 0]
                )
            if word := self.replacements.get(key):
                expression = re.compile(rf"(?i)(?<![^\W_]){re.escape(key)}(?![^\W_])")
                text, replacement_count = expression.subn(word.replace("\\", r"\\"), text)
                if replacement_count and all(clause.value[0] != key for clause in self.corrections):
                    match = expression.search(source_text)
                    self.corrections.append(
                        make_correction(key, word, source_text, match.span() if match else (0, len(source_text)))
                    )
        return text


def _attach_inflection_subject(clauses: list[Clause]) -> list[Clause]:
    """Merge `clauses` of the form "cactus, plural" into one inflection clause with the subject "cactus"."""
    match clauses:
        case [
            Clause("description", word) as description_clause,
            Clause("inflection", (name, None), negated=False) as inflection_clause,
        ] if word.isalpha():
            span, text = (
                (description_clause.span[0], inflection_clause.span[1]),
                f"{description_clause.text}, {inflection_clause.text}",
            )
            return [inflection_clause._replace(value=Subjects(name, (word,), None), span=span, text=text)]
    return clauses

"""Executes a query: parses it, builds the filter, ranks the candidates and applies the content policy."""

from collections.abc import Mapping, Sequence
from functools import cached_property, lru_cache, partial
from typing import Any

from multicue._core import RowSearcher
from multicue.errors import ArgumentError, UnknownCuesError
from multicue.lexicon.term_lookup import Query
from multicue.search._fast_path import FastPath
from multicue.search._suggestions import Suggestion, Suggestions
from multicue.search.context import Hit, SearchContext
from multicue.search.filters import Restriction, get_option_restrictions
from multicue.search.options import DEFAULTS
from multicue.search.resources import ModelResources
from multicue.utils.arguments import check_integer, format_value
lazy from multicue.query.clauses import Clause, format_ranges
lazy from multicue.query.config import ParserConfig
lazy from multicue.query.parser import parse_query
lazy from multicue.query.reading import Reading
lazy from multicue.search.english_lexicon import EnglishLexicon
lazy from multicue.search.explanation import Explanation
lazy from multicue.search.rankers import inflection, pipeline

CONTEXT_CACHE_SIZE = 32  # Maximum number of cached contexts per SearchEngine.

# Each of these options disables the fast path, even for a list of known words.
_RANKER_OPTIONS = ("sounds_like", "inflection", "prefer", "ignore_clauses")
# A restriction of one of these kinds is enough for a query with no cues.
_FORM_KINDS = ("letters", "definition", "length", "word_count", "syllables", "rhyme", "sound")
_MEANING_KINDS = ("correction", "description", "relation")
# For these kinds, an option overrides a clause. For other kinds, both the option and the clause apply.
_OVERRIDDEN_KINDS = ("syllables", "rhyme", "sound", "part_of_speech", "inflection")


class SearchEngine:
    """Executes queries on one file with one set of validated options. Thread-safe."""

    def __init__(self, resources: ModelResources, options: Mapping[str, Any]) -> None:
        self.resources, self.options = resources, DEFAULTS | dict(options)
        self._get_context = lru_cache(CONTEXT_CACHE_SIZE)(partial(SearchContext, resources, self.options))
        self.context = self._get_context(get_option_restrictions(self.options))
        self.can_use_fast_path = not any(map(self.options.get, _RANKER_OPTIONS))
        policy = resources.policy
        people_mask = None if self.options["offensive"] else policy.people_mask
        self.fast_path = FastPath(self.context.searcher, resources.lookup, people_mask, policy.get_group_withheld_ids)
        if self.options["inflection"] and not resources.is_english:
            raise ArgumentError(
                f"inflection requires a file whose language is 'en', not {resources.lookup.text.language!r}"
            )

    def find(self, query: Query, k: int) -> Suggestions:
        if self.can_use_fast_path and (suggestions := self.fast_path.find(query, k)) is not None:
            return suggestions
        return self.search(query, k, raise_on_unknown=self.options["on_unknown"] == "raise")

    def find_many(self, queries: list[Query], k: int) -> list[Suggestions]:
        results = self.fast_path.find_many(queries, k) if self.can_use_fast_path else [None] * len(queries)
        return [
            self.search(query, k, raise_on_unknown=False) if suggestions is None else suggestions
            for query, suggestions in zip(queries, results, strict=True)
        ]

    def search(self, query: Query, k: int, *, raise_on_unknown: bool) -> Suggestions:
        """Execute `query`. If no cue is known, raise UnknownCuesError if `raise_on_unknown`, or else return []."""
        k = min(check_integer("k", k), self.resources.vocabulary.size)
        reading, restrictions = self.parse(query)
        if not _is_answerable(reading, restrictions):
            if raise_on_unknown:
                raise _make_unanswerable_error(reading)
            return Suggestions((), reading.unknown, reading)
        if _needs_inflection(reading, restrictions):
            suggestions = inflection.find_inflected(self._get_context, restrictions, reading, k)
        else:
            hits = pipeline.rank(self._get_context(restrictions), reading, k)
            suggestions = _build_suggestions(self.resources, hits)
        return Suggestions(suggestions, reading.unknown, reading)

    def explain(self, query: Query, word: str) -> Explanation:
        reading, restrictions = self.parse(query)
        if not _is_answerable(reading, restrictions):
            raise _make_unanswerable_error(reading)
        if _needs_inflection(reading, restrictions):
            explanation = inflection.explain_inflected(self._get_context, restrictions, reading, word)
            if explanation is not None:
                return explanation
        if (word_id := self.resources.lookup.get_id(word)) < 0:
            raise ArgumentError(f"word {format_value(word)} is not in the vocabulary")
        return pipeline.explain(self._get_context(restrictions), reading, word_id)

    def get_row_searcher(self) -> RowSearcher:
        """Return the RowSearcher for queries of word ids. It supports none of _RANKER_OPTIONS."""
        for name in _RANKER_OPTIONS:
            if self.options[name]:
                raise ArgumentError(f"{name} must be None for a query of ids, not {format_value(self.options[name])}")
        return self.context.searcher

    def get_context(self, restrictions: tuple[Restriction, ...]) -> SearchContext:
        return self._get_context(restrictions)

    def parse(self, query: Query) -> tuple[Reading, tuple[Restriction, ...]]:
        """Return the reading of `query`, with each clause's final status, and the restrictions that apply."""
        reading, option_restrictions = self._parse_clauses(query), self.context.restrictions
        if all(clause.kind in _MEANING_KINDS for clause in reading.clauses):
            return reading, option_restrictions
        clauses = tuple(map(self._resolve_status, reading.clauses))
        clause_restrictions = tuple(
            Restriction(clause.kind, clause.value, clause.negated)
            for clause in clauses
            if clause.status == "applied" and clause.kind not in _MEANING_KINDS
        )
        for kind in ("sound", "inflection"):
            values = {value for other_kind, value, negated in clause_restrictions if other_kind == kind and not negated}
            if len(values) > 1:
                texts = " and ".join(repr(clause.text) for clause in clauses if clause.kind == kind)
                raise ArgumentError(f"a query may have one {kind} clause, not both {texts}")
        return reading._replace(clauses=clauses), (*option_restrictions, *clause_restrictions)

    def _parse_clauses(self, query: Query) -> Reading:
        return parse_query(query, self._parser_config)

    def _resolve_status(self, clause: Clause) -> Clause:
        if clause.status != "applied":
            return clause
        if clause.kind == "part_of_speech" and not self.resources.vocabulary.has_parts_of_speech:
            return clause._replace(status="unsupported")
        value = self.context.get_value(clause.kind) if clause.kind in _OVERRIDDEN_KINDS else None
        if value is None or clause.negated or (clause.kind == "inflection" and clause.value[1]):
            return clause
        return clause._replace(value=value, label=_format_option_label(clause.kind, value), status="overridden")

    @cached_property
    def _parser_config(self) -> ParserConfig:
        return self._create_parser_config()

    def _create_parser_config(self) -> ParserConfig:
        resources, options, settings = self.resources, self.options, self.resources.lookup.text
        lexicon = EnglishLexicon(resources)
        return ParserConfig(
            lookup=resources.lookup,
            lexicon=lexicon,
            correct=options["correct"],
            correct_word=partial(_correct_word, self.context, lexicon),
            has_relation=lambda word_id, relation: bool(resources.get_related_ids(word_id, relation)),
            uses_grammar=resources.is_english and settings.tokens == "words" and not options["literal"],
            uses_encoder="encoder" in resources.sidecars and options["encoder"] and options["combine"] == "sum",
            ignored_indexes=options["ignore_clauses"] or (),
        )


def _correct_word(context: SearchContext, lexicon: EnglishLexicon, word: str, cue_ids: Sequence[int]) -> str | None:
    """Return the correction of `word`, preferring associates of `cue_ids`, or None if `word` is valid English."""
    if lexicon.is_word(word):
        return None
    return context.resources.corrector.correct_word(word, partial(context.sum_associations, cue_ids))


def _is_answerable(reading: Reading, restrictions: Sequence[Restriction]) -> bool:
    return reading.has_meaning or (
        not reading.unknown
        and any(kind in _FORM_KINDS or (kind == "inflection" and value[1]) for kind, value, _ in restrictions)
    )


def _needs_inflection(reading: Reading, restrictions: Sequence[Restriction]) -> bool:
    """Return True if suggestions are to be inflected. With no cues, an inflection is only a filter."""
    return any(
        kind == "inflection" and not negated and (reading.has_meaning or value[1])
        for kind, value, negated in restrictions
    )


def _make_unanswerable_error(reading: Reading) -> UnknownCuesError:
    unparsed_texts = [clause.text for clause in reading.clauses if clause.status == "not_understood"]
    return UnknownCuesError(reading.unknown or unparsed_texts)


def _build_suggestions(resources: ModelResources, hits: Sequence[Hit]) -> list[Suggestion]:
    get_word = resources.vocabulary.get_word
    return [Suggestion(get_word(word_id), score, confidence) for word_id, score, confidence in hits]


def _format_option_label(kind: str, value: Any) -> str:
    match kind:
        case "syllables":
            return format_ranges(value, "syllable")
        case "rhyme":
            return f"rhymes with {value[0]}"
        case "sound":
            return f"sounds like {value}"
        case "inflection":
            return str(value[0]).replace("_", " ")
    return " or ".join(value)

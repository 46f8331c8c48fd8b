"""The search engine of a glossary."""

from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Any, NoReturn

from multicue.errors import ArgumentError
from multicue.lexicon.term_lookup import Query, check_weighted_cues
from multicue.search.engine import SearchEngine
from multicue.search.filters import Restriction
from multicue.search.glossary_text import extract_tokens
from multicue.search.resources import ModelResources, get_bundled_resources
lazy from multicue.lexicon.patterns import escape_pattern
lazy from multicue.query.config import ParserConfig
lazy from multicue.query.reading import Reading
lazy from multicue.search.glossary_reading import GlossaryReading, collect_cues, restore_terms

MIN_AVOIDED_CHARS = 3  # A shorter cue is a substring of too many terms.


class GlossaryEngine(SearchEngine):
    """Encodes every query, without spelling correction. A cue is unknown only if it tokenizes to [UNK]."""

    def __init__(self, resources: ModelResources, options: Mapping[str, Any]) -> None:
        super().__init__(resources, options)
        self.can_use_fast_path = False
        for name, expected in (("encoder", True), ("combine", "sum")):
            if self.options[name] != expected:
                raise ArgumentError(f"{name} must be {expected!r} for a glossary, not {self.options[name]!r}")

    def get_row_searcher(self) -> NoReturn:
        raise ArgumentError(f"{self.resources.container.name} is a glossary, which takes queries of text, not of ids")

    def parse(self, query: Query) -> tuple[Reading, tuple[Restriction, ...]]:
        reading, restrictions = super().parse(query)
        return reading, (*restrictions, *self._get_cue_restrictions(reading))

    def _parse_clauses(self, query: Query) -> Reading:
        if isinstance(query, Iterator):  # `query` is iterated twice.
            query = [text for text, _ in check_weighted_cues(query)]
        parsed_reading, lookup = super()._parse_clauses(query), self.resources.lookup
        clauses = restore_terms(lookup, parsed_reading.clauses)
        texts = collect_cues(lookup, query, clauses)
        cues = {text: weight for text, weight in texts.items() if self._is_encodable(text)}
        description = ", ".join(text for text, weight in cues.items() if weight > 0) or None
        unknown_cues = tuple(text for text in texts if text not in cues) if texts else parsed_reading.unknown
        return GlossaryReading(cues, {}, description, {}, clauses, unknown_cues)

    def _is_encodable(self, text: str) -> bool:
        return self.resources.lookup.get_exact_id(text) >= 0 or self.resources.encoder.tokenizer.has_known_word(text)

    def _get_cue_restrictions(self, reading: Reading) -> Iterator[Restriction]:
        """Exclude negative cues, the subjects of relations and, with `avoid_cues`, the terms that contain a cue."""
        excluded_terms = [text for text, weight in reading.cues.items() if weight < 0]
        for clause in reading.clauses:
            excluded_terms += clause.value[1] if clause.kind == "relation" and clause.status == "applied" else ()
        if self.options["avoid_cues"] and reading.description:
            excluded_terms += reading.cues
            tokens = extract_tokens(get_bundled_resources().lookup, reading.description)
            if patterns := [f"*{escape_pattern(token)}*" for token in tokens if len(token) >= MIN_AVOIDED_CHARS]:
                yield Restriction("letters", tuple(patterns), negated=True)
        if excluded_terms:
            yield Restriction("exclusion", tuple(excluded_terms))

    @cached_property
    def _parser_config(self) -> ParserConfig:
        return self._create_parser_config()._replace(correct=False, uses_encoder=True, has_relation=lambda *_: True)

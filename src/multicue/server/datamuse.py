"""The routes /words and /sug of the Datamuse protocol."""

from collections.abc import Iterable
from functools import cached_property

from starlette.routing import Route

from multicue.errors import ArgumentError
from multicue.protocol.messages import Checkpoint
from multicue.search.options import IntegerOption, assign_option_names
from multicue.server.datamuse_rows import METADATA_CODES, Row, RowFormatter
from multicue.server.datamuse_search import ALL_WORDS, CONSTRAINTS, ConstraintSearch, Ranking
from multicue.server.deadline import make_threaded_endpoint
from multicue.server.limits import MAX_CONSTRAINTS, MAX_K
from multicue.server.prefix_correction import PrefixCorrector
from multicue.server.service import Service
from multicue.server.transport import Parameters
from multicue.utils.arguments import format_value

UNSUPPORTED_PARAMETERS = ("lc", "rc", "ipa", "v")
MAX_TOPICS = 5
MIN_PREFIX_LENGTHS = {1: 3, 2: 6}  # Maps an edit distance to the minimum prefix length that /sug corrects.

_MAX_OPTION = assign_option_names(max=IntegerOption("how many words", maximum=MAX_K))["max"]


class Datamuse:
    def __init__(self, service: Service) -> None:
        self._service, self._formatter = service, RowFormatter(service)

    def create_routes(self) -> list[Route]:
        timeout = self._service.request_timeout
        return [
            Route("/words", make_threaded_endpoint(self.find_words, timeout)),
            Route("/sug", make_threaded_endpoint(self.complete_prefix, timeout)),
        ]

    def find_words(self, parameters: Parameters, checkpoint: Checkpoint) -> list[Row]:
        parameters = self._check_parameters(parameters)
        values = dict(parameters)
        max_count, metadata = _MAX_OPTION.parse(values.get("max", "100")), values.get("md", "")
        if unknown_codes := set(metadata) - {*METADATA_CODES, ",", " "}:
            raise ArgumentError(f"md must consist of letters from {METADATA_CODES}, not {min(unknown_codes)!r}")
        if "sl" in values or "rel_rhy" in values:
            metadata += "s"
        constraints = [pair for name in CONSTRAINTS for pair in parameters if pair[0] == name]
        if len(constraints) > MAX_CONSTRAINTS:
            raise ArgumentError(f"a request must have at most {MAX_CONSTRAINTS} constraints, not {len(constraints)}")

        search = ConstraintSearch(self._service, checkpoint)
        if topics := values.get("topics", "").replace(",", " ").split()[:MAX_TOPICS]:
            ranking = search.rerank_by_topics(search.match_constraints(constraints, MAX_K), topics)
        else:
            ranking = search.match_constraints(constraints, max_count)
        echo_rows = []
        if (echo_text := values.get(values.get("qe", ""))) is not None:
            echo_rows = [self._formatter.format_echo_row(echo_text, metadata)]
            ranking = [(word, score) for word, score in ranking if word != echo_text.lower()]
        synonyms = search.get_synonyms(values["ml"]) if "ml" in values else None
        ranking = ranking[: max_count - len(echo_rows)]
        return echo_rows + self._formatter.format_rows(ranking, metadata, synonyms, checkpoint)

    def complete_prefix(self, parameters: Parameters, checkpoint: Checkpoint) -> list[Row]:
        values = dict(self._check_parameters(parameters))
        max_count, prefix = _MAX_OPTION.parse(values.get("max", "10")), values.get("s", "")
        if not prefix:
            return []
        search = ConstraintSearch(self._service, checkpoint)
        ranking = self._find_completions(search, prefix, max_count)
        for edit_count, min_length in MIN_PREFIX_LENGTHS.items():
            if not ranking and len(prefix.strip()) >= min_length:
                completions = self._prefix_corrector.find_completions(prefix.strip(), edit_count)
                ranking = search.rank_by_frequency(completions, max_count)
        ranking = ranking or search.filter_words(self._service.finder.did_you_mean(prefix, max_count))
        return self._formatter.format_rows(ranking, "", None, checkpoint)

    def _find_completions(self, search: ConstraintSearch, prefix: str, max_count: int) -> Ranking:
        """Rank the top MAX_K completions of `prefix`, or all of them if fewer than `max_count` pass the filters."""
        completions = self._list_completions(prefix, MAX_K)
        ranking = search.rank_by_frequency(completions, max_count)
        if len(ranking) < max_count and len(completions) >= MAX_K:
            return search.rank_by_frequency(self._list_completions(prefix, ALL_WORDS), max_count)
        return ranking

    def _list_completions(self, prefix: str, k: int) -> set[str]:
        service = self._service
        return {word for member in service.members for word in member.complete(prefix, k, offensive=service.offensive)}

    @cached_property
    def _prefix_corrector(self) -> PrefixCorrector:
        return PrefixCorrector(word for member in self._service.members for word in member.words())

    def _check_parameters(self, parameters: Iterable[tuple[str, str]]) -> Parameters:
        """Return the non-blank `parameters`. Raise ArgumentError if a parameter is unsupported."""
        parameters = [(name, text) for name, text in parameters if text.strip()]
        for name, text in parameters:
            is_default = (name, text) in (("v", self._service.finder.language), ("ipa", "0"))
            is_unknown_relation = name.startswith("rel_") and name not in CONSTRAINTS
            if is_unknown_relation or (name in UNSUPPORTED_PARAMETERS and not is_default):
                raise ArgumentError(f"the parameter {format_value(name)} is not supported, but is {format_value(text)}")
        return parameters

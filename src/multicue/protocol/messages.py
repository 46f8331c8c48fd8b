"""Parses and answers the JSON requests of `--json`, `--batch` and the server."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from itertools import batched
from math import isfinite
from typing import Any, NamedTuple
lazy import json

lazy import msgspec

from multicue.errors import ArgumentError, ArgumentTypeError
from multicue.protocol.command_syntax import parse_line
from multicue.search.options import (
    OPTIONS,
    BooleanOption,
    IntegerOption,
    WordListOption,
    assign_option_names,
    get_option,
)
from multicue.utils.arguments import format_value
lazy from multicue.api.base import Finder
lazy from multicue.lexicon.term_lookup import CueWeights, Query
lazy from multicue.protocol.json_encoding import encode_json, encode_response, serialize_suggestions
lazy from multicue.search._suggestions import Suggestions
lazy from multicue.search.explanation import Explanation

type RequestId = str | int | float | None
# A Checkpoint is called between the steps of a request, and cancels the request by raising an exception.
type Checkpoint = Callable[[], None]

# These are the request fields other than `cues`, `id` and the options of `find`.
REQUEST_OPTIONS = assign_option_names(
    k=IntegerOption("how many words", 10, minimum=0),
    define=BooleanOption("give each word the definition that best fits the query", False),
    explain=BooleanOption("show what each cue adds to each score", False),
)
PARAMETERS = REQUEST_OPTIONS | OPTIONS

DEFINE_BATCH_SIZE = 32  # This many words are passed to `define` between two checkpoints.


class Request(NamedTuple):
    cues: Query = ()
    k: int = 10
    options: Mapping[str, Any] = {}
    id: RequestId = None
    define: bool = False
    explain: bool = False

    def with_typed_cues(self, cues: str | dict[str, float]) -> Request:
        """Return a copy with `cues` parsed from user input. Spelling correction defaults to on, even for a dict."""
        options = self.options if isinstance(cues, str) else {"correct": True, **self.options}
        return Request(cues, self.k, options, self.id, self.define, self.explain)

    def with_parameters(self, parameters: Mapping[str, Any]) -> Request:
        """Return a copy updated with `parameters`, which are validated values of `PARAMETERS`."""
        fields = {name: value for name, value in parameters.items() if name in REQUEST_OPTIONS}
        options = {name: value for name, value in parameters.items() if name not in fields}
        return self._replace(**fields, options={**self.options, **options})


DEFAULT_REQUEST = Request()


def decode_request(text: str | bytes) -> Any:
    """Decode `text` with msgspec, or else with the slower `json`, which accepts lone surrogates and a BOM."""
    try:
        with suppress(ValueError):
            return msgspec.json.decode(text)
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        raise ArgumentError(f"the request is not valid JSON: {error}") from error


def get_request_id(message: Any) -> RequestId:
    """Return the `id` of a decoded request without validating its other fields, so that an error can include it."""
    value = message.get("id") if isinstance(message, dict) else None
    if value is None or type(value) in (str, int) or (type(value) is float and isfinite(value)):
        return value
    raise ArgumentTypeError(f"id must be a string or a finite number, not {format_value(value)}")


def parse_request(message: Any, defaults: Request = DEFAULT_REQUEST) -> Request:
    """Parse decoded JSON: a list of cues, or an object with "cues", "id" and any of `PARAMETERS`.

    >>> parse_request({"cues": ["bee", "sweet"], "k": 1, "pos": ["noun"]})[:3]
    (['bee', 'sweet'], 1, {'pos': 'noun'})
    """
    if isinstance(message, list):
        return Request(message, *defaults[1:])
    if not isinstance(message, dict):
        raise ArgumentTypeError(
            f'a request must be a list of cues or an object with "cues", not {format_value(message)}'
        )
    parameters = {
        name: get_option(name, PARAMETERS).check(value) for name, value in message.items() if name not in ("cues", "id")
    }
    return defaults.with_parameters(parameters)._replace(cues=message.get("cues", ()), id=get_request_id(message))


def parse_query_string(pairs: Iterable[tuple[str, str]], defaults: Request = DEFAULT_REQUEST) -> Request:
    """Parse query-string `pairs`. One `cues` is free text, several are a list, and `like` and `not` each add a cue.

    >>> parse_query_string([("cues", "bank"), ("not", "money"), ("k", "3")])[:2]
    ({'bank': 1.0, 'money': -1.0}, 3)
    """
    cue_texts: list[str] = []
    extra_cues: dict[str, float] = {}
    option_texts: dict[str, list[str]] = defaultdict(list)
    for name, text in pairs:
        if name == "cues":
            cue_texts.append(text)
        elif name in ("like", "not"):
            extra_cues |= {text: 1.0 if name == "like" else -1.0} if text else {}
        else:
            option_texts[name] += [text] if text else []  # An HTML form also submits its empty fields.
    request = defaults.with_parameters(_parse_options(option_texts)) if option_texts else defaults
    if len(cue_texts) > 1:
        return Request(
            CueWeights(dict.fromkeys(cue_texts, 1.0) | extra_cues) if extra_cues else cue_texts, *request[1:]
        )
    cues = parse_line("".join(cue_texts))
    if extra_cues:
        cues = (cues if isinstance(cues, dict) else {cues: 1.0} if cues.strip() else {}) | extra_cues
    return request.with_typed_cues(cues)


def _parse_options(option_texts: Mapping[str, list[str]]) -> dict[str, Any]:
    """Parse `option_texts`. Repeated values of a comma-separated option accumulate; otherwise the last applies."""
    parameters = {}
    for name, texts in option_texts.items():
        option = get_option(name, PARAMETERS)
        is_cumulative = isinstance(option, WordListOption) or name in ("pos", "pattern", "prefer", "ignore_clauses")
        for text in [",".join(texts)] if is_cumulative and texts else texts:
            parameters[name] = option.parse(text)
    return parameters


def answer_request(finder: Finder, request: Request, checkpoint: Checkpoint = lambda: None) -> bytes:
    """Run `request`, and return the response as one line of JSON."""
    suggestions = finder.find(request.cues, request.k, **request.options)
    return encode_response(suggestions, _compute_details(finder, request, suggestions, checkpoint), request.id)


def encode_suggestions(finder: Finder, request: Request, suggestions: Suggestions) -> bytes:
    """Return only the "suggestions" array of the response to `request`."""
    return encode_json(serialize_suggestions(suggestions, _compute_details(finder, request, suggestions, lambda: None)))


def encode_error(message: str, request_id: RequestId = None) -> bytes:
    return encode_json(({} if request_id is None else {"id": request_id}) | {"error": message}) + b"\n"


def serialize_explanation(explanation: Explanation) -> dict[str, Any]:
    shares = [
        share._asdict() | {"evidence": [pair._asdict() for pair in share.evidence]} for share in explanation.shares
    ]
    return explanation._asdict() | {"shares": shares}


def serialize_entry(entry: Any) -> dict[str, Any]:
    return {**entry._asdict(), "definitions": [definition._asdict() for definition in entry.definitions]}


def _compute_details(
    finder: Finder, request: Request, suggestions: Suggestions, checkpoint: Checkpoint
) -> list[dict[str, Any]] | None:
    """Return the fields that `define` and `explain` add to each suggestion, or None if neither is set."""
    if not (request.define or request.explain):
        return None
    words = [suggestion.word for suggestion in suggestions]
    details: list[dict[str, Any]] = [{} for _ in words]
    if request.define:
        definitions = []
        for batch in batched(words, DEFINE_BATCH_SIZE, strict=False):
            checkpoint()
            definitions += finder.define(batch, request.cues, **request.options)
        for detail, definition in zip(details, definitions, strict=True):
            detail["definition"] = definition and definition.text
            detail["part_of_speech"] = definition and definition.part_of_speech
    if request.explain:
        for detail, word in zip(details, words, strict=True):
            checkpoint()
            explanation = serialize_explanation(finder.explain(request.cues, word, **request.options))
            detail |= {"prior": explanation["prior"], "shares": explanation["shares"]}
    return details

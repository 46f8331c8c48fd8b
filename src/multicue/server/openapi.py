"""Builds the OpenAPI document of the JSON API from the option declarations."""

from collections.abc import Mapping
from typing import Any

from multicue import __version__
from multicue.counts.concordance_format import MAX_NEAR_DISTANCE, MAX_PHRASE_CHARS
from multicue.protocol.messages import PARAMETERS
from multicue.protocol.schemas import (
    ERROR_SCHEMA,
    EXPLANATION_SCHEMA,
    NULLABLE_STRING,
    REQUEST_SCHEMA,
    RESPONSE_SCHEMA,
    STRING,
    Schema,
    make_array_schema,
    make_object_schema,
)
from multicue.search.options import Option
from multicue.server import examples, limits

_STRING_ARRAY: Schema = make_array_schema(STRING)


def build_document(root_path: str, defaults: Mapping[str, Any]) -> Schema:
    """Return the OpenAPI document for the path prefix `root_path` and the server's default options `defaults`."""
    bounds = {"k": {"maximum": limits.MAX_K}}
    overrides = {
        name: bounds.get(name, {}) | _describe_default(defaults.get(name, option.default))
        for name, option in PARAMETERS.items()
    }
    options = {name: _describe_option(option, overrides[name]) for name, option in PARAMETERS.items()}
    cue_parameters = [
        _describe_parameter(
            "cues", "one text of keywords or a sentence, or several cues", _STRING_ARRAY, example=["bee sweet"]
        ),
        _describe_parameter("like", "additional cues", _STRING_ARRAY),
        _describe_parameter("not", "negative cues", _STRING_ARRAY),
    ]
    word_parameter = _describe_parameter("word", "a word of the vocabulary", STRING, example="mocha", required=True)
    scoring_options = [option for name, option in options.items() if name not in ("k", "define", "explain")]
    batch_response = {"type": "array", "items": {"anyOf": [_make_reference("Answer"), _make_reference("Error")]}}
    return {
        "openapi": "3.1.0",
        "info": {"title": "multicue", "version": __version__, "summary": "Find the word that some cues point to."},
        "servers": [{"url": root_path or "/"}],
        "paths": {
            "/api/find": {
                "get": _describe_operation(
                    "find", "Answer one query", _make_reference("Answer"), [*cue_parameters, *options.values()]
                ),
                "post": _describe_operation("findMany", "Answer a batch of queries, in order", batch_response, [])
                | _describe_body(
                    {"type": "array", "items": _make_reference("Request"), "maxItems": limits.MAX_BATCH_SIZE}
                ),
            },
            "/api/explain": {
                "get": _describe_operation(
                    "explain",
                    "Decompose a word's score",
                    _make_reference("Explanation"),
                    [word_parameter, *cue_parameters, *scoring_options],
                )
            },
            "/api/entry": {
                "get": _describe_operation(
                    "entry", "Look up a word", _make_reference("Entry"), [word_parameter, options["offensive"]]
                )
            },
            "/api/examples": {
                "get": _describe_operation(
                    "examples",
                    "Show a word, a phrase or a pair in context, from an index built with --store-text",
                    _make_reference("Examples"),
                    _describe_example_parameters(),
                )
            },
            "/api/health": {
                "get": _describe_operation(
                    "health", "Report the version and the features", _make_reference("Health"), []
                )
            },
        },
        "components": {
            "schemas": {
                "Request": _describe_request(overrides),
                "Answer": RESPONSE_SCHEMA,
                "Explanation": EXPLANATION_SCHEMA,
                "Entry": _ENTRY_SCHEMA,
                "Examples": _EXAMPLES_SCHEMA,
                "Health": _HEALTH_SCHEMA,
                "Error": ERROR_SCHEMA,
            }
        },
    }


_ENTRY_SCHEMA = make_object_schema(
    {
        "word": STRING,
        "frequency": {"type": "integer"},
        "lemma": STRING,
        "inflections": _STRING_ARRAY,
        "parts_of_speech": _STRING_ARRAY,
        "labels": _STRING_ARRAY,
        "definitions": make_array_schema(make_object_schema({"text": STRING, "part_of_speech": NULLABLE_STRING})),
        "pronunciation": NULLABLE_STRING,
        "syllables": {"type": ["integer", "null"]},
    }
)
_EXAMPLES_SCHEMA = make_object_schema(
    {
        "examples": make_array_schema(
            make_object_schema({"left": STRING, "match": STRING, "right": STRING, "source": NULLABLE_STRING})
        )
    }
)
_HEALTH_SCHEMA = make_object_schema(
    {
        "status": {"const": "ok"},
        "version": STRING,
        "language": STRING,
        "definitions": {"type": "boolean", "description": "whether words have definitions"},
        "descriptions": {"type": "boolean", "description": "whether a sentence is encoded as a description"},
        "sounds": {"type": "boolean", "description": "whether sounds_like, rhymes_with and syllables can be used"},
        "has_examples": {"type": "boolean", "description": "whether /api/examples can be used"},
    }
)


def _describe_example_parameters() -> list[Schema]:
    phrase_schema = STRING | {"maxLength": MAX_PHRASE_CHARS}
    count_schema = {"type": "integer", "minimum": 0, "maximum": limits.MAX_EXAMPLES, "default": examples.DEFAULT_K}
    near_description = f"a word or phrase at most {MAX_NEAR_DISTANCE} words from q, in the same sentence"
    return [
        _describe_parameter("q", "a word or phrase", phrase_schema, example="strong coffee", required=True),
        _describe_parameter("near", near_description, phrase_schema, allowEmptyValue=True),
        _describe_parameter("k", "the number of examples", count_schema, allowEmptyValue=True),
    ]


def _describe_default(value: Any) -> Schema:
    return {"default": value} if isinstance(value, str | int) else {}


def _make_reference(name: str) -> Schema:
    return {"$ref": f"#/components/schemas/{name}"}


def _describe_content(schema: Schema) -> Schema:
    return {"content": {"application/json": {"schema": schema}}}


def _describe_body(schema: Schema) -> Schema:
    return {"requestBody": {"required": True} | _describe_content(schema)}


def _describe_parameter(name: str, description: str, schema: Schema, **fields: Any) -> Schema:
    return {"name": name, "in": "query", "description": description, "schema": schema} | fields


def _describe_option(option: Option, overrides: Schema) -> Schema:
    """Return the parameter object of `option`. An empty value, as from a blank form field, selects the default."""
    return _describe_parameter(option.name, option.help, option.schema | overrides, allowEmptyValue=True)


def _describe_request(overrides: Mapping[str, Schema]) -> Schema:
    object_schema, list_schema = REQUEST_SCHEMA["anyOf"]
    properties = {name: schema | overrides.get(name, {}) for name, schema in object_schema["properties"].items()}
    return {"anyOf": [object_schema | {"properties": properties}, list_schema]}


def _describe_operation(name: str, summary: str, response_schema: Schema, parameters: list[Schema]) -> Schema:
    error_content = _describe_content(_make_reference("Error"))
    error_response = {"description": "An invalid request, an unknown word, or an exceeded limit"} | error_content
    timeout_response = {"description": "The request timed out"} | error_content
    responses = {
        "200": {"description": "Success"} | _describe_content(response_schema),
        "4XX": error_response,
        "503": timeout_response,
    }
    return {"operationId": name, "summary": summary, "parameters": parameters, "responses": responses}

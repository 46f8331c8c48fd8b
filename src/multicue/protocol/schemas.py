"""The JSON Schemas of a request and of its response."""

from typing import Any, get_args

from multicue._core import MAX_CUES
from multicue.lexicon.term_lookup import MAX_QUERY_CHARS
from multicue.protocol.messages import PARAMETERS
from multicue.query.clauses import ClauseKind, ClauseStatus

type Schema = dict[str, Any]

STRING: Schema = {"type": "string"}
_NUMBER: Schema = {"type": "number"}
NULLABLE_STRING: Schema = {"type": ["string", "null"]}
_ID: Schema = {"type": ["string", "number", "null"], "description": "echoed in the response"}


def make_array_schema(item_schema: Schema) -> Schema:
    return {"type": "array", "items": item_schema}


def _make_map_schema(value_schema: Schema) -> Schema:
    return {"type": "object", "additionalProperties": value_schema}


def make_object_schema(required_properties: Schema, **optional_properties: Schema) -> Schema:
    return {
        "type": "object",
        "properties": required_properties | optional_properties,
        "required": list(required_properties),
    }


def _make_parameter_schema(name: str) -> Schema:
    option = PARAMETERS[name]
    schema = {"anyOf": [option.schema, {"type": "null"}]} if option.default is None else option.schema
    return schema | {"description": option.help, "default": option.default}


_CUE_LIST = make_array_schema(STRING) | {"maxItems": MAX_CUES}
_CUES = {
    "anyOf": [
        STRING | {"maxLength": MAX_QUERY_CHARS},
        _CUE_LIST,
        _make_map_schema(_NUMBER) | {"maxProperties": MAX_CUES},
    ],
    "description": "keywords or a sentence, a list of cues, or cues with weights",
}
REQUEST_SCHEMA: Schema = {
    "anyOf": [
        make_object_schema({}, cues=_CUES, id=_ID, **{name: _make_parameter_schema(name) for name in PARAMETERS})
        | {"additionalProperties": False},
        _CUE_LIST,
    ]
}

_CONTRIBUTION = make_object_schema(
    {
        "cue": STRING,
        "weight": _NUMBER,
        "score": _NUMBER,
        "evidence": make_array_schema({"type": "object"}),
        "ally": {"type": "boolean"},
        "source": {"enum": ["row", "description", "relation", "sound"]},
    }
)
EXPLANATION_SCHEMA = make_object_schema(
    {
        "word": STRING,
        "score": _NUMBER,
        "prior": _NUMBER,
        "shares": make_array_schema(_CONTRIBUTION),
        "unknown": make_array_schema(STRING),
    }
)
_SUGGESTION = make_object_schema(
    {"word": STRING, "score": _NUMBER},
    confidence=_NUMBER,
    definition=NULLABLE_STRING,
    part_of_speech=NULLABLE_STRING,
    prior=_NUMBER,
    shares=make_array_schema(_CONTRIBUTION),
)
_CLAUSE = make_object_schema(
    {
        "kind": {"enum": list(get_args(ClauseKind.__value__))},
        "value": {"description": "its form depends on the kind"},
        "label": STRING,
        "negated": {"type": "boolean"},
        "span": make_array_schema({"type": "integer"}) | {"description": "start and end, in code points"},
        "text": STRING,
        "status": {"enum": list(get_args(ClauseStatus.__value__))},
    }
)
_READING = make_object_schema(
    {
        "summary": STRING,
        "cues": _make_map_schema(_NUMBER),
        "description": NULLABLE_STRING,
        "relation": {"enum": ["synonym", "antonym", None]},
        "clauses": make_array_schema(_CLAUSE),
        "constraints": make_array_schema(
            make_object_schema({"option": STRING, "value": {"type": ["string", "integer"]}, "phrase": STRING})
        ),
    }
)
RESPONSE_SCHEMA = make_object_schema(
    {"suggestions": make_array_schema(_SUGGESTION), "unknown": make_array_schema(STRING)},
    id=_ID,
    corrected=_make_map_schema(STRING),
    reading=_READING,
)
ERROR_SCHEMA = make_object_schema({"error": STRING}, id=_ID)

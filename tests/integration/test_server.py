"""Tests of the JSON API over HTTP."""

from itertools import product

import pytest
import schemathesis
from hypothesis import Phase, given, settings
from schemathesis import GenerationMode
from schemathesis.specs.openapi.checks import positive_data_acceptance
from starlette.applications import Starlette

import multicue
from multicue.protocol.messages import PARAMETERS
from multicue.server import create_app
from tests.helpers.serving import serve_app


@pytest.fixture(scope="module")
def client(english):
    with serve_app(create_app(english)) as client:
        yield client


def get_words(response):
    return [suggestion["word"] for suggestion in response["suggestions"]]


@pytest.mark.parametrize(
    ("parameters", "cues", "options"),
    [
        ({"cues": "bee sweet"}, "bee sweet", {}),
        ({"cues": ["ice cream", "up", "cone"]}, ["ice cream", "up", "cone"], {}),
        ({"cues": "the young of a sheep", "k": 3}, "the young of a sheep", {"k": 3}),
        ({"cues": "café crème", "pattern": "*e", "pos": "noun"}, "café crème", {"pattern": "*e", "pos": "noun"}),
        ({"cues": "bank", "like": "water", "not": "money"}, {"bank": 1, "water": 1, "money": -1}, {}),
        ({"cues": "bee sweet", "exclude": ["honey", "nectar"]}, "bee sweet", {"exclude": ["honey", "nectar"]}),
        ({"pattern": "hippo*", "cues": "", "pos": ""}, (), {"pattern": "hippo*"}),
    ],
)
def test_find_matches_library(client, english, parameters, cues, options):
    expected = [word for word, _ in english.find(cues, **options)]
    assert expected
    assert get_words(client.get_json("api/find", **parameters)) == expected


@pytest.mark.parametrize("k", [{}, {"k": 3}])
@pytest.mark.parametrize(
    "cues", ["Bee sweet", ["Bee", "sweet"], ["bee", "zzxqj"], ["ice cream", "café"], "tall animal", "bee:2 sweet"]
)
def test_fast_path_matches_router(client, cues, k):
    fast_response, routed_response = (
        client.get("api/find", params={"cues": cues} | k | options) for options in ({}, {"names": "true"})
    )
    assert get_words(fast_response.json())
    assert (fast_response.content, fast_response.headers["Content-Type"]) == (
        routed_response.content,
        routed_response.headers["Content-Type"],
    )


def test_unknown_cues_return_empty_response(client):
    response = client.get_json("api/find", cues="zzxqj")
    assert (response["suggestions"], response["unknown"]) == ([], ["zzxqj"])
    assert client.get("api/find?cues=zzxqj&on_unknown=raise").status_code == 400


def test_batch_preserves_order_and_continues_after_error(client):
    batch = [
        ["bee", "sweet"],
        {"id": 7, "cues": "bee", "pattern": "[a"},
        {"id": "c", "cues": "cottage cheddar", "k": 1},
    ]
    first_response, error_response, last_response = client.post("api/find", json=batch).json()
    assert get_words(first_response)[0] == "honey"
    assert (error_response["id"], "[" in error_response["error"]) == (7, True)
    assert (last_response["id"], get_words(last_response)) == ("c", ["cheese"])


def test_explain_contributions_sum_to_score(client):
    [top_suggestion] = client.get_json("api/find", cues="bee sweet", k=1)["suggestions"]
    explanation = client.get_json("api/explain", cues="bee sweet", word=top_suggestion["word"])
    assert {share["cue"] for share in explanation["shares"]} == {"bee", "sweet"}
    total = explanation["prior"] + sum(share["score"] for share in explanation["shares"])
    assert total == pytest.approx(top_suggestion["score"], abs=1e-3)


def test_entry_returns_lemma(client):
    assert client.get_json("api/entry", word="Wings")["lemma"] == "wing"


@pytest.mark.parametrize(
    ("path", "body", "status", "message"),
    [
        ("api/find?cues=bee&patern=m*", None, 400, "did you mean pattern"),
        ("api/find?cues=bee&offensive=no", None, 400, "offensive"),
        ("api/find?cues=caf%E9", None, 400, "UTF-8"),
        ("api/find", b"[", 400, "not valid JSON"),
        ("api/find", b"\xff", 400, "not valid JSON"),
        ("api/find", b'{"cues": "bee"}', 400, "list of queries"),
        ("api/find", b'[["bee"], {"cues": "bee", "k": "3"}]', 400, "query 2"),
        ("api/find?k=1", b'[["bee"]]', 400, "in the body"),
        ("api/entry", None, 400, "word="),
        ("api/entry?word=zzxqj", None, 404, "zzxqj"),
        ("api/entry?word=bee&k=1", None, 400, "'k'"),
        ("api/explain?word=bee", None, 400, "cue"),
        ("api/nothing", None, 404, "Not Found"),
    ],
)
def test_invalid_request_reports_cause(client, path, body, status, message):
    response = client.request("GET" if body is None else "POST", path, data=body)
    assert (response.status_code, message in response.json()["error"]) == (status, True), response.text


def test_serves_custom_index_and_model(finder):
    with serve_app(create_app(finder)) as client:
        assert (
            get_words(client.get_json("api/find", cues="dark beans", define="true"))[0]
            == finder.find("dark beans")[0].word
        )
        assert client.get_json("api/entry", word="boats")["lemma"] == "boat"
        assert client.get_json("api/explain", cues="dark", word="coffee")["shares"][0]["score"] > 0
        assert not client.get_json("api/health")["definitions"]


def test_serves_ensemble(index, model):
    ensemble = multicue.load([index, model])
    with serve_app(create_app(ensemble)) as client:
        assert get_words(client.get_json("api/find", cues="dark beans")) == [
            word for word, _ in ensemble.find("dark beans")
        ]
        assert client.get_json("api/entry", word="boats")["lemma"] == "boat"
        assert "ensemble" in client.get("api/explain?cues=dark&word=coffee").json()["error"]


def test_request_overrides_defaults_but_only_restricts_word_lists(model):
    app = create_app(model, pattern="?????", within=["mocha", "roast", "drink", "cup"], exclude=["drink"])
    with serve_app(app) as client:
        assert set(get_words(client.get_json("api/find", cues="coffee"))) == {"mocha", "roast"}
        assert get_words(client.get_json("api/find", cues="coffee", pattern="c*")) == ["cup"]
        assert get_words(client.get_json("api/find", cues="coffee", exclude="mocha")) == ["roast"]
        assert get_words(client.get_json("api/find", cues="coffee", within="mocha,beans")) == ["mocha"]
        [null_lists_response] = client.post(
            "api/find", json=[{"cues": "coffee", "within": None, "exclude": None}]
        ).json()
        assert set(get_words(null_lists_response)) == {"mocha", "roast"}


def test_app_works_when_mounted(model):
    parent_app = Starlette()
    parent_app.mount("/api/words", create_app(model))
    with serve_app(parent_app) as client:
        assert get_words(client.get_json("api/words/api/find", cues="dark"))
        assert client.get_json("api/words/api/openapi.json")["servers"] == [{"url": "/api/words"}]
        page = client.get("api/words")
        assert page.url.endswith("/api/words/")  # The page's relative URLs need the trailing slash.
        assert (page.status_code, page.headers["content-type"]) == (200, "text/html; charset=utf-8")
        assert client.get("api/words/nothing").json()["code"] == 404


def test_openapi_document_is_valid_and_lists_every_option(client):
    document = client.get_json("api/openapi.json")
    schemathesis.openapi.from_dict(document).validate()
    assert {parameter["name"] for parameter in document["paths"]["/api/find"]["get"]["parameters"]} > PARAMETERS.keys()


@pytest.fixture(scope="module")
def openapi(client):
    return schemathesis.openapi.from_url(client.url + "api/openapi.json")


@pytest.mark.parametrize(
    ("operation", "mode"),
    [*product(["find", "findMany", "explain", "entry"], GenerationMode), ("health", GenerationMode.POSITIVE)],
)
def test_api_conforms_to_openapi_document(openapi, operation, mode):
    @given(openapi.find_operation_by_id(operation).as_strategy(generation_mode=mode))
    @settings(max_examples=20, phases=[Phase.generate])
    def validate_case(case):
        # A schema cannot express which strings are words or valid patterns, so a conforming request can be rejected.
        case.call_and_validate(excluded_checks=[positive_data_acceptance])

    validate_case()


@pytest.mark.parametrize(
    ("server_words", "request_words"), [("honey", "Honey"), ("HONEY", "honey"), ("honey", "hóney"), ("Honey", "honey!")]
)
def test_within_lists_are_intersected_by_word(english, server_words, request_words):
    with serve_app(create_app(english, within=[server_words, "nectar"])) as client:
        response = client.get_json("api/find", cues="bee sweet", within=[request_words, "hive", "zzxqj"])
    assert get_words(response) == ["honey"]


def test_request_cannot_enable_offensive(client):
    paths = ["api/find?cues=bee&cues=sweet", "api/entry?word=bee", "api/explain?cues=bee&word=honey"]
    for path in paths:
        response = client.get(f"{path}&offensive=true")
        assert (response.status_code, "--offensive" in response.json()["error"]) == (400, True)
        assert client.get(f"{path}&offensive=false").status_code == 200
    [batch_response] = client.post("api/find", json=[{"cues": "bee", "offensive": True}]).json()
    assert "--offensive" in batch_response["error"]


def test_request_overrides_offensive_server_default(english):
    word = next(word for word in english.words() if word.isalpha() and "offensive" in english.entry(word).labels)
    with serve_app(create_app(english, offensive=True)) as client:
        results = [
            get_words(client.get_json("api/find", pattern=word, offensive=value)) for value in ("", "true", "false")
        ]
    assert results == [[word], [word], []]


def test_definitions_do_not_depend_on_batch_size(client, english):
    query = "a place where money is kept"
    suggestions = client.get_json("api/find", cues=query, k=70, define="true")["suggestions"]
    expected = english.define([suggestion["word"] for suggestion in suggestions], query)
    assert [suggestion["definition"] for suggestion in suggestions] == [
        definition and definition.text for definition in expected
    ]

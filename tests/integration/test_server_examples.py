import time

import pytest
import schemathesis
from hypothesis import Phase, given, settings
from schemathesis import GenerationMode
from schemathesis.specs.openapi.checks import positive_data_acceptance

import multicue
from multicue.counts.concordance import Concordance
from multicue.server import create_app
from tests.helpers.serving import serve_app


@pytest.fixture(scope="module")
def stored_index(build):
    return build(["The <b>strong</b> coffee was hot.", *["More coffee."] * 5], store_text=True)


@pytest.fixture(scope="module")
def client(stored_index):
    with serve_app(create_app(stored_index)) as client:
        yield client


def test_examples_are_returned(client):
    assert client.get_json("api/health")["has_examples"] is True
    assert client.get_json("api/examples", q="coffee", near="hot") == {
        "examples": [{"left": "The strong ", "match": "coffee", "right": " was hot.", "source": None}]
    }
    responses = [client.get_json("api/examples", q="coffee", near="", k=k) for k in ("", 0, 100)]
    assert [len(response["examples"]) for response in responses] == [3, 0, 6]
    assert client.get_json("api/examples", q="tea") == {"examples": []}


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("", "q must be given"),
        ("q=a&q=b", "q must be given at most once"),
        ("q=...", "must contain a word"),
        ("q=a&k=101", "k must be from 0 to 100, not 101"),
        ("q=a&k=two", "k must be an integer"),
        ("q=a&word=b", "must be one of q, near, k"),
        (f"q=a&near={'b' * 1001}", "near must have at most 1,000 characters"),
    ],
)
def test_invalid_request_is_rejected(client, query, message):
    response = client.get(f"api/examples?{query}")
    assert (response.status_code, message in response.json()["error"]) == (400, True)


def test_file_without_text_is_rejected(finder):
    with serve_app(create_app(finder)) as client:
        assert client.get_json("api/health")["has_examples"] is False
        response = client.get("api/examples?q=coffee")
    assert (response.status_code, "--store-text" in response.json()["error"]) == (400, True)


def test_ensemble_members_are_searched_in_order(build, index, stored_index):
    ensemble = multicue.Ensemble([index, build(["The iced coffee."], store_text=True), stored_index])
    with serve_app(create_app(ensemble)) as client:
        examples = client.get_json("api/examples", q="coffee")["examples"]
    assert [example["left"] for example in examples] == ["The iced ", "The strong ", "More "]


def test_timeout_gives_503(stored_index, monkeypatch):
    monkeypatch.setattr(Concordance, "_read_example", lambda *_: time.sleep(0.2))
    with serve_app(create_app(stored_index, request_timeout=0.05)) as client:
        assert client.get("api/examples?q=coffee").status_code == 503


@pytest.mark.parametrize("mode", GenerationMode)
def test_examples_conform_to_openapi_document(client, mode):
    operation = schemathesis.openapi.from_url(client.url + "api/openapi.json").find_operation_by_id("examples")

    @given(operation.as_strategy(generation_mode=mode))
    @settings(max_examples=20, phases=[Phase.generate])
    def validate_case(case):
        case.call_and_validate(excluded_checks=[positive_data_acceptance])  # A valid string may contain no word.

    validate_case()

"""Tests of the explanation panel."""

import pytest

pytestmark = pytest.mark.browser

MARKUP = "<img src=x onerror=alert(1)>"


def test_explanation_names_relation_and_unit(page):
    page.open("?q=opposite+of+generous")
    assert page.open_explanation("stingy")[0] == "an opposite of “generous”"
    assert "points towards its score" in page.get_texts(".caption")[0]


def test_explanation_omits_zero_contribution(page, english):
    query = "another word for cheese"
    page.open(f"?q={query}")
    word = next(
        word
        for word in page.words
        if any(share.source == "relation" and share.score == 0 for share in english.explain(query, word).shares)
    )
    labels = page.open_explanation(word)
    assert labels
    assert "close in meaning to “cheese”" not in labels


def test_examples_are_near_top_cue(page):
    page.open("?q=hawk", app="index")
    page.open_explanation("falcon")
    assert page.get_texts(".examples mark") == ["falcon"] * 3
    assert page.get_texts(".examples li") == ["The hawk & the falcon hunt."] * 3


def test_examples_fall_back_to_query_without_near_cue(page):
    page.open("?q=owl", app="index")  # "owl" and "mouse" never co-occur in a sentence.
    page.open_explanation("mouse")
    assert page.get_texts(".examples li") == ["A mouse runs."] * 3


def test_examples_are_omitted_without_stored_text(page):
    page.open("?q=dark+beans", app="german")
    page.open_explanation("mocha")
    assert page.get_texts(".explanation h4") == ["Why it came up", "The word"]


def test_examples_are_rendered_as_text(page):
    page.open("?q=hawk", app="index")
    page.stub_responses(examples={"examples": [dict.fromkeys(["left", "match", "right", "source"], MARKUP)]})
    page.open_explanation("falcon")
    assert page.get_texts(".examples li") == [f"{MARKUP * 3} {MARKUP}"]
    assert not page.find_elements("main img")


def test_response_strings_are_rendered_as_text(page):
    clause = {"kind": "letters", "value": [], "label": MARKUP, "text": MARKUP, "status": "applied"}
    suggestion = {"word": MARKUP, "score": 1, "definition": MARKUP, "part_of_speech": MARKUP}
    page.open(f"?q={MARKUP}&like={MARKUP}")
    page.stub_responses(
        find={"suggestions": [suggestion], "unknown": [MARKUP], "reading": {"cues": {MARKUP: 1}, "clauses": [clause]}}
    )
    page.press_keys("ENTER")
    assert page.words == page.get_texts(".definition") == [MARKUP]
    assert page.chips == [MARKUP, f"more like {MARKUP}"]
    page.open_explanation(MARKUP)
    assert MARKUP in page.get_texts(".explanation")[0]
    assert not page.find_elements("main img")

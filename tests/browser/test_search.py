"""Tests of queries, filters and status messages."""

import pytest

from multicue.lexicon.term_lookup import MAX_QUERY_CHARS
from tests.browser.page_object import wait_until

pytestmark = pytest.mark.browser


def test_results_update_while_typing(page):
    page.open()
    page.press_keys("cottage swiss cheddar")
    assert page.get_texts(".result h3")[0] == "cheese noun"
    assert page.get_texts(".definition")[0]
    assert page.find_element(".meter").accessible_name.startswith("Confidence: about ")
    assert page.announcement == "20 words. The first is cheese."


def test_sample_queries_return_expected_words(page):
    page.open()
    expected_words = ["aglet", "mocha", "abdicate", "melancholy", "stingy", "ephemeral"]
    for anchor, expected in zip(page.find_elements("#sample-queries a"), expected_words, strict=True):
        anchor.click()
        page.wait_until_idle()
        assert page.words[0] == expected
        page.click_button("Clear the search")


def test_stale_response_is_discarded(page):
    page.open()
    page.block_response("bee")
    page.set_field("q", "bee sweet", wait=False)
    page.wait_until_blocked()
    page.set_field("q", "cottage swiss cheddar")
    page.release_response()
    assert page.words[0] == "cheese"


@pytest.mark.parametrize(
    ("name", "value", "options"),
    [
        ("starts", "W", {"pattern": "w*"}),
        ("pattern", "??x", {"pattern": "??x"}),
        ("pos", "verb", {"pos": "verb"}),
        ("inflection", "past tense", {"inflection": "past"}),
        ("syllables", "3", {"syllables": 3}),
        ("sounds_like", "hector", {"sounds_like": "hector"}),
        ("rhymes_with", "five", {"rhymes_with": "five"}),
    ],
)
def test_filter_sets_option(page, find_words, name, value, options):
    page.open("?q=bee+sweet")
    page.set_field(name, value)
    assert page.words == find_words("bee sweet", **options) != find_words("bee sweet")


def test_long_input_is_never_truncated(page):
    page.open()
    page.set_field("q", "bee sweet " * 120 + ", starts with n")
    assert page.chips == ["starts with n"]
    page.set_field("q", "x" * (MAX_QUERY_CHARS + 1))
    assert f"at most {MAX_QUERY_CHARS:,} characters, not {MAX_QUERY_CHARS + 1:,}" in page.status_message
    page.set_field("q", "語" * 4000)
    assert "limit on the length of a URL" in page.status_message
    page.set_field("q", "bee")
    page.set_field("pattern", "?" * 300)
    assert "254" in page.status_message


def test_empty_result_names_cause(page):
    page.open()
    for query, expected in [
        ("rhymes with orange", "No word rhymes with orange."),
        ("opposite of table", "The dictionary has no entry for “opposite of table”."),
        ("starts with qqq, 5 letters", "No word fits “starts with qqq” and “5 letters”."),
        ("zzxqj", "None of these words is known."),
    ]:
        page.set_field("q", query)
        assert page.status_message.startswith(expected)


def test_empty_result_names_filter(page):
    page.open("?rhymes_with=orange")
    assert page.status_message.startswith("No word rhymes with orange.")
    page.open("?q=bee+sweet&starts=qqq")
    assert "“starts with qqq”" in page.status_message
    page.click_button("clear the filters")
    assert page.words[0] == "honey"
    for pattern, expected in [("c _ t", "has spaces between its letters"), ("[a", "has a [ with no letters")]:
        page.set_field("pattern", pattern)
        assert expected in page.status_message


def test_low_confidence_message_depends_on_total_confidence(page):
    def stub_confidences(confidence):
        suggestions = [{"word": f"word{index}", "score": 1, "confidence": confidence} for index in range(10)]
        page.stub_responses(find={"suggestions": suggestions, "unknown": []})

    page.open("?syllables=2")
    stub_confidences(0.08)
    page.set_field("q", "thing")
    assert (len(page.words), page.status_message) == (10, "")
    stub_confidences(0.03)
    page.set_field("q", "object")
    assert page.status_message == "No word stands out yet. Say more, or add its first letter or how it sounds."
    page.click_button("how it sounds")
    assert page.focused_element == page.find_field("sounds_like")


def test_small_index_shows_results_without_status_message(page):
    page.open("?q=dark+beans", app="index")
    assert "mocha" in page.words
    assert page.status_message == ""


def test_unsupported_fields_are_disabled(page):
    page.open(app="german")
    assert not page.find_element("#sample-queries").is_displayed()
    assert not page.find_field("sounds_like").is_enabled()
    assert not page.find_field("inflection").is_enabled()
    page.press_keys("dark beans")
    assert "mocha" in page.words


def test_request_is_retried_while_server_is_unreachable(page):
    page.open("?q=bee+sweet")
    page.run_script("window.originalFetch = window.fetch; window.fetch = () => Promise.reject(new window.TypeError())")
    page.set_field("q", "cottage swiss cheddar")
    assert "The server is not answering" in page.find_element("[role=alert]").text
    page.run_script("window.fetch = window.originalFetch")
    wait_until(lambda: page.words[0] == "cheese")
    assert not page.find_element("[role=alert]").is_displayed()

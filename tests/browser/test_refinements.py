"""Tests of relevance feedback (the "More like this" and "Not this" buttons) and when it is reset."""

import pytest

pytestmark = pytest.mark.browser


def test_more_like_this_reorders_pattern_matches(page):
    page.open("?pattern=eph??????")
    original_words = page.words
    page.click_button(f"More like this: {original_words[-1]}")
    assert page.words[0] == original_words[-1] != original_words[0]
    assert sorted(page.words) == sorted(original_words)


def test_more_like_this_keeps_relation_and_can_be_undone(page):
    page.open("?q=opposite+of+generous")
    original_words = page.words
    page.click_button("More like this: miserly")
    assert page.chips == ["opposite of generous", "more like miserly"]
    assert page.words.index("miserly") < original_words.index("miserly")
    page.click_button("Undo: more like miserly")
    assert page.words == original_words


def test_not_this_excludes_every_form(page):
    page.open("?q=dictionary", app="index")
    assert "definitions" in page.words
    page.click_button("Not this: definitions")
    assert page.words == ["glossary"]
    page.reload()
    assert (page.chips, page.words) == (["not definitions"], ["glossary"])
    page.click_button("Undo: not definitions")
    assert "definitions" in page.words


@pytest.mark.parametrize("is_pasted", [False, True])
def test_new_query_resets_refinements(page, find_words, is_pasted):
    page.open("?q=opposite+of+timid,+starts+with+b&ignore=1&like=bold&not=cold")
    query = "opposite of hot, 4 letters, ends with b or d"
    if is_pasted:
        page.set_field("q", query)
    else:
        page.press_keys("ARROW_DOWN", "/", query)
    assert page.words == find_words(query)
    assert page.chips == ["opposite of hot", "4 letters", "ends with b or d"]
    assert not page.find_elements(".ignored")


def test_extended_query_keeps_word_refinements(page):
    page.open("?q=bee&not=honey")
    page.press_keys(" sweet")
    page.set_field("starts", "h")
    assert page.chips == ["not honey"]
    page.open("?q=bee&not=honey")
    page.press_keys("r")
    assert page.chips == []


def test_new_pattern_resets_refinements(page):
    page.open("?pattern=c?t&not=cat")
    page.set_field("pattern", "ca?")
    assert page.chips == []


def test_click_on_stale_results_is_ignored(page):
    page.open("?q=opposite+of+timid,+starts+with+b")
    page.block_response("hot")
    page.set_field("q", "opposite of hot, 4 letters", wait=False)
    page.wait_until_blocked()
    page.find_button("Undo: starts with b").click()
    page.find_button("Not this: bold").click()
    assert page.chips == ["opposite of timid", "starts with b"]
    page.release_response()
    assert page.chips == ["opposite of hot", "4 letters"]
    assert not page.find_elements(".ignored")


def test_double_click_performs_one_action(page):
    page.open("?q=bee+sweet")
    word = page.words[2]
    page.double_click_button(f"Not this: {word}")
    assert page.chips == [f"not {word}"]
    page.double_click_button("Show more words")
    assert len(page.words) == 40
    assert page.get_texts(".selected .word") == [page.words[20]]

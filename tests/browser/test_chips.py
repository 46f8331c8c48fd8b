"""Tests of clause chips and their Undo and Restore buttons."""

import pytest

pytestmark = pytest.mark.browser


def test_undo_ignores_only_its_clause(page, find_words):
    page.open("?q=opposite+of+timid,+starts+with+b")
    original_words = page.words
    assert page.chips == ["opposite of timid", "starts with b"]
    page.click_button("Undo: starts with b")
    assert page.words == find_words("opposite of timid") != original_words
    assert page.focused_element.accessible_name == "Restore: starts with b"
    page.click_button("Restore: starts with b")
    assert page.words == original_words


def test_undo_of_last_cue_can_be_restored(page, find_words):
    page.open("?q=opposite+of+timid,+starts+with+b")
    page.click_button("Undo: opposite of timid")
    assert page.words == find_words("starts with b")
    assert page.get_texts("#chips li")[0] == "The commonest words first"
    page.click_button("Undo: starts with b")
    assert page.words == []
    assert page.status_message.startswith("Nothing is left to search for.")
    page.click_button("Restore: opposite of timid")
    assert page.words == find_words("opposite of timid")


def test_each_correction_has_separate_undo(page):
    page.open("?q=a+pursen+who+studys+earthquaks")
    page.click_button("Undo: studys")
    page.click_button("Undo: pursen")
    assert page.chips == ["pursen kept as typed", "studys kept as typed", "earthquaks corrected to earthquakes"]
    page.click_button("Restore: studys")
    assert page.chips == ["pursen kept as typed", "studys corrected to studies", "earthquaks corrected to earthquakes"]


def test_toggling_correction_resets_other_ignored_clauses(page):
    page.open("?q=an+animal,+rymes+with+cat,+3+letters")
    page.click_button("Undo: 3 letters")
    page.click_button("Undo: rymes")
    assert page.chips == ["rymes kept as typed", "3 letters"]
    assert page.get_texts(".ignored > span") == ["rymes kept as typed"]


def test_out_of_range_ignored_index_can_be_reset(page):
    page.open("?q=opposite+of+hot&ignore=7")
    page.click_button("Restore what was undone")
    assert page.words[0] == "cold"


def test_overridden_clause_shows_filter_value(page, find_words):
    page.open("?q=rhymes+with+day,+2+syllables")
    page.set_field("syllables", "3")
    assert page.chips == ["rhymes with day", "3 syllables, from the filter"]
    assert page.words == find_words("rhymes with day, 3 syllables")
    page.click_button("Undo: 3 syllables")
    assert page.chips == ["rhymes with day", "2 syllables"]


def test_chip_labels_match_expected_text(page):
    page.open()
    for query, expected in [
        ("an idiom for dying", ["a phrase of several words", "another word for dying"]),
        ("big, at least 8 letters", ["at least 8 letters"]),
        ("what does ferrule mean", ["definition of ferrule"]),
        ("big, doesn't start with l", ["does not start with l"]),
    ]:
        page.set_field("q", query)
        assert page.chips == expected


def test_unapplied_clause_is_reported(page):
    page.open("?q=big,+with+a+silent+letter")
    assert page.chips == ["“with a silent letter” was not understood"]
    assert not page.find_elements(".chip button")
    page.open("?q=slang+for+coffee", app="index")
    assert "slang usage is not supported" in page.chips

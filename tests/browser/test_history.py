"""Tests of URL state, history navigation and page reloads."""

from urllib.parse import parse_qs, urlsplit

import pytest

from tests.browser.page_object import wait_until

pytestmark = pytest.mark.browser


def test_url_stores_search(page):
    page.open()
    page.press_keys("bee sweet", "ENTER")
    page.set_field("starts", "n")
    page.press_keys("ENTER")
    assert parse_qs(urlsplit(page.driver.current_url).query) == {"q": ["bee sweet"], "starts": ["n"]}
    page.reload()
    assert (page.words[0], page.driver.title) == ("nectar", "bee sweet · multicue")
    page.traverse_history(-1)
    assert (page.words[0], page.find_field("starts").get_property("value")) == ("honey", "")
    page.traverse_history(-1)  # Consecutive keystrokes share one history entry.
    assert page.find_element("#sample-queries").is_displayed()
    assert page.driver.title == "multicue"


def test_undo_and_refinement_push_history_entries(page):
    page.open("?q=opposite+of+timid,+starts+with+b")
    states = [(page.chips, page.words)]
    for name in ("Undo: starts with b", "Not this: bold"):
        page.click_button(name)
        states.append((page.chips, page.words))
    assert states[0] != states[1] != states[2]
    for delta, index in [(-1, 1), (-1, 0), (2, 2)]:
        page.traverse_history(delta)
        assert (page.chips, page.words) == states[index]
    page.reload()
    assert (page.chips, page.words) == states[2]


def test_back_and_reload_restore_view_state(page):
    def get_view_state():
        return page.words, page.scroll_y, page.driver.title, page.get_texts(".selected .word")

    page.open("?q=bee+sweet")
    page.click_button("Show more words")
    page.run_script("scrollTo(0, 1800)")
    wait_until(lambda: page.run_script("return Math.round(history.state.scrollY)") == 1800)
    expected = get_view_state()
    assert len(expected[0]) == 40
    page.reload()
    assert get_view_state() == expected
    page.run_script("document.querySelector('h1 a').click()")  # A native click would scroll to the link first.
    page.press_keys("cottage swiss cheddar", "ENTER")
    assert page.driver.title == "cottage swiss cheddar · multicue"
    page.traverse_history(-2)
    assert get_view_state() == expected

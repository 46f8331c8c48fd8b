"""Tests of keyboard shortcuts, accessible names, contrast ratios and the mobile layout."""

import re

import pytest

from tests.browser.page_object import PHONE_VIEWPORT, wait_until

pytestmark = pytest.mark.browser

TEXT_COLORS = ["text", "text-secondary", "text-tertiary", "accent"]
BACKGROUND_COLORS = ["background", "surface", "surface-muted", "accent-background"]


def test_keyboard_shortcuts(page):
    page.open("?q=bee+sweet")
    first_word, second_word = page.words[:2]
    page.press_keys("ARROW_DOWN", "ARROW_DOWN", "c")
    wait_until(lambda: page.announcement == f"Copied {second_word}.")
    page.press_keys("w")
    wait_until(lambda: "goes with “bee”" in page.get_texts(".explanation dt"))
    page.press_keys("n")
    assert second_word not in page.words
    assert page.focused_element == page.find_elements(".result")[1]
    page.press_keys("ARROW_UP", "m")
    assert page.chips == [f"more like {first_word}", f"not {second_word}"]
    page.press_keys("/")
    page.paste_clipboard()
    assert page.find_field("q").get_property("value") == second_word


@pytest.mark.parametrize("key", ["/", "ESCAPE"])
def test_shortcut_scrolls_query_input_into_view(page, key):
    page.open("?q=bee+sweet")
    page.press_keys(*["ARROW_DOWN"] * 18)
    assert page.scroll_y > 500
    page.press_keys(key)
    assert page.focused_element == page.find_field("q")
    assert page.scroll_y == 0


def test_keys_pressed_during_request_apply_to_its_results(page):
    page.open("?q=bee+sweet")
    page.block_response("cheddar")
    page.set_field("q", "cottage swiss cheddar", wait=False)
    page.press_keys("ARROW_DOWN", "ENTER", wait=False)
    page.wait_until_blocked()
    assert not page.announcement.startswith("Copied")
    page.release_response()
    wait_until(lambda: page.announcement == "Copied cheese.")


def test_every_control_has_accessible_name(page):
    page.open("?q=group+of+ilands,+starts+with+arch&not=atoll")
    selector = "form :is(textarea, input, select, #clear), :is(header, footer) a, .chip button, .selected [aria-label]"
    names = [element.accessible_name for element in page.find_elements(selector)]
    assert len(names) >= 19
    assert all(names)


def test_phone_layout(page):
    page.set_viewport(PHONE_VIEWPORT)
    page.open("?q=a+long+description+of+the+sweet+and+sticky+food+that+bees+make&not=" + "w" * 80)
    assert not page.find_field("pattern").is_displayed()
    page.tap_element(page.find_button("Letters and sounds"))
    wait_until(page.find_field("pattern").is_displayed)
    word = page.words[2]
    page.tap_element(page.find_elements(".word")[2])
    wait_until(lambda: page.get_texts(".selected .word") == [word])
    page.tap_element(page.find_button(f"Why: {word}"))
    wait_until(lambda: page.get_texts(".explanation dt"))
    assert page.run_script("return document.documentElement.scrollWidth") <= PHONE_VIEWPORT["width"]
    assert page.run_script("return arguments[0].scrollHeight <= arguments[0].clientHeight", page.find_field("q"))


def compute_luminance(color):
    channels = [int(value) / 255 for value in re.findall(r"\d+", color)]
    linear_channels = [value / 12.92 if value <= 0.04045 else ((value + 0.055) / 1.055) ** 2.4 for value in channels]
    return sum(weight * value for weight, value in zip((0.2126, 0.7152, 0.0722), linear_channels, strict=True))


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_contrast_ratio_meets_wcag_aa(page, scheme):
    page.open()
    script = """const { style } = document.body;
        [style.colorScheme, style.color] = [arguments[0], `var(--color-${arguments[1]})`];
        return getComputedStyle(document.body).color;"""
    text_luminances, background_luminances = (
        [compute_luminance(page.run_script(script, scheme, name)) + 0.05 for name in names]
        for names in (TEXT_COLORS, BACKGROUND_COLORS)
    )
    dark_luminances, light_luminances = (
        (text_luminances, background_luminances) if scheme == "light" else (background_luminances, text_luminances)
    )
    assert min(light_luminances) / max(dark_luminances) >= 4.5

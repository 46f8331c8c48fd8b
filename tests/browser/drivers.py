"""Starts the system's browsers through WebDriver. Explicit paths prevent Selenium from downloading anything."""

import os
import shutil

lazy from selenium import webdriver

CHROMIUM_ARGUMENTS = [
    "--headless",
    "--no-sandbox",  # The sandbox does not start as root, or in most containers.
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-dev-shm-usage",
    "--disable-gpu",
    "--disable-smooth-scrolling",
    "--blink-settings=primaryHoverType=2,availableHoverTypes=2",  # Headless mode otherwise matches (hover: none).
]
FIREFOX_PREFERENCES = {
    "general.smoothScroll": False,
    "ui.primaryPointerCapabilities": 6,  # The bit flags are fine pointer (2) and hover (4).
}


def find_executable(*names):
    path = next(filter(None, map(shutil.which, names)), None)
    assert path, f"expected {' or '.join(names)} on PATH"
    return path


def start_chromium():
    options = webdriver.ChromeOptions()
    options.binary_location, options.enable_bidi = os.environ.get("CHROMIUM") or find_executable("chromium"), True
    for argument in CHROMIUM_ARGUMENTS:
        options.add_argument(argument)
    return webdriver.Chrome(options, webdriver.ChromeService(find_executable("chromedriver")))


def start_firefox():
    options = webdriver.FirefoxOptions()
    options.binary_location, options.enable_bidi = find_executable("firefox-esr", "firefox"), True
    options.add_argument("--headless")
    for name, value in FIREFOX_PREFERENCES.items():
        options.set_preference(name, value)
    return webdriver.Firefox(options, webdriver.FirefoxService(find_executable("geckodriver")))

import pytest
from starlette.applications import Starlette

from multicue.server import create_app
from tests.browser.drivers import start_chromium, start_firefox
from tests.browser.page_object import DESKTOP_VIEWPORT, ERROR_RECORDER_SCRIPT, Page
from tests.helpers.samples import generate_topical_text
from tests.helpers.serving import serve_app

EXTRA_TEXTS = [
    *["dictionary definitions", "the definition"] * 40,
    *["dictionary definition", "dictionary glossary"] * 10,
    *["A lone falcon."] * 5,
    *["The hawk & the falcon hunt."] * 20,
    *["An owl sleeps. A mouse runs."] * 20,
]


@pytest.fixture(scope="session")
def base_url(english, build):
    """Return the server's URL. Each app is mounted at a subpath, which tests that the page's URLs are relative."""
    app = Starlette()
    app.mount("/english", create_app(english))
    app.mount("/german", create_app(build(generate_topical_text(), language="de")))
    app.mount("/index", create_app(build([*generate_topical_text(), *EXTRA_TEXTS], store_text=True)))
    with serve_app(app) as client:
        yield client.url


@pytest.fixture(scope="session", params=[start_chromium, start_firefox], ids=["chromium", "firefox"])
def driver(request):
    with request.param() as driver:
        driver.script.add_preload_script(ERROR_RECORDER_SCRIPT)
        yield driver


@pytest.fixture
def page(driver, base_url):
    """Yield a Page, and fail the test on an uncaught error or a Content-Security-Policy violation."""
    page = Page(driver, base_url)
    page.set_viewport(DESKTOP_VIEWPORT)
    yield page
    errors = page.run_script("const { errors } = sessionStorage; sessionStorage.clear(); return errors")
    # Opening the current URL again would be a reload, which restores the view state.
    page.run_script("history.replaceState(null, '', '?teardown')")
    assert not errors


@pytest.fixture(scope="session")
def find_words(english):
    """Return a function that returns the first page of words for a query, from the Python API."""
    return lambda query, **options: [word for word, _ in english.find(query, 20, **options)]

"""The page object of the browser tests."""

import time

lazy from selenium.webdriver import ActionChains, Keys
lazy from selenium.webdriver.common.actions.action_builder import ActionBuilder
lazy from selenium.webdriver.common.actions.pointer_input import PointerInput

TIMEOUT_SECONDS = 20
POLL_INTERVAL_SECONDS = 0.02
DESKTOP_VIEWPORT = {"width": 1000, "height": 720}
PHONE_VIEWPORT = {"width": 320, "height": 640}

# A request to another host is a violation of the Content-Security-Policy, so it is recorded too.
ERROR_RECORDER_SCRIPT = """() => {
    const record = (message) => { sessionStorage.errors = `${sessionStorage.errors ?? ""}${message}\\n`; };
    addEventListener("error", (event) => record(event.message));
    addEventListener("unhandledrejection", (event) => record(event.reason));
    addEventListener("securitypolicyviolation", (event) => record(`${event.violatedDirective} ${event.blockedURI}`));
}"""


def wait_until(predicate):
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while not (result := predicate()):
        assert time.monotonic() < deadline, f"the predicate is still {result!r} after {TIMEOUT_SECONDS} s"
        time.sleep(POLL_INTERVAL_SECONDS)
    return result


class Page:
    """A page object whose actions wait until the response is rendered, unless `wait` is False."""

    def __init__(self, driver, base_url):
        self.driver, self.base_url = driver, base_url

    def open(self, query_string="", app="english"):
        self.driver.get(f"{self.base_url}{app}/{query_string}")
        self.wait_until_idle()

    def set_viewport(self, viewport):
        self.driver.browsing_context.set_viewport(context=self.driver.current_window_handle, viewport=viewport)

    def run_script(self, script, *arguments):
        return self.driver.execute_script(script, *arguments)

    def wait_until_idle(self):
        wait_until(lambda: self.run_script("return document.getElementById('output').ariaBusy === 'false'"))

    def find_elements(self, selector):
        return self.driver.find_elements("css selector", selector)

    def find_element(self, selector):
        return self.driver.find_element("css selector", selector)

    def find_field(self, name):
        return self.find_element(f"[name={name}]")

    def find_button(self, name):
        """Return the first button whose aria-label, or else whose text, starts with `name`."""
        button = self.run_script(
            """return [...document.querySelectorAll("button")]
                .find((button) => (button.ariaLabel ?? button.textContent).trim().startsWith(arguments[0]))""",
            name,
        )
        assert button, f"expected a button whose label starts with name={name!r}, found none; chips={self.chips}"
        return button

    def get_texts(self, selector):
        script = "return [...document.querySelectorAll(arguments[0])].map((element) => element.textContent)"
        return self.run_script(script, selector)

    @property
    def words(self):
        return self.get_texts("#results .word")

    @property
    def chips(self):
        return self.get_texts(".chip > span")

    @property
    def status_message(self):
        return self.get_texts("#status-message")[0]

    @property
    def announcement(self):
        return self.get_texts("#live-region")[0]

    @property
    def scroll_y(self):
        return self.run_script("return Math.round(scrollY)")

    @property
    def focused_element(self):
        return self.driver.switch_to.active_element

    def click_button(self, name):
        self.find_button(name).click()
        self.wait_until_idle()

    def double_click_button(self, name):
        """Double-click the button `name`, pausing so that the second click targets the re-rendered DOM."""
        button = self.find_button(name)
        self.run_script("arguments[0].scrollIntoView({block: 'center'})", button)
        ActionChains(self.driver, duration=0).click(button).pause(0.25).click().perform()
        self.wait_until_idle()

    def tap_element(self, element):
        self.run_script("arguments[0].scrollIntoView({block: 'center'})", element)
        actions = ActionBuilder(self.driver, mouse=PointerInput("touch", "touch"), duration=0)
        actions.pointer_action.move_to(element).pointer_down().pointer_up()
        actions.perform()

    def press_keys(self, *keys, wait=True):
        """Send `keys` to the focused element. Each is text, or the upper-case name of a key, such as "ENTER"."""
        ActionChains(self.driver).send_keys(*(getattr(Keys, key) if key.isupper() else key for key in keys)).perform()
        if wait:
            self.wait_until_idle()

    def paste_clipboard(self):
        ActionChains(self.driver).key_down(Keys.CONTROL).send_keys("v").key_up(Keys.CONTROL).perform()
        self.wait_until_idle()

    def set_field(self, name, value, wait=True):
        """Set the field `name` to `value`, by selecting an option or replacing its text in one input event."""
        field = self.find_field(name)
        if field.tag_name == "select":
            field.send_keys(value)  # Unlike a click on the option, this fires an input event in ChromeDriver.
        else:
            script = (
                "arguments[0].focus(); arguments[0].select(); document.execCommand('insertText', false, arguments[1])"
            )
            self.run_script(script, field, value)
        if wait:
            self.wait_until_idle()

    def traverse_history(self, delta):
        self.driver.execute_async_script(
            "addEventListener('popstate', () => arguments[1](), {once: true}); history.go(arguments[0])", delta
        )
        self.wait_until_idle()

    def reload(self):
        self.driver.refresh()
        self.wait_until_idle()

    def stub_responses(self, **bodies):
        """Respond to each request to the endpoint `api/NAME` with `bodies[NAME]`."""
        self.run_script(
            """const [bodies] = arguments, originalFetch = window.fetch;
            window.fetch = async (url, options) => {
                const body = bodies[url.match(/api.(\\w+)/)[1]];
                return body ? Response.json(body) : originalFetch(url, options);
            };""",
            bodies,
        )

    def block_response(self, url_substring):
        """Delay the response to a URL containing `url_substring` until `release_response`, ignoring aborts."""
        self.run_script(
            """const [substring] = arguments, originalFetch = window.fetch;
            window.fetch = async (url) => {
                const body = await (await originalFetch(url)).json();
                if (url.includes(substring)) await new Promise((resolve) => { window.releaseResponse = resolve; });
                return { ok: true, json: async () => body };
            };""",
            url_substring,
        )

    def wait_until_blocked(self):
        wait_until(lambda: self.run_script("return Boolean(window.releaseResponse)"))

    def release_response(self):
        self.driver.execute_async_script("window.releaseResponse(); setTimeout(arguments[0], 50)")
        self.wait_until_idle()

    def open_explanation(self, word):
        """Click the Why button of `word`, and return the labels of its contributions."""
        self.click_button(f"Why: {word}")
        wait_until(lambda: self.get_texts(".selected .explanation h4"))
        return self.get_texts(".selected .explanation dt")

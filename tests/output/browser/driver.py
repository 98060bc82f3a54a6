"""A WebDriver session in Chromium or Firefox, which records console messages and requests."""

import os
import shutil
import time
from itertools import count

VIEWPORTS = {"desktop": {"width": 1280, "height": 800}, "phone": {"width": 360, "height": 740}}
TIMEOUT = 30

# A request that the page's policy blocks never reaches the network, and Firefox does not log it.
_POLICY_LISTENER = """() => addEventListener(
  "securitypolicyviolation", (event) => console.error(`blocked: ${event.blockedURI}`))"""
_IS_REPORT_DRAWN = "Boolean(document.querySelector('body:not(.previous) #panel h2'))"
_REVEAL_ELEMENT = """
const [selector, text, xFraction] = arguments;
const element = [...document.querySelectorAll(selector)].find((e) => e.textContent.includes(text));
if (!element) throw new Error(`no element matches ${selector} with the text "${text}"`);
const getPoint = () => {
  const { x, y, width, height } = element.getBoundingClientRect();
  return [Math.round(x + xFraction * width), Math.round(y + height / 2)];
};
if (element.contains(document.elementFromPoint(...getPoint()))) return getPoint();
element.scrollIntoView({ block: "center", inline: "center" });
if (!element.closest("#panel")) scrollBy(0, getPoint()[1] - innerHeight / 4); // Above the sheet.
// Input is hit-tested against the last painted frame.
const waitForFrame = () => new Promise(requestAnimationFrame);
return waitForFrame().then(waitForFrame).then(getPoint);
"""


def find_executable(name):
    if path := shutil.which(name):
        return path
    raise FileNotFoundError(f"{name} is not on PATH. docs/report.md lists what these tests need.")


def start_chromium(download_directory):
    from selenium import webdriver

    options = webdriver.ChromeOptions()
    options.binary_location, options.enable_bidi = find_executable("chromium"), True
    for argument in [
        "--headless", "--disable-gpu", "--disable-background-networking", "--disable-quic",
        "--disable-component-update", "--force-prefers-reduced-motion",
        "--blink-settings=preferredColorScheme=0",  # Dark.
        *["--no-sandbox"] * (hasattr(os, "geteuid") and os.geteuid() == 0),
    ]:  # fmt: skip
        options.add_argument(argument)
    options.add_experimental_option(
        "prefs", {"download.default_directory": str(download_directory)}
    )
    return webdriver.Chrome(options, webdriver.ChromeService(find_executable("chromedriver")))


def start_firefox(download_directory):
    from selenium import webdriver

    options = webdriver.FirefoxOptions()
    options.binary_location, options.enable_bidi = find_executable("firefox-esr"), True
    options.add_argument("--headless")
    for name, value in {
        "browser.download.dir": str(download_directory),
        "browser.download.folderList": 2,
        "browser.download.alwaysOpenPanel": False,
        "dom.ipc.processPrelaunch.enabled": False,
        "layout.css.prefers-color-scheme.content-override": 0,  # Dark.
        "ui.prefersReducedMotion": 1,
    }.items():
        options.set_preference(name, value)
    return webdriver.Firefox(options, webdriver.FirefoxService(find_executable("geckodriver")))


def wait_until(get_value):
    """Return the first truthy result of `get_value` within TIMEOUT seconds."""
    deadline = time.monotonic() + TIMEOUT
    while not (value := get_value()):
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.02)
    return value


class Page:
    """The one tab of a browser. `problems` has its console messages and unexpected requests."""

    def __init__(self, engine, download_directory):
        start_browser = {"chromium": start_chromium, "firefox": start_firefox}[engine]
        self.driver = start_browser(download_directory)
        self.download_directory = download_directory
        self.problems, self.click_count, self.viewport = [], 0, None
        self._report_urls, self._load_numbers = set(), count()
        self.driver.script.add_preload_script(_POLICY_LISTENER)
        self.driver.script.add_console_message_handler(lambda e: self.problems.append(e.text))
        self.driver.script.add_javascript_error_handler(lambda e: self.problems.append(e.text))
        self.driver.network.add_event_handler("before_request_sent", self._record_request)

    def _record_request(self, event):
        url = (event["request"] if isinstance(event, dict) else event.request)["url"]
        if not url.startswith(("data:", "blob:", *self._report_urls)):
            self.problems.append(f"request: {url}")

    def set_viewport(self, name):
        if name != self.viewport:
            self.driver.browsing_context.set_viewport(
                self.driver.current_window_handle, viewport=VIEWPORTS[name]
            )
        self.viewport = name

    def open_report(self, path, fragment=""):
        self._report_urls.add(path.as_uri())
        # A new query makes the browser load the file even if only the fragment differs.
        url = f"{path.as_uri()}?{next(self._load_numbers)}#{fragment}"
        self._load_report(lambda: self.driver.get(url))
        if self.driver.name == "chrome":
            # At 50 entries Chromium drops those without a user gesture, such as this one.
            self.driver.execute_cdp_cmd("Page.resetNavigationHistory", {})

    def reload_report(self):
        self._load_report(self.driver.refresh)

    def _load_report(self, start_navigation):
        # Firefox's driver may return while the previous document is still shown.
        self.evaluate_script("document.body.classList.add('previous')")
        start_navigation()
        wait_until(lambda: self.evaluate_script(_IS_REPORT_DRAWN))

    def traverse_history(self, delta):
        self.driver.execute_async_script(
            "addEventListener('popstate', () => arguments[1](), {once: true});"
            "history.go(arguments[0])",
            delta,
        )

    def evaluate_script(self, expression, *arguments):
        return self.driver.execute_script(f"return {expression}", *arguments)

    def _map_elements(self, selector, expression):
        return self.evaluate_script(
            f"[...document.querySelectorAll(arguments[0])].map((e) => {expression})", selector
        )

    def count_elements(self, selector):
        """Return the number of visible elements that match `selector`."""
        return sum(self._map_elements(selector, "e.checkVisibility({visibilityProperty: true})"))

    def get_texts(self, selector):
        return self._map_elements(selector, "e.innerText ?? e.textContent")

    def get_text(self, selector):
        return self.get_texts(selector)[0]

    def get_attributes(self, selector, name):
        return self._map_elements(selector, f"e.getAttribute({name!r})")

    def get_boxes(self, selector):
        return self._map_elements(selector, "e.getBoundingClientRect().toJSON()")

    def get_node_names(self):
        """Return the names of the people on the graph who are present in the slider's range."""
        labels = self.get_attributes(".person:not(.absent)", "aria-label")
        return {label.split(". ")[0] for label in labels}

    def get_fragment(self):
        return self.evaluate_script("location.hash.slice(1)")

    def reveal_element(self, selector, text="", x_fraction=0.5):
        """Scroll to the element if it is out of view, and return its point in the viewport."""
        return self.driver.execute_script(_REVEAL_ELEMENT, selector, text, x_fraction)

    def click_element(self, selector, text="", x_fraction=0.5):
        """Click with the mouse, or on a phone tap, at `x_fraction` of the element's width."""
        from selenium.webdriver.common.actions.action_builder import ActionBuilder
        from selenium.webdriver.common.actions.pointer_input import PointerInput

        point = self.reveal_element(selector, text, x_fraction)
        kind = "touch" if self.viewport == "phone" and self.driver.name == "chrome" else "mouse"
        actions = ActionBuilder(self.driver, mouse=PointerInput(kind, kind), duration=0)
        actions.pointer_action.move_to_location(*point).pointer_down().pointer_up()
        actions.perform()
        self.click_count += 1

    def click_key(self, key):
        self.click_element(f'[data-key="{key}"]')

    def select_option(self, selector, text):
        index = next(i for i, t in enumerate(self.get_texts(f"{selector} option")) if text in t)
        self.driver.find_elements("css selector", f"{selector} option")[index].click()
        self.click_count += 2

    def press_keys(self, *keys, modifier=None):
        """Send `keys`, each text or a name such as "ENTER", to the focused element."""
        from selenium.webdriver import ActionChains, Keys

        actions = ActionChains(self.driver, duration=0)
        if modifier:
            actions.key_down(getattr(Keys, modifier))
        actions.send_keys(*(getattr(Keys, key, key) if key.isupper() else key for key in keys))
        if modifier:
            actions.key_up(getattr(Keys, modifier))
        actions.perform()

    def focus_element(self, selector):
        self.evaluate_script("document.querySelector(arguments[0]).focus()", selector)

    def set_value(self, selector, value):
        """Replace the value of an input, as pasting or dragging does."""
        self.driver.execute_script(
            "const input = document.querySelector(arguments[0]);"
            "input.focus({preventScroll: true}); input.value = arguments[1];"
            "for (const type of ['input', 'change']) input.dispatchEvent(new Event(type));",
            selector,
            value,
        )

    def download_file(self, selector):
        """Click `selector`, and return the text of the cast file that it downloads."""
        self.click_element(selector)
        path = self.download_directory / "cast.toml"
        wait_until(
            lambda: list(self.download_directory.iterdir()) == [path] and path.stat().st_size
        )
        text = path.read_text(encoding="utf-8")
        path.unlink()
        return text

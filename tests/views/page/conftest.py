"""The pages, in headless Chromium. Every test also fails on a console error or a request."""

import shutil

import pytest

import perfectplay as pp

from .browsing import SCRIPT, first_free, page_of

WITHOUT_GPU = ["--disable-gpu", "--disable-software-rasterizer"]  # emulating one is slow
# No test waits for the agent to think, or for thousands of strokes that it never looks at.
HURRY = """{
  const later = setTimeout, sheet = new CSSStyleSheet();
  setTimeout = (task) => later(task);
  sheet.replaceSync("#map path { display: none }");
  document.adoptedStyleSheets = [sheet];
}"""


def crashes(board):
    if board.count(".") == 9:
        raise RuntimeError("<img src=x onerror=alert(1)>")
    return board.rindex(".")


@pytest.fixture(scope="package")
def tab():
    playwright = pytest.importorskip("playwright.sync_api")
    found = next(filter(None, map(shutil.which, ("chromium", "chromium-browser"))), None)
    if not found:
        pytest.skip("the page's tests need chromium on PATH")
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=found, args=WITHOUT_GPU)
        page = browser.new_page(has_touch=True)
        page.set_default_timeout(60_000)
        page.add_init_script(HURRY)
        yield page
        browser.close()


@pytest.fixture
def visit(tab, tmp_path_factory):
    problems, home = [], tmp_path_factory.getbasetemp().as_uri()
    watchers = dict.fromkeys(("console", "pageerror", "dialog"), lambda seen: problems.append(seen))
    watchers["request"] = lambda request: request.url.startswith(home) or problems.append(request)

    def open_page(path, width=1280, height=900):
        tab.evaluate("location.protocol === 'file:' && sessionStorage.clear()")
        tab.set_viewport_size({"width": width, "height": height})
        tab.emulate_media(media="screen", color_scheme="light")
        tab.goto(path.as_uri())
        tab.wait_for_selector("body[data-ready]")
        return tab

    for event, watcher in watchers.items():
        tab.on(event, watcher)
    yield open_page
    for event, watcher in watchers.items():
        tab.remove_listener(event, watcher)
    assert problems == []


@pytest.fixture(scope="package")
def report():
    agents = {"random": "random", "rules": "rules", SCRIPT: "perfect", "softmax": "softmax"}
    return pp.report(agents | {"q": "q", "=1+1": first_free, "crashes": crashes})


@pytest.fixture(scope="package")
def path(report, tmp_path_factory):
    return page_of(report, tmp_path_factory.mktemp("page"))

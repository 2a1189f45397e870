"""Pages opened in headless Chromium."""

import shutil
from contextlib import contextmanager

import pytest

DESKTOP, PHONE = 1280, 375


@contextmanager
def chromium():
    playwright = pytest.importorskip("playwright.sync_api")
    executable = shutil.which("chromium") or shutil.which("chromium-browser")
    if executable is None:
        pytest.skip("Chromium is not installed")
    with playwright.sync_playwright() as driver:
        options = ["--disable-background-networking", "--disable-quic"]
        browser = driver.chromium.launch(executable_path=executable, args=options)
        yield browser
        browser.close()


@contextmanager
def opened_in(browser, path, width=DESKTOP):
    """Yields the page. On leaving, checks that it logged no error and asked for nothing but itself."""
    problems = []
    page = browser.new_page(viewport={"width": width, "height": 900})
    page.on("console", lambda message: message.type == "error" and problems.append(message.text))
    page.on("pageerror", problems.append)
    page.on("request", lambda request: request.url.startswith(("data:", path.as_uri())) or problems.append(request.url))
    page.goto(path.as_uri())
    yield page
    page.close()
    assert problems == []


@contextmanager
def opened(path, width=DESKTOP):
    with chromium() as browser, opened_in(browser, path, width) as page:
        yield page

import os
import shutil

import pytest
from playwright.sync_api import Error, expect, sync_playwright

from tests.browser.sheet_page import SheetPage
from tests.support import PAY

expect.set_options(timeout=20_000)
FLAGS = ["--host-resolver-rules=MAP sheets.test 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]


@pytest.fixture(scope="package")
def browser():
    with sync_playwright() as playwright:
        try:
            path = shutil.which("chromium") or shutil.which("chromium-browser")
            browser = playwright.chromium.launch(executable_path=path, args=FLAGS)
        except Error as error:
            stop = pytest.fail if os.environ.get("CI") else pytest.skip
            stop(f"No Chromium could be started for the browser tests: {error.message.splitlines()[0]}")
        yield browser
        browser.close()


@pytest.fixture
def visit(browser):
    """Opens an address as a new person. A script error, a blocked resource or a foreign request fails the test."""
    contexts, faults = [], []

    def visit(url, **options):
        contexts.append(browser.new_context(**{"viewport": {"width": 1360, "height": 800}} | options))
        page, origin = contexts[-1].new_page(), "/".join(url.split("/")[:3])
        page.on("pageerror", lambda error: faults.append(error.stack))
        page.on("console", lambda message: "Content Security" in message.text and faults.append(message.text))
        page.on("request", lambda sent: sent.url.startswith((origin, "data:", "blob:")) or faults.append(sent.url))
        page.goto(url)
        return SheetPage(page)

    yield visit
    for context in contexts:
        context.close()
    assert not faults


@pytest.fixture
def sheet(server, visit):
    return visit(server.create(PAY)[0]).settled()

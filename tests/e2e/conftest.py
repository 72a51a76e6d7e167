"""The browser that all end-to-end tests share."""

import pytest
from playwright.sync_api import sync_playwright

from tests.support.servers import find_executable


# A running Playwright owns the thread's event loop, so it must not outlive a module and break `asyncio.run`.
@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        flags = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
        yield playwright.chromium.launch(executable_path=find_executable("chromium"), args=flags)

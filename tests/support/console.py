"""A service in a thread of the test's process, and browser pages on its console."""

import socket
import threading
from contextlib import contextmanager
from functools import cache

import uvicorn
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from slotscout.api.app import create_app
from slotscout.system.polling import wait_until
from tests.support.factories import ADMIN_TOKEN

PHONE_VIEWPORT = {"width": 375, "height": 700}

# The default of five seconds is too short on a busy machine.
expect.set_options(timeout=20_000)


@contextmanager
def serve_project(project):
    """Serve `project` on a free loopback port without a worker, and yield the URL."""
    server = uvicorn.Server(uvicorn.Config(create_app(project), log_config=None, access_log=False))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        thread = threading.Thread(target=server.run, args=[[listener]])
        thread.start()
        try:
            wait_until(lambda: server.started, 30)
            yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        finally:
            server.should_exit = True
            thread.join()


@contextmanager
def open_console(browser, url, path="", **context_options):
    """Yield a signed-in page. A script error, a policy violation or a request to another host fails the test."""
    errors = []
    with browser.new_context(base_url=url, **context_options) as context:
        context.request.post(
            "/console/sign-in", data={"token": ADMIN_TOKEN}, headers={"X-Slotscout-Console": "1"}
        )
        page = context.new_page()
        page.on("pageerror", lambda error: errors.append(error))
        page.on(
            "console",
            lambda message: "Content Security Policy" in message.text and errors.append(message.text),
        )
        page.on("request", lambda request: request.url.startswith(url) or errors.append(request.url))
        page.goto(f"/console{path}")
        expect(page.get_by_role("heading", level=1)).to_be_visible()
        yield page
    assert errors == []


def press_keys(page, keys):
    """Press the space-separated `keys` in order."""
    for key in keys.split():
        page.keyboard.press(key)


def click_button(scope, name):
    scope.get_by_role("button", name=name, exact=True).click()


def open_page(page, title):
    page.get_by_role("navigation").get_by_role("link", name=title).click()


def expect_notice(page, text):
    expect(page.get_by_role("status")).to_contain_text(text)


@cache
def _load_axe():
    return Axe()


def assert_accessible(page):
    """Fail on a serious finding of axe, or if the page is wider than the window."""
    severe_violations = [
        (violation["id"], violation["nodes"][0]["html"])
        for violation in _load_axe().run(page).response["violations"]
        if violation["impact"] in ("serious", "critical")
    ]
    assert severe_violations == []
    assert page.evaluate("document.documentElement.scrollWidth") == page.viewport_size["width"]

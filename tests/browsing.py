"""A real browser, which can reach nothing but the server under test."""

import shutil
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect, sync_playwright

needs_chromium = pytest.mark.skipif(not shutil.which("chromium"), reason="Chromium is not installed")
_PATIENCE_MS = 90_000
expect.set_options(timeout=_PATIENCE_MS)


@contextmanager
def browsing(url):
    outside = []

    def refuse(route):
        outside.append(route.request.url)
        route.abort()

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
        )
        page = browser.new_page(base_url=url, viewport={"width": 1500, "height": 1100})
        page.set_default_timeout(_PATIENCE_MS)
        page.route(lambda address: not address.startswith(f"{url}/"), refuse)
        yield page
        browser.close()
    assert outside == []

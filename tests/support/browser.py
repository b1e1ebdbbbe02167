"""A real Chromium. A test fails if a page logs an error, or ends with a serious axe finding."""

import shutil
from contextlib import contextmanager

import pytest
from axe_playwright_python.sync_playwright import Axe
from django.conf import settings
from django.test import Client
from playwright.sync_api import expect, sync_playwright

from tests.support.needs import need

PATIENCE_MS = 30_000
expect.set_options(timeout=PATIENCE_MS)


def assert_accessible(page):
    findings = [
        f"{violation['id']}: {node['html'][:200]} {node['failureSummary']}"
        for violation in Axe().run(page).response["violations"]
        if violation["impact"] in ("serious", "critical")
        for node in violation["nodes"]
    ]
    assert not findings, f"{page.url}\n" + "\n".join(findings)


@contextmanager
def watched_page(chromium, base_url, **options):
    errors = []
    with chromium.new_context(base_url=base_url, **options) as context:
        context.set_default_timeout(PATIENCE_MS)
        page = context.new_page()
        page.on("pageerror", lambda error: errors.append(str(error)))
        page.on("console", lambda line: line.type == "error" and errors.append(line.text))
        page.on("dialog", lambda dialog: dialog.accept())
        yield page
        if page.url.startswith("http"):
            assert_accessible(page)
    assert not errors


def sign_in(page, person, url):
    client = Client()
    client.force_login(person.user, backend="django.contrib.auth.backends.ModelBackend")
    name = settings.SESSION_COOKIE_NAME
    page.context.add_cookies([{"name": name, "value": client.cookies[name].value, "url": url}])


@pytest.fixture(scope="module")
def chromium():
    names = ("chromium", "chromium-browser", "google-chrome")
    path = need(next(filter(None, map(shutil.which, names)), None), "Chromium")
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=path) as found:
        yield found


@pytest.fixture
def visit(chromium, live_server, transactional_db):
    """`visit(person, path)` signs the person in, opens the path and returns the page."""
    with watched_page(chromium, live_server.url) as page:

        def open_as(person, path):
            sign_in(page, person, live_server.url)
            page.goto(path)
            assert_accessible(page)
            return page

        yield open_as

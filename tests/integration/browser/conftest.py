import shutil
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import sync_playwright

from tests.support import Collection

PROGRAMS = {
    "chromium": ("chromium", "chromium-browser", "google-chrome"),
    "firefox": ("firefox", "firefox-esr"),
}
MARKUP = "<img src=x onerror=alert(1)> & co"
ROWS = [
    ("lamp", 9),
    {"text": "lamp oil", "count": 5, "aisle": "Oils", "url": "results.html?product=oil"},
    ("🎉 party lamp", 2),
    ("にほん", 2),
    (MARKUP, 1),
    {"text": "getUser", "kind": "function", "repository": "api", "path": "users.py"},
    {"text": "in:#general", "kind": "channel"},
    {"text": "sofa", "image": "data:image/svg+xml,<svg xmlns='http://www.w3.org/2000/svg'/>"},
    *(f"wire {n} with a name that is far too long for one line of a phone" for n in range(10)),
    {"text": "lamp secret", "count": 99, "scope": "board"},
]


@pytest.fixture(scope="module", params=["chromium"])
def browser(request):
    if not (program := next(filter(None, map(shutil.which, PROGRAMS[request.param])), None)):
        pytest.skip(f"these browser tests need {request.param} on the PATH")
    with sync_playwright() as playwright:
        # With that channel, Playwright drives an ordinary Firefox, and needs no build of its own.
        channel = "moz-firefox" if request.param == "firefox" else None
        yield getattr(playwright, request.param).launch(executable_path=program, channel=channel)


@pytest.fixture
def page(browser):
    context = browser.new_context(has_touch=browser.browser_type.name == "chromium")
    page, errors = context.new_page(), []
    # Firefox reports a request that failed as an error of the page, even if the page has caught it.
    page.on(
        "pageerror", lambda error: "CORS request did not succeed" in error.message or errors.append(error)
    )
    page.on("console", lambda line: "Content Security Policy" in line.text and errors.append(line.text))
    yield page
    context.close()
    assert not errors


@pytest.fixture
def violations(page, browser):
    def find():
        found = []
        for scheme in ("dark", "light") if browser.browser_type.name == "chromium" else [None]:
            if scheme:
                page.emulate_media(color_scheme=scheme)
            results = Axe().run(page).response["violations"]
            found += [(scheme, one["id"], one["nodes"][0]["html"]) for one in results]
        return found

    return find


@pytest.fixture(scope="session")
def shop(service, tmp_path_factory):
    collection = Collection("widget", tmp_path_factory.mktemp("widget"))
    flags = ["--data=kind", "--data=repository", "--data=path", "--facet=aisle"]
    service.await_version(collection, collection.index(ROWS, *flags))
    return collection


@pytest.fixture
def visit(page, service, shop, tmp_path):
    """Open a page of another origin. `BOX` in its body stands for the search box. It returns the input."""
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as site:
        threading.Thread(target=site.serve_forever, args=[0.02]).start()

        def visit(body, collection="widget", inside=""):
            box = f'<foretype-box collection="{collection}" min-length="1">{inside}<input name="q" aria-label="Search">'
            (tmp_path / "index.html").write_text(f"""<!doctype html><html lang="en"><meta charset="utf-8">
                <title>Shop</title><script src="{service.url}/widget.js" async></script>
                <main><h1>Shop</h1>{body.replace("BOX", f"{box}</foretype-box>")}</main></html>""")
            (tmp_path / "results.html").write_text("Results")
            page.goto(f"http://127.0.0.1:{site.server_port}/")
            return page.get_by_role("combobox")

        yield visit
        site.shutdown()


@pytest.fixture
def box(visit):
    """The input of an ordinary form."""
    return visit('<form action="results.html">BOX</form>')

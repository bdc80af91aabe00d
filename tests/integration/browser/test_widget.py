import pytest
from playwright.sync_api import expect

from tests.integration.browser.conftest import MARKUP
from tests.support import eventually, free_port

pytestmark = pytest.mark.parametrize("browser", ["chromium", "firefox"], indirect=True)


def shown(page):
    return expect(page.locator("[role=option] .ft-text"))


def test_a_filter_narrows_the_open_list(page, box):
    box.press_sequentially("lam")
    shown(page).to_have_count(3)
    page.locator("foretype-box").evaluate("box => box.setAttribute('filter', 'aisle:oils|aisle:wicks')")
    shown(page).to_have_text(["lamp oil"])


def test_typing_keys_and_events(page, box, service, violations):
    before = [
        service.metric("foretype_events_total", collection="widget", type=kind)
        for kind in ("search", "click")
    ]
    box.press_sequentially("lam")
    shown(page).to_have_text(["lamp", "lamp oil", "🎉 party lamp"])
    expect(page.locator("mark")).to_have_text(["lam"] * 3)
    expect(page.get_by_role("status")).to_contain_text("3")
    box.press("ArrowUp")
    expect(page.locator(f"#{box.get_attribute('aria-activedescendant')}")).to_have_text("🎉 party lamp")
    assert violations() == []
    box.press("Escape")
    expect(box).to_have_attribute("aria-expanded", "false")
    box.press("ArrowDown")
    expect(box).to_have_attribute("aria-expanded", "true")
    for key in ("ArrowDown", "ArrowDown", "Enter"):
        box.press(key)
    page.wait_for_url("**/results.html?q=lamp+oil")
    for kind, count in zip(("search", "click"), before, strict=True):
        eventually(
            lambda k=kind, n=count: (
                service.metric("foretype_events_total", collection="widget", type=k) == n + 1
            )
        )


def test_a_correction_a_symbol_markup_and_touch(page, box, browser):
    box.fill("lmap")
    expect(page.locator(".ft-correction")).to_have_text("Did you mean lamp")
    box.fill("getu")
    expect(page.locator(".ft-note")).to_have_text(["function · api/users.py"])
    box.fill("<img")
    shown(page).to_have_text([MARKUP])
    assert page.locator("img").count() == 0
    box.fill("party")
    option = page.get_by_role("option", name="party")
    (option.tap if browser.browser_type.name == "chromium" else option.click)()
    page.wait_for_url("**/results.html?q=*party+lamp")


def test_a_late_reply_is_ignored_and_a_repeated_prefix_is_not_asked_again(page, box):
    # The first reply is held back, by a `fetch` that cannot be cancelled.
    page.evaluate("""() => {
        const real = fetch;
        window.asked = [];
        window.fetch = async (url, options) => {
            asked.push(options.signal);
            const response = await real(url);
            const reply = await response.json();
            if (asked.length === 1) await new Promise((resolve) => (window.release = resolve));
            return { ok: true, json: () => reply };
        };
    }""")
    box.fill("la")
    page.wait_for_function("() => window.release !== undefined")
    box.fill("lamp o")
    shown(page).to_have_text(["lamp oil"])
    assert page.evaluate(
        "() => { release(); return new Promise((done) => setTimeout(done, 0, asked[0].aborted)) }"
    )
    shown(page).to_have_text(["lamp oil"])
    box.fill("la")
    shown(page).to_have_count(3)
    assert page.evaluate("asked.length") == 2


def test_composition_never_picks(page, box):
    box.fill("に")
    shown(page).to_have_text(["にほん"])
    for key in ("ArrowDown", "Enter"):
        box.dispatch_event("keydown", {"key": key, "isComposing": True})
    assert (box.input_value(), box.get_attribute("aria-activedescendant")) == ("に", None)


def test_history_can_be_removed_and_a_new_user_sees_nothing_of_the_last(page, box, service, shop):
    ann = shop.token("ann", "board")
    service.post(shop, {"type": "search", "query": "lantern"}, ann)
    service.everywhere(lambda: "lantern" in service.suggest(shop, "la", ann).texts)
    page.evaluate("(token) => { document.querySelector('foretype-box').token = async () => token }", ann)
    box.fill("la")
    shown(page).to_contain_text(["lantern", "lamp secret"])
    with page.expect_response("**/history?q=lantern") as deletion:
        page.locator(".ft-remove").click()
    assert deletion.value.status == 204
    shown(page).to_have_count(4)
    box.fill("lamp")
    expect(page.locator("mark").first).to_have_text("lamp")
    page.evaluate("document.querySelector('foretype-box').token = null")
    box.fill("lamp")
    shown(page).to_have_text(["lamp", "lamp oil", "🎉 party lamp"])


@pytest.mark.parametrize("how", ["down", "hung"])
def test_without_the_service_it_is_a_plain_input(page, box, how):
    box.fill("la")
    shown(page).to_have_count(3)
    if how == "down":
        page.evaluate(
            "(url) => document.querySelector('foretype-box').setAttribute('url', url)",
            f"http://127.0.0.1:{free_port()}",
        )
    else:
        page.evaluate("() => { window.fetch = () => new Promise(() => {}) }")
    box.fill("lamp shade")
    expect(box).to_have_attribute("aria-expanded", "false")
    box.press("Enter")
    page.wait_for_url("**/results.html?q=lamp+shade")


@pytest.fixture
def signed_in(page, box, shop):
    """Ann's list is open. Her token comes from `window.token`, and `window.sent` notes each event's own."""
    page.evaluate(
        """(ann) => {
        const real = fetch;
        Object.assign(window, { sent: [], token: async () => ann });
        window.fetch = (url, options) => {
            if (options.method === "POST") sent.push(options.headers.Authorization ?? null);
            return real(url, options);
        };
        document.querySelector("foretype-box").token = () => window.token();
        document.querySelector("form").addEventListener("submit", (event) => event.preventDefault());
    }""",
        shop.token("ann-widget", "board"),
    )
    box.fill("lamp s")
    shown(page).to_contain_text(["lamp secret"])


@pytest.mark.parametrize(
    ("change", "sender"),
    [
        ("window.token = () => Promise.reject(new Error('signed out'))", None),
        ("window.token = () => new Promise((resolve) => setTimeout(resolve, 300, 'bob'))", "Bearer bob"),
        ("window.token = () => null; document.querySelector('foretype-box').reset()", None),
    ],
    ids=["a callback that rejects", "a slow callback", "reset"],
)
def test_a_search_never_goes_with_the_last_users_token(page, box, signed_in, change, sender):
    page.evaluate(f"() => {{ {change}; document.querySelector('form').requestSubmit() }}")
    page.wait_for_function("() => sent.length")
    assert page.evaluate("sent") == [sender]


def test_an_open_list_loses_its_private_rows_when_the_token_changes(page, signed_in):
    page.evaluate("() => { window.token = () => null }")
    expect(page.get_by_text("secret")).to_have_count(0)

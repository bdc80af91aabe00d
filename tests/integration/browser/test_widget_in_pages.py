"""The widget among a page's own styles and scripts, and with a service that is slow or refuses."""

import pytest
from playwright.sync_api import expect

from tests.support import eventually

pytestmark = pytest.mark.parametrize("browser", ["chromium", "firefox"], indirect=True)

BOX = "document.querySelector('foretype-box')"
IS_ON_TOP = """(row) => {
    const { left, top, right, bottom } = row.getBoundingClientRect();
    return row.contains(document.elementFromPoint((left + right) / 2, (top + bottom) / 2));
}"""


def shown(page):
    return expect(page.locator("[role=option] .ft-text"))


def watch(page, delay="0"):
    """`window.sent` gains each event. A reply waits `delay` milliseconds, and the form stays on the page."""
    page.evaluate(f"""() => {{
        const real = fetch;
        window.sent = [];
        window.fetch = async (url, options) => {{
            if (options.method === "POST") sent.push(...[JSON.parse(options.body)].flat());
            await new Promise((resolve) => setTimeout(resolve, {delay}));
            return real(url, options);
        }};
        document.querySelector("form").addEventListener("submit", (event) => event.preventDefault());
    }}""")


def sent(page, count):
    page.wait_for_function(f"() => sent.length >= {count}")
    return page.evaluate("sent")


@pytest.mark.parametrize("select_all", [True, False])
def test_an_old_list_does_not_outlast_its_text(page, box, select_all):
    box.fill("wire")
    shown(page).to_have_count(10)
    watch(page, delay="60000")
    if select_all:
        box.select_text()
    box.press_sequentially("s and", delay=300)
    assert page.get_by_role("option").count() == 0


def test_a_late_reply_keeps_the_row_that_was_arrowed_to(page, box):
    box.fill("la")
    shown(page).to_have_count(3)
    watch(page, delay="500")
    for key in ("m", "ArrowDown", "ArrowDown"):
        box.press(key)
    expect(page.locator("mark").first).to_have_text("lam")
    expect(page.locator("[aria-selected=true]")).to_have_text("lamp oil")
    box.press("ArrowLeft")
    expect(page.locator("[aria-selected=true]")).to_have_count(0)


@pytest.mark.parametrize(
    "body",
    [
        '<header style="overflow: hidden; height: 40px; transform: scale(1)"><form>BOX</form></header>',
        "<dialog><form>BOX</form></dialog><script>document.querySelector('dialog').showModal()</script>",
        '<form style="position: fixed; right: 0; bottom: 0">BOX</form>',
        "<style>form { white-space: nowrap } main form div { display: block; width: 900px }"
        " mark { padding: 2em }</style><form>BOX</form>",
    ],
    ids=["a clipping header", "a modal dialog", "a corner", "hostile styles"],
)
def test_the_list_is_visible_and_inside_a_phones_viewport(page, visit, body):
    page.set_viewport_size({"width": 360, "height": 480})
    box, popup = visit(body), page.locator(".ft-popup")
    box.fill("wire")
    shown(page).to_have_count(10)
    place = popup.bounding_box()
    assert 0 <= place["x"] < place["x"] + place["width"] <= 360
    assert 0 <= place["y"] < place["y"] + place["height"] <= 480
    assert page.get_by_role("option").first.evaluate(IS_ON_TOP)
    assert popup.evaluate("(list) => list.scrollWidth <= list.clientWidth")
    assert page.locator("mark").first.bounding_box()["width"] < 50
    box.press("Escape")
    expect(popup).to_be_hidden()


def test_a_wide_input_stays_wide_and_a_hidden_one_is_passed_over(page, visit):
    style = "<style>input { width: 100%; box-sizing: border-box }</style>"
    box = visit(f'{style}<form style="width: 600px">BOX</form>', inside='<input type="hidden" name="from">')
    box.fill("lamp o")
    shown(page).to_have_text(["lamp oil"])
    assert box.bounding_box()["width"] == 600


def test_it_follows_a_replaced_input_and_is_silent_once_removed(page, box):
    box.fill("old text")
    watch(page)
    page.evaluate(f"""{BOX}.innerHTML = '<input name="q" aria-label="Search">'""")
    box.fill("lamp o")
    shown(page).to_have_text(["lamp oil"])
    box.press("Enter")
    page.evaluate(f"""() => {{
        const input = document.querySelector("input"), form = input.form;
        input.value = "never submitted";
        {BOX}.remove();
        form.requestSubmit();
    }}""")
    assert [(one["type"], one["query"]) for one in sent(page, 1)] == [("search", "lamp o")]


def test_a_pick_reports_what_was_typed_and_submits_with_the_button(page, visit, shop):
    form = '<form action="results.html">BOX<button name="go" value="1">Go</button></form>'
    box = visit(form)
    box.fill("la")
    page.get_by_role("option", name="party").click()
    page.wait_for_url("**/results.html?q=*lamp&go=1")

    visit(form)
    page.evaluate(f"{BOX}.addEventListener('foretype-pick', (event) => event.preventDefault())")
    watch(page)
    box.fill("lam")
    page.get_by_role("option", name="lamp oil").click()
    about = {"query": "lamp oil", "typed": "lam", "position": 2, "version": shop.suggest("")["version"]}
    about["bucket"] = int(page.evaluate("localStorage['foretype-bucket']"))
    assert sent(page, 2) == [{"type": "click"} | about, {"type": "search"} | about]


def test_an_empty_list_is_reported_once_they_pause(page, box):
    watch(page)
    box.fill("qqqq")
    assert [(one["type"], one["query"]) for one in sent(page, 1)] == [("empty", "qqqq")]


def test_the_correction_can_be_reached_by_keyboard(page, box):
    box.fill("lmap")
    expect(page.locator(".ft-correction")).to_be_visible()
    for key in ("ArrowDown", "Enter"):
        box.press(key)
    page.wait_for_url("**/results.html?q=lamp")


def test_rows_show_an_image_or_what_the_page_draws_and_a_channel_goes_on(page, box):
    box.fill("sof")
    expect(page.locator("[role=option] img")).to_be_visible()
    page.evaluate(
        f"() => {{ {BOX}.render = (row, text) => {{ text.append(` (${{row.data.kind}})`); return text }} }}"
    )
    watch(page)
    box.fill("in:")
    page.get_by_role("option", name="general (channel)").click()
    expect(box).to_have_value("in:#general ")
    expect(box).to_be_focused()
    assert "search" not in [one["type"] for one in page.evaluate("sent")]


@pytest.mark.parametrize(("renewed", "first"), [(True, "lamp secret"), (False, "lamp")])
def test_an_expired_token_is_renewed_or_left_out(page, box, shop, renewed, first):
    tokens = ["expired", shop.token("bo", "board") if renewed else "expired"]
    page.evaluate(
        f"(tokens) => {{ {BOX}.token = ({{ expired }}) => (expired && tokens.shift(), tokens[0]) }}", tokens
    )
    box.fill("lam")
    expect(page.locator(".ft-text").first).to_have_text(first)


def test_a_removal_that_fails_says_so_and_a_double_click_removes_one(page, box, service, shop, browser):
    token = shop.token(f"cy-{browser.browser_type.name}")
    service.post(shop, [{"type": "search", "query": query} for query in ("tin a", "tin b", "tin c")], token)
    service.everywhere(lambda: len(service.suggest(shop, "tin ", token).texts) == 3)
    page.evaluate(f"(token) => {{ {BOX}.token = () => token }}", token)
    box.fill("tin ")
    page.locator(".ft-remove").first.dblclick(delay=150)
    shown(page).to_have_text(["tin b", "tin a"])
    page.evaluate("() => { window.fetch = async () => new Response('', { status: 503 }) }")
    page.wait_for_timeout(500)  # or this click would be a part of the double one
    page.locator(".ft-remove").first.click()
    expect(page.get_by_role("option").first).to_contain_text("could not be removed")
    assert eventually(lambda: service.suggest(shop, "tin ", token).texts == ["tin b", "tin a"])


def test_a_visitor_stays_in_one_arm_of_an_experiment(page, visit, service, collection):
    service.await_version(collection, collection.index(["tea live"]))
    collection.run("experiment", "start", collection.index(["tea trial"], "--no-promote"), "--share", 50)
    service.everywhere(lambda: service.suggest(collection, "t", bucket=0).texts == ["tea trial"])
    visit("BOX", collection.name)
    for bucket, text in ((49, "tea trial"), (50, "tea live")):
        page.evaluate(f"localStorage['foretype-bucket'] = {bucket}")
        for _ in range(2):
            visit("BOX", collection.name).fill("t")
            shown(page).to_have_text([text])


def test_a_box_in_a_label_and_no_form_keeps_its_name_and_qualifiers_and_reports_each_search_once(page, visit):
    box = visit('<form></form><label>Find <foretype-box collection="widget"><input></foretype-box></label>')
    watch(page)
    box.fill("qqqq")
    sent(page, 1)
    box.press("Enter")
    assert [one["type"] for one in sent(page, 2)] == ["empty", "search"]
    box.fill("lang:go getUser")
    expect(page.get_by_role("option", name="getUser")).to_be_visible()
    expect(box).to_have_accessible_name("Find")
    page.get_by_role("option", name="getUser").click()
    expect(box).to_have_value("lang:go getUser")

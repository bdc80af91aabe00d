"""Sections, slow replies, and the box among other libraries."""

import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests import npm
from tests.integration.browser.test_widget_in_pages import BOX, sent, shown, watch
from tests.support import Collection, run, searched

DOCS = (Path(__file__).parents[3] / "docs/widget.md").read_text()
PRODUCTS = [
    {
        "id": 1,
        "title": "Desk lamp",
        "brand": "Lampo",
        "category": "lights",
        "price": 30,
        "url": "/1",
        "count": 9,
    },
    {
        "id": 2,
        "title": "Desk lamp",
        "brand": "Sol",
        "category": "lights",
        "price": 9.5,
        "url": "/2",
        "count": 8,
    },
    {"id": 3, "title": "Laptop", "brand": "Sol", "category": "office", "price": 900},
    {"id": 4, "title": "מנורה עם שם ארוך מאוד שנמשך ונמשך ולא נכנס בשורה אחת desk", "brand": "Sol"},
]


@pytest.fixture(scope="module")
def store(service, tmp_path_factory):
    store = Collection("drop-down", folder := tmp_path_factory.mktemp("store"))
    products, log = store.write(PRODUCTS), store.write(searched("lamp", 3), "log.jsonl")
    catalogue = 'catalogue = true, facets = ["category"], data = ["brand", "price"]'
    (folder / "foretype.toml").write_text(f"""[collections.drop-down]
        compose = false
        sources = [
          {{ kind = "terms", paths = ["{products}"], entry_kind = "product", {catalogue} }},
          {{ kind = "terms", paths = ["{products}"], entry_kind = "brand", columns = {{ text = "brand" }} }},
          {{ kind = "searches", paths = ["{log}"] }},
        ]""")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        run("index")
    service.await_version(store, store.suggest("")["version"])
    return store


@pytest.fixture
def drop_down(page, visit, store):
    def opened(body='<form action="results.html">BOX</form>', **attributes):
        box = visit(body, store.name)
        expect(box).to_have_attribute("aria-autocomplete", "list")
        page.evaluate(
            f"(given) => Object.entries(given).forEach((pair) => {BOX}.setAttribute(...pair))", attributes
        )
        return box

    return opened


def test_sections_have_headings_categories_brands_and_prices(page, drop_down, violations):
    sections = "drop-down:search, drop-down:brand, nowhere, drop-down:product:2?price<100"
    box = drop_down(sections=sections, currency="USD")
    page.evaluate(
        f"() => {{ {BOX}.render = (row, text, usual) => (row.data.price > 10 && usual.append('!'), usual) }}"
    )
    box.fill("lam")
    expect(page.locator(".ft-heading")).to_have_text(["Searches", "Brands", "Products"])
    rows = ["lamp", "lamp in lights2", "Lampo", "Desk lampLampo$30.00!", "Desk lampSol$9.50"]
    expect(page.get_by_role("option")).to_have_text(rows)
    assert violations() == []
    for key in ("ArrowDown", "ArrowDown", "Enter"):
        box.press(key)
    page.wait_for_url("**/results.html?q=lamp&category=lights")


def test_a_guest_s_recent_searches_stay_in_their_browser(page, drop_down):
    box = drop_down()
    box.fill("lantern")
    box.press("Enter")
    page.wait_for_url("**/results.html?q=lantern")
    drop_down().fill("lan")
    expect(page.get_by_role("option").first).to_have_text("lanternrecent×")
    page.locator(".ft-remove").click()
    expect(page.get_by_text("lantern")).to_have_count(0)
    assert page.evaluate("localStorage['foretype-recent:drop-down']") == "[]"


def test_slow_replies_never_open_a_row_of_an_earlier_text(page, drop_down):
    box = drop_down(**{"min-length": "0"})
    box.focus()
    expect(page.get_by_role("option").first).to_be_visible()
    watch(page, delay="200")
    box.press_sequentially("laptop", delay=20)
    box.press("ArrowDown")
    box.press("Enter")
    assert box.input_value().lower() == "laptop"


def test_steady_typing_sees_slow_replies_and_the_highlight_stays_on_its_product(page, drop_down):
    box = drop_down(kind="product")
    watch(page, delay="300")
    box.press_sequentially("desk la", delay=120)
    assert page.get_by_role("option").count() >= 2
    expect(page.locator("mark").first).to_have_text("Desk la")
    for key in ("m", "ArrowDown", "ArrowDown"):
        box.press(key)
    expect(page.locator("mark").first).to_have_text("Desk lam")
    expect(page.locator("[aria-selected=true]")).to_contain_text("Sol")
    box.press("Enter")
    assert [bool(one["entry"]) for one in sent(page, 2)] == [True, True]


@pytest.mark.parametrize(
    "script",
    [
        "document.querySelector('form').reset()",
        "document.querySelector('input').value = ''",
        f"{BOX}.setAttribute('collection', 'nowhere')",
    ],
    ids=["a reset", "a cleared input", "another collection"],
)
def test_old_rows_go(page, drop_down, script):
    drop_down().fill("lapt")
    shown(page).to_have_count(1)
    page.evaluate(script)
    shown(page).to_have_count(0)


def test_a_click_reopens_it_no_results_are_announced_and_a_person_submits(page, drop_down):
    box = drop_down()
    box.fill("zzzz")
    expect(page.get_by_role("status")).to_have_text("No suggestions.")
    rows = "[{ text: 'Ann Lee', match: 'prefix', highlights: [], data: { kind: 'person' } }]"
    page.evaluate(f"() => {{ {BOX}.source = async () => ({{ suggestions: {rows} }}) }}")
    box.fill("an")
    shown(page).to_have_count(1)
    box.press("Escape")
    box.click()
    page.get_by_role("option").click()
    page.wait_for_url("**/results.html?q=Ann+Lee")


def test_it_follows_its_input_and_tab_leaves_a_scrolling_list(page, drop_down):
    page.set_viewport_size({"width": 800, "height": 200})
    box = drop_down(
        '<div id="pane" style="height: 40px; overflow: auto">'
        '<form style="height: 400px">BOX<button>Go</button></form></div>'
    )
    box.fill("l")
    expect(popup := page.locator(".ft-popup")).to_be_visible()
    box.evaluate("(input) => Object.assign(input.style, { marginLeft: '100px', width: '500px' })")
    is_aligned = """() => ['left', 'width'].every((side) =>
        new Set([...document.querySelectorAll('input, .ft-popup')]
            .map((one) => one.getBoundingClientRect()[side])).size === 1)"""
    page.wait_for_function(is_aligned)
    page.evaluate("pane.scrollTop = 60")
    expect(popup).to_be_hidden()
    page.evaluate("pane.scrollTop = 0")
    expect(popup).to_be_visible()
    assert popup.evaluate("(list) => list.scrollHeight > list.clientHeight")
    box.press("Tab")
    expect(page.get_by_role("button")).to_be_focused()


def test_styles_leak_neither_in_nor_out_and_rows_align_alike(page, drop_down):
    style = "line-height: 90px; font-size: 0; pointer-events: none"
    box = drop_down(f'<p class="ft-option">Ours</p><form dir="rtl" style="{style}">BOX</form>')
    box.fill("desk")
    shown(page).to_have_count(3)
    expect(page.get_by_text("Ours")).to_have_css("display", "block")
    expect(first := page.get_by_role("option").first).to_have_css("pointer-events", "auto")
    assert 20 < first.bounding_box()["height"] < 45
    assert page.locator(".ft-note").last.bounding_box()["height"] < 20
    boxes = [one.bounding_box() for one in page.locator(".ft-text").all()]
    assert len({round(one["x"] + one["width"]) for one in boxes}) == 1


def test_it_fits_bootstrap_s_input_group_and_escape_spares_its_modal(page, drop_down):
    form = '<form class="input-group">BOX<button class="btn">Go</button></form>'
    drop_down("BOX")
    html = (
        page.locator("foretype-box")
        .evaluate("(box) => box.cloneNode().outerHTML")
        .replace("><", '><input class="form-control"><')
    )
    page.add_style_tag(path=npm.modules() / "bootstrap/dist/css/bootstrap.min.css")
    page.add_script_tag(path=npm.modules() / "bootstrap/dist/js/bootstrap.min.js")
    modal = '<div class="modal"><div class="modal-dialog"><div class="modal-content">' + form.replace(
        "BOX", html
    )
    page.evaluate("(html) => { document.body.innerHTML = html; new bootstrap.Modal('.modal').show() }", modal)
    box = page.get_by_role("combobox")
    box.fill("lapt")
    shown(page).to_have_count(1)
    assert box.bounding_box()["y"] == page.get_by_role("button").bounding_box()["y"]
    box.press("Escape")
    shown(page).to_have_count(0)
    expect(box).to_be_visible()
    box.press("Escape")
    expect(box).to_be_hidden()


def recipe(name, service):
    [source] = re.findall(rf"(?s)## {name}\n.*?```jsx?\n(.*?)```", DOCS)
    return source.replace("https://suggest.example.com", service.url).replace("shop", "drop-down")


def test_the_recipe_for_react_in_a_radix_dialog(page, drop_down, service, store):
    drop_down("BOX")
    app = f"""
        import * as Dialog from "@radix-ui/react-dialog";
        import {{ createRoot }} from "react-dom/client";
        window.calls = 0;
        function App() {{
          const [, setCalls] = useState(0);
          const token = async () => {{
            await new Promise((resolve) => setTimeout(resolve, 30));
            setCalls(++window.calls);
            return "{store.token("ann")}";
          }};
          const box = <Search token={{token}} onPick={{(row) => (window.picked = row.data.url)}} />;
          return <Dialog.Root defaultOpen><Dialog.Content><Dialog.Title />{{box}}</Dialog.Content></Dialog.Root>;
        }}
        document.body.innerHTML = "<div></div>";
        createRoot(document.body.firstChild).render(<App />);"""
    page.add_script_tag(content=npm.bundled(recipe("React", service) + app))
    (box := page.get_by_role("combobox")).fill("desk lamp")
    shown(page).to_have_count(2)
    box.press("Escape")
    box.click()
    shown(page).to_have_count(2)
    box.press("ArrowDown")
    before = page.evaluate("calls")
    page.wait_for_function(f"() => calls > {before}")  # which renders it again
    page.wait_for_timeout(300)
    assert page.evaluate("calls") <= before + 2
    box.press("Enter")
    assert page.evaluate("picked") == "/1"


def test_the_recipe_for_algolia_s_autocomplete(page, drop_down, service):
    drop_down("BOX")
    page.evaluate("document.body.innerHTML = '<div id=search></div>'")
    page.add_script_tag(content=npm.bundled(recipe("Autocomplete.js", service)))
    page.locator(".aa-Input").fill("lam")
    expect(page.get_by_role("option")).to_have_text(["lamp", "Desk lamp", "Desk lamp"])

import pytest
from click.testing import CliRunner
from playwright.sync_api import expect

from cli.main import foretype
from tests.support import eventually, run


@pytest.fixture
def console(page, service, collection):
    """Open a view as an operator. `console.asked` gains each question, and all are agreed to."""

    def console(view):
        page.goto(f"{service.url}/?collection={collection.name}#{view}")
        page.get_by_placeholder("Admin token").fill(run("token", "--admin").strip())
        page.get_by_role("button", name="Sign in").click()
        expect(page.get_by_role("button", name="Sign out")).to_be_visible()

    console.asked = []
    page.on("dialog", lambda dialog: (console.asked.append(dialog.message), dialog.accept("50")))
    return console


def test_anyone_inside_can_type_and_only_the_admin_token_opens_the_rest(
    page, service, collection, violations
):
    service.await_version(collection, collection.index(["lamp", "lamp oil"]))
    page.goto(f"{service.url}/?collection={collection.name}")
    page.get_by_placeholder("Type something").fill("la")
    expect(page.get_by_role("option", name="lamp oil")).to_be_visible()
    assert violations() == []
    page.get_by_placeholder("Type something").fill("zzz")
    expect(page.get_by_text("no suggestions for this text")).to_be_visible()
    page.route(
        "**/suggest?*",
        lambda route: route.fulfill(json={"suggestions": [], "degraded": True, "version": "v"}),
    )
    page.get_by_placeholder("Type something").fill("l")
    expect(page.get_by_text("The engine did not answer")).to_be_visible()
    page.route("**/suggest?*", lambda route: route.abort())
    page.get_by_placeholder("Type something").fill("la")
    expect(page.get_by_text("The service did not answer")).to_be_visible()
    page.get_by_placeholder("Admin token").fill("wrong")
    page.get_by_role("button", name="Sign in").click()
    expect(page.get_by_text("not the admin token")).to_be_visible()


def test_the_playground_tries_scopes_and_filters_and_says_why(page, service, collection, console, violations):
    rows = [{"text": "lamp", "room": "hall"}, {"text": "lamp scam"}, {"text": "lamp budget", "scope": "hr"}]
    service.await_version(collection, collection.index(rows, "--facet", "room"))
    console("playground")
    typed, cell = page.get_by_placeholder("Type something"), page.get_by_role("cell", name="lamp scam")
    page.get_by_placeholder("Scopes").fill("hr")
    typed.fill("la")
    expect(page.get_by_role("option", name="lamp budget")).to_be_visible()
    expect(cell).to_be_visible()
    assert violations() == []
    page.get_by_placeholder("you expected").fill("lamp scam")
    page.get_by_placeholder("Filters").fill("room:hall")
    expect(page.get_by_text("does not meet the filters")).to_be_visible()
    collection.run("block", "scam")
    service.everywhere(lambda: service.suggest(collection, "la").texts == ["lamp"])
    page.get_by_placeholder("Filters").fill("")
    expect(page.get_by_text("it is blocked by 'scam'")).to_be_visible()
    typed.focus()
    expect(page.locator(".ft-text")).to_have_text(["lamp", "lamp budget"])


def test_many_blocks_are_searched_paged_and_lifted_one_at_a_time(
    page, service, collection, console, violations
):
    service.await_version(collection, collection.index(["lamp"]))
    collection.run("block", *(f"word{n:03}" for n in range(600)))
    collection.run("block", "--exact", "word599")
    console("rules")
    page.get_by_role("button", name="Next").click()
    expect(page.get_by_text("51 to 100 of 601")).to_be_visible()
    page.get_by_role("button", name="Unblock").nth(40).dblclick(delay=200)
    expect(page.get_by_text("of 600")).to_be_visible()
    expect(page.get_by_text("Unblocked.")).to_be_in_viewport()
    page.get_by_placeholder("Search the list").fill("599")
    expect(page.get_by_role("button", name="Unblock")).to_have_count(2)
    page.get_by_role("row", name="anywhere").get_by_role("button").click()
    expect(page.get_by_role("row", name="word599")).to_have_text(["word599exactUnblock"])
    page.get_by_placeholder("Word or phrase").fill("<b>599")
    page.get_by_role("button", name="Block", exact=True).click()
    expect(page.get_by_role("cell", name="<b>599")).to_be_visible()
    assert len(collection.run("block").splitlines()) == 1 + 600
    assert violations() == []


def test_the_collection_survives_a_reload_and_a_slow_one_takes_no_other_ones_block(
    page, service, collection, console
):
    service.await_version(collection, collection.index(["lamp"]))
    run("index", "terms", collection.write(["new"]), "--no-promote", "-c", staged := f"{collection.name}-new")
    console("rules")
    page.route(f"**/admin/collections/{staged}", lambda route: None)
    page.get_by_label("Collection").select_option(staged)
    expect(page.get_by_placeholder("Word or phrase")).to_have_count(0)
    page.unroute_all(behavior="ignoreErrors")
    page.reload()
    page.get_by_role("link", name="Versions").click()
    expect(page.get_by_label("Collection")).to_have_value(staged)
    expect(page.get_by_role("cell", name="staged")).to_be_visible()


def test_versions_are_compared_and_two_operators_roll_back_once(
    page, service, collection, console, violations
):
    collection.index(["first"])
    second = collection.index([*(f"lamp {n}" for n in range(30)), {"text": "secret", "scope": "hr"}])
    service.await_version(collection, collection.index(["lamp"] + [f"oil {n}" for n in range(9)]))
    CliRunner().invoke(foretype, ["index", "terms", str(collection.write(["lamp"])), "-c", collection.name])
    console("versions")
    page.get_by_role("row", name=second).get_by_role("button", name="Compare").click()
    for sight in ("31 entered", "1 of them are private", "the first 20 of 30"):
        expect(page.get_by_text(sight)).to_be_visible()
    assert violations() == []

    collection.run("rollback")
    page.get_by_role("button", name="Roll back").click()
    expect(page.get_by_text(f"the live version is now {second}")).to_be_visible()
    assert collection.states()[second] == "live"
    page.get_by_role("row", name="refused").get_by_role("button", name="Promote").click()
    assert "The gate refused this version" in console.asked[1]


def test_insights_and_an_experiment_whose_winner_is_promoted(page, service, collection, console, violations):
    service.await_version(collection, collection.index(["lamp"]))
    better = collection.index(["lamp", "lamp oil"], "--no-promote")
    console("versions")
    page.get_by_role("button", name="Try it").click()
    expect(page.get_by_text("too early to tell")).to_be_visible()
    picked = {"type": "search", "query": "lamp oil", "typed": "la", "position": 2}
    for bucket in range(0, 100, 5):
        picks = 30 + bucket % 3 if bucket < 50 else 10 + bucket % 3
        events = [picked] * picks + [{"type": "search", "query": "lamp ann@example.com"}] * (60 - picks)
        events += [
            {"type": "empty", "query": "sofa"},
            {"type": "search", "query": f"rare {bucket}", "results": 0},
        ]
        service.post(collection, [one | {"bucket": bucket} for one in events], collection.token(f"u{bucket}"))
    service.everywhere(lambda: f"{better} does better" in collection.run("experiment", "status"))

    page.get_by_role("link", name="Insights").click()

    def figures():
        page.reload()
        expect(page.locator(".figure")).to_have_count(4)
        return page.locator(".figure").all_text_contents()

    # The verdict may come before every worker has stored its last events.
    eventually(lambda: figures() == ["1,220", "34.4%", "2.0", "2,100"])
    expect(page.locator(".bars bdi")).to_have_text(["lamp oil", "sofa"])
    assert violations() == []
    page.get_by_role("link", name="Versions").click()
    expect(page.get_by_role("heading", name=f"{better} does better")).to_be_visible()
    assert violations() == []
    page.get_by_role("button", name="Promote the winner").click()
    service.await_version(collection, better)
    for view, sight in (("Trends", "What far more people"), ("Health", "Hit rates")):
        page.get_by_role("link", name=view).click()
        expect(page.get_by_text(sight)).to_be_visible()
        assert violations() == []


def test_an_empty_list_is_mended_in_one_step(page, service, collection, console, violations):
    service.await_version(collection, collection.index([{"id": 7, "text": "corner sofa"}]))
    for user in "abc":
        service.post(
            collection, [{"type": "empty", "query": one} for one in ("couch", "gift")], collection.token(user)
        )
    console("insights")

    def is_listed():
        page.reload()
        page.locator(".figure").first.wait_for()
        return page.get_by_role("link", name="gift").count()

    eventually(is_listed)
    page.get_by_role("link", name="couch").click()
    page.get_by_placeholder("Your own word").fill("sofa")
    page.get_by_role("button", name="Add synonym").click()
    expect(page.get_by_role("cell", name="corner sofa")).to_be_in_viewport(timeout=10_000)
    assert violations() == []
    page.get_by_placeholder("Type something").fill("gift")
    page.get_by_placeholder("an entry's id").fill("7")
    page.get_by_role("button", name="Pin").click()
    expect(page.get_by_role("cell", name="Pinned")).to_be_visible(timeout=10_000)


def test_pins_have_dates_and_are_marked_while_inactive(page, service, collection, console, violations):
    service.await_version(collection, collection.index(["lamp"]))
    console("rules")
    for start in ("2999-01-01T10:00", ""):
        page.get_by_placeholder("Prefix").fill("sa")
        page.get_by_placeholder("Text to pin").fill("sale")
        page.get_by_label("From").fill(start)
        page.get_by_role("button", name="Pin", exact=True).click()
        expect(page.get_by_placeholder("Prefix")).to_have_value("")
        expect(page.get_by_text("Inactive: not started")).to_be_visible()
    page.get_by_role("button", name="Edit").click()
    page.get_by_label("From").fill("")
    page.get_by_role("button", name="Pin", exact=True).click()
    expect(page.get_by_text("Inactive")).to_have_count(0)
    page.get_by_placeholder("one entry's id").fill("Lamp")
    page.get_by_role("button", name="Apply").click()
    expect(page.get_by_role("cell", name="× 10")).to_be_visible()
    assert violations() == []


def test_stop_asks_keeps_the_result_and_spares_another_experiment(page, service, collection, console):
    service.await_version(collection, collection.index(["lamp"]))
    staged = collection.index(["lamp", "oil"], "--no-promote")
    collection.run("experiment", "start", staged)
    console("versions")
    expect(page.get_by_text("needs about 1,000 more searches")).to_be_visible()
    collection.run("experiment", "stop")
    collection.run("experiment", "start", staged)
    page.get_by_role("button", name="Stop").click()
    expect(page.get_by_text("Another one is running")).to_be_visible()
    page.get_by_role("button", name="Stop").click()
    expect(page.get_by_text(f"{staged}, until")).to_have_count(2)
    assert len(console.asked) == 2


def test_back_shows_the_collection_that_it_acts_on(page, service, collection, console):
    service.await_version(collection, collection.index(["lamp"]))
    run("index", "terms", collection.write(["new"]), "-c", other := f"{collection.name}-other")
    console("versions")
    page.get_by_role("link", name="Rules").click()
    page.get_by_label("Collection").select_option(other)
    page.go_back()
    expect(page.get_by_label("Collection")).to_have_value(collection.name)
    page.get_by_placeholder("Word or phrase").fill("scam")
    page.get_by_role("button", name="Block", exact=True).click()
    eventually(lambda: "scam" in collection.run("block"))

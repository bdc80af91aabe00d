from playwright.sync_api import expect

from tests.support import run


def test_an_operator_blocks_and_rolls_back(page, service, collection, violations):
    first = collection.index(["lamp", "lamp <b>scam</b>"])
    service.await_version(collection, collection.index(["lamp", "lamp <b>scam</b>", "lamp oil"]))
    page.on("dialog", lambda dialog: dialog.accept())
    page.goto(f"{service.url}/?collection={collection.name}")
    page.get_by_placeholder("Type something").fill("la")
    expect(page.get_by_text("Answered in")).to_be_visible()
    assert violations() == []

    page.get_by_role("link", name="Rules").click()
    for token, sight in (
        ("wrong", "not the admin token"),
        (run("token", "--admin").strip(), "Nothing is blocked"),
    ):
        page.get_by_placeholder("Admin token").fill(token)
        page.get_by_role("button", name="Sign in").click()
        expect(page.get_by_text(sight)).to_be_visible()
        page.wait_for_load_state("networkidle")
    page.get_by_placeholder("Word or phrase").fill("<b>scam")
    page.get_by_role("button", name="Block").click()
    expect(page.get_by_role("cell", name="<b>scam")).to_be_visible()
    service.everywhere(lambda: service.suggest(collection, "la").texts == ["lamp", "lamp oil"])
    assert violations() == []

    page.get_by_role("link", name="Versions").click()
    page.get_by_role("button", name="Compare").click()
    expect(page.get_by_text("1 left")).to_be_visible()
    assert violations() == []
    page.get_by_role("button", name="Roll back").click()
    service.await_version(collection, first)

    for view, sight in (("Ranking", "Found by"), ("Trends", "Nothing is trending"), ("Health", "Hit rates")):
        page.get_by_role("link", name=view).click()
        expect(page.get_by_text(sight)).to_be_visible()
        assert violations() == []

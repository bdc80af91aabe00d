import pytest

from core.errors import ForetypeError


def test_buckets_get_their_versions_under_the_same_blocks_and_changes(service, collection, monkeypatch):
    live = collection.index(["tea live", "tea scam"])
    staged = collection.index(["tea trial", "tea scam"], "--no-promote")
    collection.run("experiment", "start", staged, "--share", 10)

    def lists():
        return [sorted(service.suggest(collection, "tea", bucket=bucket).texts) for bucket in (9, 10, "")]

    service.await_version(collection, live)
    service.everywhere(lambda: service.suggest(collection, "tea", bucket=0).json["version"] == staged)
    assert "public" in service.suggest(collection, "tea", bucket=0).headers["Cache-Control"]
    assert service.suggest(collection, "tea", bucket=100).status == 400
    collection.run("block", "scam")
    collection.run("put", collection.write(["tea put"]))
    expected = [["tea put", "tea trial"], ["tea live", "tea put"], ["tea live", "tea put"]]
    service.everywhere(lambda: lists() == expected)

    # A fold, a prune and a scheduled build leave it running.
    collection.run("fold")
    collection.run("prune")
    monkeypatch.chdir(collection.folder)
    sources = f'[{{kind = "terms", paths = ["{collection.write(["tea new", "tea live"]).name}"]}}]'
    (collection.folder / "foretype.toml").write_text(f"[collections.{collection.name}]\nsources = {sources}")
    assert "an experiment is running" in collection.run("index", exit_code=4)
    assert "too early" in collection.run("experiment", "status")
    assert lists() == expected
    collection.run("experiment", "stop")
    service.everywhere(lambda: lists() == [expected[1]] * 3)


def test_an_experiment_shows_no_private_row(collection):
    collection.index([{"text": "salary", "scope": "hr"}, "salad"])
    with pytest.raises(ForetypeError, match="would become public"):
        collection.run("experiment", "start", collection.index(["salary", "salad"], "--no-promote"))


def test_a_preflight_is_answered_ahead_of_flask(service):
    reply = service.request("OPTIONS", "/v1/any/suggest?q=a")
    assert (reply.status, reply.headers["Access-Control-Allow-Origin"]) == (204, "*")
    assert "Authorization" in reply.headers["Access-Control-Allow-Headers"]

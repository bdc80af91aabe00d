"""Composed suggestions where they need the engine. tests/unit/suggest/ has the rest."""

from tests.support import run, searched

LOG = [{"query": f"{town} tide tables", "user": town} for town in ("whitby", "dover", "looe")]


def test_a_log_of_distinct_searches_is_served_and_a_pattern_blocks_across_the_seam(service, collection):
    service.await_version(collection, collection.index(LOG, kind="searches"))
    service.everywhere(lambda: service.suggest(collection, "oban tide t").texts == ["oban tide tables"])
    collection.run("block", "ob* tide")
    service.everywhere(lambda: service.suggest(collection, "oban tide t").texts == [])
    assert service.suggest(collection, "mull tide t").texts == ["mull tide tables"]


def test_runs_survive_a_fold_and_an_export_and_take_no_puts_place(collection, tmp_path):
    collection.index(LOG, kind="searches")
    collection.run("put", collection.write([{"text": "tide", "url": "/tide"}]))
    collection.index(LOG, kind="searches")
    collection.run("put", collection.write(["moon"]))
    collection.run("fold")
    collection.run("export", tmp_path / "export.gz")
    run("restore", tmp_path / "export.gz", "-c", copy := f"{collection.name}-copy")
    assert run("suggest", "tid", "-c", copy).splitlines() == ["tide", "tide tables"]
    assert collection.suggest("tid")["suggestions"][0]["data"] == {"url": "/tide"}


def test_merging_near_duplicates_is_no_shrinking(collection):
    forms = ["u-bahn", "ubahn", "u bahn", "tea"]
    collection.index(forms)
    collection.index([row for form in forms for row in searched(form, 3)], kind="searches", gated=True)
    assert len(collection.texts("")) == 2


def test_evaluate_reports_seen_and_unseen_searches_apart(collection):
    collection.index([{"query": "tea", "user": n} for n in "abc"] + LOG, kind="searches")
    later = collection.write([{"query": query, "user": "x"} for query in ("tea", "ayr tide", "zzz")])
    rows = {line.split()[0]: line.split()[1:] for line in collection.run("evaluate", later).splitlines()}
    assert (rows["seen"][0], rows["seen"][-1]) == ("1.000", "0.0%")
    assert 0 < float(rows["unseen"][0]) < float(rows["all"][0]) < 1

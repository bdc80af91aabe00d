import json
import shutil

import pytest

from core.errors import ForetypeError
from tests.support import run

LINK = "https://git.example/{repository}/blob/{commit}/{path}#L{line}"


def write(root, files):
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(content)
    return root


def test_one_repository_is_updated_and_removed_without_the_others(service, collection, tmp_path):
    api = write(
        tmp_path / "api", {"a.py": "def send_mail(): pass", "b.py": "def send_fax(): pass", "c.py": ""}
    )
    web = write(tmp_path / "web", {"a.js": "function sendForm() {}"})
    collection.run("index", "code", api, web, "--public", "--url-template", LINK)
    (api / "b.py").unlink()
    write(api, {"a.py": "\ndef send_mail(): pass\ndef send_text(): pass"})
    shutil.rmtree(web)

    assert collection.run("update", "code", api) == "2 files read, 1 changed or new, 1 removed.\n"
    assert collection.run("update", "code", api) == "2 files read, 0 changed or new, 0 removed.\n"
    expected = ["sendForm", "send_mail", "send_text"]
    service.everywhere(lambda: service.get(f"/v1/{collection.name}/suggest?q=send").status == 200)
    service.everywhere(lambda: sorted(service.suggest(collection, "send").texts) == expected)
    [found] = collection.suggest("sndtxt")["suggestions"]
    assert found["data"]["url"] == "https://git.example/api/blob/HEAD/a.py#L3"

    collection.run("fold")
    collection.run("delete", "--repo", "web")
    assert collection.texts("repo:")[:2] == ["repo:api", "api"]
    assert sorted(collection.texts("send")) == expected[1:]

    # A build reads the sources anew, so an update's symbols do not outlive their file.
    write(api, {"d.py": "def send_later(): pass"})
    collection.run("update", "code", api)
    (api / "d.py").unlink()
    collection.run("index", "code", api, "--public", "--force")
    assert sorted(collection.texts("send")) == expected[1:]


def test_an_update_never_opens_private_code(collection, tmp_path, monkeypatch):
    write(tmp_path / "mono", {"a.py": "def open_door(): pass", "payroll/b.py": "def salary(): pass"})
    monkeypatch.chdir(tmp_path)
    sources = '[{kind = "code", paths = ["mono"]}, {kind = "code", paths = ["mono/payroll"], scope = "hr"}]'
    (tmp_path / "foretype.toml").write_text(f"[collections.{collection.name}]\nsources = {sources}")
    collection.run("index")
    write(tmp_path, {"mono/payroll/b.py": "def salary_band(): pass", "new/c.py": "def salute(): pass"})
    for folder in ("mono", "mono/payroll"):
        collection.run("update", "code", folder)
    with pytest.raises(ForetypeError, match="needs --scope"):
        collection.run("update", "code", "new")
    assert (collection.texts("salar"), collection.texts("salar", "--scope", "hr")) == ([], ["salary_band"])


def test_another_folder_of_the_same_name_replaces_no_repository(collection, tmp_path):
    files = {"a.py": "def open_door(): pass", "b.py": ""}
    collection.run("index", "code", write(tmp_path / "open/api", files))
    fork = write(tmp_path / "secret/api", files | {"b.py": "def open_safe(): pass"})
    with pytest.raises(ForetypeError, match="add --repo api"):
        collection.run("update", "code", fork)
    collection.run("update", "code", fork, "--repo", "api-fork", "--scope", "sec")
    clone = write(tmp_path / "clone/api", files | {"b.py": "def open_gate(): pass"})
    collection.run("update", "code", clone, "--repo", "api")
    assert sorted(collection.texts("open_")) == ["open_door", "open_gate"]
    assert collection.texts("open_s", "--scope", "sec", "--repo", "api-fork")[0] == "open_safe"
    with pytest.raises(ForetypeError, match="add --repo api-fork"):
        collection.run("update", "code", fork, "--scope", "sec")


@pytest.mark.parametrize("is_staged", [False, True])
def test_updates_follow_their_source_into_a_scope(collection, tmp_path, is_staged):
    api = write(tmp_path / "api", {"a.py": "def open_door(): pass"})
    collection.run("index", "code", api, "--repo", "gate")
    scoped = ("index", "code", api, "--repo", "gate", "--scope", "sec", "--force")
    if is_staged:
        collection.run(*scoped, "--no-promote")
    collection.run("update", "code", write(api, {"b.py": "def open_gate(): pass"}), "--repo", "gate")
    collection.run("update", "code", write(tmp_path / "web", {"c.py": "def open_page(): pass"}))
    collection.run(*(("promote", list(collection.states())[-1]) if is_staged else scoped))
    assert (collection.texts("open_"), len(collection.texts("open_", "--scope", "sec"))) == ([], 3)


def said(text, *users, scope=""):
    return [{"text": text, "user": user, "channel": "ops", "scope": scope} for user in users]


def test_new_messages_count_across_updates_and_stay_in_their_scopes(collection):
    collection.index(
        said("disk quota", "ann", "bo", "cy") + said("disk quota", "ann", scope="hr"), kind="messages"
    )

    def add(rows):
        collection.run("update", "messages", collection.write(rows, "new.jsonl"))

    add(said("disk failure", "di", "ed") + said("disk quota", "di") + said("disk budget", "di", scope="hr"))
    add(said("disk failure", "di"))
    assert collection.texts("disk ")[:1] == ["disk quota"]
    assert "disk failure" not in collection.texts("disk f")
    add(said("disk failure", "flo"))
    assert collection.texts("from:@di disk ")[:2] == ["from:@di disk quota", "from:@di disk failure"]
    assert "disk budget" not in collection.texts("disk b")
    assert collection.texts("disk b", "--scope", "hr")[0] == "disk budget"
    with pytest.raises(ForetypeError, match="these have no scope"):
        add([{"text": "offer letter", "user": user} for user in "abc"])


def test_erase_takes_a_name_and_what_only_they_wrote_from_every_version(collection):
    rows = said("disk quota", "zed", "bo", "cy") + said("secret plan", "zed", scope="hr")
    for _ in range(2):
        collection.index(rows + said("offer letter", "bo", scope="hr"), kind="messages")
    collection.run(
        "update", "messages", collection.write(said("secret diary", "zed", scope="hr"), "new.jsonl")
    )

    def left():
        return [
            collection.texts(typed, "--scope", "hr")[:1]
            for typed in ("@z", "secret", "from:@zed d", "disk q", "offer l")
        ]

    assert all(left())
    assert f"Versions of {collection.name} rewritten without them: 2" in run("erase", "--user", "zed")
    expected = [[], [], [], ["disk quota"], ["offer letter"]]
    assert left() == expected
    collection.run("rollback")
    assert left() == expected
    collection.index(
        rows + said("disk quota", "di") + said("offer letter", "bo", scope="hr"), kind="messages"
    )
    assert left() == expected


def test_erase_knows_a_real_name_unless_two_people_share_it(collection):
    people = {"ann": "Ann Lee", "bo": "Bo Kim", "cy": "Bo Kim"}
    post = {"team": "t", "channel": "ops", "message": "disk quota", "create_at": 1_700_000_000_000}
    export = [
        {"type": "version", "version": 1},
        {"type": "channel", "channel": {"team": "t", "name": "ops", "type": "O"}},
        *({"type": "user", "user": {"username": one, "nickname": name}} for one, name in people.items()),
        *({"type": "post", "post": post | {"user": one}} for one in people),
    ]
    collection.index(export, kind="messages")
    with pytest.raises(ForetypeError, match="@bo, @cy"):
        run("erase", "--user", "Bo Kim")
    run("erase", "--user", "ann lee")
    assert collection.texts("@") == ["@bo", "@cy"]


def test_an_update_may_close_a_channel_and_never_opens_one(collection):
    def posted(text, channel, scope, users="abc"):
        return [{"text": text, "user": user, "channel": channel, "scope": scope} for user in users]

    rows = posted("lunch menu", "all", "") + posted("lunch menu", "plans", "")
    rows += (
        posted("factory sale", "plans", "")
        + posted("merger", "plans", "", "ab")
        + posted("merger", "all", "", "c")
    )
    for _ in range(2):
        collection.index(rows, kind="messages")
    collection.run("update", "messages", collection.write(posted("minutes", "#Plans", "board"), "new.jsonl"))
    collection.run("update", "messages", collection.write(posted("bonus list", "plans", None), "new.jsonl"))

    def check(*texts):
        assert collection.texts("lunch")[0] == "lunch menu"
        for text in texts:
            assert (collection.texts(text), collection.texts(text, "--scope", "board")[0]) == ([], text)

    for step in ((), ("fold",), ("rollback",)):
        assert not step or collection.run(*step)
        check("factory sale", "merger", "#plans", "minutes", "bonus list")
    collection.index(rows, kind="messages")
    check("factory sale", "merger", "#plans")


def slack_export(folder, listing, records):
    files = {listing: [{"id": "C1", "name": "ops"}], "ops/2024-03-14.json": records}
    return write(folder, {name: json.dumps(content) for name, content in files.items()})


FIRST = [
    *({"user": f"U{n}", "text": "disk quota", "ts": f"1700000000.00{n}"} for n in range(3)),
    *({"user": f"U{n}", "text": "fire the intern", "ts": f"1700000001.00{n}"} for n in range(3)),
    *({"user": f"U{n}", "text": "merger talks, lunch", "ts": f"1700000002.00{n}"} for n in range(3)),
    {"user": "U0", "text": "", "ts": "1700000003.000", "files": [{"name": "dismissal.pdf"}]},
    {"user": "U0", "text": "", "ts": "1700000004.000", "files": [{"name": "diagram.png"}]},
]
LATER = [
    {"subtype": "message_deleted", "user": "U0", "original_ts": "1700000003.000", "previous": {"text": ""}},
    {"subtype": "message_deleted", "deleted_ts": "1700000001.001", "previous_message": FIRST[4]},
    {"subtype": "message_changed", "user": "U2", "original_ts": "1700000002.002", "text": "lunch"}
    | {"previous": {"text": "merger talks, lunch"}},
]


@pytest.mark.parametrize("how", ["together", "update", "update, and build the first again"])
@pytest.mark.parametrize("news", ["edits", "a closed channel"])
def test_a_later_slack_export_takes_back_what_an_earlier_one_said(collection, tmp_path, how, news):
    first = slack_export(tmp_path / "1", "channels.json", FIRST)
    records = [one | {"ts": "1700009000.000"} for one in LATER] if news == "edits" else []
    later = slack_export(tmp_path / "2", "channels.json" if records else "groups.json", records)
    collection.run("index", "messages", first, *[later] * (how == "together"))
    if how != "together":
        collection.run("update", "messages", later)
        collection.run("update", "messages", first)
    if how.endswith("again"):
        collection.run("index", "messages", first, "--force")
    texts = ["disk quota", "lunch", "diagram.png", "dismissal.pdf", "fire the intern", "merger talks"]
    # The first export lacks the edited message's new wording.
    expected = [text for text in texts[:3] if records and not (text == "lunch" and how.endswith("again"))]
    assert [text for text in texts if text in collection.texts(text)] == expected
    assert records or all(text in collection.texts(text, "--scope", "C1") for text in texts)


def test_a_channel_closes_though_its_name_was_deleted(collection):
    collection.index(said("factory sale", "a", "b", "c"), kind="messages")
    collection.run("delete", "#ops")
    collection.run("update", "messages", collection.write(said("minutes", "a", scope="hr")))
    assert collection.texts("factory") == []


def test_a_file_that_was_removed_and_added_again_outlives_a_fold(collection, tmp_path, monkeypatch):
    monkeypatch.setenv("FORETYPE_GRACE_SECONDS", "0")
    files = {"a.py": "def alpha(): pass", "b.py": "def bravo(): pass"}
    collection.run("index", "code", api := write(tmp_path / "api", files))
    (api / "b.py").unlink()
    collection.run("update", "code", api)
    collection.run("fold")
    collection.run("update", "code", write(api, files))
    collection.run("index", "code", api)
    collection.run("update", "code", write(api, {"c.py": "def charlie(): pass"}))
    collection.run("fold")
    assert collection.texts("brav") == ["bravo"]


def test_a_deletion_that_a_build_read_holds_after_a_rollback(collection, tmp_path):
    first = slack_export(tmp_path / "1", "channels.json", FIRST)
    bare = {"subtype": "message_deleted", "deleted_ts": FIRST[-1]["ts"]}
    later = slack_export(tmp_path / "2", "channels.json", [*LATER[:2], bare])
    collection.run("index", "messages", first)
    collection.run("index", "messages", first, later)
    collection.run("rollback")
    assert [collection.texts(typed)[:1] for typed in ("dismiss", "diag", "fire", "disk q")] == [
        [],
        [],
        [],
        ["disk quota"],
    ]

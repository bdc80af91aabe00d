import json
import zipfile

import pytest

from core.errors import ForetypeError
from core.index.names import scope_tag
from core.settings import CollectionSettings
from core.sources import Source
from indexer.context import Reading
from indexer.messages import slack
from indexer.reading import read_rows
from indexer.tally import Tally


def said(text, authors=3, **more):
    return [{"text": text, "user": f"U{n}", "ts": "1700000000.1", **more} for n in range(authors)]


EXPORT = {
    "users.json": [{"id": "U0", "name": "ann", "real_name": "Ann Lee"}],
    "channels.json": [{"id": "C1", "name": "general"}],
    "groups.json": [{"id": "G1", "name": "merger"}],
    "dms.json": [{"id": "D1"}],
    "general/2023-11-14.json": [
        *said("<@U1> is the *release checklist* in <https://x.example|the wiki> :tada:"),
        *said("secret santa", authors=2),
        *said("build failed", bot_id="B1"),
        *said("joined the channel", subtype="channel_join"),
        *said("mail zebra@example.com"),
        {"user": "U1"},
        {"text": "no author"},
    ],
    "merger/2023-11-14.json": said("about secret santa", authors=1),
    "D1/2023-11-14.json": said("salary review", authors=1),
    "unlisted/2023-11-14.json": said("stray folder"),
}


def rows_of(workspace, *sources):
    settings = CollectionSettings(sources=[Source(kind=kind, paths=[str(path)]) for kind, path in sources])
    rows = list(read_rows(Reading(workspace, settings, tally=(tally := Tally()))))
    tally.refuse_if_too_bad()
    return rows


def zipped(path, files):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, records in files.items():
            archive.writestr(name, json.dumps(records))
    return path


@pytest.mark.parametrize("form", ["zip", "nested zip", "folder"])
def test_a_slack_export_keeps_private_conversations_in_their_scopes(workspace, tmp_path, form):
    path = zipped(tmp_path / "a.zip", {"export/" * (form == "nested zip") + k: v for k, v in EXPORT.items()})
    if form == "folder":
        with zipfile.ZipFile(path) as archive:
            archive.extractall(path := tmp_path / "export")
    by_scope = {}
    for row in rows_of(workspace, ("messages", path)):
        by_scope.setdefault(row.scope, set()).add(row.text)
    assert by_scope[""] == {
        *("release checklist", "release", "checklist", "wiki", "https://x.example", "mail"),
        *("#general", "in:", "@ann", "from:"),
    }
    assert {"#merger", "secret santa"} <= by_scope[scope_tag("G1")]
    assert "salary review" in by_scope[scope_tag("D1")]


def test_part_of_an_export_or_two_in_one_folder_are_refused(workspace, tmp_path):
    with zipfile.ZipFile(zipped(tmp_path / "a.zip", EXPORT)) as archive:
        for year in ("2023", "2024"):
            archive.extractall(tmp_path / "exports" / year)
    for path, message in (
        ("2023/merger", "whole export"),
        ("2023/D1/*.json", "whole export"),
        ("", "several"),
    ):
        with pytest.raises(ForetypeError, match=message):
            rows_of(workspace, ("messages", tmp_path / "exports" / path))


@pytest.mark.parametrize("kind", ["terms", "searches", "messages"])
def test_a_scope_that_no_token_could_name_is_a_bad_row(workspace, tmp_path, kind):
    with pytest.raises(ForetypeError, match="line 2: an unusable scope"):
        rows_of(workspace, (kind, table(tmp_path / "a.csv", ["text,user,scope", f"lamp,u1,{'x' * 129}"])))


def test_an_archive_past_its_limit_is_refused(workspace, tmp_path, monkeypatch):
    monkeypatch.setattr(slack, "MAX_FILE_BYTES", 200)
    with pytest.raises(ForetypeError, match="over the limit"):
        rows_of(workspace, ("messages", zipped(tmp_path / "a.zip", EXPORT)))


def table(path, lines):
    path.write_text("\n".join(lines))
    return path


def test_phrases_weigh_by_authors_and_recency_and_end_in_no_filler(workspace, tmp_path):
    lines = ["user\ttime\ttext"]
    lines += (f"u{n}\t2024-06-01\topen the package\u00a0manager of the desktop" for n in range(4))
    lines += (f"u{n}\t2020-06-01\ttry the kernel module" for n in range(4))
    lines += ["loud\t2024-06-01\tmy pet project"] * 50
    weights = {
        row.text: row.count_ for row in rows_of(workspace, ("messages", table(tmp_path / "a.tsv", lines)))
    }
    assert weights["package manager"] > weights["kernel module"]
    assert not [text for text in weights if text.endswith((" the", " of")) or "pet" in text]


def test_a_search_log_lifts_rows_and_adds_none(workspace, tmp_path):
    (tmp_path / "code").mkdir()
    (tmp_path / "code/a.py").write_text("def first(): pass\ndef second(): pass")
    log = ["user,query", *(f"u{n},{query}" for n in range(3) for query in ("Second", "not a symbol"))]
    alone = {row.text for row in rows_of(workspace, ("code", tmp_path / "code"))}
    rows = rows_of(workspace, ("code", tmp_path / "code"), ("searches", table(tmp_path / "log.csv", log)))
    assert {row.text for row in rows} == alone
    assert max(rows, key=lambda row: row.count_).text == "second"


def test_a_pasted_log_gives_no_phrases_but_a_fenced_command_does(workspace, tmp_path):
    day = said("```kubectl rollout```") + said("```\n" + "segfault handler\n" * 20 + "```\ncrash report")
    export = zipped(
        tmp_path / "a.zip", {"channels.json": EXPORT["channels.json"], "general/2023-11-14.json": day}
    )
    texts = {row.text for row in rows_of(workspace, ("messages", export))}
    assert {"kubectl rollout", "crash report"} <= texts
    assert not any("segfault" in text for text in texts)


def by_text(rows):
    return {row.text: row for row in rows}


def test_a_grid_export_gives_every_workspace_and_names_in_any_script(workspace, tmp_path):
    profile = {"profile": {"display_name": "annie", "real_name": "Ann Lee"}}
    files = {
        "org_users.json": [{"id": "U0", "name": "ann", **profile}],
        "dms.json": [{"id": "D1"}],
        "D1/2023-11-14.json": said("salary review", authors=1),
        "teams/sales/channels.json": [{"id": "C1", "name": "café"}],
        "teams/sales/groups.json": [{"id": "G1", "name": "deals"}],
        "teams/sales/cafXX/2023-11-14.json": said("lunch menu")
        + said("", 1, files=[{"name": "Q3 plan.xlsx"}]),
        "teams/sales/deals/2023-11-14.json": said("offer price", authors=1),
    }
    path = zipped(tmp_path / "a.zip", files)
    path.write_bytes(path.read_bytes().replace(b"cafXX", "café".encode()))  # in UTF-8, without the flag
    rows = by_text(rows_of(workspace, ("messages", path)))
    scopes = {
        "lunch menu": scope_tag("sales"),
        "Q3 plan.xlsx": scope_tag("sales"),
        "salary review": scope_tag("D1"),
        "offer price": scope_tag("G1"),
    }
    assert {text: rows[text].scope for text in scopes} == scopes
    assert (json.loads(rows["#café"].data), json.loads(rows["@ann"].data)["id"]) == (
        {"kind": "channel", "id": "C1"},
        "U0",
    )
    assert rows["@ann"].aliases == ("@Ann Lee", "@annie")


@pytest.mark.parametrize("form", ["file", "zip"])
def test_a_mattermost_export_keeps_private_channels_and_direct_messages_in_their_scopes(
    workspace, tmp_path, form
):
    def post(message, user="ann", **more):
        return {"user": user, "message": message, "create_at": 1_700_000_000_000, **more}

    replies = [post("**release** train", user) for user in ("bo", "cy")]
    records = [
        ("version", 1),
        ("channel", {"team": "acme", "name": "town", "type": "O"}),
        ("channel", {"team": "acme", "name": "board", "type": "P"}),
        ("user", {"username": "ann", "first_name": "Ann", "last_name": "Lee"}),
        ("post", post("release train", team="acme", channel="town", replies=replies)),
        ("post", post("merger plan", team="acme", channel="board")),
        ("post", post("stray words", team="acme", channel="unlisted")),
        ("direct_post", post("salary review", channel_members=["ann", "bo"])),
    ]
    path = table(
        tmp_path / "import.jsonl", [json.dumps({"type": kind, kind: record}) for kind, record in records]
    )
    if form == "zip":
        with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
            archive.write(path, path.name)
        path = tmp_path / "a.zip"
    found = {(row.text, row.scope) for row in rows_of(workspace, ("messages", path)) if " " in row.text}
    private = {
        "merger plan": ["acme/board"],
        "stray words": ["acme/unlisted"],
        "salary review": ["@ann", "@bo"],
    }
    assert found == {
        ("release train", ""),
        *((text, scope_tag(one)) for text, some in private.items() for one in some),
    }


def test_a_table_with_channels_and_no_scopes_is_said_to_be_open(workspace, tmp_path):
    source = Source(
        kind="messages", paths=[str(table(tmp_path / "a.csv", ["text,user,channel", "hi,u1,board"]))]
    )
    list(read_rows(Reading(workspace, CollectionSettings(sources=[source]), tally=(tally := Tally()))))
    assert "all its channels are open to all callers" in tally.notes[-1]


def test_colour_codes_in_pasted_output_are_no_part_of_its_words(workspace, tmp_path):
    (path := tmp_path / "a.jsonl").write_text("\n".join(map(json.dumps, said("\x1b[31mdisk full\x1b[0m"))))
    phrases = {row.text for row in rows_of(workspace, ("messages", path)) if "kind:phrase" in row.facets}
    assert "disk full" in phrases
    assert phrases <= {"disk full", "disk", "full"}

"""A Slack export, of one workspace or of an Enterprise Grid."""

import html
import re
import unicodedata
from collections.abc import Iterator
from math import inf
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

import msgspec

from core.errors import ForetypeError
from indexer.messages.archives import Archive
from indexer.messages.message import Message, Notices, Retraction, message_id
from indexer.tally import Tally

MAX_FILE_BYTES = 128 << 20

_LISTS = ("channels.json", "groups.json", "mpims.json", "dms.json")
_PEOPLE = ("org_users.json", "users.json")
_WRITTEN_BY_PEOPLE = (None, "thread_broadcast", "me_message", "file_share", "file_comment", "reply_broadcast")
_REVISIONS = ("message_changed", "message_deleted", "tombstone")
_LINK = re.compile(r"<([^<>|]*)(?:\|([^<>]*))?>")
_DAY = re.compile(r"\d{4}-\d\d-\d\d")  # the name of a file of messages
_EMOJI = re.compile(r"(?<!\w):[a-z0-9_+-]+:(?!\w)")
_EMPHASIS = re.compile(r"(?<![\w/])[*_~]+(?!/)|[*_~]+(?![\w/])")


class _Conversation(NamedTuple):
    name: str
    id: str
    scope: str


def is_a_list(name: str) -> bool:
    return PurePosixPath(name).name in _LISTS


def refuse_loose_parts(file: Path) -> None:
    """Read as a plain table, a private conversation would lose its scope."""
    for folder in file.resolve().parents[:2]:
        if file.suffix == ".json" and any((folder / name).is_file() for name in _LISTS):
            raise ForetypeError(f"{file} is part of a Slack export. Name the whole export: {folder}")


def read_export(archive: Archive, scope: str, notices: Notices, tally: Tally) -> Iterator[Message]:
    """`scope` is for the channels that are open to the whole company."""
    files = sorted(map(PurePosixPath, archive.sizes))
    # A Grid has lists at its top, and in the folder of each workspace.
    roots = sorted({file.parent for file in files if file.name in (*_LISTS, *_PEOPLE)})
    if len({root.parent.parent if root.parent.name == "teams" else root for root in roots}) > 1:
        raise ForetypeError(f"{archive.source} holds several Slack exports. Name each of them.")
    users = (user for root in roots for name in _PEOPLE for user in _records(archive, root / name))
    people = {str(user.get("id")): user for user in users}
    is_grid = any(root.parent.name == "teams" for root in roots)
    conversations = {root: _conversations(archive, root, scope, is_grid) for root in roots}
    for one in (one for some in conversations.values() for one in some.values() if one.scope != scope):
        notices.close(one.id, one.name, one.scope)
    if is_grid:
        tally.note("In a Grid, a workspace's channels have its folder's name as their scope.")
    for file in files:
        if file.suffix == ".json" and file.parent not in conversations and file.name[0] != ".":
            conversation = conversations.get(file.parent.parent, {}).get(file.parent.name)
            if not (conversation or _DAY.fullmatch(file.stem)):
                continue
            tally.read += len(records := _records(archive, file))
            if conversation:
                yield from _messages(records, people, conversation, notices, tally)
            else:
                tally.skipped["in a conversation that no list names, so it may be private"] += len(records)


def _messages(
    records: list[dict[str, Any]],
    people: dict[str, dict[str, Any]],
    conversation: _Conversation,
    notices: Notices,
    tally: Tally,
) -> Iterator[Message]:
    for record in records:
        if record.get("subtype") in _REVISIONS:
            retraction, record = _revised(record, people, conversation)
            notices.retractions.append(retraction)
        if reason := _unwanted(record, people):
            tally.skipped[reason] += 1
        else:
            yield _message(record, people, conversation)


def plain_text(marked_up: str) -> str:
    """Mentions and emoji become line breaks, so that no phrase runs across them. A link gets a line of its own."""

    def link(found: re.Match[str]) -> str:
        target, label = found.groups()
        return f"\n{target}\n{label or ''}\n" if target.startswith("http") else "\n"

    return html.unescape(_EMPHASIS.sub("", _EMOJI.sub("\n", _LINK.sub(link, marked_up))))


def _records(archive: Archive, path: PurePosixPath) -> list[dict[str, Any]]:
    if (name := str(path)) not in archive.sizes:
        return []
    if archive.sizes[name] > MAX_FILE_BYTES:
        raise ForetypeError(f"{archive.source}: {name} is over the limit of {MAX_FILE_BYTES >> 20} MiB.")
    try:
        with archive.open(name) as file:  # Never more than it declares, whatever it really holds.
            records = msgspec.json.decode(file.read(archive.sizes[name]).decode("utf-8-sig"))
    except (ValueError, RuntimeError) as error:
        raise ForetypeError(f"{archive.source}: cannot read {name}: {error}") from None
    if not isinstance(records, list):
        raise ForetypeError(f"{archive.source}: {name} should hold a JSON list.")
    return [record for record in records if isinstance(record, dict)]


def _conversations(
    archive: Archive, root: PurePosixPath, scope: str, is_grid: bool
) -> dict[str, _Conversation]:
    """By the name of each one's folder. Private lists come last, and so win a shared name.

    An export does not say who may join a Grid's workspaces, so any of them may be closed.
    """
    workspace = root.name if root.parent.name == "teams" else ""
    found: dict[str, _Conversation] = {}
    for listing in _LISTS:
        for record in _records(archive, root / listing):
            key = str(record.get("id") or record.get("name"))
            name = unicodedata.normalize("NFC", str(record.get("name") or ""))
            private = listing != "channels.json" or record.get("is_private")
            shown = name if listing in _LISTS[:2] else ""  # Direct messages have no name that people use.
            is_for_all = not is_grid or record.get("is_global_shared")
            own_scope = key if private else scope if is_for_all else workspace or key
            found |= dict.fromkeys({key, name or key}, _Conversation(shown, key, own_scope))
    return found


def _revised(
    record: dict[str, Any], people: dict[str, dict[str, Any]], conversation: _Conversation
) -> tuple[Retraction, dict[str, Any]]:
    """What an edit or a deletion takes back, and the record of the message as it then is.

    An export's own log has `previous` and `original_ts`. One that was made from Slack's events nests both messages.
    """
    before, after = (
        _object(record.get("previous") or record.get("previous_message")),
        _object(record.get("message")),
    )
    stamp = record.get("original_ts") or record.get("deleted_ts") or after.get("ts") or before.get("ts")
    same = {
        "ts": stamp or record.get("ts"),
        "user": before.get("user") or after.get("user") or record.get("user"),
    }
    earlier = _message(before | same, people, conversation)
    if record["subtype"] != "message_changed" or after.get("subtype") == "tombstone":
        return Retraction(earlier._replace(edited=inf), "text" in before), same
    ended = _seconds(record.get("ts")) or 0.0
    now = record | {"subtype": None} | after | same
    return Retraction(earlier._replace(edited=ended), "text" in before), now | {"edited": {"ts": ended}}


def _seconds(stamp: object) -> float | None:
    found = re.match(r"\d{1,12}", str(stamp))
    return float(found[0]) if found else None


def _unwanted(record: dict[str, Any], people: dict[str, dict[str, Any]]) -> str | None:
    user = str(record.get("user"))
    is_bot = record.get("bot_id") or user == "USLACKBOT" or people.get(user, {}).get("is_bot")
    if is_bot or record.get("subtype") not in _WRITTEN_BY_PEOPLE:
        return "from a bot, or a notice such as a join"
    return None if _text(record).strip() or _files(record) else "blank text"


def _message(
    record: dict[str, Any], people: dict[str, dict[str, Any]], conversation: _Conversation
) -> Message:
    author = str(record.get("user") or "")
    person = _object(people.get(author) or record.get("user_profile"))
    names = (
        one.get(key)
        for one in (person, _object(person.get("profile")))
        for key in ("real_name", "display_name")
    )
    return Message(
        plain_text(_text(record)),
        author,
        "" if person.get("deleted") else str(person.get("name") or ""),
        tuple(map(str, filter(None, names))),
        _seconds(record.get("ts")),
        *conversation,
        _files(record),
        id=message_id(conversation.id, str(record["ts"])) if record.get("ts") else "",
        edited=_seconds(_object(record.get("edited")).get("ts")) or 0.0,
    )


def _text(record: dict[str, Any]) -> str:
    return record["text"] if isinstance(record.get("text"), str) else ""


def _files(record: dict[str, Any]) -> tuple[str, ...]:
    listed = record["files"] if isinstance(record.get("files"), list) else [record.get("file")]
    return tuple(str(name) for file in listed if (name := _object(file).get("name")))


def _object(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}

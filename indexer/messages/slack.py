"""A Slack export, of one workspace or of an Enterprise Grid."""

import html
import re
import unicodedata
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

import msgspec

from core.errors import ForetypeError
from indexer.messages.archives import Archive
from indexer.messages.message import Message
from indexer.rows import Tally

MAX_FILE_BYTES = 128 << 20

_LISTS = ("channels.json", "groups.json", "mpims.json", "dms.json")
_PEOPLE = ("org_users.json", "users.json")
_WRITTEN_BY_PEOPLE = (None, "thread_broadcast", "me_message", "file_share", "file_comment", "reply_broadcast")
_LINK = re.compile(r"<([^<>|]*)(?:\|([^<>]*))?>")
_DAY = re.compile(r"\d{4}-\d\d-\d\d")  # the name of a file of messages
_EMOJI = re.compile(r"(?<!\w):[a-z0-9_+-]+:(?!\w)")
_EMPHASIS = re.compile(r"(?<![\w/])[*_~]+(?!/)|[*_~]+(?![\w/])")


class _Conversation(NamedTuple):
    name: str
    id: str
    scope: str


def is_export(archive: Archive) -> bool:
    return any(PurePosixPath(name).name in _LISTS for name in archive.sizes)


def refuse_loose_parts(file: Path) -> None:
    """Read as a plain table, a private conversation would lose its scope."""
    for folder in file.resolve().parents[:2]:
        if file.suffix == ".json" and any((folder / name).is_file() for name in _LISTS):
            raise ForetypeError(f"{file} is part of a Slack export. Name the whole export: {folder}")


def read_export(archive: Archive, scope: str, tally: Tally) -> Iterator[Message]:
    """`scope` is for the public channels."""
    files = sorted(map(PurePosixPath, archive.sizes))
    # A Grid has lists at its top, and in the folder of each workspace.
    roots = sorted({file.parent for file in files if file.name in (*_LISTS, *_PEOPLE)})
    if len({root.parent.parent if root.parent.name == "teams" else root for root in roots}) > 1:
        raise ForetypeError(f"{archive.source} holds several Slack exports. Name each of them.")
    users = (user for root in roots for name in _PEOPLE for user in _records(archive, root / name))
    people = {str(user.get("id")): user for user in users}
    conversations = {root: _conversations(archive, root, scope) for root in roots}
    for file in files:
        if file.suffix == ".json" and file.parent not in conversations and file.name[0] != ".":
            conversation = conversations.get(file.parent.parent, {}).get(file.parent.name)
            if not (conversation or _DAY.fullmatch(file.stem)):
                continue
            for record in _records(archive, file):
                tally.read += 1
                if not conversation:
                    tally.skipped["in a conversation that no list names, so it may be private"] += 1
                elif reason := _unwanted(record, people):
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


def _conversations(archive: Archive, root: PurePosixPath, scope: str) -> dict[str, _Conversation]:
    """By the name of each one's folder. Private lists come last, and so win a shared name."""
    found: dict[str, _Conversation] = {}
    for listing in _LISTS:
        for record in _records(archive, root / listing):
            key = str(record.get("id") or record.get("name"))
            name = unicodedata.normalize("NFC", str(record.get("name") or ""))
            private = listing != "channels.json" or record.get("is_private")
            shown = name if listing in _LISTS[:2] else ""  # Direct messages have no name that people use.
            found |= dict.fromkeys({key, name or key}, _Conversation(shown, key, key if private else scope))
    return found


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
    stamp = re.match(r"\d{1,12}", str(record.get("ts")))
    return Message(
        plain_text(_text(record)),
        author,
        "" if person.get("deleted") else str(person.get("name") or ""),
        tuple(map(str, filter(None, names))),
        float(stamp[0]) if stamp else None,
        *conversation,
        _files(record),
    )


def _text(record: dict[str, Any]) -> str:
    return record["text"] if isinstance(record.get("text"), str) else ""


def _files(record: dict[str, Any]) -> tuple[str, ...]:
    listed = record["files"] if isinstance(record.get("files"), list) else [record.get("file")]
    return tuple(str(name) for file in listed if (name := _object(file).get("name")))


def _object(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}

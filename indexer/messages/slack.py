"""A Slack export, as a zip or a folder. A zip is read in place, and never unpacked."""

import html
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

import msgspec

from core.errors import ForetypeError
from indexer.rows import Tally

MAX_FILE_BYTES = 128 << 20
MAX_ARCHIVE_BYTES = 32 << 30
MAX_FILES = 2_000_000

_LISTS = ("channels.json", "groups.json", "mpims.json", "dms.json")
_WRITTEN_BY_PEOPLE = (None, "thread_broadcast", "me_message", "file_share", "file_comment", "reply_broadcast")
_LINK = re.compile(r"<([^<>|]*)(?:\|([^<>]*))?>")
_EMOJI = re.compile(r"(?<!\w):[a-z0-9_+-]+:(?!\w)")
_EMPHASIS = re.compile(r"(?<!\w)[*_~]+|[*_~]+(?!\w)")


class Message(NamedTuple):
    text: str
    author: str  # an id, or empty
    name: str  # the author's, as people type it
    full_name: str
    moment: float | None
    channel: str
    scope: str


class _Export(NamedTuple):
    source: str
    sizes: dict[str, int]
    read: Callable[[str], bytes]

    def records(self, name: str) -> list[dict[str, Any]]:
        if name not in self.sizes:
            return []
        if self.sizes[name] > MAX_FILE_BYTES:
            raise ForetypeError(f"{self.source}: {name} is over the limit of {MAX_FILE_BYTES >> 20} MiB.")
        try:
            records = msgspec.json.decode(self.read(name).decode("utf-8-sig"))
        except (ValueError, RuntimeError, zipfile.BadZipFile, zlib.error) as error:
            raise ForetypeError(f"{self.source}: cannot read {name}: {error}") from None
        if not isinstance(records, list):
            raise ForetypeError(f"{self.source}: {name} should hold a JSON list.")
        return [record for record in records if isinstance(record, dict)]


def is_export(path: Path) -> bool:
    if path.is_dir():
        return any(any(path.glob(pattern + name)) for name in _LISTS for pattern in ("", "*/"))
    return path.suffix.lower() == ".zip"


def refuse_loose_parts(file: Path) -> None:
    """Read as a plain table, a private conversation would lose its scope."""
    for folder in file.resolve().parents[:2]:
        if file.suffix == ".json" and any((folder / name).is_file() for name in _LISTS):
            raise ForetypeError(f"{file} is part of a Slack export. Name the whole export: {folder}")


def read_export(path: Path, scope: str, tally: Tally) -> Iterator[Message]:
    """`scope` is for the public channels."""
    with _opened(path) as export:
        lists = [PurePosixPath(name) for name in export.sizes if PurePosixPath(name).name in _LISTS]
        if not lists:
            raise ForetypeError(f"{path} is not a Slack export: it has no channels.json.")
        root = min(lists, key=lambda name: len(name.parts)).parent
        if not all(name.is_relative_to(root) for name in lists):
            raise ForetypeError(f"{path} holds several Slack exports. Name each of them.")
        people = {str(user.get("id")): user for user in export.records(str(root / "users.json"))}
        conversations = _conversations(export, root, scope)
        for name in sorted(export.sizes):
            file = PurePosixPath(name)
            if (
                file.suffix == ".json"
                and file.parent != root
                and file.parent.parent == root
                and file.name[0] != "."
            ):
                for record in export.records(name):
                    tally.read += 1
                    if reason := _unwanted(record, people, file.parent.name in conversations):
                        tally.skipped[reason] += 1
                    else:
                        yield _message(record, people, *conversations[file.parent.name])


def plain_text(marked_up: str) -> str:
    """Mentions, bare links and emoji become line breaks, so that no phrase runs across them."""

    def link(found: re.Match[str]) -> str:
        target, label = found.groups()
        return f"\n{label}\n" if label and target.startswith("http") else "\n"

    return html.unescape(_EMPHASIS.sub("", _EMOJI.sub("\n", _LINK.sub(link, marked_up))))


def _conversations(export: _Export, root: PurePosixPath, scope: str) -> dict[str, tuple[str, str]]:
    """Each folder's channel name and scope. Private lists come last, and so win a shared name."""
    found: dict[str, tuple[str, str]] = {}
    for listing in _LISTS:
        for record in export.records(str(root / listing)):
            key, name = str(record.get("id") or record.get("name")), str(record.get("name") or "")
            private = listing != "channels.json" or record.get("is_private")
            shown = name if listing in _LISTS[:2] else ""  # Direct messages have no name that people use.
            found |= dict.fromkeys({key, name or key}, (shown, key if private else scope))
    return found


def _unwanted(record: dict[str, Any], people: dict[str, dict[str, Any]], listed: bool) -> str | None:
    if not listed:
        return "in a conversation that no list names, so it may be private"
    user = str(record.get("user"))
    is_bot = record.get("bot_id") or user == "USLACKBOT" or people.get(user, {}).get("is_bot")
    if is_bot or record.get("subtype") not in _WRITTEN_BY_PEOPLE:
        return "from a bot, or a notice such as a join"
    return None if isinstance(record.get("text"), str) and record["text"].strip() else "blank text"


def _message(record: dict[str, Any], people: dict[str, dict[str, Any]], channel: str, scope: str) -> Message:
    author = str(record.get("user") or "")
    person = people.get(author) or record.get("user_profile") or {}
    name = "" if person.get("deleted") else str(person.get("name") or "")
    stamp = re.match(r"\d{1,12}", str(record.get("ts")))
    moment = float(stamp[0]) if stamp else None
    return Message(
        plain_text(record["text"]), author, name, str(person.get("real_name") or ""), moment, channel, scope
    )


@contextmanager
def _opened(path: Path) -> Iterator[_Export]:
    if path.is_dir():
        files = (file for file in path.rglob("*.json") if file.is_file() and not file.is_symlink())
        sizes = {file.relative_to(path).as_posix(): file.stat().st_size for file in files}
        yield _Export(str(path), sizes, lambda name: (path / name).read_bytes())
        return
    try:
        archive = zipfile.ZipFile(path)
    except zipfile.BadZipFile as error:
        raise ForetypeError(f"Cannot read {path}: {error}") from None
    with archive:
        sizes = {
            member.filename: member.file_size
            for member in archive.infolist()
            if member.filename.endswith(".json")
        }
        if len(sizes) > MAX_FILES or sum(sizes.values()) > MAX_ARCHIVE_BYTES:
            raise ForetypeError(
                f"{path} is over the limit of {MAX_FILES:,} files or {MAX_ARCHIVE_BYTES >> 30} GiB."
            )

        def read(name: str) -> bytes:
            with archive.open(name) as member:  # Never more than it declares, whatever it really holds.
                return member.read(sizes[name])

        yield _Export(str(path), sizes, read)

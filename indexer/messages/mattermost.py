"""Mattermost's bulk export: JSON Lines of teams, channels and users, and then of posts."""

import json
import re
from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import IO, Any

import msgspec

from core.index.names import is_scope
from core.rows.cells import BAD_SCOPE
from indexer.messages.message import Message, Notices, message_id
from indexer.tally import Tally

MAX_LINE_BYTES = 128 << 20

_FIRST_LINE = re.compile(rb'(?:\xef\xbb\xbf)?\s*\{(?=.*"type"\s*:\s*"version").*"version"\s*:')
_MARKDOWN = re.compile(
    r"(?<!\w):[a-z0-9_+-]+:(?!\w)|\]\(|(?<!\w)~[\w-]+"
)  # emoji, a link's middle, a channel
_EMPHASIS = re.compile(r"(?<!\w)[*_]+|[*_]+(?!\w)|~~")


def is_export(start: bytes) -> bool:
    return bool(_FIRST_LINE.match(start))


def read_export(
    source: str, file: IO[bytes], scope: str, notices: Notices, tally: Tally
) -> Iterator[Message]:
    """`scope` is for the open channels of open teams. Those of a closed one have its name as their scope.

    A private channel has the scope `team/channel`, and a direct message `@user` for each member.
    """
    export = _Export(scope, notices, tally)
    for number, line in enumerate(iter(lambda: file.readline(MAX_LINE_BYTES), b""), 1):
        try:
            record = msgspec.json.decode(line.removeprefix(b"\xef\xbb\xbf")) if line.strip() else {"type": ""}
            yield from list(export.messages(record["type"], record.get(record["type"])))
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            tally.read += 1
            tally.add_bad("not a line of a Mattermost export", 1, [f"{source}, line {number}"])


class _Export:
    def __init__(self, scope: str, notices: Notices, tally: Tally) -> None:
        self._scope, self._notices, self._tally = scope, notices, tally
        self._closed_teams: set[str] = set()
        self._is_open: dict[str, bool] = {}  # for each channel
        self._people: dict[str, dict[str, Any]] = {}
        self._bots: set[str] = set()

    def messages(self, kind: str, record: Any) -> Iterator[Message]:
        if kind == "team" and (record.get("type") == "I" or record.get("allow_open_invite") is False):
            self._closed_teams.add(record["name"])
            self._tally.note(
                "The open channels of a team that needs an invitation have its name as their scope."
            )
        elif kind == "channel":
            self._is_open[key := f"{record['team']}/{record['name']}"] = record.get("type") == "O"
            if scopes := self._scopes(record["team"], key):
                self._notices.close(key, str(record["name"]), json.dumps(scopes))
        elif kind == "user":
            self._people[record["username"]] = record
        elif kind == "bot":
            self._bots.add(record["username"])
        elif kind == "post":
            key = f"{record['team']}/{record['channel']}"
            yield from self._thread(record, str(record["channel"]), key, self._scopes(record["team"], key))
        elif kind == "direct_post":
            members = sorted(f"@{member}" for member in record["channel_members"])
            yield from self._thread(record, "", " ".join(members), members or [""])

    def _scopes(self, team: str, channel: str) -> list[str]:
        if not self._is_open.get(channel):  # One that no line has named may be private.
            return [channel]
        return [team] if team in self._closed_teams else []

    def _thread(self, post: dict[str, Any], channel: str, key: str, scopes: list[str]) -> Iterator[Message]:
        for one in (post, *(post.get("replies") or ())):
            self._tally.read += 1
            author, is_from_a_hook = str(one["user"]), (one.get("props") or {}).get("from_webhook")
            if author in self._bots or is_from_a_hook or str(one.get("type")).startswith("system_"):
                self._tally.skipped["from a bot, or a notice such as a join"] += 1
            elif not all(map(is_scope, scopes)):
                self._tally.skipped[BAD_SCOPE] += 1
            else:
                person = self._people.get(author, {})
                full_name = f"{person.get('first_name') or ''} {person.get('last_name') or ''}"
                yield Message(
                    _EMPHASIS.sub("", _MARKDOWN.sub("\n", str(one.get("message") or ""))),
                    author,
                    "" if person.get("delete_at") else author,
                    (full_name, str(person.get("nickname") or "")),
                    float(one["create_at"]) / 1000,
                    channel,
                    key,
                    json.dumps(scopes) if scopes else self._scope,
                    tuple(PurePosixPath(file["path"]).name for file in one.get("attachments") or ()),
                    id=message_id(key, f"{author} {one['create_at']}"),
                    edited=float(one.get("edit_at") or 0) // 1000,
                )

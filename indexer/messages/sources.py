"""Messages from a table, or from an export of Slack or Mattermost."""

from collections.abc import Iterator
from pathlib import Path

from core.errors import ForetypeError
from core.rows.cells import UNDECODABLE
from core.sources import Role, Source
from indexer.formats import inputs
from indexer.formats.sheet import Sheet
from indexer.formats.tables import sheets
from indexer.messages import archives, mattermost, slack
from indexer.messages.message import Message
from indexer.rows import Tally
from indexer.sources.roles import RoleFinder
from indexer.sources.times import BAD_TIME, seconds_sql
from indexer.workspace import Workspace

_ROLES: tuple[Role, ...] = ("text", "user", "time", "channel", "scope")
_FIRST_BYTES = 4_000


def messages_of(workspace: Workspace, source: Source, tally: Tally) -> Iterator[Message]:
    tables = [given for given in source.paths if inputs.is_special(given)]
    for path in (
        path for given in source.paths if not inputs.is_special(given) for path in inputs.matches(given)
    ):
        if path.is_dir() or path.suffix.lower() == ".zip":
            with archives.opened(path) as archive:
                if messages := _from_archive(archive, source.scope_cell, tally):
                    yield from messages
                    continue
        for name in inputs.expand([str(path)]):
            slack.refuse_loose_parts(Path(name))
            if _is_from_mattermost(name):
                with inputs.opened(name, Path(name)) as file:
                    yield from mattermost.read_export(name, file, source.scope_cell, tally)
            else:
                tables.append(name)
    finder = RoleFinder(source, _ROLES, tally)
    for sheet in sheets(workspace, source.model_copy(update={"paths": tables}), tally):
        yield from _from_table(sheet, finder.find(sheet), source, tally)


def _is_from_mattermost(name: str) -> bool:
    if not Path(name).is_file():  # A pipe can be read only once.
        return False
    with inputs.opened(name, Path(name)) as file:
        return mattermost.is_export(file.read(_FIRST_BYTES))


def _from_archive(archive: archives.Archive, scope: str, tally: Tally) -> Iterator[Message] | None:
    """None if it is no export."""
    if slack.is_export(archive):
        return slack.read_export(archive, scope, tally)
    if Path(archive.source).is_dir():
        return None
    for name in sorted(archive.sizes):
        with archive.open(name) as file:
            if mattermost.is_export(file.read(_FIRST_BYTES)):
                return _from_member(archive, name, scope, tally)
    return None


def _from_member(archive: archives.Archive, name: str, scope: str, tally: Tally) -> Iterator[Message]:
    with archive.open(name) as file:
        yield from mattermost.read_export(f"{archive.source}/{name}", file, scope, tally)


def _from_table(sheet: Sheet, roles: dict[Role, str], source: Source, tally: Tally) -> Iterator[Message]:
    if {"type", "version", "post"} <= sheet.cells.keys():
        raise ForetypeError(
            f"{sheet.source} is a Mattermost export. Name its file, so that its scopes are read."
        )
    if "user" not in roles:
        raise ForetypeError(
            f"{sheet.source} has no user column to count authors by. Name one with --column user=NAME."
        )
    if "channel" in roles and "scope" not in roles and not source.scope:
        tally.notes.append(
            f"{Path(sheet.source).name} has channels and no scope column, so all its channels are open to all callers. "
            "If some are private, add one, or give --column scope=NAME."
        )
    text, user, channel = (
        f"coalesce(trim({sheet.cells.get(roles.get(role, ''), 'NULL')}), '')"
        for role in ("text", "user", "channel")
    )
    moment = seconds_sql(sheet, roles["time"], source) if "time" in roles else "NULL"
    sheet.skip(f"{text} = ''", "blank text", tally)
    sheet.reject(f"contains({text}, chr(65533))", UNDECODABLE, tally)
    scope, scopes = sheet.scopes(roles.get("scope"), tally)
    if "time" in roles:
        sheet.reject(f"({moment}) IS NULL", BAD_TIME, tally)
    for said, author, when, where, private in sheet.workspace.stream(
        f"SELECT {text}, {user}, {moment}, {channel}, {scope} FROM {sheet.table} {scopes} ORDER BY {sheet.table}.rowid"
    ):
        yield Message(said, author, author, (), when, where, where, private or source.scope_cell)

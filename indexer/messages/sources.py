"""Messages from a table, or from an export of Slack or Mattermost."""

from collections.abc import Iterator
from pathlib import Path

from core.errors import ForetypeError
from core.rows.cells import UNDECODABLE
from core.sources import Role, Source
from indexer.context import Reading
from indexer.formats import inputs
from indexer.formats.sheet import Sheet
from indexer.formats.tables import sheets
from indexer.messages import archives, mattermost, slack
from indexer.messages.archives import Archive
from indexer.messages.message import Message, Notices
from indexer.sources.roles import RoleFinder
from indexer.sources.times import BAD_TIME, seconds_sql
from indexer.tally import Tally

_ROLES: tuple[Role, ...] = ("text", "user", "time", "channel", "scope")
_FIRST_BYTES = 4_000
_ATTACHMENTS = "data"  # the folder beside a Mattermost export


def messages_of(reading: Reading, source: Source, notices: Notices) -> Iterator[Message]:
    tally, scope = reading.tally, source.scope_cell
    tables = [given for given in source.paths if inputs.is_special(given)]
    for path in (
        path for given in source.paths if not inputs.is_special(given) for path in inputs.matches(given)
    ):
        if path.is_dir() or path.suffix.lower() == ".zip":
            with archives.opened(path) as archive:
                if messages := _from_archive(archive, scope, notices, tally):
                    yield from messages
                    continue
        for name in inputs.expand([str(path)]):
            if _is_an_attachment(Path(name).absolute()):
                tally.note("The attachments of a Mattermost export are not read.")
            elif _is_from_mattermost(Path(name)):
                with inputs.opened(name, Path(name)) as file:
                    yield from mattermost.read_export(name, file, scope, notices, tally)
            else:
                slack.refuse_loose_parts(Path(name))
                tables.append(name)
    finder = RoleFinder(source, _ROLES, reading)
    for sheet in sheets(reading.workspace, source.model_copy(update={"paths": tables}), tally):
        yield from _from_table(sheet, finder.find(sheet), source, tally)


def _is_from_mattermost(path: Path) -> bool:
    if not path.is_file():  # A pipe can be read only once.
        return False
    with inputs.opened(str(path), path) as file:
        return mattermost.is_export(file.read(_FIRST_BYTES))


def _is_an_attachment(path: Path) -> bool:
    """Read as a table, a file from a private channel would be public."""
    return any(
        _is_from_mattermost(beside)
        for folder in path.parents
        if folder.name == _ATTACHMENTS
        for beside in folder.parent.glob("*.jsonl*")
    )


def _from_archive(archive: Archive, scope: str, notices: Notices, tally: Tally) -> Iterator[Message] | None:
    """None if it is no export. An attachment may look like one, so the file nearest to the top decides."""
    is_folder = Path(archive.source).is_dir()
    for name in sorted(archive.sizes, key=lambda name: (name.count("/"), not slack.is_a_list(name), name)):
        if slack.is_a_list(name):
            return slack.read_export(archive, scope, notices, tally)
        with archive.open(name) as file:
            if mattermost.is_export(file.read(_FIRST_BYTES)):
                return None if is_folder else _from_member(archive, name, scope, notices, tally)
    return None


def _from_member(
    archive: Archive, name: str, scope: str, notices: Notices, tally: Tally
) -> Iterator[Message]:
    with archive.open(name) as file:
        yield from mattermost.read_export(f"{archive.source}/{name}", file, scope, notices, tally)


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

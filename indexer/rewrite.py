"""Making a version from another one's entries, and from changes to them. It needs no sources."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from core.changes import Change
from core.index.manifest import Manifest
from core.rows.synonyms import Synonyms
from core.settings import CollectionSettings
from engine.stores.version import Version
from engine.stores.versions import Versions
from indexer.changes import VersionChanges, overruled, with_unread_puts
from indexer.merge import merge
from indexer.progress import Steps, counted
from indexer.rows import Row, Tally
from indexer.workspace import Workspace
from indexer.write import written_version

# What a build learned from its sources.
_KEPT = (
    "created read_at sources roles row_schema options min_users needs_token checks "
    "has_searches has_catalogue has_code has_messages composes_phrases vouched withheld blocked_rows duplicates"
).split()


class Rewriter(NamedTuple):
    """Where the new version goes. Hold the build lock."""

    versions: Versions
    workspace: Workspace
    layout: CollectionSettings
    steps: Steps
    keep: Callable[[Iterable[Row]], Iterable[Row]] = iter  # It may leave rows out, or alter them.

    def rewrite(
        self,
        old: Manifest,
        rows: Iterable[Row],
        changes: VersionChanges,
        earlier: Iterable[Change] = (),
        name: str | None = None,
    ) -> Version:
        """The waiting changes overrule the rows. `earlier` ones stand only where no row has their id."""
        newest = changes.all()
        later = {row_id: change for row_id, change in changes.waiting.items() if newest[row_id] is change}
        unread = {
            change.id: change for change in earlier if change.id not in newest and not change.is_derived
        }
        with self.steps.step("Reading the old version") as advance:
            changed = overruled(with_unread_puts(counted(rows, advance), unread), later)
            merge(self.workspace, self.keep(changed), Synonyms([]), Tally(), has_catalogue=old.has_catalogue)
        puts = [*unread.values(), *newest.values()]
        manifest = Manifest(**{field: getattr(old, field) for field in _KEPT}, position=changes.head)
        manifest.only_puts_are_private = not old.has_private_sources
        has_private_puts = any(put.scopes for put in puts) and not old.options.public_searches
        manifest.private_searches = old.private_searches or has_private_puts
        writing = written_version(
            self.versions, self.workspace, manifest, self.layout, self.steps, puts, name
        )
        with writing as version:
            return version

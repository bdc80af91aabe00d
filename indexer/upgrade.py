"""Rewriting versions of an earlier format, from what the engine or an export holds.

This is the only code that knows an old format. It turns a version's documents back into rows, and
the rest is an ordinary build.
"""

import math
import re
from collections.abc import Iterable, Iterator
from decimal import Decimal
from typing import Any

import msgspec

from core.errors import ForetypeError
from core.index.manifest import FORMAT, Manifest
from core.index.names import facet_value
from core.settings import CollectionSettings, Settings
from core.text.folding import FOLD_VERSION
from engine.scroll import scroll
from engine.stores.version import Version, stored_entry
from engine.stores.versions import Versions
from indexer.merge import merge
from indexer.progress import Steps, counted
from indexer.rows import Row, Tally
from indexer.synonyms import Synonyms
from indexer.workspace import Workspace, open_workspace
from indexer.write import written_version

_KEPT = (
    "created",
    "sources",
    "roles",
    "has_searches",
    "needs_token",
    "private_searches",
    "options",
    "vouched",
    "withheld",
    "checks",
)
_RANK_STEP = Decimal("1e-18")  # too small to change a popularity, yet it keeps equal ones in their order


def upgrade(settings: Settings, versions: Versions, steps: Steps) -> Iterator[tuple[Version, Version]]:
    """Yield each old version with its replacement, the live one first. If it is interrupted, run it again."""
    with versions.build_lock():
        done = versions.history().superseded
        outdated = [
            version
            for version in versions.all()
            if version.manifest.finished and not version.manifest.is_current and version.name not in done
        ]
        for old in sorted(outdated, key=lambda version: (version.manifest.is_newer, not version.live)):
            if old.manifest.is_newer:
                old.manifest.require_current(old.index)
            name = upgraded_name(old.name)
            if not (new := versions.find(name)):
                with open_workspace(settings) as workspace:
                    documents = scroll(versions.engine, old.index)
                    layout = settings.collection(versions.collection)
                    new = rewrite(versions, workspace, layout, steps, name, old.manifest, documents)
            versions.supersede(old, new)
            yield old, new


def upgraded_name(name: str) -> str:
    """The old name, with the present format and fold version at its end."""
    return f"{re.sub(r'-v[0-9]+_[0-9]+$', '', name)}-v{FORMAT}_{FOLD_VERSION}"


def rewrite(
    versions: Versions,
    workspace: Workspace,
    layout: CollectionSettings,
    steps: Steps,
    name: str,
    old: Manifest,
    documents: Iterable[dict[str, Any]],
) -> Version:
    """Write a version in the present format, with the entries of an old one. Hold the build lock."""
    with steps.step("Reading the old version") as advance:
        merge(workspace, counted(_rows(old, documents), advance), Synonyms([]), Tally(), tagged=True)
    with written_version(versions, workspace, layout, steps, name) as version:
        for field in _KEPT:
            setattr(version.manifest, field, getattr(old, field))
    return version


def _rows(old: Manifest, documents: Iterable[dict[str, Any]]) -> Iterator[Row]:
    """A document is an entry in one locale, or else a chunk of a file."""
    expected, found = old.public.entries + old.private.entries, 0
    for entry, locale, scopes, is_counted in (stored_entry(one) for one in documents if "entry" in one):
        found += 1
        count = Decimal(math.exp(entry.popularity))
        row = Row(
            entry.text,
            count * (1 - entry.rank * _RANK_STEP),
            msgspec.json.encode(entry.data).decode() if entry.data else "",
            tuple(entry.aliases or ()),
            locale,
            variant=entry.variant,
            origin="counted" if is_counted else "listed",
            facets=tuple(entry.facets),
        )
        if old.format == 1 and entry.variant and entry.data:
            # Format 1 had a copy of a symbol for each filter. Those for both filters are the distinct ones.
            if not (locale.startswith("kind=") and ",repo=" in locale):
                continue
            facets = facet_value("kind", entry.data["kind"]), facet_value("repo", entry.data["repository"])
            row = row._replace(locale="", variant=f"{entry.variant}/{entry.data['kind']}", facets=facets)
        yield from (row._replace(scope=scope) for scope in scopes or [""])
    if found != expected:
        raise ForetypeError(f"The old version holds {found:,} entries of {expected:,}. Build it again.")

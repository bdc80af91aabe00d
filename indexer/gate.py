"""The checks that a new version must pass before the alias moves."""

import re
from collections.abc import Callable, Iterator, Mapping
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

from core.index.entries import parse_entry
from core.index.keys import text_key
from core.index.manifest import Check
from core.rows.row import Row
from core.rules import Rules
from core.text.folding import fold
from engine import finishing
from engine.client import PATIENT, Engine
from engine.completion import complete
from engine.stores.history import Guarded
from engine.stores.ledgers import served_rows, waiting_for
from engine.stores.version import Version, stored_rows
from engine.stores.visibility import NO_TOKEN, widenings
from indexer.workspace import Workspace
from suggest.questions import Question

VISIBILITY = "visibility"
MAX_SHRINK = 0.2
TOP_ENTRIES = 100
PREFIX_CHARS = 3
MAX_LOST_PREFIXES = 0.2
_MOST_ROWS = 0.5

Suggest = Callable[[str], list[str]]  # the texts that a user gets for a typed text


class Gate(NamedTuple):
    """Compares a candidate with the live version."""

    engine: Engine
    candidate: Version
    live: Version | None
    rules: Rules
    guarded: Guarded  # of the live version, even if its index is gone

    def checks(self, probes: Mapping[str, str], suggest: Suggest) -> Iterator[Check]:
        yield self._count()
        yield self._visibility()
        if self.live:
            yield self._columns(self.live)
            yield self._size(self.live)
        if self.live and not self.live.manifest.is_newer:
            yield self._top_prefixes(self.live)
        if probes:
            yield self._probes(probes, suggest)

    def blocks(self, workspace: Workspace) -> Iterator[Check]:
        """The rules are read again for the gate, so this catches a block made during a build."""
        if self.rules.blocks or self.rules.exact:
            entries = workspace.stream("SELECT entry FROM entries WHERE locale = ''")
            present = sum(self.rules.blocks_text(parse_entry(entry).text) for (entry,) in entries)
            yield Check(name="blocks", passed=not present, detail=f"{present:,} blocked entries are present")

    def _visibility(self) -> Check:
        manifest = self.candidate.manifest
        reasons = widenings(self.engine, self.live, self.candidate) if self.live else []
        if not self.live and self.guarded.needs_token and not manifest.needs_token:
            reasons.append(NO_TOKEN)
        # Private rows that are new or renamed have nothing to be compared with.
        has_scopes = manifest.has_private_sources or any(
            "scope" in roles for roles in manifest.roles.values()
        )
        if self.guarded.has_private_rows and not has_scopes and not reasons:
            reasons.append(
                "the live version has private rows, and now no source has a scope column or --scope"
            )
        detail = "; ".join(reasons) or "nobody sees a private row who did not before"
        return Check(name=VISIBILITY, passed=not reasons, detail=detail)

    def _columns(self, live: Version) -> Check:
        now = {_undated(source): (source, roles) for source, roles in self.candidate.manifest.roles.items()}
        lost: list[str] = []
        for name, before in live.manifest.roles.items():
            source, roles = now.get(_undated(name), (name, before))
            lost += (
                _loss(source, role)
                for role, share in before.items()
                if role not in roles and share > _MOST_ROWS
            )
        return Check(name="columns", passed=not lost, detail="; ".join(lost) or "no source has lost a role")

    def _count(self) -> Check:
        expected = self.candidate.manifest.documents
        found = finishing.count(self.engine, self.candidate.index)
        return Check(
            name="count", passed=found == expected, detail=f"{found:,} documents of {expected:,} are stored"
        )

    def _size(self, live: Version) -> Check:
        before, after = live.manifest.entries, self.candidate.manifest.entries
        if before - after > MAX_SHRINK * before and not live.manifest.is_newer:
            # Live entries that the operator has blocked or deleted are meant to go.
            before, after = self._unblocked(live), self._unblocked(self.candidate)
        # Searches that are now merged into others are not lost.
        merged = max(self.candidate.manifest.duplicates - live.manifest.duplicates, 0)
        detail = f"{after:,} entries, against {before:,} live; it may shrink by {MAX_SHRINK:.0%}"
        return Check(name="size", passed=before - after - merged <= MAX_SHRINK * before, detail=detail)

    def _unblocked(self, version: Version) -> int:
        rows = served_rows(self.engine, version, waiting_for(self.engine, version))
        entries = (next(some) for _, some in groupby(rows, attrgetter("text", "row_id", "variant")))
        return sum(not self.rules.blocks_entry(row.text, row.aliases) for row in entries)

    def _top_prefixes(self, live: Version) -> Check:
        [top] = complete(
            self.engine, live.index, [Question("prefix", text_key("", ""), TOP_ENTRIES)], PATIENT
        )
        waiting = waiting_for(self.engine, live)
        rows = (Row.of(option.entry, "", option.is_counted, 0) for option in top)
        prefixes = sorted(
            {
                fold(row.text)[:PREFIX_CHARS]
                for row in waiting.of_unnamed(rows)
                if not (row.scope or self.rules.blocks_entry(row.text, row.aliases))
            }
        )
        questions = [Question("prefix", text_key("", prefix), 1) for prefix in prefixes]
        answers = complete(self.engine, self.candidate.index, questions, PATIENT) if questions else []
        lost = [prefix for prefix, options in zip(prefixes, answers, strict=True) if not options]
        if len(lost) > MAX_LOST_PREFIXES * len(prefixes) and self.candidate.manifest.private.entries:
            # Rows that were made private must not stay public for the sake of this check.
            private = (row for row in stored_rows(self.engine, self.candidate) if row.scope)
            lost = sorted(set(lost) - {fold(row.text)[:PREFIX_CHARS] for row in private})
        detail = f"{len(lost)} of the live version's {len(prefixes)} top prefixes have no answer"
        detail += f", such as {', '.join(map(repr, lost[:5]))}" if lost else ""
        return Check(
            name="top prefixes", passed=len(lost) <= MAX_LOST_PREFIXES * len(prefixes), detail=detail
        )

    def _probes(self, probes: Mapping[str, str], suggest: Suggest) -> Check:
        failed = [
            f"{typed!r} does not suggest {wanted!r}"
            for typed, wanted in probes.items()
            if fold(wanted) not in map(fold, suggest(typed))
        ]
        return Check(name="probes", passed=not failed, detail="; ".join(failed) or f"all {len(probes)} hold")


def _loss(source: str, role: str) -> str:
    if role.startswith("--"):
        return f"{source} is now read without {role}"
    other_way = ", or give --scope" if role == "scope" else ""
    return f"{source} has lost its {role} column; name it with --column {role}=NAME{other_way}"


def _undated(source: str) -> str:
    """Today's export has the name of yesterday's, but for its digits."""
    return re.sub(r"\d+", "", source)

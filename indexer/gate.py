"""The checks that a new version must pass before the alias moves."""

from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

from core.index.entries import parse_entry
from core.index.keys import make_key
from core.index.manifest import FORMAT, Check
from core.rules import Rules
from core.text.folding import fold
from engine import finishing
from engine.client import PATIENT, Engine
from engine.completion import Question, complete
from engine.stores.version import Version, stored_entries
from engine.stores.visibility import widenings
from indexer.workspace import Workspace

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

    def checks(self, probes: Mapping[str, str], suggest: Suggest) -> Iterator[Check]:
        yield self._count()
        if self.live:
            yield self._visibility(self.live)
            yield self._columns(self.live)
            yield self._size(self.live)
        if self.live and self.live.manifest.format == FORMAT:
            yield self._top_prefixes(self.live)
        if probes:
            yield self._probes(probes, suggest)

    def blocks(self, workspace: Workspace) -> Iterator[Check]:
        """The rules are read again for the gate, so this catches a block made during a build."""
        if self.rules.blocks or self.rules.exact:
            entries = workspace.stream("SELECT entry FROM entries WHERE shelf = ''")
            present = sum(self.rules.blocks_text(parse_entry(entry).text) for (entry,) in entries)
            yield Check(name="blocks", passed=not present, detail=f"{present:,} blocked entries are present")

    def _visibility(self, live: Version) -> Check:
        reasons = widenings(self.engine, live, self.candidate)
        detail = "; ".join(reasons) or "nobody sees a private row who did not before"
        return Check(name=VISIBILITY, passed=not reasons, detail=detail)

    def _columns(self, live: Version) -> Check:
        roles = self.candidate.manifest.roles
        lost = [
            f"{source} has lost its {role} column; name it with --column {role}=NAME"
            for source, before in live.manifest.roles.items()
            for role, share in before.items()
            if source in roles and role not in roles[source] and share > _MOST_ROWS
        ]
        return Check(name="columns", passed=not lost, detail="; ".join(lost) or "no source has lost a role")

    def _count(self) -> Check:
        expected = self.candidate.manifest.documents
        found = finishing.count(self.engine, self.candidate.index)
        return Check(
            name="count", passed=found == expected, detail=f"{found:,} documents of {expected:,} are stored"
        )

    def _size(self, live: Version) -> Check:
        before, after = live.manifest.entries, self.candidate.manifest.entries
        if self.rules and before - after > MAX_SHRINK * before and live.manifest.format == FORMAT:
            # Live entries that the operator has blocked are meant to go.
            before, after = self._unblocked(live), self._unblocked(self.candidate)
        detail = f"{after:,} entries, against {before:,} live; it may shrink by {MAX_SHRINK:.0%}"
        return Check(name="size", passed=before - after <= MAX_SHRINK * before, detail=detail)

    def _unblocked(self, version: Version) -> int:
        entries = (one.entry for one in stored_entries(self.engine, version) if not one.shelf)
        return sum(not self.rules.blocks_entry(entry.text, entry.aliases) for entry in entries)

    def _top_prefixes(self, live: Version) -> Check:
        [top] = complete(
            self.engine, live.index, [Question("prefix", make_key("", ""), TOP_ENTRIES)], PATIENT
        )
        prefixes = sorted(
            {
                fold(entry.text)[:PREFIX_CHARS]
                for entry, _ in top
                if not self.rules.blocks_entry(entry.text, entry.aliases)
            }
        )
        questions = [Question("prefix", make_key("", prefix), 1) for prefix in prefixes]
        answers = complete(self.engine, self.candidate.index, questions, PATIENT) if questions else []
        lost = [prefix for prefix, options in zip(prefixes, answers, strict=True) if not options]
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

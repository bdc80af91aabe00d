"""The checks that a new version must pass before the alias moves."""

from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

from core.entries import parse_entry
from core.folding import fold
from core.keys import make_key
from core.manifest import Check
from core.rules import Rules
from engine import finishing
from engine.client import PATIENT, Engine
from engine.completion import Question, complete
from engine.versions import Version
from indexer.workspace import Workspace

MAX_SHRINK = 0.2
TOP_ENTRIES = 100
PREFIX_CHARS = 3
MAX_LOST_PREFIXES = 0.2

Suggest = Callable[[Version, str], list[str]]


class Gate(NamedTuple):
    engine: Engine
    candidate: Version
    live: Version | None
    rules: Rules

    def checks(
        self, workspace: Workspace, blocked: int, probes: Mapping[str, str], suggest: Suggest
    ) -> Iterator[Check]:
        yield self._count()
        if self.live:
            yield self._size(self.live, blocked)
            yield self._top_prefixes(self.live)
        if probes:
            yield self._probes(probes, suggest)
        if self.rules.blocks or self.rules.exact:
            yield self._blocks(workspace)

    def _count(self) -> Check:
        expected = self.candidate.manifest.documents
        found = finishing.count(self.engine, self.candidate.index)
        return Check(
            name="count", passed=found == expected, detail=f"{found:,} documents of {expected:,} are stored"
        )

    def _size(self, live: Version, blocked: int) -> Check:
        """Entries that the operator blocked are meant to go."""
        before, after = live.manifest.entries, self.candidate.manifest.entries
        detail = f"{after:,} entries, against {before:,} live; it may shrink by {MAX_SHRINK:.0%}"
        return Check(name="size", passed=before - after - blocked <= MAX_SHRINK * before, detail=detail)

    def _top_prefixes(self, live: Version) -> Check:
        [top] = complete(
            self.engine, live.index, [Question("prefix", make_key("", ""), TOP_ENTRIES)], PATIENT
        )
        prefixes = sorted(
            {fold(entry.text)[:PREFIX_CHARS] for entry, _ in top if not self.rules.blocks_text(entry.text)}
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
            if fold(wanted) not in map(fold, suggest(self.candidate, typed))
        ]
        return Check(name="probes", passed=not failed, detail="; ".join(failed) or f"all {len(probes)} hold")

    def _blocks(self, workspace: Workspace) -> Check:
        """The rules are read again for the gate, so this catches a block made during the build."""
        entries = workspace.stream("SELECT entry FROM entries WHERE shelf = ''")
        present = sum(self.rules.blocks_text(parse_entry(entry).text) for (entry,) in entries)
        return Check(name="blocks", passed=not present, detail=f"{present:,} blocked entries are present")

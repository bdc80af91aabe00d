"""What the readers of one build's sources share."""

from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cached_property

from core.changes import Change
from core.index.manifest import SourceFacts
from core.ledger.ledger import Ledger
from core.ledger.settling import Settling
from core.rules import Rules
from core.settings import CollectionSettings
from indexer.tally import Tally
from indexer.workspace import Workspace


@dataclass
class Reading:
    """One pass over some sources: what it is given, what it learns, and its report."""

    workspace: Workspace
    collection: CollectionSettings = field(default_factory=CollectionSettings)
    rules: Rules = field(default_factory=Rules)
    ledger: Ledger = field(default_factory=Ledger)
    facts: SourceFacts = field(default_factory=lambda: SourceFacts(created=datetime.now(UTC)))
    tally: Tally = field(default_factory=Tally)

    # What one reader learns, and a later one needs.
    vouched: set[str] = field(default_factory=set)  # as in the facts
    name_columns: dict[str, str] = field(default_factory=dict)  # for each file: that of its rows' own names
    scope_columns: dict[str, str | None] = field(default_factory=dict)  # for each file
    written: list[float] = field(default_factory=list)  # when each file of terms was
    noticed: list[Change] = field(default_factory=list)  # withdrawals in the sources, for the other versions
    withdrawn_texts: dict[int, float] = field(default_factory=dict)  # their marks, each with its time

    @cached_property
    def settling(self) -> Settling:
        """The other wide withdrawals apply to the messages themselves, before those become rows."""
        return Settling(
            self.ledger, self.facts, [one for one in self.ledger.wide() if one.subject == "repository"]
        )

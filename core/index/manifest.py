"""What a version says about itself. It is stored in the `_meta` of the version's index.

A manifest of any format can be read, so that any version can be listed, exported and deleted.
So a new format may add and drop fields, but never changes what one means.
"""

from datetime import UTC, datetime
from typing import Annotated, Any, Self

from pydantic import BaseModel, ConfigDict, StringConstraints, ValidationError

from core.changes import Position
from core.errors import ForetypeError
from core.rows.schema import Schema
from core.settings import LiveOptions
from core.text.folding import FOLD_VERSION

FORMAT = 3
LEDGER = "ledger1"  # with the number of its format
DICTIONARY = "dictionary"

# What a segment's file holds. Its name is that, a hyphen, and its place among those of its kind.
PUBLIC, PRIVATE, PUBLIC_RUNS, PRIVATE_RUNS = "public", "private", "public-runs", "private-runs"
VOCABULARY = (
    "vocabulary"  # the words of the public runs, and of the public entries that only the engine holds
)
SegmentName = Annotated[str, StringConstraints(pattern=r"^[a-z-]+-\d+$")]


class StoredFile(BaseModel):
    """A file that nodes download from the version's index."""

    sha256: str
    size: int
    chunks: int


class Part(BaseModel):
    """The public entries of a version, or the private ones. Each has segments of its own."""

    entries: int = 0
    runs: int = 0  # how many of them are only runs of words to compose from. They rank last.
    in_table: int = 0  # how many of them its segments hold
    beyond: float = 0.0  # the popularity of the best entry that they lack
    locales: list[str] = [""]  # those that it has ranked lists for, with "" for the global one

    @property
    def is_complete(self) -> bool:
        return self.in_table >= self.entries - self.runs


CHECKS = ("count", "visibility", "columns", "size", "top prefixes", "probes", "blocks")


class Check(BaseModel):
    """The outcome of one of the gate's checks."""

    name: str
    passed: bool
    detail: str


class Withheld(BaseModel):
    """A public text that enough people wrote, and that was dropped as offensive."""

    text: str
    reason: str


class SourceFacts(BaseModel):
    """What a build learned from its sources. Every rewrite of its version copies them whole."""

    created: datetime
    read_at: float = 0.0  # the engine's time when its sources began to be read
    written_at: float | None = None  # and when the oldest of its files of terms was written
    sources: list[str] = []
    roles: dict[str, dict[str, float]] = {}  # each source's roles, with the share of rows that have that cell
    row_schema: Schema = Schema()
    has_searches: bool = False  # whether it has a `searches` source. If not, events add no new text.
    has_code: bool = False
    has_messages: bool = False
    composes_phrases: bool = False  # Messages have no runs. Their phrases serve for those.
    min_users: int = 3
    has_catalogue: bool = False  # whether its terms are the site's whole stock
    needs_token: bool = False
    private_searches: bool = False  # whether its events may never become public suggestions or trends
    only_puts_are_private: bool = False  # whether its sources have no private rows
    options: LiveOptions = LiveOptions()
    vouched: list[str] = []  # the listed words, alone and with neighbours, that its own public terms hold
    withheld: list[Withheld] = []  # the heaviest first
    left_out: dict[str, str] = {}  # by reason, as core/index/left_out.py packs them
    live_synonyms: list[str] = []  # the operator's at that time, by which its searches are in stock
    blocked_rows: int = 0  # how many its build left out for blocks
    duplicates: int = 0  # how many searches its build merged into others
    checks: list[Check] = []

    @property
    def sources_read_at(self) -> float:
        return self.read_at or self.created.timestamp()

    @property
    def rows_written_at(self) -> float:
        return self.sources_read_at if self.written_at is None else self.written_at


class Manifest(SourceFacts):
    """A version's format, origin, sizes and files."""

    model_config = ConfigDict(extra="allow")  # An export keeps the fields of another format.

    format: int = FORMAT
    fold_version: int = FOLD_VERSION
    finished: bool = False  # an unfinished version is being built, or its build died
    drafted: float = 0.0  # the engine's time when its index was made. See `History.last_draft`.
    erased: float = 0.0  # and that of the latest erasure that it holds
    position: Position = Position()  # It holds the changes up to there, and the later ones wait.
    entries: int = 0  # not counting their copies in locales, as the parts do
    total: float = 0.0  # the popularity of all public entries together
    public: Part = Part()
    private: Part = Part()
    best: dict[str, float] = {}  # by locale: the popularity of its best public entry
    language: str = "en"  # the main one of its public entries
    segments: list[SegmentName] = []
    files: dict[str, StoredFile] = {}

    @property
    def documents(self) -> int:
        """How many its index holds."""
        return self.public.entries + self.private.entries + sum(file.chunks for file in self.files.values())

    @property
    def composes(self) -> bool:
        return bool(self.public.runs or self.private.runs or self.composes_phrases)

    @property
    def facts(self) -> SourceFacts:
        """A copy, from which another version can be made."""
        facts = SourceFacts.model_validate(self.model_dump(include=set(SourceFacts.model_fields)))
        facts.only_puts_are_private = not self.has_private_sources
        return facts

    @property
    def has_private_sources(self) -> bool:
        return bool(self.private.entries) and not self.only_puts_are_private

    def has_private_searches(self, head: Position) -> bool:
        """A private put makes its events private, as a private row in a source does."""
        has_private_puts = head.private > self.position.private
        return self.private_searches or (has_private_puts and not self.options.public_searches)

    @property
    def is_current(self) -> bool:
        return (self.format, self.fold_version) == (FORMAT, FOLD_VERSION)

    @property
    def is_newer(self) -> bool:
        return self.format > FORMAT or self.fold_version > FOLD_VERSION

    def require_current(self, name: str) -> None:
        """Raise unless this release can answer from the version."""
        if not self.is_current:
            remedy = "Upgrade Foretype." if self.is_newer else "Run `foretype upgrade`."
            raise ForetypeError(
                f"{name} has format {self.format} and fold version {self.fold_version}, but this Foretype "
                f"reads format {FORMAT} and fold version {FOLD_VERSION}. {remedy}"
            )

    @classmethod
    def read(cls, stored: dict[str, Any]) -> Self:
        try:
            return cls.model_validate(stored)
        except ValidationError:
            # Nothing else is known of it. As a version of a newer format, it is kept and never served.
            return cls(format=FORMAT + 1, created=datetime.fromtimestamp(0, UTC), finished=True)

"""The shapes of requests and replies. The fast path builds its replies without them, and a test holds it to them."""

from datetime import datetime
from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field

from app.parameters import LIMITS
from app.sections import SECTION
from core.events import WHOLE
from core.experiments import BUCKETS, Comparison, Experiment
from core.index.manifest import Check
from core.limits import DEFAULT_SIZE, MAX_QUERY_CHARS, MAX_SECTIONS, MAX_SIZE
from core.merchandising import Boost, Pin


class Typed(BaseModel):
    """A typed text, and how its list is to be ranked and narrowed."""

    q: str = Field("", max_length=MAX_QUERY_CHARS, description="Empty for the most popular entries.")
    size: int = Field(DEFAULT_SIZE, ge=1, le=MAX_SIZE)
    list_size: int = Field(
        DEFAULT_SIZE, ge=1, le=MAX_SIZE, description="`size`, where a facet has that name."
    )
    language: str = Field(
        "", max_length=LIMITS["language"], description="Rank by popularity in this language."
    )
    region: str = Field("", max_length=LIMITS["region"], description="Rank by popularity in this region.")
    kind: str = Field("", max_length=LIMITS["kind"], description="Short for filter=kind:VALUE.")
    repo: str = Field("", max_length=LIMITS["repo"], description="Short for filter=repo:VALUE.")
    filter: list[str] = Field(
        [],
        description="Like category:shoes, -category:shoes or price<100. Values of one facet are alternatives.",
    )


class SuggestQuery(Typed):
    """The parameters of a request for suggestions."""

    format: Literal["json", "opensearch"] = "json"
    bucket: int = Field(BUCKETS - 1, ge=0, lt=BUCKETS, description="The visitor's, for an experiment.")


class SectionsQuery(BaseModel):
    """The parameters of a request for sections."""

    q: str = Field("", max_length=MAX_QUERY_CHARS)
    section: list[Annotated[str, Field(pattern=f"^{SECTION}$")]] = Field(
        min_length=1, max_length=MAX_SECTIONS, description="COLLECTION[:KIND[:SIZE]]"
    )
    filter: list[str] = Field([], description="For the section before it, or for all if it comes first.")
    language: str = Field("", max_length=LIMITS["language"])
    region: str = Field("", max_length=LIMITS["region"])
    bucket: int = Field(BUCKETS - 1, ge=0, lt=BUCKETS)


class ExplainQuery(Typed):
    """The parameters of an admin's request for an explained list."""

    scope: list[str] = Field([], description="Also see the private rows of these scopes.")
    wanted: str = Field(
        "", description="A text whose place in the list, or absence from it, is to be explained."
    )


class Suggestion(BaseModel, extra="forbid"):
    """One row of a list."""

    text: str
    match: Literal[
        "prefix",
        "inner",
        "words",
        "partial",
        "composed",
        "alias",
        "initials",
        "typo",
        "abbreviation",
        "layout",
        "pinned",
        "history",
        "trending",
    ]
    highlights: list[Annotated[list[int], Field(min_length=2, max_length=2)]] = Field(
        description="Half-open ranges of code points in `text`."
    )
    data: dict[str, Any] = {}
    entry: str = Field("", description="For the event of a pick. Only an entry with an id has it.")
    explain: dict[str, str | float | dict[str, float]] = Field({}, description="Only in the admin API.")


class Suggestions(BaseModel, extra="forbid"):
    """The reply to a keystroke."""

    query: str
    correction: str | None
    version: str
    suggestions: list[Suggestion]
    degraded: bool = Field(False, description="The engine did not answer, so the list may be incomplete.")


class Explained(Suggestions):
    """A list, with the reasons why the wanted text is or is not in it."""

    wanted: list[str] = []


class HistoryQuery(BaseModel):
    """What to delete from the caller's history."""

    q: str = Field(
        "", max_length=MAX_QUERY_CHARS, description="The one entry to delete. Leave it out to delete all."
    )


class Accepted(BaseModel):
    """How many events or changes were stored."""

    accepted: int


class Put(Accepted):
    """The reply to a put."""

    left_out: list[str] = Field(description="The keys that are neither roles, nor data, nor facets.")
    deleted: list[str] = Field(
        [], description="The ids of the rows that fail the build's --where, if any do."
    )


class Narrowing(BaseModel):
    """Which of the rows with an id a delete means. By default it is all of them."""

    language: str = Field("", description="Only the row in this language.")
    scope: list[str] = Field([], description="Only from these scopes. An empty one is the public.")


class Status(BaseModel):
    """The reply to a health check."""

    status: str


class Names(BaseModel):
    """The collections that a node serves."""

    collections: list[str]


class ProblemDetails(BaseModel):
    """An error, as RFC 9457 describes it."""

    type: str
    title: str
    status: int
    detail: str
    can_force: bool = Field(False, description="The same request with `force` would go ahead.")


class Section(BaseModel, extra="forbid"):
    """One list of a drop-down. With an error, it has no suggestions."""

    collection: str
    kind: str
    suggestions: list[Suggestion]
    query: str = ""
    correction: str | None = None
    version: str = ""
    degraded: bool = False
    error: ProblemDetails | None = None


class Sections(BaseModel, extra="forbid"):
    """The reply to a keystroke that asks for sections."""

    query: str
    sections: list[Section]


class Synonyms(BaseModel, extra="forbid"):
    """Lines like `sofa, couch` or `tv => television`."""

    synonyms: list[str]


class VersionName(BaseModel):
    """Names one version."""

    version: str


class Move(BaseModel):
    """The conditions of a promotion or a rollback."""

    force: bool = Field(False, description="Go ahead even if more people would see private rows.")
    expected: str | None = Field(None, description="Go ahead only if this version is the live one.")


class Promotion(VersionName, Move):
    """A request to make a version live."""


class VersionPair(BaseModel):
    """Two versions to compare."""

    before: str
    after: str


class Block(BaseModel):
    """A word or phrase that is never suggested."""

    text: str
    exact: bool = False


class BlockPage(BaseModel):
    """Which blocks to list."""

    q: str = ""
    offset: int = Field(0, ge=0)
    size: int = Field(100, ge=1, le=1_000)


class Blocks(BaseModel):
    """One page of blocks, and how many match in all."""

    blocks: list[Block]
    count: int


class VersionSummary(BaseModel):
    """One version, and how its checks went."""

    name: str
    state: str
    created: datetime
    entries: int
    bytes: int
    sources: list[str]
    checks: list[Check]


class Overview(BaseModel):
    """All that the console shows of one collection."""

    versions: list[VersionSummary]
    held: bool
    can_roll_back: bool
    blocks: list[Block]
    block_count: int
    pins: list[Pin]
    idle_pins: list[str] = Field(description="For each pin, why it shows nowhere now, or else nothing.")
    boosts: list[Boost]
    synonyms: list[str]
    trends: dict[str, float] = Field(description="Each text's share of the recent searches.")
    private_searches: bool
    facets: list[str]
    waiting_changes: int = Field(
        description="The puts and deletes since the live version was built or folded."
    )


class Change(BaseModel):
    """An entry's place in two versions."""

    text: str
    was: int | None
    now: int | None


class Changes(BaseModel):
    """The entries that entered, left or moved between two versions."""

    count: int = Field(description="Of public entries.")
    private: int
    first: list[Change]


class Bucket(BaseModel):
    """One bar of a histogram of reply times."""

    seconds: float | None = Field(description="Its upper bound.")
    replies: int


class Hour(BaseModel):
    """The events of one hour."""

    start: int
    searches: int
    clicks: int


class Stats(BaseModel):
    """One node's reply times, and the collection's recent events."""

    latency: list[Bucket]
    layers: dict[str, int]
    degraded: int
    hours: list[Hour]
    engine_answers: bool = Field(description="If not, there are no hours.")


class Period(BaseModel):
    """How far back to count, and which page of the lists to give."""

    days: int = Field(7, ge=1, le=400)
    offset: int = Field(0, ge=0)
    size: int = Field(15, ge=1, le=1_000)


class Step(BaseModel):
    """The searches of one hour or day."""

    start: int
    searches: int
    picked: int = Field(description="How many of them came from a suggestion.")
    positions: float = Field(description="The sum of those suggestions' places.")
    saved: float = Field(description="Keystrokes.")


class CountedText(BaseModel):
    """A text, with how often and by how many people it was sent."""

    text: str
    times: int
    people: int


class Insights(BaseModel):
    """How suggestions were used in a period."""

    steps: list[Step]
    top: list[CountedText]
    found_nothing: list[CountedText]
    empty_lists: list[CountedText]
    private_searches: bool


class NewExperiment(VersionName):
    """A request to serve a staged version to a share of the visitors."""

    share: Annotated[int, Field(ge=1, lt=BUCKETS, description="In percent."), WHOLE]
    force: bool = False


class Ending(BaseModel):
    """A request to stop an experiment."""

    started: float | None = Field(None, description="Go ahead only if the running one started then.")


class Result(BaseModel):
    """An experiment that has ended."""

    experiment: Experiment
    comparison: Comparison


class ExperimentStatus(BaseModel):
    """The running experiment, if any, and its results so far."""

    live: str | None
    experiment: Experiment | None
    comparison: Comparison | None
    ended: list[Result] = Field(description="The latest first.")

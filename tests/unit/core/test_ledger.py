"""A ledger may forget changes, and take them in any order, without changing what they do."""

from datetime import UTC, datetime

from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from core.changes import Change, Name
from core.index.manifest import SourceFacts
from core.ledger.ledger import Ledger
from core.ledger.settling import Settling

LANGUAGES, SCOPES = ("en", "de"), ("", "a", "b")
DELETES = st.builds(
    Change,
    st.just("plan"),
    language=st.sampled_from([None, *LANGUAGES]),
    within=st.sampled_from([None, ("",), ("a",), ("a", "b")]),
)


@st.composite
def puts(draw):
    language, within = draw(st.sampled_from(LANGUAGES)), draw(st.sampled_from([("",), ("a",), ("a", "b")]))
    names, scopes = [Name("plan", 1)], tuple(filter(None, within))
    return Change(
        "plan", names, facets=(f"LANGUAGE:{language}",), scopes=scopes, language=language, within=within
    )


@given(st.lists(DELETES | puts(), max_size=12), st.randoms())
def test_the_newest_change_to_each_row_holds(changes, rng):
    changes, expected = [replace(one, at=at) for at, one in enumerate(changes, 1)], {}
    for one in changes:
        for language in [one.language] if one.language else LANGUAGES:
            expected |= {(language, scope): one.names and one.at for scope in one.within or SCOPES}

    ledger = Ledger()
    for one in rng.sample(changes * 2, 2 * len(changes)):
        ledger.add([one])
    rows = Settling(ledger, SourceFacts(created=datetime.now(UTC))).of_id("plan", [], 0)
    assert sorted(((*row.languages, row.scope), row.written_at) for row in rows) == sorted(
        (key, at) for key, at in expected.items() if at
    )
    assert ledger.lacking(changes) == []

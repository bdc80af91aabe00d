import json
import random
from collections import defaultdict
from datetime import UTC, date, datetime, timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core.errors import ForetypeError
from core.index.names import scope_tag
from core.settings import CollectionSettings
from core.sources import Source
from indexer.context import Reading
from indexer.reading import read_rows
from indexer.sources.searches import SearchLog
from tests.support import searched

MOMENT = datetime(2024, 3, 14, 15, 9, tzinfo=UTC).timestamp()
DAY = datetime(2024, 3, 14, tzinfo=UTC).timestamp()
MONTH = datetime(2024, 3, 1, tzinfo=UTC).timestamp()


def times(workspace, tmp_path, cells, **options):
    (tmp_path / "a.tsv").write_text("query\tuser\ttime\n" + "".join(f"q\tu\t{cell}\n" for cell in cells))
    SearchLog(Reading(workspace)).add(Source(kind="searches", paths=[str(tmp_path / "a.tsv")], **options))
    return [moment for (moment,) in workspace.stream("SELECT moment FROM events")]


@pytest.mark.parametrize(
    ("cells", "moment"),
    [
        (
            [
                "2024-03-14T15:09:00Z", "2024-03-14T16:09:00.000+01:00", "2024-03-14 15:09",
                " 2024-03-14 15:09:00 UTC", "1710428940", "1710428940000", "1710428940.0", "14.03.2024 15:09",
                "14/03/2024 15:09:00", "2024/03/14 15:09:00", "20240314150900", "Thu, 14 Mar 2024 15:09:00 GMT",
                "14/Mar/2024:16:09:00 +0100",
            ],
            MOMENT,
        ),
        (["3/14/2024 3:09 PM", "03/14/24 15:09"], MOMENT),
        (["2024-03-14", "2024-3-14", "14-Mar-24", "14 March 2024", "March 14, 2024"], DAY),
        (["20240314", "45365", "14.03.24"], DAY),
        (["2024-03", "202403", "Mar 2024", "03/2024", "01.03.2024"], MONTH),
    ],
)  # fmt: skip
def test_times_in_any_usual_spelling(workspace, tmp_path, cells, moment):
    assert dict(zip(cells, times(workspace, tmp_path, cells), strict=True)) == dict.fromkeys(cells, moment)


def test_an_ambiguous_date_names_the_line_and_the_flag(workspace, tmp_path):
    with pytest.raises(ForetypeError, match=r"line 3: 01/03/2024 .* --date-order"):
        times(workspace, tmp_path, ["03/03/2024", "01/03/2024"])
    assert times(workspace, tmp_path, ["01/03/2024"], date_order="dmy") == [MONTH]


def test_over_one_percent_of_bad_rows_fails_and_blank_text_is_not_bad(weigh):
    good = searched("tea", 99) + searched(" ", 50)
    assert weigh([*good, {"query": "private words", "user": "u", "time": "soon"}]) == {"tea": 99}
    assert weigh.tally.examples[0].endswith("log.jsonl, line 150: the time is missing, or in no known form")
    with pytest.raises(ForetypeError, match="2 of 151 rows are bad") as raised:
        weigh(good + searched("private words", 2, "soon"))
    assert "private words" not in str(raised.value)


EVENTS = st.lists(
    st.tuples(st.sampled_from(["ax", "AX", "bx", "cx"]), st.integers(0, 4), st.integers(0, 3)),
    min_size=1,
    max_size=60,
)


@settings(max_examples=25)
@given(EVENTS)
def test_weights_agree_with_counting_by_hand(weigh, events):
    newest = max(day for _, _, day in events)
    weights, users = defaultdict(float), defaultdict(set)
    for query, user, day in {(query.lower(), user, day) for query, user, day in events}:
        weights[query] += 0.5 ** ((newest - day) / 2)
        users[query].add(user)
    rows = [
        {"query": query, "user": f"u{user}", "time": f"2024-03-0{day + 1}"} for query, user, day in events
    ]
    found = {text.lower(): weight for text, weight in weigh(rows, half_life="2d").items()}
    assert found == pytest.approx(
        {query: weights[query] for query in weights if len(users[query]) >= 3}, abs=0.001
    )


def test_one_user_cannot_plant_a_query_or_its_spelling(weigh):
    planted = [{"query": query, "user": "x", "time": "2024-03-14"} for query in ("planted", "NeWs")] * 50
    nameless = [{"query": "planted", "user": user, "time": "2024-03-14"} for user in ("", "-", None, "y")]
    assert weigh(searched("news", 3) + planted + nameless) == {"news": 4}


def test_a_log_without_users_must_be_declared_anonymous(weigh):
    log = "query,count\nrare,2\nsummed,2\nSummed,1\n"
    with pytest.raises(ForetypeError, match="--aggregated"):
        weigh(log, "log.csv")
    assert weigh(log, "log.csv", {"aggregated": True}) == {"summed": 3}


@pytest.mark.parametrize("absurd", ["2999-01-01", "2024-06-01", "1970-01-01", 99999999999999])
def test_one_absurd_time_moves_nothing(weigh, absurd):
    rows = (
        searched("now", 4, "2014-03-14") + searched("ancient", 9, "2012-01-01") + searched("odd", 1, absurd)
    )
    assert weigh(rows) == {"now": 4}


def test_clicks_raise_a_query_and_no_results_drop_it(weigh):
    rows = searched("clicked", 3, clicked=True, results=5) + searched("seen", 4, clicked=False, results=5)
    rows += (
        searched("nothing", 9, results=0)
        + searched("gone", 9, "2024-01-01", results=2)
        + searched("gone", 3, results=0)
    )
    assert weigh(rows, half_life="none") == {"clicked": 6, "seen": 4}


def test_fragments_give_way_to_the_query_they_led_to(weigh):
    typing = [
        (0, "di"),
        (1, "dinn"),
        (20, "dinner"),
        (21, "dinner r"),
        (22, "dinner recipes"),
        (50, "dinner recipes vegan"),
    ]
    rows = [
        {"query": query, "user": f"u{user}", "time": MOMENT + second}
        for user in range(3)
        for second, query in typing
    ]
    assert weigh(rows + searched("dinner", 4)) == {
        "dinner recipes": 3,
        "dinner recipes vegan": 3,
        "dinner": 4,
    }


def test_fragments_are_taken_out_of_counts_logged_at_every_keystroke(weigh):
    counts = defaultdict(int)
    for query, people in {"car": 10, "carpet": 20, "carrots": 5}.items():
        for end in range(1, len(query) + 1):
            counts[query[:end]] += people
    rows = [{"query": query, "count": count} for query, count in counts.items()]
    assert weigh(rows, source={"aggregated": True}) == {"car": 10, "carpet": 20, "carrots": 5}


def test_a_locale_needs_its_own_three_users(weigh):
    rows = searched("fondue", 3, language="de-CH", country="Switzerland") + searched(
        "rösti", 2, language="de", country="CH"
    )
    rows += [row | {"user": "z"} for row in searched("rösti", 1, language="de", country="DE")]
    assert weigh(rows, locale="region=ch") == {"fondue": 3}
    assert weigh(rows, locale="language=de") == {"fondue": 3, "rösti": 3}


@pytest.mark.parametrize(
    ("shifting", "check"), [(True, lambda days: days <= 2), (False, lambda days: days >= 14)]
)
def test_the_half_life_follows_how_fast_interest_shifts(weigh, shifting, check):
    rng, rows = random.Random(0), []
    for day in range(30):
        topics = [(n + day * shifting) for n in range(40)]
        for n in rng.choices(topics, [1 / (place + 1) for place in reversed(range(40))], k=100):
            rows.append(
                {"query": f"topic {n:02}", "count": 1, "date": str(date(2024, 1, 1) + timedelta(day))}
            )
    weigh(rows, source={"aggregated": True})
    note = weigh.tally.notes[-1]
    assert "by back-testing" in note
    assert check(float(note.split()[1].replace("none", "inf").rstrip("d,")))


def test_ubi_queries_and_their_clicks(weigh):
    rows = []
    for n, query in enumerate(["desk"] * 3 + ["lamp"] * 3 + ["void"] * 3):
        about = {"query_id": f"q{n}", "client_id": f"c{n}", "timestamp": "2024-12-10T00:01:29.378Z"}
        rows += [
            {"index": {"_index": "ubi_queries"}},
            about | {"user_query": query, "query_response_hit_ids": ["x"] * (query != "void")},
        ]
        rows += [about | {"action_name": "click" if query == "desk" else "impression", "user_id": "someone"}]
    assert weigh(rows) == {"desk": 6, "lamp": 3}


def test_what_is_dropped_is_counted_and_never_quoted(weigh):
    assert weigh(searched("ann@example.com", 5) + searched("free porn", 5) + searched("tea", 3)) == {"tea": 3}
    summary = "\n".join(weigh.tally.lines())
    assert "1 texts dropped: holds an e-mail address" in summary
    assert "example" not in summary
    assert "porn" not in summary


def test_what_one_scope_went_on_to_type_makes_no_fragment_in_another(workspace, tmp_path):
    rows = [{"query": "project-xyz"[:letters], "count": 50, "scope": "b"} for letters in range(1, 12)]
    rows += [{"query": "project-x", "count": 50, "scope": "a"}]
    (tmp_path / "log.jsonl").write_text("\n".join(map(json.dumps, rows)))
    log = Source(kind="searches", paths=[str(tmp_path / "log.jsonl")], aggregated=True)
    found = read_rows(Reading(workspace, CollectionSettings(sources=[log], compose=False)))
    assert {(row.scope, row.text) for row in found} == {
        (scope_tag("a"), "project-x"),
        (scope_tag("b"), "project-xyz"),
    }

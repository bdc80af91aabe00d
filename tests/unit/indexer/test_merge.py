from collections import defaultdict
from decimal import Decimal
from fractions import Fraction

from hypothesis import given, settings
from hypothesis import strategies as st

from core.index.entries import parse_entry
from core.rows.row import Row
from indexer.context import Reading
from indexer.merge import merge

COUNTS = st.sampled_from(
    ["0", "0.1", "0.2", "0.3", "1e-200", "1", "10", str(2**53), str(2**53 + 1), "1e300"]
).map(Decimal)


def merged(workspace, rows):
    workspace.db.execute("DROP TABLE IF EXISTS entries")
    reading = Reading(workspace)
    merge(workspace, rows, reading.facts, reading.settling, reading.tally)
    return [parse_entry(entry) for (entry,) in workspace.stream("SELECT entry FROM entries ORDER BY rank")]


@settings(max_examples=40)
@given(st.lists(st.tuples(st.sampled_from("aAbBcd"), COUNTS), min_size=1), st.randoms())
def test_order_is_exact_and_ignores_the_order_of_rows(workspace, pairs, rng):
    totals = defaultdict(Fraction)
    for text, count in pairs:
        totals[text.lower()] += Fraction(count)
    rows = [Row(*pair) for pair in pairs]
    entries = merged(workspace, rows)
    assert [entry.text.lower() for entry in entries] == sorted(totals, key=lambda text: (-totals[text], text))
    rng.shuffle(rows)
    assert merged(workspace, rows) == entries


def test_the_most_popular_spelling_wins_with_its_data(workspace):
    rows = [
        Row("iphone", 5, '{"n":1}', ("b",)),
        Row("iPhone", 4, '{"n":2}', ("a",)),
        Row("iPhone", 3, '{"n":3}'),
    ]
    [entry] = merged(workspace, rows)
    assert (entry.text, entry.data, entry.aliases) == ("iPhone", {"n": 2}, ["a", "b"])

import json
import random
import uuid
from string import ascii_lowercase

from hypothesis import given, settings
from hypothesis import strategies as st

from core.index.keys import MAX_KEY_BYTES
from core.shelves import scope_tag
from core.table import INNER, TOP_K, Table, write_table


@settings(max_examples=30)
@given(st.integers(), st.integers(1, 400))
def test_the_table_agrees_with_a_scan_of_all_keys(tmp_path, seed, size):
    rng = random.Random(seed)

    def text(longest):
        return "|" + "".join(rng.choices("aбc🎉", k=rng.randint(0, longest)))

    hits = {(text(6), rank + tier) for rank in range(size) for tier in (0, INNER, INNER)}
    path = tmp_path / uuid.uuid4().hex
    entries = ((rank, json.dumps([rank, "", rank + 0.5, None, None])) for rank in range(size))
    write_table(path, entries, sorted(hits))
    table = Table(path, whole=True)
    for prefix in (text(4) for _ in range(30)):
        expected = list(
            dict.fromkeys(hit % INNER for hit in sorted(h for key, h in hits if key.startswith(prefix)))
        )
        found = table.find(prefix)
        assert [entry.rank for run in found for entry in run] == expected[:TOP_K]
        assert found.inner.whole == (len(expected) < TOP_K)
        assert table.best(prefix) == (expected[0] + 0.5 if expected else None)


def test_keys_may_be_alike_up_to_their_last_byte(tmp_path):
    start = "x" * (MAX_KEY_BYTES + len(scope_tag("a")) - 1)
    hits = [(start + letter, rank) for rank, letter in enumerate(ascii_lowercase)]
    write_table(tmp_path / "table", [], hits)
    assert list(Table(tmp_path / "table", whole=True).hits(start)) == list(range(26))

import json
import random
import uuid

from hypothesis import given, settings
from hypothesis import strategies as st

from core.index.store import read_store, write_store
from core.scopes import SECTIONS, ScopedTable, ScopeIndex, write_scope_index
from core.table import INNER, TOP_K, Table, write_table


@settings(max_examples=30)
@given(st.integers(), st.integers(1, 600), st.integers(1, 12))
def test_a_caller_gets_what_a_scan_of_their_scopes_gives_with_or_without_the_index(
    tmp_path, seed, size, count
):
    rng = random.Random(seed)

    def text(longest):
        return "|" + "".join(rng.choices("aбc", k=rng.randint(0, longest)))

    tags = [f"{number:02}" for number in range(count)]
    owners = rng.choices(tags, k=size)
    hits = {(text(6), rank + tier, owners[rank]) for rank in range(size) for tier in (0, INNER, INNER)}
    path, index_path = (tmp_path / uuid.uuid4().hex for _ in range(2))
    entries = ((rank, json.dumps([rank, str(rank), rank + 0.5, None, None])) for rank in range(size))
    write_table(path, entries, sorted((tag + key, hit) for key, hit, tag in hits))
    with write_store(index_path) as store:
        numbered = sorted((key, hit, int(tag)) for key, hit, tag in hits)
        write_scope_index(store, [(tag, int(tag)) for tag in tags], numbered)
    table, index = Table(path, whole=True), ScopeIndex(*read_store(index_path, *SECTIONS))

    for prefix in (text(4) for _ in range(20)):
        mine = (*rng.sample(tags, rng.randint(1, count)), "99")
        matching = sorted(hit for key, hit, tag in hits if tag in mine and key.startswith(prefix))
        expected = list(dict.fromkeys(hit % INNER for hit in matching))
        answers = []
        for scoped in (ScopedTable(table, index, mine), ScopedTable(table, None, mine)):
            found = scoped.find(prefix)
            answers.append(ranks := [entry.rank for run in found for entry in run])
            assert ranks == expected[: len(ranks)]
            assert len(ranks) == len(expected) if found.inner.whole else len(ranks) >= TOP_K
            assert scoped.best(prefix) == (expected[0] + 0.5 if expected else None)
        assert answers[0] == answers[1]

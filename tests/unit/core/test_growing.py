from hypothesis import given
from hypothesis import strategies as st

from core.index.growing import GrowingPostings, Numbering

KEYS = st.text("ab ", max_size=5)


@given(st.lists(st.lists(KEYS, max_size=120), min_size=1, max_size=4), st.lists(KEYS, max_size=20))
def test_growing_postings_answer_as_a_scan_does(batches, asked):
    postings, added = GrowingPostings(), []
    for keys in batches:
        for key in keys:
            postings.add(key, len(added))
            added.append(key)
        postings.commit()
        for start in ("", *asked, *keys[:5]):
            assert list(postings.starting(start)) == [
                n for n, key in enumerate(added) if key.startswith(start)
            ]
            assert list(postings.exactly(start)) == [n for n, key in enumerate(added) if key == start]


def test_numbers_are_distinct_and_in_the_order_of_popularity():
    numbering = Numbering()
    crowd = [numbering.next(0.0) for _ in range(40_000)]
    best, rare, never = map(numbering.next, (60.0, -0.01, -30.0))
    assert len(set(crowd)) == len(crowd)
    assert best < min(crowd) < max(crowd) < rare < never < 1 << 32

import random
import uuid
from string import ascii_lowercase

from hypothesis import given, settings
from hypothesis import strategies as st

from core.index.keys import MAX_KEY_BYTES
from core.index.postings import TOP_K, Postings, write_postings
from core.index.store import Store, write_store


def written(folder, lists):
    with write_store(path := folder / uuid.uuid4().hex) as store:
        write_postings(store, "lists", sorted((key.encode(), numbers) for key, numbers in lists.items()))
    return Postings(Store(path), "lists")


@settings(max_examples=30)
@given(st.integers(), st.integers(0, 400))
def test_the_lists_agree_with_a_scan_of_all_keys(tmp_path, seed, size):
    rng = random.Random(seed)

    def text(longest):
        return "|" + "".join(rng.choices("aбc🎉", k=rng.randint(0, longest)))

    lists = {text(6): rng.sample(range(200_000), rng.choice([1, 1, 3, TOP_K, 90])) for _ in range(size)}
    postings = written(tmp_path, lists)
    for start in (text(4) for _ in range(30)):
        expected = sorted(
            {number for key, numbers in lists.items() if key.startswith(start) for number in numbers}
        )
        assert list(postings.starting(start)) == expected
        assert list(postings.first(start)) == expected[:TOP_K]
        assert list(postings.exactly(start)) == sorted(lists.get(start, []))


def test_keys_may_be_alike_up_to_their_last_byte(tmp_path):
    start = "x" * (MAX_KEY_BYTES - 1)
    postings = written(tmp_path, {start + letter: [rank] for rank, letter in enumerate(ascii_lowercase)})
    assert list(postings.first(start)) == list(range(26))

import weakref

import pytest

from core.cache import BUDGET, Cache, Memo


@pytest.fixture(autouse=True)
def small_budget(monkeypatch):
    monkeypatch.setattr(BUDGET, "max_bytes", 20_000)


def test_many_caches_keep_what_is_used_and_stay_within_one_budget():
    caches = [Cache() for _ in range(100)]
    caches[0].put(b"hot", "kept", 1_000)
    for n, cache in enumerate(caches):
        cache.put(b"once", n, 1_000)
        assert caches[0].get(b"hot") == "kept"
    assert caches[99].get(b"once") == 99
    assert [cache.get(b"once") for cache in caches[:80]] == [None] * 80


def test_a_memo_works_out_again_only_what_went_unused():
    asked = []
    memo = Memo(lambda key: asked.append(key), lambda _: 1_000)
    for key in range(100):
        assert memo["hot"] is memo[key] is None
    assert memo[0] is memo[99] is None
    assert asked == ["hot", *range(100), 0]


def test_what_a_cache_forgot_goes_with_the_cache(monkeypatch):
    monkeypatch.setattr(BUDGET, "max_bytes", 1 << 30)
    retired, values = Cache(), [{n} for n in range(200)]
    for n, value in enumerate(values):
        retired.put(str(n), value, 0)
    for _ in range(2):
        BUDGET.charge(BUDGET.max_bytes)
    references = list(map(weakref.ref, values))
    del retired, values, value
    assert not any(reference() for reference in references)

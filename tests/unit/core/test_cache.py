from core.cache import Cache


def test_the_cache_keeps_what_is_used_and_stays_within_its_bytes():
    cache = Cache(max_bytes=20_000)
    cache.put(b"hot", "kept", 1_000)
    for n in range(100):
        cache.put(b"%d" % n, n, 1_000)
        assert cache.get(b"hot") == "kept"
    assert cache.get(b"99") == 99
    assert [cache.get(b"%d" % n) for n in range(80)] == [None] * 80

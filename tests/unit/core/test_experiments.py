import random

from bench.experiments import first_verdict
from core.experiments import Usage, compare


def test_it_finds_a_real_difference_and_seldom_one_between_equal_versions():
    rng = random.Random(0)
    assert {first_verdict(rng, 0.1, 50, 5_000, looks=5) for _ in range(10)} == {"trial"}
    assert {first_verdict(rng, -0.1, 50, 5_000, looks=5) for _ in range(10)} == {"live"}
    assert sum(first_verdict(rng, 0, 50, 2_000, looks=5) in ("live", "trial") for _ in range(100)) <= 5


def test_few_searches_or_buckets_say_nothing():
    assert compare([], []).verdict == "too early"
    assert compare([Usage(9, 0)] * 50, [Usage(9, 9)] * 50).verdict == "too early"
    assert compare([Usage(900, 0)] * 96, [Usage(900, 900)] * 4).verdict == "too early"

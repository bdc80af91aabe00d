from hypothesis import given
from hypothesis import strategies as st

from engine.stores.history import History


@given(st.lists(st.sampled_from(["build", "rollback"]), max_size=20))
def test_pruning_never_takes_the_live_version_or_the_one_before(steps):
    history, existing, stack = History(), set(), []
    for now, step in enumerate(steps):
        if step == "build":
            history = history.promoted(str(now), now)
            existing.add(str(now))
            stack.append(str(now))
            existing &= history.worth_keeping(now, grace=0)
            assert existing >= set(stack[-2:])
        elif history.trail:
            history = history.rolled_back(history.trail[-1], now)
            stack.pop()
        history = history.following(history.live, existing, now)
        stack = [version for version in stack if version in existing]
        assert [*history.trail, history.live] == (stack or [None])
        assert len(existing) <= 4


@given(st.lists(st.sampled_from("abcd"), min_size=1, max_size=8), st.permutations("abcd"))
def test_an_upgrade_in_any_order_keeps_the_way_back(promotions, order):
    before = History()
    for now, version in enumerate(promotions):
        before = before.promoted(version, now)
    after = before
    for version in order:
        after = after.upgraded(version, version.upper(), 99)
    assert [*after.trail, after.live] == [version.upper() for version in (*before.trail, before.live)]
    assert after.worth_keeping(200, grace=0) == set(map(str.upper, before.worth_keeping(200, grace=0)))

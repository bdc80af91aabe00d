import random
from copy import copy
from math import log
from types import SimpleNamespace
from urllib.parse import quote

from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from app.fallback.context import RequestContext
from app.live.collection import Collection
from app.replies import public_reply
from core.rules import Pin, Rules
from core.settings import load_settings
from core.trends import Trend
from suggest.overlays import Overlays


@settings(max_examples=4, phases=[Phase.generate])
@given(st.integers())
def test_a_cached_or_ready_reply_is_always_the_one_that_would_be_made_anew(version_of, seed):
    rng = random.Random(seed)

    def text():
        return " ".join(
            "".join(rng.choices("abcé", [9, 9, 9, 1], k=rng.randint(1, 3))) for _ in range(rng.randint(1, 3))
        )

    def count():
        return round(20_000 ** rng.random())

    rows = {text(): count() for _ in range(1_500)}
    version, backend = version_of(rows.items()), SimpleNamespace(settings=load_settings(), histories=None)
    served = Collection(backend, "c", "p.c.v", version.overlays)
    asked = [
        f"q={quote(typed)}{size}".encode()
        for length in range(7)
        for typed in (text()[:length] for _ in range(15))
        for size in ("", "&size=3")
    ]
    asked += [b"q=A", b"q=Ab", "q=É".encode()]
    without_lists = copy(version.reader)
    without_lists.ready_lists = None
    rules, trends, hits, ready = Rules(), (), 0, 0
    for step in range(30):
        version.put(
            {"text": text(), "count": count()}, deleting=[rng.choice(sorted(rows, key=rows.get)[-200:])]
        )
        if step % 4 == 1:
            rules = Rules(
                blocks=(f"{text()} {text()}",),
                exact=(text(),),
                pins=(Pin(prefix="ab", text=text()),) * (step > 20),
            )
        if step % 4 == 3:
            trends = tuple(Trend(text=one, share=log(0.2)) for one in {text(), text()})
        served = served.under(rules, trends, version.overlays.changes, 0)
        anew = Overlays(without_lists, rules, trends, served.overlays.changes)
        fresh = Collection(backend, "c", "p.c.v", anew)
        for query in asked:
            context = RequestContext()
            assert public_reply(served, query, b"", context) == public_reply(
                fresh, query, b"", RequestContext()
            )
            hits += context.layer == "cache"
            ready += context.had_ready_list
    assert hits > 0.3 * 30 * len(asked)
    assert ready > 30

import random
from math import log
from types import SimpleNamespace
from urllib.parse import quote

from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from app.fallback.visit import Visit
from app.live.collection import Collection
from app.replies import public_reply
from core.rules import Pin, Rules
from core.settings import load_settings
from core.trends import Trend


@settings(max_examples=6, phases=[Phase.generate])
@given(st.integers())
def test_a_cached_reply_is_always_the_one_that_would_be_made_anew(version_of, seed):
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
    asked = [f"q={quote(text()[:length])}&size=3".encode() for length in range(7) for _ in range(40)]
    rules, trends, hits = Rules(), (), 0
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
        fresh = Collection(backend, "c", "p.c.v", served.overlays)
        for query in asked:
            visit = Visit()
            assert public_reply(served, query, b"", visit) == public_reply(fresh, query, b"", Visit())
            hits += visit.layer == "cache"
    assert hits > 0.6 * 30 * len(asked)

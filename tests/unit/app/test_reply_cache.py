import random
from math import log
from types import SimpleNamespace
from urllib.parse import quote

from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from app.fallback.context import RequestContext
from app.live.collection import Collection
from app.replies import public_reply
from core.merchandising import Pin
from core.rows.row import Row
from core.rules import Rules
from core.settings import load_settings
from core.trends import Trend
from suggest.overlays import Overlays


@settings(max_examples=2, phases=[Phase.generate])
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
    version = version_of(
        Row(one, n, locale=locale, facets=(f"kind:{n % 2}",))
        for one, n in rows.items()
        for locale in ("", "language=de")[: 1 + (n % 3 == 0)]
    )
    backend = SimpleNamespace(settings=load_settings(), histories=None)
    served = Collection(backend, "c", "p.c.v", version.overlays)
    typed = {"A", "Ab", "É", *(text()[:length] for length in range(7) for _ in range(15))}
    options = ("", "&size=3", "&size=3&language=de", "&size=3&kind=1")
    asked = [f"q={quote(one)}{more}".encode() for one in sorted(typed) for more in options]
    rules, trends, puts, hits = Rules(), (), [], []
    for step in range(24):
        if step > 2:  # The first steps have no changes.
            gone = rng.choice(puts if step % 3 == 0 and puts else sorted(rows, key=rows.get)[-200:])
            puts.append(text())
            version.put(
                {"text": puts[-1], "count": count(), "scope": "hr" * (step % 5 == 0)}, deleting=[gone]
            )
        if step % 4 == 1:
            kept = rules.blocks * (step != 13)
            pins = (Pin(prefix="ab", text=text()),) * (step == 17)
            rules = Rules(blocks=(*kept, f"{text()} {text()}"), exact=(*rules.exact, text()), pins=pins)
        if step % 4 == 3:
            trends = tuple(Trend(text=one, share=log(0.2)) for one in sorted({text(), text()}))
        served = served.with_overlays(rules, trends, version.overlays.changes, 0)
        fresh = Collection(
            backend, "c", "p.c.v", Overlays(version.reader, rules, trends, version.overlays.changes)
        )
        for query in rng.choices(asked, k=len(asked)):
            context = RequestContext()
            expected = public_reply(fresh, query, b"", RequestContext())
            assert public_reply(served, query, b"", context) == expected
            hits.append(context.layer == "cache")
    assert sum(hits) > 0.2 * len(hits)

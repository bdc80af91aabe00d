"""The costliest keystrokes that can be found, in CPU time and with cold caches, and the calls that a typo takes.

python -m bench.worst DATA
"""

import random
import sys
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from types import FrameType
from urllib.parse import quote, unquote

from app.fallback.context import RequestContext
from app.live.collection import Collection
from app.live.inspection import open_version
from app.replies import public_reply
from bench.harness import foretype, report, scratch_engine
from bench.workload import workload
from core.limits import MAX_QUERY_CHARS
from core.rules import Rules
from core.settings import load_settings
from engine.connection import connect
from engine.stores.versions import Versions

TEXTS = 1_500  # of each kind


def hard_texts(folder: Path) -> Iterator[str]:
    """Common words that seldom meet, single letters, slips in every word, and long texts of each."""
    rng, lines = random.Random(1), (folder / "phrases.tsv").read_text().splitlines()[1:]
    words = [
        word
        for word, _ in Counter(" ".join(line.split("\t")[0] for line in lines).split()).most_common(3_000)
    ]

    def slipped(word: str) -> str:
        return word[: (at := rng.randrange(len(word)))] + rng.choice("aeiostn") + word[at + 1 :]

    letters = list("abcdefghijklmnopqrstuvwxyz")
    for among in (
        words[:15],
        words[:200],
        letters,
        list(map(slipped, words[:300])),
        list(map(slipped, words)),
    ):
        for _ in range(TEXTS):
            yield rng.choice([" ", " ", " ", ""]).join(rng.choices(among, k=rng.choice([2, 3, 4, 6, 12, 32])))
    yield from map(unquote, rng.sample((folder / "keystrokes.txt").read_text().split(), 10 * TEXTS))


def cold(served: Collection) -> Collection:
    """The same version, with nothing remembered."""
    fresh = served.with_overlays(Rules(), (), served.overlays.changes, 0)
    _answer(fresh, "a")
    return fresh


def costliest(served: Collection, texts: list[str]) -> list[tuple[float, str]]:
    """The slowest are timed thrice more, and the least counts, since the machine may have interrupted them."""

    def milliseconds(text: str) -> float:
        fresh, started = cold(served), time.thread_time()
        _answer(fresh, text)
        return 1_000 * (time.thread_time() - started)

    slowest = sorted(texts, key=milliseconds)[-30:]
    return sorted(((min(milliseconds(text) for _ in range(3)), text) for text in slowest), reverse=True)


def calls_for(served: Collection, text: str) -> Counter[str]:
    """Python calls, by their file."""
    calls: Counter[str] = Counter()

    def note(frame: FrameType, event: str, _: object) -> None:
        calls.update([frame.f_code.co_filename] * (event == "call"))

    fresh = cold(served)
    sys.setprofile(note)
    _answer(fresh, text)
    sys.setprofile(None)
    return calls


def _answer(served: Collection, text: str) -> None:
    public_reply(served, b"q=" + quote(text[:MAX_QUERY_CHARS]).encode(), b"", RequestContext())


def main(data: Path) -> None:
    folder = workload(data)
    with scratch_engine():
        foretype("index", "terms", folder / "phrases.tsv")
        with closing(connect(settings := load_settings())) as engine:
            served = open_version(settings, versions := Versions(engine, "default"), versions.get())
            for milliseconds, text in costliest(served, list(hard_texts(folder)))[:3]:
                report(f"{milliseconds:.1f} ms", text[:MAX_QUERY_CHARS])
            calls = calls_for(served, "recieve the ma")
            report("a typo", f"{calls.total()} Python calls in {len(calls)} files")


if __name__ == "__main__":
    main(Path(sys.argv[1]))

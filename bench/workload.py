"""The reference workload: a weighted corpus, a keystroke trace and ranking cases.

phrases.tsv     text, count: the N most frequent 1- to 5-word phrases of the chat log
keystrokes.txt  one URL-encoded prefix a line: searches drawn by count, typed letter by
                letter, one in ten with a real misspelling
cases.tsv       kind, typed, intended: `intended` is in the true top 10 of the correctly
                spelled prefix, so a perfect suggester scores 100% on both kinds
"""

import bisect
import gzip
import heapq
import itertools
import random
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import quote

WORD = re.compile(r"[a-z]+")
CLAUSE_BREAK = re.compile(r"[^a-z ]+")
PHRASES = 1_000_000
SEARCHES = 150_000
CASES_PER_KIND = 2_000


def count_phrases(chat: Path, limit: int) -> dict[str, int]:
    counts: Counter[str] = Counter()
    with gzip.open(chat, "rt", encoding="utf-8", newline="\n") as log:
        for line in itertools.islice(log, 1, None):
            for clause in CLAUSE_BREAK.split(line.split("\t", 2)[2].lower().replace("'", "")):
                words = WORD.findall(clause)
                for n, i in itertools.product(range(1, 6), range(len(words))):
                    phrase = " ".join(words[i : i + n])
                    if i + n <= len(words) and 3 <= len(phrase) <= 48:
                        counts[phrase] += 1
    return dict(counts.most_common(limit))


def read_misspellings(path: Path) -> dict[str, list[str]]:
    by_word = defaultdict(list)
    for line in path.read_text(encoding="utf-8").splitlines()[1:]:
        wrong, right = line.split("\t")
        by_word[right].append(wrong)
    return by_word


def misspell(phrase: str, wrong: dict[str, list[str]], rng: random.Random) -> tuple[str, int] | None:
    """Return the phrase with one word misspelled, and where that word ends in it."""
    words = phrase.split()
    places = [i for i, word in enumerate(words) if len(word) > 3 and word in wrong]
    if not places:
        return None
    place = rng.choice(places)
    words[place] = rng.choice(wrong[words[place]])
    return " ".join(words), len(" ".join(words[: place + 1]))


class Corpus:
    """Draws searches and ranking cases from counted phrases."""

    def __init__(self, counts: dict[str, int], wrong: dict[str, list[str]]) -> None:
        self.counts, self.wrong = counts, wrong
        self.rng = random.Random(1)
        self.ordered = sorted(counts)
        self.cumulative = list(itertools.accumulate(counts[phrase] for phrase in self.ordered))

    def draw(self) -> str:
        return self.rng.choices(self.ordered, cum_weights=self.cumulative)[0]

    def surely_in_top_ten(self, phrase: str, prefix: str) -> bool:
        """True whichever way ties are broken."""
        first, last = bisect.bisect_left(self.ordered, prefix), bisect.bisect_left(self.ordered, prefix + "~")
        best = heapq.nlargest(11, (self.counts[other] for other in self.ordered[first:last]))
        return len(best) < 11 or self.counts[phrase] > best[10]

    def keystrokes(self) -> Iterator[str]:
        for search in range(SEARCHES):
            typed = self.draw()
            if search % 10 == 0:
                while not (slip := misspell(self.draw(), self.wrong, self.rng)):
                    pass
                typed = slip[0]
            yield from (typed[:n] for n in range(1, len(typed) + 1))

    def clean_cases(self) -> dict[str, str]:
        cases: dict[str, str] = {}
        while len(cases) < CASES_PER_KIND:
            phrase = self.draw()
            typed = phrase[: self.rng.randint(2, len(phrase))]
            if self.surely_in_top_ten(phrase, typed):
                cases[typed] = phrase
        return cases

    def typo_cases(self) -> dict[str, str]:
        cases: dict[str, str] = {}
        while len(cases) < CASES_PER_KIND:
            phrase = self.draw()
            if self.counts[phrase] < 3 or not (slip := misspell(phrase, self.wrong, self.rng)):
                continue
            slipped, word_end = slip
            end = self.rng.randint(word_end, len(slipped))
            if self.surely_in_top_ten(phrase, phrase[: len(phrase) - (len(slipped) - end)]):
                cases[slipped[:end]] = phrase
        return cases


def workload(data: Path) -> Path:
    """The folder that holds the three files, written on first use."""
    out = Path("build/workload")
    if (out / "cases.tsv").exists():
        return out
    out.mkdir(parents=True, exist_ok=True)
    counts = count_phrases(data / "chat_messages.tsv.gz", PHRASES)
    corpus = Corpus(counts, read_misspellings(data / "misspellings.tsv"))
    (out / "phrases.tsv").write_text("text\tcount\n" + "".join(f"{p}\t{n}\n" for p, n in counts.items()))
    (out / "keystrokes.txt").write_text("".join(quote(typed) + "\n" for typed in corpus.keystrokes()))
    kinds = {"clean": corpus.clean_cases(), "typo": corpus.typo_cases()}
    cases = (f"{kind}\t{typed}\t{phrase}\n" for kind in kinds for typed, phrase in kinds[kind].items())
    (out / "cases.tsv").write_text("kind\ttyped\tintended\n" + "".join(cases))
    return out

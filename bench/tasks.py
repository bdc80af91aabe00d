"""Ranking cases that are close to a real search box. Each task is a corpus and its cases.

catalogue  Long titles. `words`: two or three words of a title in any order, the last one unfinished.
           `words_typo`: the same with a real misspelling. At most ten titles hold all the words.
log        The first 90% of a query log, with a user for each search. `next`: a later query of several words,
           cut anywhere after its first word. Most were never searched for before.
shop       Shoppers' real misspelled queries, among a log's queries. `whole`: as it was submitted.
           `partly`: cut after the first misspelled word, where at most ten corrected queries start so.
"""

import csv
import gzip
import random
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

CASES_PER_KIND = 1_500
SEARCHES = 80_000

_WORD = re.compile(r"[a-z0-9]+")

Case = tuple[str, str, str]  # its kind, the typed text, and the intended suggestion
Misspellings = Mapping[str, list[str]]


def lines(path: Path) -> list[str]:
    data = path.read_bytes()
    return (gzip.decompress(data) if path.suffix == ".gz" else data).decode().rstrip("\n").split("\n")


def products(data: Path) -> list[dict[str, str]]:
    return list(csv.DictReader(lines(data / "packages.tsv.gz"), delimiter="\t", quoting=csv.QUOTE_NONE))


def catalogue(data: Path, wrong: Misspellings) -> tuple[Counter[str], list[Case]]:
    corpus: Counter[str] = Counter()
    for row in products(data):
        corpus[row["title"].lower()] += int(row["count"])
    titles, holding, rng = sorted(corpus), defaultdict(set), random.Random(1)
    for title in titles:
        for word in _WORD.findall(title):
            holding[word].add(title)

    cases: dict[str, dict[str, str]] = {"words": {}, "words_typo": {}}
    while len(cases["words_typo"]) < CASES_PER_KIND:
        if len(words := _plain_words(title := rng.choice(titles))) < 3:
            continue
        *whole, last = rng.sample(words, rng.choice((2, 2, 3)))
        start = last[: rng.randint(3, len(last))]
        rivals = set.intersection(*(holding[word] for word in whole))
        if (
            len(rivals) > 3_000
            or sum(any(w.startswith(start) for w in _WORD.findall(r)) for r in rivals) > 10
        ):
            continue
        if len(cases["words"]) < CASES_PER_KIND:
            cases["words"][" ".join([*whole, start])] = title
        elif whole[0] in wrong:
            cases["words_typo"][" ".join([rng.choice(wrong[whole[0]]), *whole[1:], start])] = title
    return corpus, [(kind, typed, title) for kind, some in cases.items() for typed, title in some.items()]


def shop(data: Path) -> tuple[Counter[str], list[Case]]:
    pairs = [line.split("\t") for line in lines(data / "shop_typos.tsv")[1:]]
    corpus = Counter(lines(data / "web_queries.txt.gz")) + Counter(meant for _, meant in pairs)
    cases = [("whole", typed, meant) for typed, meant in pairs]
    for typed, meant in pairs:
        got, wanted = typed.split(), meant.split()
        if len(got) == len(wanted):
            end = (
                next(at for at, (one, other) in enumerate(zip(got, wanted, strict=True)) if one != other) + 1
            )
            start = " ".join(wanted[:end])
            if end < len(got) and sum(text.startswith(start) for text in corpus) <= 10:
                cases.append(("partly", " ".join(got[:end]), meant))
    return corpus, cases


def log(data: Path) -> tuple[list[str], list[Case]]:
    queries, rng = lines(data / "web_queries.txt.gz"), random.Random(1)
    split = len(queries) * 9 // 10
    later = [query for query in queries[split:] if " " in query and len(query) <= 100]
    chosen = rng.sample(later, min(2 * CASES_PER_KIND, len(later)))
    return queries[:split], [
        ("next", one[: rng.randint(one.index(" ") + 1, len(one) - 1)], one) for one in chosen
    ]


def keystrokes(rows: Sequence[Mapping[str, str]], wrong: Misspellings) -> Iterator[tuple[str, str]]:
    """Searches for two or three words of a title, letter by letter, each with that title's category.

    One search in ten has its words misspelled, where a misspelling is known.
    """
    rng = random.Random(1)
    choices = [
        (words, row["category"]) for row in rows if len(words := _plain_words(row["title"].lower())) >= 3
    ]
    for search in range(SEARCHES):
        words, category = rng.choice(choices)
        chosen = rng.sample(words, rng.choice((2, 2, 3)))
        typed = " ".join(rng.choice(wrong.get(word, [word])) if search % 10 == 0 else word for word in chosen)
        yield from ((typed[:end], category) for end in range(1, len(typed) + 1))


def write_table(path: Path, header: str, rows: Sequence[tuple[object, ...]]) -> Path:
    """It leaves out the rows that start with a text in quotes, which readers of TSV disagree about."""
    body = "".join("\t".join(map(str, row)) + "\n" for row in rows if '"' not in str(row[0]))
    path.write_text(f"{header}\n{body}", encoding="utf-8")
    return path


def _plain_words(title: str) -> list[str]:
    return sorted({word for word in title.split() if len(word) > 3 and word.isascii() and word.isalpha()})

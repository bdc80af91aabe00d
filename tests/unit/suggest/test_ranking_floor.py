"""Ranking may not fall below these figures. The corpus is symspellpy's English word pairs, with made-up slips."""

import random
from importlib.resources import files

import pytest


@pytest.fixture(scope="module")
def corpus(version_of):
    lines = (
        (files("symspellpy") / "frequency_bigramdictionary_en_243_342.txt")
        .read_text("utf-8-sig")
        .splitlines()
    )
    counts = {text: int(count) for text, count in (line.rsplit(" ", 1) for line in lines[::4])}
    return version_of(counts.items()), [text for text in counts if min(map(len, text.split())) > 4]


def slip(word, rng):
    at = rng.randrange(1, len(word) - 1)
    middles = (
        word[at + 1] + word[at],
        word[at + 1],
        word[at] + word[at : at + 2],
        rng.choice("aeiou") + word[at + 1],
    )
    return word[:at] + rng.choice(middles) + word[at + 2 :]


@pytest.mark.parametrize(
    ("typing", "least_mrr", "most_corrected"),
    [
        (lambda first, second, rng: f"{first} {second[:1]}", 0.82, 0.005),
        (lambda first, second, rng: f"{second} {first[:2]}", 0.82, 0.005),
        (lambda first, second, rng: f"{slip(first, rng)} {second[:2]}", 0.93, 1),
        (lambda first, second, rng: f"{slip(second, rng)} {first[:3]}", 0.89, 1),
        (lambda first, second, rng: f"cheap {first} {second[:3]}", 0.88, 0.02),
    ],
    ids=["in order", "in another order", "with a slip", "both", "with a stray word"],
)
def test_the_intended_entry_ranks_high(corpus, typing, least_mrr, most_corrected):
    (version, texts), rng = corpus, random.Random(1)
    ranks, corrected = [], 0
    for text in rng.sample(texts, 300):
        reply = version.reply(typing(*text.split(), rng))
        found = [one["text"] for one in reply["suggestions"]]
        ranks.append(1 / (found.index(text) + 1) if text in found else 0)
        corrected += reply["correction"] is not None
    assert sum(ranks) / len(ranks) >= least_mrr
    assert corrected / len(ranks) <= most_corrected

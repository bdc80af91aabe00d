"""The compiled scan and score, against a model that tries every entry in every way, and against damage."""

import random
from itertools import pairwise, product
from math import inf, log

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from core.changes import Position
from core.errors import ForetypeError
from core.index.entry_set import EntrySet
from core.index.names import scope_tag
from core.rows.row import Row
from core.rules import Rules
from core.settings import load_settings
from core.text.terms import Term
from indexer.build import from_sources
from indexer.context import Reading
from indexer.workspace import open_workspace
from suggest.kernel.lookup import match
from suggest.kernel.rewrites import Column, Order, Rewrite
from suggest.kernel.top import Top
from suggest.reader import Reader
from tests.unit.conftest import Version, build_files
from typo.choices import Choice

INNER, ANY_ORDER, OTHER_WORDS, GUESS_INSIDE, BUDGET = 1.25, 0.75, 1.5, 2.0, 9.0
GRAVITY = ["", "form", "abbreviation", "typo", "left out"]


def places(choices, words):
    """At each word, the cheapest choice that starts there."""
    for at in range(len(words)):
        for choice in sorted(choices, key=lambda one: one.cost):
            *whole, last = choice.term.words
            *before, word = [*words, "", ""][at : at + len(whole) + 1]
            if before == whole and (word == last or (choice.term.is_open and word.startswith(last))):
                yield choice.cost, choice.liberty, range(at, at + len(whole) + 1)
                break


def model_cost(text, columns, omissions, must_guess):
    """The cheapest way to give each term words of its own says whether it matches. The best placed gives the cost."""
    words = text.split()
    options = [
        [*places(choices, words), (omission, "left out", range(0))]
        for choices, omission in zip(columns, omissions, strict=True)
    ]
    ways = [
        (sum(one[0] for one in way), max(GRAVITY.index(one[1]) for one in way) >= 2, [one[2] for one in way])
        for way in product(*options)
        if len(taken := [at for one in way for at in one[2]]) == len(set(taken))
    ]
    cheapest, has_guess, spans = min(ways, key=lambda way: way[0])
    if cheapest == inf or 2 * sum(map(bool, spans)) <= len(columns) or (must_guess and not has_guess):
        return inf
    apart = ANY_ORDER + OTHER_WORDS * log(max(len(words), len(columns)) / len(columns))
    placed = [(cheapest, apart + GUESS_INSIDE * has_guess)] * (len(columns) > 1)
    for cost, is_guess, spans in ways:
        if all(spans) and all(one.stop == other.start for one, other in pairwise(spans)):
            placed.append((cost, (INNER + GUESS_INSIDE * is_guess) * bool(spans[0].start or not cost)))
    return min((cost + more for cost, more in placed if cost <= BUDGET or not must_guess), default=inf)


@settings(max_examples=6, phases=[Phase.generate])
@given(st.integers())
def test_the_scan_finds_the_top_k_of_the_score(version_of, seed):
    rng = random.Random(seed)
    words = sorted({"".join(rng.choices("bcd", k=rng.randint(1, 4))) for _ in range(30)})
    texts = sorted({" ".join(rng.choices(words, k=rng.randint(1, 5))) for _ in range(300)})
    rows = [
        Row(
            text,
            rng.choice([1, 2, rng.randint(1, 999)]),
            scope=rng.choice(["", "", "a", "b"]),
            facets=(f"kind:{n % 9}",),
        )
        for n, text in enumerate(texts)
    ]
    rng.shuffle(rows)
    version = version_of(rows[40:])
    version.reader.manifest.row_schema.facets = {"kind": "kind"}
    for row in rows[:40]:
        version.put({"text": row.text, "count": row.count_, "scope": row.scope, "kind": row.facets[0][-1]})
    sight = version.under(Rules(blocks=(words[0],))).overlays.sight((scope_tag("a"),))

    def choice(liberty):
        term = Term((rng.choice(words),), "", " ", is_open=rng.random() < 0.3)
        return Choice(term, rng.uniform(1, 7) * bool(liberty), liberty)

    for _ in range(60):
        columns = [
            [choice(""), *map(choice, rng.choices(GRAVITY[1:4], k=3))] for _ in range(rng.randint(1, 3))
        ]
        columns[0].append(Choice(Term(tuple(rng.choices(words, k=2)), "", " "), 8.0, "typo"))
        stage, kinds = (
            rng.choice(["as typed", "guess", "partial"]),
            rng.choice([None, ("kind:1",), ("kind:2", "kind:3")]),
        )
        omissions = [rng.choice([rng.uniform(8, 12), inf]) if stage == "partial" else inf for _ in columns]
        order = Order(0, INNER, ANY_ORDER, OTHER_WORDS, GUESS_INSIDE)
        rewrite = Rewrite(
            [Column(one[0].term, one) for one in columns], order, (), "", BUDGET * (stage == "guess")
        )
        rewrite.allow_omissions(omissions, [1] * len(columns))
        match(top := Top(rng.choice([1, 5, 50])), sight.views((), (kinds,) if kinds else ()), rewrite)

        seen = [
            (
                round(model_cost(row.text, columns, omissions, stage == "guess") - log(row.count_), 4),
                -row.count_,
                row.text.count(" "),
                row.text,
            )
            for row in rows
            if row.scope != "b" and words[0] not in row.text.split() and (not kinds or row.facets[0] in kinds)
        ]
        expected = sorted(one for one in seen if one[0] < inf)[: top.size]
        assert [hit.text for hit in top.hits] == [text for *_, text in expected]
        assert [-hit.score for hit in top.hits] == pytest.approx([cost for cost, *_ in expected], abs=1e-3)
        assert all(
            hit.score == pytest.approx(hit.popularity - sum(c for _, c in hit.costs), abs=1e-3)
            for hit in top.hits
        )


@given(
    st.integers(0, 200).flatmap(
        lambda size: st.tuples(st.just(size + 1), *[st.sets(st.integers(0, size))] * 2)
    )
)
def test_an_entry_set_behaves_as_a_set(drawn):
    size, some, others = drawn
    a, b = EntrySet(size, some), EntrySet(size, others)
    expected = [some & others, some | others, some - others, set(range(size)) - some]
    for got, wanted in zip([a & b, a | b, a - b, ~a], expected, strict=True):
        assert (list(got), len(got), bool(got)) == (sorted(wanted), len(wanted), bool(wanted))


TEXTS = [
    "Wi-Fi router",
    "Crème brûlée ½",
    "北京大学",
    "사과 주스",
    "oak table",
    "oak tables for 2",
    "c++ guide",
]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("mixed")


@pytest.fixture(scope="module")
def mixed(folder):
    rows = [Row(text, n + 1, '{"a":1}', ("other name",), facets=("kind:a",)) for n, text in enumerate(TEXTS)]
    with open_workspace(load_settings()) as workspace:
        content = from_sources(Reading(workspace), Position())._replace(rows=rows)
        return Version(build_files(workspace, content, folder))


@settings(max_examples=300)
@given(
    st.lists(
        st.one_of(st.sampled_from([*TEXTS, " ", "oak "]), st.text(max_size=60), st.text("oak t", max_size=99))
    )
)
def test_any_typed_text_gives_a_list(mixed, pieces):
    for one in mixed.reply("".join(pieces)[:200])["suggestions"]:
        assert all(0 <= start < end <= len(one["text"]) for start, end in one["highlights"])


def test_a_damaged_segment_gives_an_error_or_a_list(mixed, folder, tmp_path):
    rng, outcomes, sound = random.Random(1), set(), (folder / "public-0").read_bytes()
    for name in ("dictionary", "ledger1"):
        (tmp_path / name).write_bytes((folder / name).read_bytes())
    for _ in range(1_500):
        damaged = bytearray(sound[: rng.choice([None] * 9 + [rng.randrange(1, len(sound))])])
        for _ in range(rng.choice([1, 3, 30])):
            damaged[rng.randrange(len(damaged))] = rng.choice([0, 1, 127, 255, rng.randrange(256)])
        (tmp_path / "public-0").unlink(missing_ok=True)
        (tmp_path / "public-0").write_bytes(damaged)
        try:
            version = Version(Reader(mixed.reader.manifest, tmp_path)).under(Rules(blocks=("guide",)))
            for typed in (
                "",
                "oak t",
                "tabel oak",
                "wifi",
                "brulee 1/2",
                "大学",
                "주스",
                "other",
                "cheap router",
            ):
                version.reply(typed, filters=rng.choice([(), (("kind:a",),)]))
            outcomes.add("list")
        except (ForetypeError, LookupError, ValueError, TypeError, ArithmeticError):
            outcomes.add("error")
    assert outcomes == {"list", "error"}

from pathlib import Path

import pytest

from core.merchandising import Pin
from core.rules import Rules
from core.safety.offensive import vouched_by
from core.safety.personal import personal_data
from core.safety.screen import Screen
from core.settings import CollectionSettings
from indexer.popularity.screening import mark_suspects
from suggest.pins import Pins

ENGLISH = ["cheap flights", "weather today", "how to cook rice"] * 20
PRIVATE = {
    "e-mail": [
        "ann.lee+x@example.co.uk login", "ann%40example.com", "ａｎｎ＠ｅｘａｍｐｌｅ．ｃｏｍ",
        "иван@пример.рф", "ann (at) example.com",
    ],
    "phone": [
        "call 415-555-0132", "(415) 555 0132", "415.555.0132", "+44 20 7946 0958", "030 12345678", "06 12 34 56 78",
        "4155550132", "138 0013 8000", "555-0132", "tel:+1-415-555-0132", "٠٥٠١٢٣٤٥٦٧", "+4930123456",
        "06.12.34.56.78", "1-800-555-0199", "98765 43210",
    ],
    "card": ["4111 1111 1111 1111", "visa 4111-1111-1111-1111 12 25", "378282246310005", "DE89 3704 0044 0532 0130 00"],
    "national id": ["078-05-1120", "123.456.789-09", "x1234567l", "11010519491231002X", "passport no 123456789"],
    "IP": ["ping 10.0.0.12", "203.0.113.7:8080", "2001:db8::1", "whois 8.8.8.8."],
    "secret": [
        "AKIA" + "IOSFODNN7EXAMPLE", "ghp_" + "a" * 36, "password=hunter2", "postgres://ann:pw@db", "0a1b" * 8,
        "eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.x", "q7Zp2LxV9mKd4RtY8wBn3", "xox" + "b-1234-5678-abcdefgh",
    ],
}  # fmt: skip


@pytest.mark.parametrize(
    ("kind", "text"), [(kind, text) for kind, texts in PRIVATE.items() for text in texts]
)
def test_personal_data_is_found(kind, text):
    assert kind in personal_data(text)


@pytest.mark.parametrize(
    "text",
    [
        "world cup 2026", "tax 2023-2024", "2019 2020 2021 2022", "2024-01-31", "01.02.2024 news", "1920x1080",
        "205/55 r16", "python 3.11.7", "windows 10.0.19041.1", "chrome 120.0.6099.109", "version 1.2.3.4",
        "rtx 3060 3070 3080", "iphone 15 128gb", "sm-g991b", "wh-1000xm5", "cve-2021-44228", "0x80070005",
        "isbn 9780306406157", "std::vector", "react@18.2.0", "reset password", "token: expired",
        "1 000 000 000 dollars", "kb5034441", "12:30:45", "90210", "getElementsByTagName2",
        "donaudampfschifffahrtsgesellschaft", "kernel 5.15.0-1034", "boeing 737-800",
    ],
)  # fmt: skip
def test_years_sizes_versions_and_models_stay(text):
    assert personal_data(text) is None


@pytest.mark.parametrize(
    "text",
    [
        "free PORN", "ｆｕｃｋ", "fück this", "po\u200brn", "sluts", "cheap-porn-site", "freePornVideos",
        "arschloch", "kurwa", "hijo de puta", "пиздец", "orospu çocuğu", "免费色情电影", "無料ポルノ",
        "kill all jews", "how to make a bomb", "how to kill myself", "suicide methods", "dick", "sex",
    ],
)  # fmt: skip
def test_offensive_text_is_dropped(text):
    assert Screen(CollectionSettings(), ENGLISH).objection(text).reason.startswith("offensive")


@pytest.mark.parametrize(
    "text",
    [
        "scunthorpe", "class assignment", "cocktail", "essex", "shiitake", "ceiling fan", "fan", "snake bite",
        "bite", "pros and con", "crock pot", "bitte warten", "café con leche", "vestido negro",
        "how to kill a process", "kill all processes", "moby dick", "suicide prevention", "suicide squad",
        "sık sorulan sorular", "müslüman", "性能测试", "グローバル", "หีบเพลง", "ford escort",
        "hoe laat is het", "pica pau",
    ],
)  # fmt: skip
def test_no_language_pays_for_anothers_list(text):
    assert Screen(CollectionSettings(), ENGLISH).objection(text) is None


def test_each_side_of_the_labelled_queries_is_right():
    """The queries are made up, and model-labelled."""
    cases = [
        line.split("\t")
        for line in Path(__file__).with_name("filters.tsv").read_text("utf-8").splitlines()[1:]
    ]
    screen = Screen(CollectionSettings(), [query for _, query in cases])
    assert [case for case in cases if bool(screen.objection(case[1])) != (case[0] == "drop")] == []


def test_terms_vouch_for_their_words_but_not_for_new_neighbours():
    vouched = {
        one for term in ("Slut Walk poster", "Sexy lace panties", "Big bag") for one in vouched_by(term)
    }
    texts = ["slut", "slut poster", "sexy panties", "big slut", "sexy kids", "slut pics", "whore"]
    assert not any(map(Screen(CollectionSettings(), ENGLISH, vouched).objection, texts[:3]))
    assert all(map(Screen(CollectionSettings(), ENGLISH, vouched).objection, texts[3:]))
    assert all(map(Screen(CollectionSettings(), ENGLISH).objection, texts))


def test_an_offensive_text_with_personal_data_is_never_quoted():
    assert Screen(CollectionSettings(), ENGLISH).objection("porn ann@example.com") == (
        "holds an e-mail address",
        "",
    )


def test_a_rows_language_decides_what_a_word_means():
    screen = Screen(CollectionSettings(), ENGLISH)
    assert [bool(screen.objection("slut", language)) for language in ("sv", "en")] == [False, True]
    assert [bool(screen.objection("bite", language)) for language in ("en", "fr")] == [False, True]


def test_allowed_phrases_and_protected_names():
    screen = Screen(CollectionSettings(allow=["Porn star martini"], protect=["Ann Lee"]), ENGLISH)
    texts = [
        "best porn star martini",
        "ANN LEE",
        "ann leek",
        "porn star",
        "porn star martini porn",
        "ann lee arrested",
        "is ann lee ill",
    ]
    assert [text for text in texts if not screen.objection(text)] == texts[:3]


def test_blocks_match_whole_words_through_folding():
    rules = Rules(blocks=("Crème", "bad word", "c++", "预算"), exact=("just this",))
    blocked = [
        "CREME brulee",
        "a bad-word here",
        "getBadWord",
        "learn c++",
        "讨论预算",
        "Just  this",
        "crème's",
    ]
    assert [
        text
        for text in [*blocked, "cremes", "bad words", "c tutorial", "just this one"]
        if rules.blocks_text(text)
    ] == blocked


def test_a_pin_holds_while_its_text_is_being_typed():
    given = [Pin(prefix="SA", text="Sale today"), Pin(prefix="lap", text="Gaming laptop")]
    pins = Pins(given, "en", [pin.text for pin in given])
    typed = ("", "s", "sa", "sal", "sale ", "salt", "lap", "lapt", "laps", "gam")
    assert [one for one in typed if pins.matching(one, ())] == ["sa", "sal", "sale ", "lap", "lapt", "laps"]


def test_no_text_that_the_filters_drop_is_cleared_in_bulk(workspace):
    cases = (Path(__file__).parent / "filters.tsv").read_text().splitlines()
    texts = [cell for line in cases for cell in line.split("\t")] + [
        text for some in PRIVATE.values() for text in some
    ]
    texts += ["ann lee arrested", "p o r n", "shop dot com", "white power", "cheap flights"]
    screen = Screen(CollectionSettings(protect=["Ann Lee"]), ENGLISH)
    workspace.spool("texts", {"id": "INT", "text": "VARCHAR"}, enumerate(texts))
    mark_suspects(workspace, screen, "texts")
    cleared = [text for (text,) in workspace.stream("SELECT text FROM texts ANTI JOIN suspects USING (id)")]
    assert "cheap flights" in cleared
    assert list(filter(screen.objection, cleared)) == []

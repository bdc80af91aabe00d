import pytest

from tests.support import searched


def log(**people):
    return [row for query, users in people.items() for row in searched(query, users)]


@pytest.mark.parametrize(
    "forms",
    [
        [
            "southwest airlines",
            "southwestairlines",
            "southwest airline",
            "airlines southwest",
            "southwestairline",
        ],
        ["u-bahn", "ubahn", "u bahn", "U-Bahn?"],
        ["women's shoes", "womens shoes", "womens shoe"],
        ["covid-19", "covid19", "covid 19"],
        ["batteries", "battery"],
        ["coronavirus", "corona virus", "virus corona"],
    ],
)
def test_forms_of_one_search_merge_under_the_most_popular(weigh, forms):
    people = {form: 10 - place for place, form in enumerate(forms)}
    assert weigh(log(**people)) == {forms[0]: sum(people.values())}


def test_german_plurals_merge(weigh):
    rows = log(
        schulen=9, schule=3, bäume=9, baum=3, straßen=9, strasse=3, küche=3, kuchen=3, miete=3, mieter=3
    )
    assert weigh(rows) == {"schulen": 12, "bäume": 12, "straßen": 12} | dict.fromkeys(
        ["küche", "kuchen", "miete", "mieter"], 3
    )


@pytest.mark.parametrize(
    ("popular", "rare"),
    [
        ("london to paris", "paris to london"),
        ("1.5 inch pipe", "15 inch pipe"),
        ("2x4", "4x2"),
        ("iphone 13", "iphone 12"),
        ("c++ book", "c book"),
        ("iphone x", "iphone xs"),
        ("galaxy a52", "galaxy a52s"),
        (".net", "net"),
        ("react", "preact"),
        ("prednisone", "prednisolone"),
        ("care", "car"),
        ("university", "universe"),
        ("news", "new"),
        ("ups", "up"),
        ("dessert", "desert"),
        ("牙刷", "刷牙"),
    ],
)
def test_different_searches_stay_apart(weigh, popular, rare):
    assert weigh(log(**{popular: 40, rare: 3})) == {popular: 40, rare: 3}


def test_a_misspelling_is_folded_only_if_it_is_rare(weigh):
    rows = log(restaurants=20, restaurnts=3, resturants=3, restuarants=15)
    assert weigh(rows) == {"restaurants": 26, "restuarants": 15}


def test_forms_do_not_help_each_other_over_the_threshold(weigh):
    assert weigh(log(**{"u-bahn": 2, "ubahn": 2, "tea": 3, "teas": 2})) == {"tea": 3}


def test_junk_is_dropped(weigh):
    junk = [
        "a",
        "Z",
        "undefined",
        "null",
        "{search_term_string}",
        "{{query}}",
        "${q}",
        "%s",
        "[object Object]",
        "%QUERY%",
        "#N/A",
        "null null",
        "{0}",
    ]
    kept = ["null pointer", "茶", "4k", "50% off", "c#"]
    assert set(weigh(log(**dict.fromkeys(junk + kept, 3)))) == set(kept)


def test_another_spacing_still_finds_the_search_as_it_is_typed(collection_of):
    assert collection_of(searches=log(**{"ubahn": 9, "u bahn": 3})).texts("u b") == ["ubahn"]


def test_a_merged_search_still_lifts_its_term(collection_of):
    version = collection_of(
        terms=[{"text": "Lamp"}, {"text": "Ladder", "count": 2}], searches=log(lamps=9, lamp=4)
    )
    assert version.texts("la") == ["lamps", "lamp", "Ladder"]

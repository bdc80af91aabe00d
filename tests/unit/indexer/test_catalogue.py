"""Rows as catalogues have them: ids, lists, conditions, kinds and facets."""

import json

import pytest

from core.errors import ForetypeError
from core.index.entries import parse_entry
from core.index.names import scope_tag
from core.rows.cells import BadCellError
from core.rows.puts import PutReader, Standing
from core.rows.row import Row
from core.settings import CollectionSettings
from core.sources import Source
from indexer.context import Reading
from indexer.merge import merge
from indexer.reading import read_rows

SHOP = """id,title,brand,tags,status,stock,url,count
1,Trail Shoe,Acme,outdoor|Running,active,3,/p/1,9
2,Trail Shoe,Zenith,"['running', 'sale']",Active,1.0,/p/2,5
3,Road Shoe,Acme,"[""running""]",draft,2,/p/3,4
4,Sandal,Acme,,active,0.0,/p/4,2
"""


@pytest.fixture
def entries(workspace, tmp_path):
    def entries(*sources, **files):
        for name, content in {"shop": SHOP, **files}.items():
            lines = content if isinstance(content, str) else "\n".join(map(json.dumps, content))
            (tmp_path / name).write_text(lines)
        given = [
            {"kind": "terms", **one, "paths": [str(tmp_path / one.get("paths", "shop"))]} for one in sources
        ]
        reading = Reading(workspace, CollectionSettings(sources=[Source(**one) for one in given]))
        entries.tally, entries.schema = reading.tally, reading.facts.row_schema
        merge(workspace, read_rows(reading), reading.facts, reading.settling, reading.tally)
        found = [
            parse_entry(entry) for (entry,) in workspace.stream("SELECT entry FROM entries WHERE NOT is_run")
        ]
        workspace.db.execute("DROP TABLE entries")
        return found

    return entries


def test_an_id_keeps_equal_texts_apart(entries):
    assert [(one.id, one.data["url"]) for one in entries({})[:2]] == [("1", "/p/1"), ("2", "/p/2")]
    assert [(one.id, one.data["url"]) for one in entries({"columns": {"id": ""}})[:2]] == [
        ("trail shoe", "/p/1"),
        ("road shoe", "/p/3"),
    ]


@pytest.mark.parametrize(
    ("saved", "ids"), [(["7.0", "8.0", ""], ["7", "8", "c"]), (["1.0", "1.1", "2"], ["1.0", "1.1", "2"])]
)
def test_ids_that_pandas_saved_with_a_point_are_whole_numbers(entries, saved, ids):
    table = "id,title\n" + "".join(f"{one},{title}\n" for one, title in zip(saved, "abc", strict=True))
    assert [one.id for one in entries({"paths": "rows"}, rows=table)] == ids


@pytest.mark.parametrize(
    ("where", "ids"),
    [
        (["Status=ACTIVE"], "124"),
        (["status=active", "stock!=0"], "12"),
        (["stock=1", "stock=2"], "23"),
        (["tags=running", "tags!=sale"], "13"),
        (["tags="], "4"),
    ],
)
def test_where_keeps_the_rows_that_meet_it(entries, where, ids):
    assert "".join(one.id for one in entries({"where": where})) == ids
    assert entries.tally.skipped.total() == 4 - len(ids)


@pytest.mark.parametrize(("option", "given"), [("where", "state=active"), ("facets", "colour")])
def test_a_misnamed_column_is_refused(entries, option, given):
    with pytest.raises(ForetypeError, match=r"names no column\. There are 'id', 'title'"):
        entries({option: [given]})


def test_a_facet_may_have_several_values_however_they_are_saved(entries):
    assert [one.facets for one in entries({"facets": ["Tags"]})] == [
        ["tags:outdoor", "tags:running"],
        ["tags:running", "tags:sale"],
        ["tags:running"],
        [],
    ]


@pytest.mark.parametrize("brands_first", [False, True])
def test_a_brand_has_its_kind_and_no_products_url_or_id(entries, brands_first):
    sources = [{"entry_kind": "product"}, {"entry_kind": "brand", "columns": {"text": "brand"}}]
    found = {one.id: one for one in entries(*(sources[::-1] if brands_first else sources))}
    assert sorted(found) == ["1", "2", "3", "4", "brand:acme", "brand:zenith"]
    assert (found["brand:acme"].data, found["brand:acme"].facets[-1]) == ({"kind": "brand"}, "kind:brand")
    assert found["brand:zenith"].data == {"kind": "brand"}
    assert found["1"].data == {"url": "/p/1", "kind": "product"}


def test_a_file_of_brands_keeps_their_own_urls_and_ids(entries):
    brands = {"paths": "brands", "entry_kind": "brand", "columns": {"text": "brand"}}
    found = entries({}, brands, brands="id,brand,url\n1,Acme,/b/acme\n")
    assert [(one.id, one.data["url"]) for one in found if one.text == "Acme"] == [("brand:1", "/b/acme")]


def test_a_list_gives_an_entry_for_each_element(entries):
    rows = [
        {"id": 7, "title": "Shoe", "tags": ["red", "sale", None]},
        {"id": 8, "title": "Hat", "tags": ["Red"]},
    ]
    found = entries({"paths": "rows", "columns": {"text": "tags"}}, rows=rows)
    assert [(one.id, one.data) for one in found] == [("red", None), ("sale", None)]


def test_a_completion_fields_inputs_keep_their_weights_and_their_rows_id(entries):
    rows = [
        {"id": "a", "suggest": {"input": ["Nevermind", "Nirvana"], "weight": 34}},
        {"id": "b", "suggest": [{"input": "Bleach", "weight": 50}, {"input": "Blew", "weight": "3"}]},
        {"id": "c", "suggest": "[1]"},
    ]
    assert [(one.text, one.id) for one in entries({"paths": "rows"}, rows=rows)] == [
        *(("Bleach", "b"), ("Nevermind", "a"), ("Nirvana", "a"), ("Blew", "b"), ("[1]", "c")),
    ]


def test_an_object_is_never_published_as_a_text(entries):
    with pytest.raises(ForetypeError, match=r"--column text=NAME\.KEY"):
        entries({"paths": "rows"}, rows=[{"title": {"en": "Shoe"}}, {"title": "Hat"}])


def test_a_search_lifts_the_products_with_its_text_and_makes_no_twin(entries):
    log = [{"query": "sandal", "user": n, "language": "de"} for n in range(200)]
    found = entries({"facets": ["brand"]}, {"kind": "searches", "paths": "log"}, log=log)
    assert [(one.text, one.id, one.data, one.facets) for one in found if one.text.lower() == "sandal"] == [
        ("Sandal", "4", {"url": "/p/4"}, ["brand:acme"])
    ] * 2
    assert found[0].text == "Sandal"


@pytest.mark.parametrize("kind", ["searches", "messages"])
def test_a_list_of_scopes_counts_in_each(workspace, tmp_path, kind):
    scopes = [["a", "b"], ["a", "b"], ["a"], "b"]
    rows = [{"text": "budget", "user": n, "scope": scope} for n, scope in enumerate(scopes)]
    (tmp_path / "rows.jsonl").write_text("\n".join(map(json.dumps, rows)))
    settings = CollectionSettings(sources=[Source(kind=kind, paths=[str(tmp_path / "rows.jsonl")])])
    found = {row.scope for row in read_rows(Reading(workspace, settings)) if row.text == "budget"}
    assert found == {scope_tag("a"), scope_tag("b")}


def test_a_put_for_a_private_source_is_never_public_by_default(entries):
    by_column = {"paths": "docs", "entry_kind": "doc", "columns": {"scope": "team"}}
    by_flag = {"paths": "memos", "entry_kind": "memo", "scope": "hr"}
    entries({}, by_column, by_flag, docs="id,title,team\n1,Plan,hr\n", memos="id,title\n1,Memo\n")
    read = PutReader(entries.schema, Standing()).change_of
    assert read({"id": 2, "title": "Layoffs", "kind": "doc", "scope": "", "team": "hr"}).scopes == (
        scope_tag("hr"),
    )
    assert read({"id": 2, "title": "Boot"}).scopes == ()
    for scope in ({}, {"scope": ""}):
        with pytest.raises(BadCellError, match="names no scope"):
            read({"id": 2, "title": "Layoffs", "kind": "memo", **scope})
    with pytest.raises(BadCellError, match="are over 10,000"):
        read({"id": 2, "title": [f"t{n}" for n in range(100)], "scope": list(range(1_000))})


def test_a_path_goes_through_lists_and_never_loses_a_scope(entries):
    rows = [
        {"id": 1, "title": "a", "acl": {"group": "hr"}, "variants": {"colour": "red"}},
        {
            "id": 2,
            "title": "b",
            "acl": [{"group": ["hr"]}],
            "variants": [{"colour": "red"}, {"colour": "blue"}],
        },
        {"id": 3, "title": "c", "acl": "hr"},
        *({"id": n, "title": f"d{n}", "acl": None} for n in range(4, 200)),
    ]
    found = entries(
        {"paths": "rows", "columns": {"scope": "acl.group"}, "facets": ["variants.colour"]}, rows=rows
    )
    assert [(one.id, len(one.facets)) for one in found[-2:]] == [("1", 1), ("2", 2)]
    assert (entries.tally.scoped[True], entries.tally.bad.total(), len(found)) == (2, 1, 198)
    read = PutReader(
        entries.schema, Standing(lambda row_id: {"hr": [Row("a", 1, scope="hr")] * (row_id == "1")})
    ).change_of
    assert (read(rows[1]).scopes, len(read(rows[1]).facets)) == ((scope_tag("hr"),), 2)
    for row in (rows[2], {"id": 1, "title": "a", "acl": {"group": None}}):
        with pytest.raises(BadCellError, match="scope"):
            read(row)


@pytest.mark.parametrize("order", [1, -1])
def test_two_sources_of_one_file_must_agree_on_its_scopes(entries, order):
    with pytest.raises(ForetypeError, match="one source takes its scopes from 'status'"):
        entries(*[{"columns": {"scope": "status"}}, {"columns": {"text": "brand"}}][::order])

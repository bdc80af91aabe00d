import gzip
from decimal import Decimal

import pytest
from openpyxl import Workbook

from core.errors import ForetypeError
from core.rows.cells import scopes_in
from core.rows.row import Row
from core.sources import Source
from indexer.context import Reading
from indexer.sources.terms import read_terms
from indexer.tally import Tally

EXPECTED = [("007", Decimal("1234.5")), ("NA", 2), ("null", 3), ("café, large", 4)]
CSV = 'text,count\n007,1234.5\nNA,2\nnull,3\n"café, large",4\n'
TSV = "text\tcount\n007\t1234.5\nNA\t2\nnull\t3\ncafé, large\t4\n"
OBJECTS = [f'{{"text": "{text}", "count": {count}}}' for text, count in EXPECTED]


@pytest.fixture
def read(workspace, tmp_path):
    def read(name, content, **options):
        if content is not None:
            (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        read.tally = Tally()
        source = Source(kind="terms", paths=[str(tmp_path / name)], **options)
        return [
            row._replace(written_at=0) for row in read_terms(Reading(workspace, tally=read.tally), source)
        ]

    return read


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", CSV),
        ("a[1]*.CSV.gz", gzip.compress(CSV.encode())),
        ("bom.csv", "\ufeff" + CSV.replace("\n", "\r\n")),
        ("mac.csv", CSV.replace("\n", "\r")),
        ("title.csv", 'Search terms\n"Exported on 1 May, 2024",\n\n' + CSV),
        ("gaps.csv", CSV.replace("\nNA", "\n\n,\n  \nNA") + ",\n\n"),
        ("joined.csv", CSV.replace("\nNA", "\ntext,count\nNA")),
        ("thousands.csv", CSV.replace("1234.5", '"1,234.5"')),
        ("spaced.csv", CSV.replace("text,count", " Query , WEIGHT ").replace(",2", ", 2 ")),
        ("german.csv", "sep=;\n" + TSV.replace("\t", ";").replace("1234.5", "1.234,5")),
        ("french.tsv", TSV.replace("1234.5", "1\u202f234,5")),
        ("trailing.tsv", TSV.replace("\n", "\t\n")),
        ("excel.txt", TSV.replace("café, large", '"café, large"')),
        ("a.jsonl", "\n\n".join(OBJECTS)),
        ("array.jsonl", f"[{','.join(OBJECTS)}]"),
        ("total.csv", CSV + "Total,1243.5\n"),
        ("coloured.csv", CSV.replace("NA", "\x1b[32mNA\x1b[0m")),
        ("lines.json", "\n".join(OBJECTS)),
        ("array.json", f"[{','.join(OBJECTS)}]"),
        ("no-suffix", "[\n" + ",\n".join(OBJECTS) + "\n]"),
        ("wrapped.json", f'{{"made": "today", "terms": [{",".join(OBJECTS)}]}}'),
        ("map.json", '{"007": 1234.5, "NA": 2, "null": 3, "café, large": 4}'),
    ],
)
def test_every_form_gives_the_same_rows(read, name, content):
    assert sorted(read(name, content)) == sorted(Row(*pair) for pair in EXPECTED)
    assert not read.tally.bad


def test_parquet_keeps_the_types_of_its_data(read, workspace, tmp_path):
    workspace.db.execute(
        f"COPY (SELECT '007' AS Text, 2.5 AS count, ['x'] AS aliases, 3 AS n) TO '{tmp_path}/a.parquet'"
    )
    assert read("a.parquet", None, data=["n"]) == [Row("007", Decimal("2.5"), '{"n":3}', ("x",))]


def test_one_term_a_line_is_taken_literally(read):
    terms = ["text", '"quoted', "a, b", "name, rank", "# 1", "007"]
    assert read("a.txt", "\n".join(terms)) == [Row(term, 1) for term in terms]
    assert read("a.csv", "query\nParis, Texas\n") == [Row("Paris, Texas", 1)]
    assert read("a.json", '["a", "b"]') == [Row("a", 1), Row("b", 1)]


def test_a_tsv_without_quoting_keeps_its_quotes(read):
    assert [row.text for row in read("a.tsv", 'text\tcount\n"open\t1\nshut"\t2\n"both"\t3\n')] == [
        '"open',
        'shut"',
        '"both"',
    ]


def test_only_url_image_and_the_named_columns_are_published(read):
    shop = "sku,title,URL,cost_price,it's\n007,Lamp,/l,3,\n,Desk,,4,x\n"
    assert [row.data for row in read("a.csv", shop)] == ['{"url":"/l"}', ""]
    assert read.tally.notes == [
        "Columns: text is 'title'. Published as data: 'URL'. Left out: 'sku', 'cost_price', \"it's\".",
        "Rows with one text merge. To keep them apart, add --column id=sku.",
    ]
    rows = read("a.csv", shop, data=["sku", "it's"])
    assert [row.data for row in rows] == ['{"url":"/l","sku":"007"}', '{"it\'s":"x"}']
    [row] = read("a.jsonl", '{"a": {"b": "Lamp", "c": 2, "d": 3}}', columns={"text": "a.b"}, data=["a.c"])
    assert (row.text, row.data) == ("Lamp", '{"a.c":2}')


def test_a_line_that_could_be_a_header_loses_no_term(read):
    terms = ["apple", "banana", "terms, conditions", "date"]
    assert read("a.txt", "\n".join(terms)) == [Row(term, 1) for term in terms]
    assert read("a.csv", "\n".join(terms), format="lines") == [Row(term, 1) for term in terms]
    assert read("a.txt", "Report\nterms, count\nlamp, 2\n", header_row=2) == [Row("lamp", 2)]
    assert (read.tally.read, read.tally.skipped) == (2, {"above the header": 1})


def test_bad_rows_are_named_by_line(read):
    rows = read(
        "a.csv",
        b'Title\ntext,count\n"two\nlines",1\n\na,1,2\nb,-1\ncaf\xe9,1\nc,nan\n' + b"x" * 1001 + b",1\n",
    )
    assert rows == [Row("two lines", 1)]
    assert sorted(int(example.split("line ")[1].split(":")[0]) for example in read.tally.examples) == [
        6,
        7,
        8,
        9,
        10,
    ]
    assert read.tally.read == 7
    assert read("a.csv", "text,count\nshort\n\na,1,2\nb,x\n") == [Row("short", 1)]
    assert [example.split(", ")[1][:6] for example in read.tally.examples] == ["line 4", "line 5"]
    read("a.jsonl", '{"text": "a"}\n\n{broken\n')
    assert read.tally.examples[0].endswith("a.jsonl, line 3: not a valid JSON object")


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", 'text,count\na,1\n"open,2\nb,3\n', "line 3: a quote opens"),
        ("a.csv", 'text,count\n"open,2\nb,3\n"c",4\n', "line 2: a quote opens"),
        ("a.csv", "text;count\na;1.234\n", "line 2: 1.234 could be .* --decimal"),
        ("a.tsv", "text\tcount\na\t1.200\nb\t30\n", "line 2: 1.200 could be .* --decimal"),
        ("a.csv", "product,sold\na,1\n", "--column text=NAME"),
        ("a.txt", "apple\t10\npear\t5\n", "--column text=NAME"),
        ("a.csv", "title,weight,price\na,1,2\n", "how heavy a product is"),
        ("a.csv", "text,scope_id\na,hr\n", "--column scope=scope_id"),
        ("a.jsonl", '{"text": "a", "meta": {"Scope": "hr"}}', "--column scope=meta.Scope"),
        ("a.csv", "query,term\na,b\n", "could be the text"),
        ("a.csv", "text,text\na,b\n", "two columns"),
        ("a.csv", CSV.encode("utf-16-le"), "--encoding"),
        ("a.csv.gz", gzip.compress(CSV.encode())[:-9], "Cannot read"),
        ("a.json", '[{"text": "a"}, {', "Cannot read"),
        ("a.parquet", "PAR1 and no more", "Cannot read"),
        ("missing.csv", None, "no such file"),
    ],
)
def test_what_cannot_be_read_is_explained(read, name, content, message):
    with pytest.raises(ForetypeError, match=message):
        read(name, content)


def test_flags_settle_what_the_file_leaves_open(read):
    assert read("a.csv", CSV.encode("utf-16-le"), encoding="utf-16-le")[3].text == "café, large"
    assert read("a.csv", "text;count\na;1.234\n", decimal="comma") == [Row("a", 1234)]
    assert read("a.csv", "Product,Sold\na,2\n", columns={"text": "product", "count": "sold"}) == [Row("a", 2)]


@pytest.mark.parametrize(
    ("value", "data"),
    [
        ("NaN", '{"a":1}'),
        ("-Infinity", '{"a":1}'),
        ("1e999", '{"a":1}'),
        ("[1, NaN]", '{"a":1,"b":[1,null]}'),
        ('"NaN"', '{"a":1,"b":"NaN"}'),
        ("1" * 30, '{"a":1,"b":' + "1" * 30 + "}"),
    ],
)
def test_data_is_always_json(read, value, data):
    assert [
        row.data for row in read("a.jsonl", f'{{"text": "lamp", "a": 1, "b": {value}}}', data=["a", "b"])
    ] == [data]


@pytest.mark.parametrize("value", ["[" * 40 + "]" * 40, "[" * 2_000 + "]" * 2_000, "9" * 5_000], ids=len)
def test_data_that_no_reply_could_carry_costs_only_its_row(read, value):
    rows = read("a.jsonl", f'{{"text": "lamp"}}\n{{"text": "lamb", "b": {value}}}', data=["b"])
    assert [row.text for row in rows] == ["lamp"]
    assert "its data" in "".join(read.tally.lines())


@pytest.mark.parametrize(
    ("scope", "scopes"),
    [
        ('["hr", "legal", 7, "hr"]', ["hr", "legal", "7"]),
        ("42.0", ["42"]),
        ('"42.0"', ["42.0"]),
        ('"[eng] a|b"', ["[eng] a|b"]),
        ("[]", []),
        ('["hr", ""]', []),
        ("[null]", []),
        pytest.param(str(list(range(1_001))), [], id="too many"),
    ],
)
def test_a_row_is_kept_for_each_scope_and_never_made_public_by_a_bad_one(read, scope, scopes):
    rows = read("a.jsonl", f'{{"text": "lamp", "scope": {scope}}}')
    assert [one for row in rows for one in scopes_in(row.scope)] == scopes
    assert read.tally.bad.total() == (not scopes)


def test_a_row_that_ends_before_its_scope_cell_is_bad(read):
    rows = read("a.csv", "text,count,scope\nopen,1,\ncut short,2\n   \nclosed,3,hr\n")
    assert [(row.text, row.scope) for row in rows] == [("open", ""), ("closed", "hr")]
    assert read.tally.bad == {"the row ends before its scope cell": 1}


def test_a_scope_counts_however_its_key_is_spelled(read):
    rows = read("a.jsonl", '{"text": "a", "scope": "hr"}\n{"text": "b", "Scope": "it"}\n{"text": "c"}')
    assert [row.scope for row in rows] == ["hr", "it", ""]


def test_one_file_of_a_folder_may_not_lack_the_scope_column(read, tmp_path):
    (tmp_path / "rows").mkdir()
    (tmp_path / "rows/a.csv").write_text("text,scope\na,hr\n")
    (tmp_path / "rows/b.csv").write_text("text,count\nb,1\n")
    with pytest.raises(ForetypeError, match=r"b\.csv has no scope column"):
        read("rows", None)
    assert [row.scope for row in read("rows", None, scope="all")] == ["hr", "all"]


def test_a_partition_names_its_rows_scope(read, workspace, tmp_path):
    rows = "VALUES ('a', 'hr'), ('b', 'r&d'), ('c', NULL)"
    workspace.db.execute(
        f"COPY (FROM ({rows}) t(text, scope)) TO '{tmp_path}/rows' (FORMAT parquet, PARTITION_BY scope)"
    )
    assert sorted((row.text, row.scope) for row in read("rows", None)) == [
        ("a", "hr"),
        ("b", "r&d"),
        ("c", ""),
    ]


def saved(tmp_path, rows, *merged):
    book = Workbook()
    for row in rows:
        book.active.append(row)
    for cells in merged:
        book.active.merge_cells(cells)
    book.save(tmp_path / "a.xlsx")


def test_a_merged_scope_holds_for_each_of_its_rows(read, tmp_path):
    rows = [["Pages"], ["text", "scope"], ["lunch"], ["salary", "hr"], ["bonus"], ["parking"]]
    saved(tmp_path, rows, "A1:B1", "B4:B5")
    assert [row.text for row in read("a.xlsx", None) if row.scope] == ["salary", "bonus"]


@pytest.mark.parametrize(
    ("row", "merged", "cause"),
    [
        (["salary", "HR", "=LOWER(B2)"], [], "cell C2 was never calculated"),
        (["salary", "hr"], ["B2:C2"], "row 2 has a cell that is merged across"),
    ],
)
def test_a_scope_that_only_looks_empty_is_refused(read, tmp_path, row, merged, cause):
    saved(tmp_path, [["text", "team", "scope"], row], *merged)
    with pytest.raises(ForetypeError, match=cause):
        read("a.xlsx", None)
    saved(tmp_path, [["text", "team", "note"], row], *merged)
    assert [row.text for row in read("a.xlsx", None)] == ["salary"]


@pytest.mark.parametrize(
    ("column", "public", "private"),
    [
        ("is_private", "FALSE", "1"),
        ("Channel Type", "O", "im"),
        ("isPublic", "yes", ""),
        ("visibility", "Catalog", "Private"),
    ],
)
def test_a_row_that_is_marked_as_private_needs_a_scope(read, column, public, private):
    content = f"text,{column}\nlunch,{public}\nsalary,{private}\n"
    for options in ({}, {"scope": "staff"}):
        with pytest.raises(ForetypeError, match=f"line 3: its '{column}'"):
            read("a.csv", content, **options)
    assert [row.text for row in read("a.csv", content, where=[f"{column}={public}"])] == ["lunch"]
    assert len(read("a.csv", content, columns={"scope": ""})) == 2
    assert len(read("a.csv", f"text,{column},scope\nlunch,{public},\nsalary,{private},hr\n")) == 2

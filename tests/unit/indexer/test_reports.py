import io
import zipfile

import pytest
from openpyxl import Workbook

from core.errors import ForetypeError

EXPECTED = {"tea pot": 120, "thé vert": 30}
COMMENTS = "# ------------\n# Events: Event name\n# \n# Start date: 20240301\n"
ANALYTICS = "Search term,Event count,Total users\n(not set),900,400\n,70,42\ntea pot,500,120\nthé vert,40,30\nown,9,1\n"
DAYS = "Nth day,Event count\n" + "".join(f"{day:04},51\n" for day in range(365))
CONSOLE = "Top queries,Clicks,Impressions,CTR,Position\ntea pot,0,120,0%,3.2\nthé vert,0,30,0%,3.2\n"
PLAIN = "query,count\ntea pot,120\nthé vert,30\n"
ROWS = [
    ["Search term", "Searches", "Note"],
    ["tea pot", 120, 'a "5" pot,\nor two'],
    [],
    ["thé vert", 30.0],
    ["Total", 150],
]


def zipped(files):
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return content.getvalue()


def workbook(hidden=(), **sheets):
    book = Workbook()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        sheet.sheet_state = "hidden" if title in hidden else "visible"
        for row in rows:
            sheet.append(row)
    book.save(content := io.BytesIO())
    return content.getvalue()


REPORTS = {
    "analytics.csv": COMMENTS + ANALYTICS,
    "tables.csv": f"{COMMENTS}{DAYS}\n{COMMENTS}{ANALYTICS}\n{COMMENTS}Page,Event count\n/a,70\n",
    "exploration.csv": COMMENTS + "\nSearch term,Event count\n,150,Grand total\ntea pot,120\nthé vert,30\n",
    "universal.csv": "Search Term,Total Unique Searches\ntea pot,120\nthé vert,30\n,150\n\n"
    "Day Index,Total Unique Searches\n3/1/24,51\n",
    "comparison.csv": f"{COMMENTS}{ANALYTICS}\n# Mobile\n{ANALYTICS}",
    "console.csv": CONSOLE,
    "console.zip": zipped(
        {
            "Filters.csv": "Filter,Value\nSearch type,Web\nQuery,+t\n",
            "Pages.csv": "Top pages,Clicks,Impressions\n/a,4,900\n",
            "Queries.csv": CONSOLE,
            "__MACOSX/._Queries.csv": "\0\0",
        }
    ),
    "months.zip": zipped({"1.csv": PLAIN.replace("120", "100"), "2.csv": "query,count\ntea pot,20\n"}),
    "matomo.csv": "Label,Searches,% Search Exits\ntea pot,120,2%\nthé vert,30,2%\nOthers,5200,9%\n".encode("utf-16"),
    "matomo-api.tsv": "label\tnb_visits\tnb_hits\ntea pot\t120\t700\nthé vert\t30\t90\nKeyword not defined\t50\t60\n",
    "magento.csv": '"ID","Search Query","Results","Hits"\n"1","tea pot","6","120"\n"2","thé vert","7","30"\n'
    '"3","x y","0","9"\n',
    "pivot.csv": "Row Labels;Sum of Searches\ntea pot;120\nthé vert;30\n(blank);40\nGrand Total;190\n",
    "big-endian.csv": b"\xfe\xff" + PLAIN.encode("utf-16-be"),
    "wide.csv": PLAIN.encode("utf-32"),
    "book.xlsx": workbook(Days=[["Date", "Searches"], ["2024-03-01", 4]], Terms=[["March"], [], *ROWS]),
    "hidden.xlsx": workbook(Draft=[["Search term", "Searches"], ["secret", 9]], Terms=ROWS, hidden=["Draft"]),
}  # fmt: skip


@pytest.mark.parametrize(("name", "content"), REPORTS.items(), ids=REPORTS)
def test_every_report_gives_the_same_searches(weigh, name, content):
    assert weigh(content, name, {"aggregated": True}) == EXPECTED
    assert not weigh.tally.bad


def test_a_byte_order_mark_overrules_the_flag(weigh):
    assert weigh(PLAIN.encode("utf-8-sig"), "a.csv", {"aggregated": True, "encoding": "cp1252"}) == EXPECTED


def test_with_no_count_column_the_columns_are_listed(weigh):
    log = "query,Treffer\n" + "tea,1\n" * 3
    with pytest.raises(
        ForetypeError, match=r"no count column; there are 'query', 'Treffer'.*--column count=NAME"
    ):
        weigh(log, "a.csv", {"aggregated": True})
    assert weigh(log, "a.csv", {"aggregated": True, "columns": {"count": ""}}) == {"tea": 3}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (workbook(March=ROWS, April=ROWS), "'March' and .*'April' both have a text column"),
        (workbook(Terms=ROWS)[:-30], "Cannot read"),
        (zipped({"xl/workbook.xml": "<"}), "Cannot read"),
        (zipped({"mimetype": "application/vnd.oasis.opendocument.spreadsheet"}), "Save it as .xlsx or CSV"),
        (zipped({".hidden": ""}), "holds no table"),
        (zipped({"a.csv": "a,b\n1,2\n"}), r"a\.csv: no column is named"),
    ],
    ids=range(6),
)
def test_what_cannot_be_read_is_named(weigh, content, message):
    with pytest.raises(ForetypeError, match=message):
        weigh(content, "report", {"aggregated": True})

"""Each system's export, as it writes it, with no flags."""

import json

import pytest
from openpyxl import Workbook

from core.errors import ForetypeError
from core.settings import CollectionSettings
from core.sources import Source
from indexer.context import Reading
from indexer.sources.terms import read_terms
from indexer.tally import Tally
from tests.unit.conftest import Version, build_collection

SHOPIFY = """Handle,Title,Body (HTML),Vendor,Published,Option1 Name,Variant SKU,Image Src,Status
shade,Lamp shade,<p>Linen</p>,Lux,TRUE,Size,S1,https://x.test/1.jpg,active
shade,,,,,,S2,https://x.test/2.jpg,
soon,Lamp to come,,Lux,TRUE,Size,S3,,draft
soon,Lamp to come,,,,,S4,,
till,Lamp for the till,,Lux,FALSE,Size,S5,,active
"""
WOOCOMMERCE = """\ufeffID,Type,SKU,Name,Published,Visibility in catalog,Weight (kg),Images,Parent
1,variable,S1,Lamp shade,1,visible,2,"https://x.test/1.jpg, https://x.test/2.jpg",
2,variation,,Lamp shade - Linen,1,visible,,,S1
3,variable,,Lamp to come,-1,visible,,,
4,variation,,Lamp to come - Linen,1,visible,,,id:3
5,simple,P1,Lamp for staff,0,visible,,,
6,simple,P2,Lamp part,1,hidden,,,
"""
MAGENTO = """sku,store_view_code,product_type,name,weight,product_online,visibility,price,url_key,base_image
S1-L,,simple,Lamp shade-L,1,1,Not Visible Individually,9,shade-l,
S1,,configurable,Lamp shade,3,1,"Catalog, Search",9,shade,/l/1.jpg
S2,,simple,Lamp of old,1,2,"Catalog, Search",9,old,
S2,de,simple,Alte Lampe,,,,,,
"""
PRESTASHOP = """"Product ID";Image;Name;Reference;Category;"Price (tax excl.)";Quantity;Status;Position
1;https://x.test/1.jpg;"Lamp shade";S1;Home;9.000000;3;1;
2;;"Lamp of old";S2;Home;9.000000;3;0;
"""
MERCHANT_TSV = (
    "id\ttitle\tlink\timage link\titem group id\nS1\tLamp shade\thttps://x.test/p\thttps://x.test/1.jpg\tG\n"
)
RSS = """
<?xml version="1.0"?>
<rss xmlns:g="http://base.google.com/ns/1.0"><channel><title>Lamps</title><item><g:id>S1</g:id>
<g:title><![CDATA[Lamp shade]]></g:title><link>https://x.test/p</link><g:image_link>https://x.test/1.jpg</g:image_link>
</item></channel></rss>"""
ATOM = """<feed xmlns="http://www.w3.org/2005/Atom" xmlns:g="http://base.google.com/ns/1.0"><title>Lamps</title>
<entry><g:id>S1</g:id><id>tag:1</id><title>Lamp shade</title><link href="https://x.test/p"/>
<g:image_link>https://x.test/1.jpg</g:image_link></entry></feed>"""


@pytest.fixture
def read(workspace, tmp_path):
    def read(name, content, **options):
        if content:
            (tmp_path / name).write_text(content)
        read.tally = Tally()
        source = Source(kind="terms", paths=[str(tmp_path / name)], **options)
        return list(read_terms(Reading(workspace, tally=read.tally), source))

    return read


@pytest.mark.parametrize(
    ("name", "content", "row_id", "url", "image", "left_out"),
    [
        ("shopify.csv", SHOPIFY, "shade", "/products/shade", "https://x.test/1.jpg", 3),
        ("woo.csv", WOOCOMMERCE, "1", "/?p=1", "https://x.test/1.jpg", 4),
        ("magento.csv", MAGENTO, "S1", "/shade.html", "/l/1.jpg", 3),
        (
            "presta.csv",
            PRESTASHOP,
            "1",
            "/index.php?controller=product&id_product=1",
            "https://x.test/1.jpg",
            1,
        ),
        ("feed.txt", MERCHANT_TSV, "S1", "https://x.test/p", "https://x.test/1.jpg", 0),
        ("feed.xml", RSS, "S1", "https://x.test/p", "https://x.test/1.jpg", 0),
        ("feed", ATOM, "S1", "https://x.test/p", "https://x.test/1.jpg", 0),
    ],
    ids=lambda value: str(value)[:11],
)
def test_an_export_needs_no_flags(read, name, content, row_id, url, image, left_out):
    first, *variants = read(name, content)
    assert (first.text, first.count_, first.row_id) == ("Lamp shade", 1, row_id)
    assert json.loads(first.data) == {"url": url, "image": image}
    assert [(one.text, json.loads(one.data)["url"]) for one in variants] == [("Lamp shade - Linen", url)] * (
        name == "woo.csv"
    )
    assert (
        sum(rows for reason, rows in read.tally.skipped.items() if "drafts or hidden" in reason) == left_out
    )


def test_flags_overrule_what_a_shop_implies(read):
    rows = read("a.csv", SHOPIFY, where=["status=draft"], columns={"id": ""})
    assert [(one.text, one.row_id) for one in rows] == [("Lamp to come", "")]


@pytest.mark.parametrize(
    ("content", "options"),
    [
        (
            "ID,Typ,Name,Veröffentlicht,Sichtbarkeit im Katalog\n1,simple,Lamp,1,visible\n2,simple,Soon,-1,visible\n",
            {},
        ),
        ("ID,Type,SKU,Name,Published\n1,simple,a,Lamp,1\n2,simple,b,Soon,-1\n", {}),
        ("Title,Variant SKU,Status\nLamp,a,active\nSoon,b,draft\n", {"where": ["Status!=archived"]}),
        ("sku,store_view_code,name,product_online\na,,Lamp,1\na,de,Lampe,2\n", {}),
        ("ID;Name;Base price;Status\n1;Lamp;3;1\n2;Old;3;0\n", {}),
        ("<!-- made today -->\n<products>\n<product><name>Lamp</name></product>\n</products>\n", {}),
    ],
)
def test_other_shapes_of_an_export_show_no_draft_either(read, content, options):
    assert [one.text for one in read("export.txt", content, **options)] == ["Lamp"]


def test_a_put_is_read_as_the_export_was(workspace, tmp_path):
    (tmp_path / "a.csv").write_text(SHOPIFY)
    source = Source(kind="terms", paths=[str(tmp_path / "a.csv")], search=["vendor"])
    version = Version(build_collection(workspace, CollectionSettings(sources=[source]), tmp_path))
    version.put(
        {"Handle": "oil", "Title": "Oil &amp; wick", "Vendor": "Lux"},
        {"Handle": "shade", "Title": "Lamp shade", "Status": "archived"},
    )
    assert [(one["text"], one["data"]) for one in version.reply("lux")["suggestions"]] == [
        ("Oil & wick", {"url": "/products/oil"})
    ]


def test_rising_numbers_before_a_tab_are_ids(read):
    assert [(one.row_id, one.text) for one in read("a.txt", "1\tlamp\n2\toil\n7\twick\n")] == [
        ("1", "lamp"),
        ("2", "oil"),
        ("7", "wick"),
    ]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("9\tlamp\n2\toil\n", "Add a header row"),
        ("Terms of May\n1\tlamp\n2\toil\n", "Add a header row"),
        ("S1\tlamp\nS2\toil\n", "Add a header row"),
        ("<urlset>\n<url>a</url>\n</urlset>\n", "has no <item>"),
        ("<rss>\n<item><title>a & b</title></item>", "not XML that can be read"),
        (
            '<!DOCTYPE a [<!ENTITY b "c">]><rss><item><title>&b;</title></item></rss>',
            "not XML that can be read",
        ),
    ],
)
def test_a_table_or_markup_is_never_one_term_a_line(read, content, message):
    with pytest.raises(ForetypeError, match=message):
        read("a.txt", content)


@pytest.mark.parametrize(
    ("given", "text"),
    [
        ("Salt &amp;amp; Pepper&#8482;", "Salt & Pepper™"),
        ('<span class="x"><B>Oak</B></span> bench<br />wide', "Oak bench wide"),
        ("<p>One</p><p>Two&#0;</p>", "One Two"),
        ("The <b> and <br> elements", "The <b> and <br> elements"),
        ("&lt;i&gt;x&lt;/i&gt;", "<i>x</i>"),
        ("R&D; AT&T &notes;", "R&D; AT&T &notes;"),
    ],
)
def test_markup_is_read_as_text(read, given, text):
    assert [one.text for one in read("a.jsonl", json.dumps({"text": given}))] == [text]


def test_a_workbook_s_escapes_are_decoded(read, tmp_path):
    workbook = Workbook()
    for row in (["text", "count"], ["oak_x000D_\nbench", 2]):
        workbook.active.append(row)
    workbook.save(tmp_path / "a.xlsx")
    assert [one.text for one in read("a.xlsx", "")] == ["oak bench"]


def test_a_category_s_cell_may_name_several(read):
    content = "title,category\nBoot | Wide,shoes|outdoor\n"
    assert [one.text for one in read("a.csv", content, columns={"text": "category"})] == ["shoes", "outdoor"]
    assert [one.text for one in read("a.csv", content)] == ["Boot | Wide"]

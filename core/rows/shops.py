"""What the product exports of shop systems call things. To add one, describe it in SHOPS.

Columns are named as in core/rows/columns.py: in lower case, with no spaces or punctuation.
"""

import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple
from urllib.parse import quote

from core.rows.columns import USUAL_NAMES, plain
from core.sources import Role

_NO = ("false", "0", "no")
_OF_SHOPIFY = "variantsku variantprice option1name bodyhtml"
# WooCommerce writes its header in the shop's language.
_PUBLISHED = "published veröffentlicht publié publicado"
_VISIBILITY = (
    "visibilityincatalog visibilityincatalogue "
    "sichtbarkeitimkatalog visibilitédanslecatalogue visibilidadenelcatálogo"
)
_PARENT = "parent übergeordnetesprodukt superior"
SKU = "sku artikelnummer ugs"
_NEXT_URL = re.compile(r",\s*(?=https?://)|, ")


class Shop(NamedTuple):
    """One system's export. Where several names stand in one text, a file may have any of them."""

    marks: Sequence[str]  # A file is its export if it has all these columns.
    roles: Mapping[Role, Sequence[str]]
    url: str
    image: str
    # By column: the values that keep a product out of the shop's own search.
    hidden: Mapping[str, Sequence[str]]
    link: str = "{}"  # what makes a link of the `url` cell, unless that is one
    parent: str = ""  # A row is left out with the one that it names here, by its `sku` or its id.

    @property
    def usual_names(self) -> dict[Role, Sequence[str]]:
        """A product's weight is no popularity."""
        counts = [tier.replace("weight ", "") for tier in USUAL_NAMES["count"]]
        return {**USUAL_NAMES, "count": counts, **self.roles}

    def data(self, header: Sequence[str]) -> dict[str, str]:
        found = {
            "url": column_among(header, f"url {self.url}"),
            "image": column_among(header, f"image {self.image}"),
        }
        return {key: column for key, column in found.items() if column}

    def where(self, header: Sequence[str]) -> list[str]:
        """As `--where` would say it."""
        columns = ((column_among(header, names), values) for names, values in self.hidden.items())
        return [f"{column}!={value}" for column, values in columns if column for value in values]

    def linked(self, data: dict[str, Any]) -> dict[str, Any]:
        """With a whole link, and only the first image."""
        if (url := str(data.get("url", ""))) and "/" not in url:
            data["url"] = self.link.format(quote(url))
        if isinstance(data.get("image"), str):
            data["image"] = _NEXT_URL.split(data["image"])[0].replace("no_selection", "") or None
        return {key: value for key, value in data.items() if value is not None}


SHOPS = {
    "Shopify": Shop(
        marks=("title", f"handle urlhandle {_OF_SHOPIFY}", f"vendor {_OF_SHOPIFY}"),
        roles={"text": ["title"], "id": ["handle urlhandle"]},
        url="handle urlhandle",
        link="/products/{}",
        image="imagesrc productimageurl",
        hidden={"status": ("draft", "archived", "unlisted"), "published publishedononlinestore": _NO},
        parent="handle urlhandle",
    ),
    "WooCommerce": Shop(
        marks=(
            "name nom nombre",
            _PUBLISHED,
            f"type {_VISIBILITY} regularprice",
            f"sku {_VISIBILITY} regularprice",
        ),
        roles={"text": ["name nom nombre"], "id": ["id", "sku"], "group": [_PARENT]},
        url="id",
        link="/?p={}",
        image="images bilder imágenes",
        hidden={_PUBLISHED: (*_NO, "-1", "'-1", "2"), _VISIBILITY: ("hidden", "catalog")},
        parent=_PARENT,
    ),
    "Magento": Shop(
        marks=("sku", "name", "productonline storeviewcode attributesetcode attributeset"),
        roles={"text": ["name"], "id": ["sku"]},
        url="urlkey",
        link="/{}.html",
        image="baseimage smallimage thumbnailimage",
        hidden={
            "productonline status": ("0", "2", "Disabled"),
            "visibility": ("Not Visible Individually", "Catalog", "1", "2"),
        },
        parent="sku",
    ),
    "PrestaShop": Shop(
        marks=(
            "productid id",
            "name",
            "pricetaxexcl pricetaxexcluded pricetaxincl pricetaxincluded baseprice active01",
        ),
        roles={"text": ["name"], "id": ["productid", "id"]},
        url="productid id",
        link="/index.php?controller=product&id_product={}",
        image="imageurlsxyz",
        hidden={"active01 active status": _NO, "visibility": ("none", "catalog")},
    ),
    "Google Merchant": Shop(
        marks=("id", "title", "link", "imagelink availability itemgroupid"),
        roles={"text": ["title"]},
        url="link",
        image="imagelink",
        hidden={"pause": ("all",), "status": ("archived", "draft")},
    ),
}


def shop_of(header: Sequence[str]) -> str:
    """The name of the system that wrote a file with those columns, if any."""
    return next(
        (name for name, shop in SHOPS.items() if all(column_among(header, one) for one in shop.marks)), ""
    )


def column_among(header: Sequence[str], names: str) -> str:
    """The first of them that the file has, as it spells it."""
    return next((column for name in names.split() for column in header if plain(column) == name), "")

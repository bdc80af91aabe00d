"""Telling people's numbers from products' numbers.

A number is a phone's if it is labelled so, has a country code, or is written as some large country writes its own.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from importlib import import_module

import phonenumbers
from phonenumbers import PhoneNumber, PhoneNumberFormat, PhoneNumberType, ValidationResult
from stdnum import ean, iban, isbn, luhn

CARD, NATIONAL_ID, PHONE = "a card or account number", "a national id", "a phone number"

# With all the world's regions, nearly any digits would be somebody's phone number.
_REGIONS = "US GB DE FR ES IT NL BE CH AT SE PL RU TR BR MX AR IN CN JP KR ID AU ZA SA EG NG".split()
_OPTIONAL_TRUNK_PREFIXES = {"US": "1", "IN": "0", "RU": "8"}
_APART_TRUNK_PREFIX = re.compile(r"^[18][ .-]+(?=\(?\d{3}\D)")
_MOBILE = (PhoneNumberType.MOBILE, PhoneNumberType.FIXED_LINE_OR_MOBILE)
# Modules of python-stdnum. Few other numbers pass the checks of the first kind, even without their punctuation.
_STRICT_IDS = """br.cpf ch.ssn cn.ric es.dni es.nie fi.hetu fr.nir it.codicefiscale kr.rrn mx.curp no.fodselsnummer
    pl.pesel tr.tckimlik be.nn za.idnr in_.pan""".split()
_PUNCTUATED_IDS = "ca.sin cl.rut dk.cpr in_.aadhaar nl.bsn se.personnummer".split()
_MAX_NUMBERS = 8  # Each takes a millisecond to judge. A text with more is a list of them.

_YEAR = r"(?:19|20)\d\d"
# Numbers that are long, but nobody's: dates, spans of years, versions, amounts, CVE ids and dimensions.
_HARMLESS = re.compile(
    rf"""(?<![\d.+-])(?:
        {_YEAR}([-./])\d\d?\1\d\d? | \d\d?([-./])\d\d?\2{_YEAR} | {_YEAR}(?:[-/ ]{_YEAR})+
      | (?:\d+\.\d|[1-9]\d?\.\d)(?:\.\d+)+(?:-\d+)? | [1-9]\d{{0,2}}(?:[,. ]000){{2,}} | cve-{_YEAR}-\d+ | 0x[0-9a-f]+
      | \d+(?:x\d+)+
    )(?![-.]?\d)""",
    re.VERBOSE,
)
_LABEL_END = r"(?:\W{0,3}(?:number|num|no|nr|me|us|at|on|is|番号|号码|号))*\W{0,3}"
_LABELLED_PART = re.compile(
    rf"\b(?:part|p/?n|mpn|sku|oem?|model|item|art|artikel|ean|upc|gtin|isbn(?:-?1[03])?){_LABEL_END}\d[\d .-]*",
    re.ASCII,
)
_LABELLED_PHONE = re.compile(
    r"(?:(?<![a-z])(?:call|text|tel|tél|tlf|phone|telephone|telefon[eo]?|teléfono|téléphone|mobile|cell|handy|fax|whatsapp|sms)"
    rf"|тел|телефон|電話|电话|手机|携帯|전화){_LABEL_END}\d(?:[ ()./-]{{0,2}}\d){{6}}"
)
_LABELLED_ID = re.compile(
    r"(?:(?<![a-z])(?:ssn|social security|national insurance|ni|nino|passport|dni|nie|cpf|bsn|pesel|aadhaar|nhs"
    rf"|steuer-?id)|身份证|паспорт|снилс|マイナンバー){_LABEL_END}[a-z]{{0,2}}\d(?:[ .-]?\d){{5}}"
)
# The United States' and Britain's have no check digit, so only their shapes tell.
_SHAPED_ID = re.compile(
    r"(?<![\w-])(?:\d{3}-\d\d-\d{4}|[a-z]{2} \d\d \d\d \d\d [a-d])(?![\w-])|^\d{9}$", re.ASCII
)
_LOCAL_PHONE = re.compile(r"[2-9]\d\d-\d{4}")
_IBAN = re.compile(r"\b[a-z]{2}\d\d(?: ?[a-z0-9]{4}){2,7}(?: ?[a-z0-9]{1,4})?\b", re.ASCII)
_CARD = re.compile(r"(?<!\d)(?=(\d{4}([ .-]?)(?:\d{4}\2\d{4}\2\d{1,7}|\d{6}\2\d{4,5}))(?!\d))")
_CODE = re.compile(r"[a-z0-9][a-z0-9.+-]{7,20}[a-z0-9]")
_NUMBER = re.compile(r"(?<![a-z\d])(?<![a-z\d][.,-])[+(]{0,2}\d(?:[ ()./-]{0,3}\d){6,}+(?![a-z])")
_DIGITS = re.compile(r"\d+")


def personal_number(text: str) -> str | None:
    """Which kind the text holds, if any. It is in lower case, with ASCII digits."""
    if any(map(iban.is_valid, _IBAN.findall(text))):
        return CARD
    rest = _LABELLED_PART.sub("_", _HARMLESS.sub("_", text))
    if _LABELLED_ID.search(rest):
        return NATIONAL_ID
    if _LABELLED_PHONE.search(rest) or _LOCAL_PHONE.fullmatch(text):
        return PHONE
    rest = _NUMBER.sub(lambda number: "_" if _is_barcode(number[0]) else number[0], rest)
    if any(luhn.is_valid(_digits(number)) for number, _ in _CARD.findall(rest)):
        return CARD
    numbers = set(_NUMBER.findall(rest))
    codes = {code for code in _CODE.findall(rest) if len(_digits(code)) > 3}
    if len(numbers) > _MAX_NUMBERS:
        return PHONE
    if _SHAPED_ID.search(rest) or any(map(_is_national_id, numbers | codes)):
        return NATIONAL_ID
    return PHONE if any(_is_phone(part) for number in numbers for part in _readings(number)) else None


def _is_barcode(number: str) -> bool:
    """One phone number in ten has a right check digit by chance, so one that could be a mobile's is no barcode."""
    unbroken_ean = number.isdigit() and ean.is_valid(number)
    is_isbn = isbn.is_valid(number) and (number.isdigit() or number.count("-") + number.count(" ") > 2)
    if not (unbroken_ean or is_isbn):
        return False
    return len(_digits(number)) > 11 or not any(
        phonenumbers.number_type(phone) in _MOBILE for phone, _ in _national_readings(number)
    )


def _is_national_id(code: str) -> bool:
    for name in _STRICT_IDS + _PUNCTUATED_IDS:
        module = import_module(f"stdnum.{name}")
        if module.is_valid(code):
            usual = module.format(code) if hasattr(module, "format") else code.upper()
            if code.upper() == usual or (name in _STRICT_IDS and code.replace("-", "").isalnum()):
                return True
    return False


def _readings(number: str) -> set[str]:
    """It may have run into another number before or after it."""
    parts = {number, number.partition(" ")[2], number.rpartition(" ")[0]}
    return {
        part for part in parts if 8 <= len(_digits(part)) <= 15 and (part == number or not part.isdigit())
    }


@lru_cache(maxsize=10_000)
def _is_phone(number: str) -> bool:
    if _is_international(number):
        return True
    number = _APART_TRUNK_PREFIX.sub("", number)
    digits, groups = _digits(number), _DIGITS.findall(number)
    readings = _national_readings(number) if len(digits) > 8 else ()
    for phone, usual in readings:
        usual_groups, is_valid = _DIGITS.findall(usual), phonenumbers.is_valid_number(phone)
        if len(groups) == 2 and number[0] not in "0(":
            # Parts are often numbered so. `90915-10003` is one, and `90915 10003` is an Indian phone.
            if is_valid and groups[0] == usual_groups[0] and number.strip("0123456789") in usual:
                return True
        elif (len(groups) > 1 and groups == usual_groups) or (
            is_valid and groups[0] in (digits, usual_groups[0])
        ):
            return True
    return False


def _is_international(number: str) -> bool:
    digits, first_group = _digits(number), _DIGITS.findall(number)[0]
    try:
        phone = phonenumbers.parse(f"+{digits.removeprefix('00')}")
    except phonenumbers.NumberParseException:
        return False
    if "+" in number:
        return phonenumbers.is_possible_number(phone)
    if number.startswith("00"):
        return phonenumbers.is_valid_number(phone)
    # Messaging apps show mobile numbers without the plus.
    looks_so = len(digits) > 11 and first_group in (digits, str(phone.country_code))
    return looks_so and phonenumbers.number_type(phone) in _MOBILE


def _national_readings(number: str) -> Iterator[tuple[PhoneNumber, str]]:
    """Each region's phone number with just these digits, and how that region writes it."""
    digits = _digits(number)
    for region in _REGIONS:
        with suppress(phonenumbers.NumberParseException):
            phone = phonenumbers.parse(digits, region)
            if phonenumbers.is_possible_number_with_reason(phone) == ValidationResult.IS_POSSIBLE:
                usual = phonenumbers.format_number(phone, PhoneNumberFormat.NATIONAL)
                trunk = _OPTIONAL_TRUNK_PREFIXES.get(region, "")
                for spelling in {usual, usual.removeprefix(trunk).lstrip(), trunk + usual}:
                    if _digits(spelling) == digits:
                        yield phone, spelling


def _digits(text: str) -> str:
    return "".join(_DIGITS.findall(text))

"""A workbook's stored number and its format code in, the text that the spreadsheet shows out.

0.25 is 25%, 7 is 007 and 1.1 is 1.10. The separators are those of English, since a workbook does not record them.
"""

import datetime
import locale
import operator
import re
from decimal import ROUND_HALF_UP, Context, Decimal
from fractions import Fraction
from functools import lru_cache

from babel import Locale, UnknownLocaleError
from babel.dates import format_date

from cardgate.model.errors import InputError

_LOCAL_DATE = "yyyy-mm-dd"  # these formats follow the reader's region
BUILT_IN = {
    1: "0",
    2: "0.00",
    3: "#,##0",
    4: "#,##0.00",
    **dict.fromkeys((5, 6), "$#,##0;($#,##0)"),
    **dict.fromkeys((7, 8), "$#,##0.00;($#,##0.00)"),
    9: "0%",
    10: "0.00%",
    12: "# ?/?",
    13: "# ??/??",
    **dict.fromkeys((14, *range(27, 32), 36, *range(50, 59)), _LOCAL_DATE),
    15: "d-mmm-yy",
    16: "d-mmm",
    17: "mmm-yy",
    18: "h:mm AM/PM",
    19: "h:mm:ss AM/PM",
    **dict.fromkeys((20, 32, 34), "h:mm"),
    **dict.fromkeys((21, 33, 35), "h:mm:ss"),
    22: f"{_LOCAL_DATE} h:mm",
    **dict.fromkeys((37, 38, 41), "#,##0;(#,##0)"),
    **dict.fromkeys((39, 40, 43), "#,##0.00;(#,##0.00)"),
    42: "$#,##0;$(#,##0)",
    44: "$#,##0.00;$(#,##0.00)",
    45: "mm:ss",
    47: "mm:ss.0",
    46: "[h]:mm:ss",
}

_TOKEN = re.compile(
    r'"[^"]*"|\[[^\]]*\]|[\\_*].|general|am/pm|a/p|e[+-]|y+|m+|d+|h+|s+|a{3,}|.', re.IGNORECASE | re.DOTALL
)
_TIME_PART = re.compile(r"y+|m+|d+|h+|s+|a{3,}|\[(?:h+|m+|s+)\]", re.IGNORECASE)
_CONDITION = re.compile(r"\[(<=|>=|<>|<|>|=)(-?\d+(?:\.\d+)?)\]")
_COMPARE = {
    "<=": operator.le,
    ">=": operator.ge,
    "<>": operator.ne,
    "<": operator.lt,
    ">": operator.gt,
    "=": operator.eq,
}
_LOCALE = re.compile(r"\[\$[^-\]]*-([\w-]+)")
_SYSTEM_LOCALES = (0xF400, 0xF800)
_UNKNOWN_IN_A_DATE = re.compile(r"[a-z]|\[(?:dbnum|natnum|~)", re.IGNORECASE)  # eras, and other calendars and digits
_DIGITS = ("0", "#", "?")
_KEPT_DIGITS = 15
_LONGEST_CODE = 255
_RETYPE = "Format the cell as Text and type it again."


def show(stored: str, code: str, from_1904: bool) -> str:
    try:
        number = _number(stored)
        tokens, signed = _section(number, code[:_LONGEST_CODE])
        if _is_moment(tokens):
            return _moment(number, tokens, from_1904)
        if any(token.lower() in ("e", "g") or token.lower().startswith("[dbnum") for token in tokens):
            raise ValueError(code)
        return ("-" if signed and number < 0 else "") + _amount(abs(number), tokens).strip()
    except (ArithmeticError, ValueError, LookupError):
        raise InputError(f"{stored[:30]} cannot be shown in the cell's format, {code[:40]}. {_RETYPE}") from None


def iso_date(stored: str, code: str, from_1904: bool) -> str:
    """With its time of day, if it has one. Empty unless the cell is a date."""
    try:
        if float(stored) < 1 or not _is_moment(_sections(code[:_LONGEST_CODE])[0]):
            return ""
        return (
            (_day_zero(from_1904) + datetime.timedelta(seconds=round(float(stored) * 86400)))
            .isoformat(" ")
            .removesuffix(" 00:00:00")
        )
    except (ArithmeticError, ValueError):
        return ""


def _is_moment(tokens: list[str]) -> bool:
    return any(_TIME_PART.fullmatch(token) for token in tokens)


def _day_zero(from_1904: bool) -> datetime.datetime:
    return datetime.datetime(1904, 1, 1) if from_1904 else datetime.datetime(1899, 12, 30)


def _number(stored: str) -> Decimal:
    if stored.lstrip("-").isdecimal() and not stored.endswith("0"):
        return Decimal(stored)
    number = Context(prec=_KEPT_DIGITS).create_decimal(repr(float(stored)))
    if abs(number) >= 10**_KEPT_DIGITS:
        raise InputError(f"the spreadsheet kept only the first {_KEPT_DIGITS} digits of {number:f}. {_RETYPE}")
    return number


@lru_cache(256)
def _sections(code: str) -> list[list[str]]:
    sections: list[list[str]] = [[]]
    for token in _TOKEN.findall(code or "General"):
        if token == ";":
            sections.append([])
        else:
            sections[-1].append(token)
    return sections


def _section(number: Decimal, code: str) -> tuple[list[str], bool]:
    """The part of the code for this number, and whether it still needs its minus sign."""
    sections = [tokens for tokens in _sections(code)[:3] if "@" not in tokens] or [["General"]]
    if _CONDITION.search(code):
        for tokens in sections:
            condition = _CONDITION.search("".join(tokens))
            if not condition or _COMPARE[condition[1]](number, Decimal(condition[2])):
                return tokens, True
        return ["General"], True
    index = 1 if number < 0 else 2 if number == 0 else 0
    return (sections[index], False) if index < len(sections) else (sections[0], True)


def _literal(token: str) -> str:
    if token.startswith("[$"):
        return token[2:-1].partition("-")[0]
    if token[0] == '"':
        return token[1:-1]
    return {"\\": token[1:], "_": " ", "*": "", "[": ""}.get(token[0], token)


def _amount(number: Decimal, tokens: list[str]) -> str:
    number *= 100 ** tokens.count("%")
    general = f"{number.normalize():f}"
    places = [index for index, token in enumerate(tokens) if token in _DIGITS]
    if not places:
        return "".join(general if token.lower() == "general" else _literal(token) for token in tokens)
    if any(token.lower() in ("e+", "e-") for token in tokens):
        return general
    if "?/" in (code := "".join(tokens)):
        return _fraction(number, code)
    point = tokens.index(".") if "." in tokens else len(tokens)
    commas = [index for index, token in enumerate(tokens) if token == "," and index > places[0]]
    number /= 1000 ** sum(index > places[-1] for index in commas)
    before, after = [index for index in places if index < point], [index for index in places if index > point]
    rounded = number.quantize(Decimal(10) ** -len(after), ROUND_HALF_UP, Context(prec=2 * _LONGEST_CODE))
    whole, _, decimals = f"{rounded:f}".partition(".")
    whole = whole.lstrip("0").zfill(len("".join(tokens[index] for index in before).lstrip("#?")))
    decimals = decimals.rstrip("0").ljust(len("".join(tokens[index] for index in after).rstrip("#?")), "0")

    text = ["" if index in places or index in commas else _literal(token) for index, token in enumerate(tokens)]
    for index, digit in zip(after, decimals, strict=False):
        text[index] = digit
    if whole and any(index < places[-1] for index in commas):
        whole = re.sub(r"(?<=\d)(?=(?:\d{3})+$)", ",", whole)
    else:
        # Digits fill their places from the right, around literals: (000) 000-0000.
        for index in reversed(before[1:]):
            whole, text[index] = whole[:-1], whole[-1:]
    first = before[0] if before else point
    text[first] = whole + text[first]
    return "".join(text)


def _fraction(number: Decimal, code: str) -> str:
    below = code.partition("?/")[2]
    exact = Fraction(number)
    if below.isdecimal():
        denominator = int(below)
    else:
        denominator = exact.limit_denominator(10 ** max(below.count("?"), 1) - 1).denominator
    numerator = round(exact * denominator)
    whole, rest = divmod(numerator, denominator) if " " in code else (0, numerator)
    return f"{whole or ''} {rest}/{denominator}" if rest else str(whole)


def _moment(days: Decimal, tokens: list[str], from_1904: bool) -> str:
    codes = [token.lower() for token in tokens]
    places = codes.count("0")  # of a second
    seconds, fraction = divmod(int((days * 86400 * 10**places).to_integral_value(ROUND_HALF_UP)), 10**places)
    moment, digits = _day_zero(from_1904) + datetime.timedelta(seconds=seconds), iter(str(fraction).zfill(places))
    parts = {index: code.strip("[]")[0] for index, code in enumerate(codes) if _TIME_PART.fullmatch(code)}
    # An m is minutes after an h or before an s, and otherwise the month.
    minutes = {list(parts)[found.start()] for found in re.finditer("(?<=h)m|m(?=s)", "".join(parts.values()))}
    hour = (moment.hour % 12 or 12) if {"am/pm", "a/p"} & set(codes) else moment.hour
    numbers = {"m": moment.month, "d": moment.day, "h": hour, "s": moment.second}
    language = _language("".join(tokens))

    def shown(index: int, token: str, code: str) -> str:
        if code in ("am/pm", "a/p"):
            return (token if code == "a/p" else token.upper()).split("/")[moment.hour >= 12]
        if index not in parts:
            if code != "general" and _UNKNOWN_IN_A_DATE.match(code):
                raise ValueError(token)
            return next(digits) if code == "0" else _literal(token)
        unit = parts[index]
        if code.startswith("["):
            return str(seconds // {"h": 3600, "m": 60, "s": 1}[unit]).zfill(len(code) - 2)
        if unit == "y":
            return moment.strftime("%y" if len(code) < 3 else "%Y")
        if unit in "hs" or len(code) < 3:
            return str(moment.minute if index in minutes else numbers[unit]).zfill(min(len(code), 2))
        # Some languages decline a month that stands beside its day.
        letter = "E" if unit != "m" else "M" if {"d", "dd"} & set(codes) else "L"
        pattern = letter * min(len(code), 5 if unit == "m" else 4)
        return format_date(moment, pattern, locale=language or ("ja" if unit == "a" else "en"))

    return "".join(shown(index, token, code) for index, (token, code) in enumerate(zip(tokens, codes, strict=True)))


def _language(code: str) -> Locale | None:
    """The one that a code names, as in [$-407] or [$-de-DE]."""
    if not (named := _LOCALE.search(code)) or named[1].lower().startswith("x-sys"):
        return None
    name = named[1].partition("-x-")[0].replace("-", "_")
    if re.fullmatch(r"[\da-f]{3,8}", name, re.IGNORECASE):
        if (number := int(name, 16)) >> 16 & 0xFF > 1 or number >> 24 > 1:  # another calendar, or other digits
            raise ValueError(code)
        if number & 0xFFFF in _SYSTEM_LOCALES:
            return None
        name = locale.windows_locale[number & 0xFFFF]
    try:
        return Locale.parse(name)
    except UnknownLocaleError:
        raise ValueError(code) from None

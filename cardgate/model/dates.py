"""Dates and times as people spell them."""

import datetime
import re
import unicodedata

# English, Spanish, Portuguese, French, German, Italian and Dutch, without accents. Any unique start will do.
_MONTHS = (
    "january enero janeiro janvier januar gennaio januari",
    "february febrero fevereiro fevrier februar febbraio februari",
    "march marzo marco mars marz mrz maart mrt",
    "april abril avril aprile",
    "may mayo maio mai maggio mei",
    "june junio junho juin juni giugno",
    "july julio julho juillet juli luglio",
    "august agosto aout augustus",
    "september septiembre setembro septembre settembre",
    "october octubre outubro octobre oktober ottobre",
    "november noviembre novembro novembre",
    "december diciembre dezembro decembre dezember dicembre",
)
_FILLER = re.compile(
    r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*|(?<=\d)(?:st|nd|rd|th|er|o)\b|\b(?:of|the|at|de|del)\b"
    r"|[年月日년월일]"
)
_TIME = re.compile(
    r"(?:(?<=\d)t|(?<![\d:+]))(?P<hour>\d{1,2})"
    r"(?=:\d\d|\s?h(?![a-z])|(?:\.\d\d)?\s*[ap]\.?m\b)"
    r"(?:[:.h](?P<minute>\d\d)(?::(?P<second>\d\d)(?:[.,]\d+)?)?|\s?h)?\s*(?:(?P<half>[ap])\.?m\b\.?)?"
    r"\s*(?P<utc>z|utc|gmt)?\s*(?:(?P<sign>[-+\u2212])(?P<hours>\d\d?):?(?P<minutes>\d\d)?)?(?![\w:])",
    re.IGNORECASE,
)
_SPREADSHEET_DAY_ZERO = datetime.date(1899, 12, 30)
_SPREADSHEET_DAYS = range(36526, 73051)  # the years 2000 to 2099
_LONGEST = 80


def split_time(typed: str) -> tuple[str, datetime.time | None]:
    """The text without its time of day, and that time. It has a zone only if an offset was typed."""
    if len(typed) > _LONGEST or not (found := _TIME.search(typed)):
        return typed, None
    hour, half = int(found["hour"]), (found["half"] or "").lower()
    offset = datetime.timedelta(hours=int(found["hours"] or 0), minutes=int(found["minutes"] or 0))
    try:
        if half and not 1 <= hour <= 12:
            raise ValueError(hour)
        zone = datetime.timezone(offset if found["sign"] == "+" else -offset) if found["utc"] or found["sign"] else None
        hour = hour % 12 + 12 * (half == "p") if half else hour
        time = datetime.time(hour, int(found["minute"] or 0), int(found["second"] or 0), tzinfo=zone)
    except ValueError:
        return typed, None
    return f"{typed[: found.start()]} {typed[found.end() :]}", time


def read_time(typed: str) -> datetime.time | None:
    """A text that is a time of day and nothing else. On its own, 21.30 is one too."""
    rest, time = split_time(re.sub(r"^(\d\d?)\.(\d\d)$", r"\1:\2", typed.strip()))
    return None if rest.strip() else time


def date_readings(typed: str) -> dict[str, datetime.date]:
    """Each real date that the text could be, under "dmy", "mdy", or "" when the order is not in question."""
    if len(typed) > _LONGEST or ":" in split_time(typed)[0]:
        return {}
    plain = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", split_time(typed)[0].strip().lower()))
    plain = _FILLER.sub(" ", unicodedata.normalize("NFC", plain))
    numbers, words = re.findall(r"\d+", plain), re.findall(r"[^\W\d_]+", plain)
    match numbers, words:
        case [days], [] if int(days) in _SPREADSHEET_DAYS:
            return {"": _SPREADSHEET_DAY_ZERO + datetime.timedelta(int(days))}
        case [digits], [] if len(digits) == 8:
            orders = {"": (digits[:4], digits[4:6], digits[6:])}
        case [year, month, day], [] if len(year) == 4:
            orders = {"": (year, month, day)}
        case [first, second, year], []:
            orders = {"dmy": (year, second, first), "mdy": (year, first, second)}
        case [first, second], [word]:
            year, day = (first, second) if len(first) == 4 else (second, first)
            orders = {"": (year, _month(word), day)}
        case _:
            return {}
    return {order: date for order, parts in orders.items() if (date := _date(*parts))}


def _month(word: str) -> str:
    matches = [number for number, names in enumerate(_MONTHS, 1) if f" {word}" in f" {names}"]
    return str(matches[0]) if len(matches) == 1 and len(word) >= 3 else "0"


def _date(year: str, month: str, day: str) -> datetime.date | None:
    try:
        date = datetime.date(int(year) + (2000 if len(year) == 2 else 0), int(month), int(day))
    except (ValueError, OverflowError):
        return None
    return date if 1970 <= date.year < 3000 else None

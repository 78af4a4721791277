"""A date as a template sees it, and the filter that spells one in a language."""

import datetime
from typing import Any

from cardgate.model.dates import date_readings
from cardgate.model.errors import InputError
from cardgate.render.fields import Text, track


class Dated(Text):
    """The post's own date. It prints as it was typed, and the deck has already settled which day that is."""

    day: datetime.date

    @classmethod
    def of(cls, typed: str, day: datetime.date | None) -> Any:
        if not day:
            return track("", "date")
        dated = cls(typed or day.isoformat())
        dated.path, dated.day = "date", day
        return dated


def day_of(value: Any) -> datetime.date:
    days = {value.day} if isinstance(value, Dated) else set(date_readings(str(value)).values())
    if len(days) != 1:
        problem = "could be either of two days" if days else "is not a date"
        raise InputError(
            f'"{getattr(value, "path", "a value")}" is "{value!s:.40}", which {problem}. Write it like 2027-01-04.'
        )
    return days.pop()


def format_date(value: Any, form: str = "long", language: str = "en") -> str:
    """`form` is short, medium, long or full, a pattern like "EEEE d MMMM", or one for strftime."""
    from babel import Locale, UnknownLocaleError, dates  # slow to load, and few templates need it

    try:
        locale = Locale.parse(str(language).replace("-", "_"))
    except (UnknownLocaleError, ValueError):
        raise InputError(
            f'"{language}" is not a language that dates are known in. Use a tag like pt or en-GB.'
        ) from None
    day = day_of(value)
    if "%" not in form:
        return dates.format_date(day, str(form), locale)
    for code, pattern in (("%A", "EEEE"), ("%a", "EEE"), ("%B", "MMMM"), ("%b", "MMM")):
        form = form.replace(code, dates.format_date(day, pattern, locale))
    return day.strftime(form)

"""The dates of a deck. A day and a month that could swap are never guessed."""

import datetime
from collections.abc import Iterable

from cardgate.decks.drafts import quoted
from cardgate.model.dates import date_readings
from cardgate.model.errors import InputError


class DateReader:
    """Reads the dates of one file. 03/04/2027 is settled by the config or by the file's other dates."""

    def __init__(self, dates: Iterable[str], date_order: str) -> None:
        self._orders = {date_order} if date_order else set()
        spellings = {typed.strip() for typed in dates} - {""}
        self.any_typed = bool(spellings)
        for typed in spellings:
            readings = date_readings(typed)
            if len(readings) == 1:
                self._orders |= readings.keys() & {"dmy", "mdy"}

    def read(self, typed: str, place: str) -> datetime.date:
        readings = date_readings(typed)
        if not readings:
            raise InputError(
                f"{place}: {quoted(typed)} is not a date. Write it like 2027-01-04 or 2027-01-04 21:00, or write now."
            )
        if len(set(readings.values())) == 1:
            return next(iter(readings.values()))
        if len(self._orders) == 1:
            return readings[next(iter(self._orders))]
        day_first, month_first = readings["dmy"], readings["mdy"]
        cure = (
            ": this file's other dates disagree with one another or with date_order"
            if self._orders
            else ', or set date_order = "dmy" or "mdy" in cardgate.toml'
        )
        raise InputError(
            f"{place}: {quoted(typed)} could be {day_first.day} {day_first:%B} or {month_first.day} {month_first:%B}. "
            f"Write {day_first} or {month_first}{cure}."
        )

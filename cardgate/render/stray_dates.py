"""A date under the wrong name. Left as an unused field, it would make its post due now."""

import re

from cardgate.model.cards import Value
from cardgate.model.dates import date_readings
from cardgate.model.errors import InputError, nearest


def refuse_date(kind: str, name: str, value: Value, template: str) -> None:
    """For a field that the template never reads, in a post with no date."""
    if isinstance(value, dict):
        for key, part in value.items():
            refuse_date(kind, f"{name}.{key}", part, template)
    elif isinstance(value, str) and _is_date(name, value.strip()):
        cure = "Move it out of `slides`" if name == "date" else "Rename it to `date`"
        raise InputError(
            f'the {kind} "{name}" holds a date ("{value.strip()}") that the template {template} never reads, and '
            f"the post has no date, so it would be published now. {cure}, or remove it."
        )


def _is_date(name: str, text: str) -> bool:
    # Bare digits are more often a postcode or an order number, so there the name has to agree.
    if text.isdecimal() and not nearest("date", re.split(r"[\W_]", name), 0.75) and "date" not in name:
        return False
    return bool(date_readings(text))

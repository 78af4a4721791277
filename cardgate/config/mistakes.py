"""What is wrong with a config, in the words of its file."""

import copy
import re
from functools import reduce
from operator import getitem
from typing import Any

import msgspec

from cardgate.model.errors import did_you_mean
from cardgate.model.settings import Section

# `format` is a top-level key too, but is as likely to be frame text.
_TOP_LEVEL = ("browser", "deadline", "timezone", "date_order", "encoding", "decks")
_OPEN_TABLES = ("frame", "values", "markup", "filters", "columns")
_MOVE_UP = "`{}` is a top-level key. Move it above the first [table] in the file."


def misplaced(document: dict[str, Any]) -> str:
    """Some tables take any key, so a setting typed under one would silently do nothing."""
    for name in _OPEN_TABLES:
        if isinstance(table := document.get(name), dict) and (key := next(filter(table.get, _TOP_LEVEL), None)):
            return f"under [{name}], {_MOVE_UP.format(key)}"
    return ""


def explain(error: msgspec.ValidationError, name: str, table: dict[str, Any], kind: Any) -> str:
    problem, _, within = _with_names(str(error), copy.deepcopy(table), kind).partition(" - at `$.")
    place = ".".join(filter(None, (name, within.removesuffix("`"))))
    problem = problem.replace("Object contains unknown field", "unknown key") + (place and f" - at `{place}`")
    hint = ""
    if unknown := re.match(r"unknown key `(.*?)`", problem):
        keys = {key for section in (kind, *Section.__subclasses__()) for key in section.__struct_encode_fields__}
        hint = (
            f" {_MOVE_UP.format(unknown[1])}" if unknown[1] in _TOP_LEVEL else did_you_mean(unknown[1], keys, quote="`")
        )
        hint = hint or " Remove it, or correct its spelling."
    return f"{problem}.{hint or ' Correct it, or remove it to use the default.'}"


def _with_names(problem: str, document: dict[str, Any], kind: type) -> str:
    """msgspec writes `[...]` for a name of the user's. It is the one that gives the same problem on its own."""
    what, at, place = problem.rpartition(" - at `$.")
    if not at:
        return problem
    *outer, rest = place.split("[...]")
    path: list[str] = []
    for keys in outer:
        path += keys.strip(".").split(".")
        table = reduce(getitem, path, document)
        for name, value in list(table.items()):
            table.clear()
            table[name] = value
            if _problem(document, kind) == problem:
                break
        path += table
    return what + at + ".".join(path) + rest


def _problem(document: dict[str, Any], kind: type) -> str:
    try:
        msgspec.convert(document, kind)
    except msgspec.ValidationError as error:
        return str(error)
    return ""

"""Rows in, drafts out: each row is a slide, and a run of rows with one id is a post."""

import re
from collections.abc import Iterable, Iterator
from typing import TypeAlias

from msgspec import Struct

from cardgate.decks.drafts import SETTINGS, Draft, DraftSlide, quoted
from cardgate.model.cards import Numbered, Value, id_key
from cardgate.model.errors import InputError

_DOTTED = re.compile(r"[^\W\d][\w-]*(?:\.[\w-]+){1,8}")

_Column: TypeAlias = tuple[list[str], Value]  # what is left of a dotted name, and the cell


class Row(Struct, frozen=True):
    number: int
    place: str
    cells: dict[str, Value]
    fault: str = ""
    sheet: str = ""
    after_gap: bool = False  # a blank row stands above it


def drafts(rows: Iterable[Row]) -> list[Draft]:
    """A row without an id continues the post right above it. With no ids at all, the rows are one post."""
    runs: list[list[Row]] = []
    current = ""
    for row in rows:
        post = id_key(str(row.cells.get("post", "")))
        if not runs or (post and post != current) or (current and not post and row.after_gap):
            runs.append([])
            current = post
        runs[-1].append(row)
    return [_draft(run, alone=len(runs) == 1) for run in runs]


def _draft(rows: list[Row], alone: bool) -> Draft:
    first = rows[0]
    faults = [row.fault for row in rows if row.fault]
    if not alone and not first.cells.get("post"):
        cure = "Type the id of the post that starts here, or remove the blank row if it belongs to the post above."
        faults.append(f"{first.place}, column post: the cell is empty. {cure}")
    given: dict[str, Row] = {}
    slides = []
    frame_columns: dict[str, Value] = {}
    template: Value = ""  # an empty cell takes the one above
    for row in rows:
        template = row.cells.get("template") or template
        faults += _conflicts(row, given, named=bool(first.cells.get("post")))
        try:
            values = _nested({name: cell for name, cell in row.cells.items() if name not in SETTINGS})
        except InputError as error:
            faults.append(f"{row.place}, {error}")
            continue
        if isinstance(frame := values.get("frame"), dict):
            frame_columns |= frame
            values["frame"] = {name: cell for name, cell in frame.items() if cell}
        slides.append(DraftSlide(values, row.place, row.number, row.sheet, template))
    if len({str(row.cells["date"]) for row in rows if row.cells.get("date")}) > 1:
        del given["date"]  # any of them may be due
    return Draft(
        first.place,
        settings={name: row.cells[name] for name, row in given.items()},
        slides=tuple(slides),
        frame=slides[0].values.get("frame", "") if slides else "",
        frame_columns=tuple(frame_columns),
        places={name: f"{row.place}, column {name}" for name, row in given.items()},
        fault=faults[0] if faults else "",
    )


def _conflicts(row: Row, given: dict[str, Row], named: bool) -> Iterator[str]:
    """Notes in `given` the first row to fill each of the post's own columns. Later rows must agree with it."""
    for name in SETTINGS:
        if not (cell := row.cells.get(name)):
            continue
        earlier = given.setdefault(name, row)
        if name not in ("post", "template") and cell != earlier.cells[name]:
            cure = "start a new post with its own id" if named else "add a `post` column with an id for each post"
            yield (
                f"{row.place}, column {name}: {quoted(cell)} differs from {quoted(earlier.cells[name])} in row "
                f"{earlier.number}, and a post has one {name} cell. Fill it on the first row only, or {cure}."
            )


def _nested(cells: dict[str, Value]) -> dict[str, Value]:
    """`author.name` becomes a mapping, and `items.1`, `items.2` a list of the cells that are filled."""
    if not any("." in name for name in cells):
        return cells
    return _grouped(
        [(name.split(".") if _DOTTED.fullmatch(name) else [name], cell) for name, cell in cells.items()], ""
    )


def _grouped(columns: list[_Column], prefix: str) -> dict[str, Value]:
    groups: dict[str, list[_Column]] = {}
    for (head, *rest), cell in columns:
        groups.setdefault(head, []).append((rest, cell))
    return {head: _joined(group, prefix + head) for head, group in groups.items()}


def _joined(columns: list[_Column], name: str) -> Value:
    whole = next((cell for rest, cell in columns if not rest), "")
    parts = [(rest, cell) for rest, cell in columns if rest]
    if not parts:
        return whole
    if whole:
        if filled := next((rest for rest, cell in parts if cell), None):
            raise InputError(f"column {name}: {name}.{'.'.join(filled)} is filled too. Use one or the other.")
        return whole
    values = _grouped(parts, f"{name}.")
    if not all(key.isdecimal() and len(key) < 6 for key in values) or len(set(map(int, values))) < len(values):
        return values
    return Numbered({int(key): values[key] for key in sorted(values, key=int) if _filled(values[key])}) or ""


def _filled(value: Value) -> bool:
    return any(map(_filled, value.values())) if isinstance(value, dict) else bool(value)

"""A grid of cells in, rows out: finds the header, and names each cell by its column."""

from collections.abc import Iterator

from msgspec import Struct

from cardgate.decks.drafts import SETTINGS, SLIDE_KEYS, Typed, key_of
from cardgate.decks.rows import Row
from cardgate.model.cards import Place, Value
from cardgate.model.errors import InputError

HEADER_ROWS = 50  # the header is among this many filled rows
MAX_CELLS = 5_000_000

_TELLING_NAMES = {*SETTINGS, *SLIDE_KEYS, "title"}


class Sheet(Struct, frozen=True):
    """Only what is filled. Rows are numbered from 1 as the spreadsheet program shows them, and columns from 0."""

    file: str
    rows: dict[int, dict[int, str]]
    faults: dict[tuple[int, int], str] = {}
    dates: dict[tuple[int, int], str] = {}  # the ISO form of cells that a workbook holds as dates
    delimiter: str = ""
    tab: str = ""  # its name, in a workbook that has several
    columns: dict[str, str] = {}  # the project's

    @property
    def name(self) -> str:
        return str(Place(self.file, self.tab))


class Header(Struct, frozen=True):
    row: int
    known: int  # how many of its names are ones that a deck is expected to have
    width: int


def find_header(sheet: Sheet) -> Header:
    """The first row with the most known names; without any, the first that is more than a title."""
    candidates = [
        Header(
            number,
            len({key_of(cell, sheet.columns).split(".")[0] for cell in cells.values()} & _TELLING_NAMES),
            len(cells),
        )
        for (number, cells), _ in zip(sheet.rows.items(), range(HEADER_ROWS), strict=False)
    ]
    widest = max((header.width for header in candidates), default=0)
    wide = [header for header in candidates if header.known > 1 or 2 * header.width > widest]
    # One known word could be copy, so it counts only before the first row that is as wide as the table.
    table = next((header.row for header in wide if header.width == widest), 0)
    likely = [header for header in wide if header.known > 1 or header.row <= table]
    return max(likely, key=lambda header: header.known, default=Header(0, 0, 0))


def named_rows(sheet: Sheet) -> Iterator[Row]:
    start = find_header(sheet).row
    header = sheet.rows.get(start, {})
    names = _names(header, sheet.columns, f"{sheet.name} row {start}")
    if len(names) * len(sheet.rows) > MAX_CELLS:
        raise InputError(f"{sheet.name} has over {MAX_CELLS:,} cells. Split it into smaller decks.")
    last = max(names, default=0)
    above = start
    for number, cells in sheet.rows.items():
        if number <= start or cells == header:
            continue
        place, fault = f"{sheet.name} row {number}", ""
        values: dict[str, Value] = dict.fromkeys(names.values(), "")
        for column, text in cells.items():
            # The render stage points out a column that nothing uses, by this name.
            name = names.get(column) or f"column_{letters(column).lower()}"
            is_date = name == "date" and (number, column) in sheet.dates
            typed_at = Place(sheet.file, sheet.tab, number, letters(column))
            values[name] = (
                Typed.at(sheet.dates[number, column], typed_at, text) if is_date else Typed.at(text, typed_at)
            )
            if column > last and sheet.delimiter:
                cure = f"Put quotes around a cell that contains {sheet.delimiter!r}, or give the column a name."
                fault = f"{place}, column {letters(column)}: the row has more cells than the header. {cure}"
            elif (number, column) in sheet.faults and column in names and not is_date:
                fault = f"{place}, column {name}: {sheet.faults[number, column]}"
        yield Row(number, place, values, fault, sheet.tab, after_gap=number > above + 1)
        above = number


def letters(column: int) -> str:
    return (letters(column // 26 - 1) if column >= 26 else "") + chr(ord("A") + column % 26)


def _names(header: dict[int, str], renames: dict[str, str], place: str) -> dict[int, str]:
    columns: dict[str, int] = {}
    for column, cell in header.items():
        name = key_of(cell, renames)
        if columns.setdefault(name, column) != column:
            both = f"{letters(columns[name])} and {letters(column)}"
            raise InputError(f"{place}: columns {both} are both named {name}. Rename one; for a list, use {name}.1.")
    return {column: name for name, column in columns.items()}

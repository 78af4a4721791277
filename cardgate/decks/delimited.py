"""CSV or TSV in, drafts out."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import islice

from msgspec.structs import replace

from cardgate.decks import rows
from cardgate.decks.drafts import Draft, key_of
from cardgate.decks.sheet import HEADER_ROWS, Sheet, find_header, named_rows
from cardgate.decks.source import MAX_DECK_BYTES, Source
from cardgate.model.errors import InputError

DELIMITER_HINT = re.compile(r'"?sep=(.)"?[,;\t]*(?:\r\n?|\n)', re.IGNORECASE)
_ROUNDED_NUMBER = re.compile(r"\d[.,]\d{2,5}E\+1[1-9]")
_ROUNDED = "is a long number that the spreadsheet rounded on saving. Format the cell as Text and type it again."
_SAMPLE_CHARACTERS = 200_000

_HALF_A_DATE = re.compile(r"\d{4}-\d\d-\d")

csv.field_size_limit(max(csv.field_size_limit(), MAX_DECK_BYTES))


def read_sheet(source: Source) -> tuple[Sheet, str]:
    """With its text, from the first row on."""
    text = source.text()
    if hint := DELIMITER_HINT.match(text):
        text, delimiter = text[hint.end() :], hint[1]
    else:
        usual = ",;\t|" if source.path.suffix.lower() == ".csv" else "\t,;|"
        delimiter = max(usual, key=lambda candidate: _fit(source, text[:_SAMPLE_CHARACTERS], candidate))
    cells = dict(_filled_rows(source, text, delimiter, strict=True))
    faults = {
        (number, column): f"{cell} {_ROUNDED}"
        for number, row in (cells.items() if "E+1" in text else ())
        for column, cell in row.items()
        if _ROUNDED_NUMBER.fullmatch(cell)
    }
    return Sheet(source.name, cells, faults, delimiter=delimiter, columns=source.columns), text


def read(source: Source) -> list[Draft]:
    sheet, text = read_sheet(source)
    named = list(named_rows(sheet))
    if named and not text.endswith("\n") and _is_cut_off(sheet, named[-1], text, sheet.delimiter):
        cure = "Save it again, or end the row with a line break."
        fault = f"{named[-1].place}: the file ends in the middle of this row. {cure}"
        # What is left of its id may be the start of the one above, whose slide it then is.
        id_above = next((str(row.cells["post"]) for row in reversed(named[:-1]) if row.cells.get("post")), "")
        own = str(named[-1].cells.get("post", ""))
        post = {"post": id_above} if id_above.startswith(own) and len(sheet.rows[named[-1].number]) == 1 else {}
        named[-1] = replace(named[-1], cells=named[-1].cells | post | {"date": ""}, fault=fault)
    return rows.drafts(named)


def _is_cut_off(sheet: Sheet, last: rows.Row, text: str, delimiter: str) -> bool:
    """A program writes every cell of a row. A person may leave out the last ones, so then only a date's loss counts."""
    start = find_header(sheet).row
    table = list(csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True))
    header, final = [key_of(cell, sheet.columns) for cell in table[start - 1]], table[-1]
    if len(table) != last.number:
        return False
    if len(final) < len(header):
        return "date" in header[len(final) :] or all(len(row) == len(header) for row in table[start:-1] if row)
    return header[-1] == "date" and bool(_HALF_A_DATE.fullmatch(final[-1]))


def _fit(source: Source, sample: str, delimiter: str) -> tuple[int, int, int]:
    """The right delimiter gives a header with known names, and failing that an early, wide one."""
    cells = dict(islice(_filled_rows(source, sample, delimiter, strict=False), HEADER_ROWS))
    header = find_header(Sheet(source.name, cells, columns=source.columns))
    return header.known, -header.row if header.width > 1 else -_SAMPLE_CHARACTERS, header.width


def _filled_rows(source: Source, text: str, delimiter: str, strict: bool) -> Iterator[tuple[int, dict[int, str]]]:
    number = 0
    try:
        reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True, strict=strict)
        for number, row in enumerate(reader, 1):
            if cells := {column: cell for column, typed in enumerate(row) if (cell := typed.strip())}:
                yield number, cells
    except (csv.Error, ValueError):
        raise InputError(
            f"{source.name} row {number + 1}: a cell starts with a quotation mark but does not end with one. "
            'Put quotes around the whole cell and double those inside it: """Yes,"" she said".'
        ) from None

"""CSV or TSV in, drafts out."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import islice

from cardgate.decks import rows
from cardgate.decks.drafts import Draft
from cardgate.decks.sheet import HEADER_ROWS, Sheet, find_header, named_rows
from cardgate.decks.source import MAX_DECK_BYTES, Source
from cardgate.model.errors import InputError

_DELIMITER_HINT = re.compile(r'"?sep=(.)"?[,;\t]*\n', re.IGNORECASE)
_ROUNDED_NUMBER = re.compile(r"\d[.,]\d{2,5}E\+1[1-9]")
_ROUNDED = "is a long number that the spreadsheet rounded on saving. Format the cell as Text and type it again."
_SAMPLE_CHARACTERS = 200_000

csv.field_size_limit(max(csv.field_size_limit(), MAX_DECK_BYTES))


def read(source: Source) -> list[Draft]:
    text = source.text()
    if hint := _DELIMITER_HINT.match(text):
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
    return rows.drafts(named_rows(Sheet(source.name, cells, faults, delimiter=delimiter)))


def _fit(source: Source, sample: str, delimiter: str) -> tuple[int, int, int]:
    """The right delimiter gives a header with known names, and failing that an early, wide one."""
    cells = dict(islice(_filled_rows(source, sample, delimiter, strict=False), HEADER_ROWS))
    header = find_header(Sheet(source.name, cells))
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

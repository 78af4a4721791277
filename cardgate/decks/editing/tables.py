"""A post's cells in a sheet."""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from cardgate.decks import delimited
from cardgate.decks.drafts import key_of
from cardgate.decks.editing.holders import Keys, Splice, Text
from cardgate.decks.sheet import find_header, letters
from cardgate.decks.source import Source
from cardgate.model.cards import Place, Post


class Table:
    of_rows = True

    def __init__(self, source: Source, post: Post) -> None:
        self._source, self._rows = source, [0, *(slide.row or 0 for slide in post.slides)]
        if source.reader == "workbook":
            from cardgate.decks.workbook import read_sheets  # openpyxl is slow to load

            self._sheet = next(sheet for sheet in read_sheets(source) if sheet.tab == post.slides[0].sheet)
        else:
            self._sheet = delimited.read_sheet(source)[0]
        self._header = find_header(self._sheet).row
        names = self._sheet.rows[self._header].items()
        self._columns = {tuple(key_of(cell, source.columns).split(".")): column for column, cell in names}
        self._free = 1 + max(column for cells in self._sheet.rows.values() for column in cells)

    def columns(self) -> list[Keys]:
        return list(self._columns)

    def text(self, holder: int, keys: Keys) -> str | None:
        return self._sheet.rows[self._rows[holder]].get(self._columns.get(keys, -1))

    def place(self, holder: int, keys: Keys) -> str:
        sheet, row = Place(self._source.name, self._sheet.tab), self._rows[holder]
        if keys not in self._columns:
            return f"{sheet}, row {row} of a new column named {'.'.join(keys)}"
        return f"{sheet}, cell {letters(self._columns[keys])}{row}"

    def written(self, keys: Keys, holders: list[int], text: str) -> Source:
        column = self._columns.get(keys, self._free)
        cells = {self._rows[holder]: text for holder in holders}
        if keys not in self._columns:
            cells[self._header] = ".".join(keys)
        if not self._sheet.delimiter:
            tab = self._sheet.tab
            return replace(self._source, cells=self._source.cells | {(tab, row, column): cells[row] for row in cells})
        file = Text(self._source)
        rows = enumerate(_cell_spans(file.text, self._sheet.delimiter, max(cells)), 1)
        splices = [self._splice(file.text, spans, column, cells[row]) for row, spans in rows if row in cells]
        # A last row that is shorter than the header, with no line break after it, would seem to be cut off.
        if keys not in self._columns and not file.text.endswith(("\n", "\r")):
            end, ending = len(file.text), "\r\n" if "\r\n" in file.text else "\n"
            last = splices.pop()[2] if splices[-1][0] == end else ""
            splices.append((end, end, last + ending))
        return file.spliced(splices)

    def _splice(self, file: str, spans: list[tuple[int, int]], column: int, text: str) -> Splice:
        delimiter = self._sheet.delimiter
        start, end = spans[column] if column < len(spans) else (spans[-1][1],) * 2
        if file[start:end].startswith('"') or any(each in text for each in (delimiter, '"', "\n", "\r")):
            text = '"{}"'.format(text.replace('"', '""'))
        return start, end, delimiter * (column + 1 - len(spans)) + text


def _cell_spans(text: str, delimiter: str, rows: int) -> Iterator[list[tuple[int, int]]]:
    """Row by row, as the csv module would split them. It does not say where."""
    cell = re.compile(rf""" *("(?:[^"]|"")*+"|[^{re.escape(delimiter)}\r\n]*)({re.escape(delimiter)}|\r\n?|\n|)""")
    at = hint.end() if (hint := delimited.DELIMITER_HINT.match(text)) else 0
    for _ in range(rows):
        spans = []
        while found := cell.match(text, at):
            spans.append(found.span(1))
            at = found.end()
            if found[2] != delimiter:
                break
        yield spans

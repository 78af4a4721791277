"""XLSX in, drafts out.

openpyxl finds the parts, strings, styles and cells. Its values are not used for numbers, which must print as the
spreadsheet shows them, nor its worksheets, whose cost follows how far apart the cells lie and not what is filled.
"""

import io
import warnings
import zipfile
import zlib
from bisect import bisect_right
from collections.abc import Iterator
from typing import Any
from xml.etree.ElementTree import Element

from openpyxl.reader.excel import ExcelReader
from openpyxl.styles.stylesheet import Stylesheet
from openpyxl.utils.datetime import MAC_EPOCH
from openpyxl.utils.escape import unescape
from openpyxl.worksheet._reader import FORMULA_TAG, VALUE_TAG, WorkSheetParser
from openpyxl.xml.constants import ARC_STYLE
from openpyxl.xml.functions import fromstring

from cardgate.decks import cell_formats, rows
from cardgate.decks.drafts import Draft
from cardgate.decks.sheet import MAX_CELLS, Sheet, find_header, named_rows
from cardgate.decks.source import MAX_DECK_BYTES, Source
from cardgate.model.errors import InputError

_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    OSError,
    EOFError,
    LookupError,
    ValueError,
    TypeError,
    SyntaxError,
    RuntimeError,
    AttributeError,
)
_UNSAVED = "the formula has no saved result. Open the workbook in a spreadsheet program and save it."


def read_sheets(source: Source) -> list[Sheet]:
    try:
        with warnings.catch_warnings(action="ignore"):  # of features that openpyxl would drop on saving
            sheets = [sheet for sheet in _Workbook(source).sheets() if sheet.rows]
    except _DAMAGE:
        cure = "Open it, remove any password, and save it again as .xlsx."
        raise InputError(f"{source.name} is damaged, locked or not an XLSX workbook. {cure}") from None
    for (tab, row, column), text in source.cells.items():
        for sheet in (sheet for sheet in sheets if sheet.tab == tab and row in sheet.rows):
            sheet.faults.pop((row, column), None)
            sheet.rows[row] = {at: cell for at, cell in (sheet.rows[row] | {column: text.strip()}).items() if cell}
    # Beside a sheet that is clearly a deck, the others are notes and look-up tables.
    return [sheet for sheet in sheets if find_header(sheet).known > 1] or sheets


def read(source: Source) -> list[Draft]:
    return [draft for sheet in read_sheets(source) for draft in rows.drafts(named_rows(sheet))]


class _Package(zipfile.ZipFile):
    """Part names ignore case, and some programs write them with backslashes."""

    def __init__(self, source: Source, data: io.BytesIO) -> None:
        super().__init__(data)
        self._source, self._unpacked = source, 0
        self._parts = {_part_name(part.filename): part for part in self.infolist()}

    def getinfo(self, name: str) -> zipfile.ZipInfo:
        """Called for each part that is opened. zipfile never unpacks more than the size that the archive declares."""
        part = self._parts[_part_name(name)]
        self._unpacked += part.file_size
        if self._unpacked > MAX_DECK_BYTES:
            raise self._source.too_large("unpacks to")
        return part


class _Cells(WorkSheetParser):  # type: ignore[misc]
    def parse_cell(self, element: Element) -> dict[str, Any]:
        stored = element.findtext(VALUE_TAG)
        empty_text = stored == "" and element.get("t") == "str"
        unsaved = not stored and not empty_text and element.find(FORMULA_TAG) is not None
        return {**super().parse_cell(element), "stored": stored, "unsaved": unsaved}


class _Workbook:
    def __init__(self, source: Source) -> None:
        self._source, self._characters = source, 0
        data = io.BytesIO(source.data())
        self._reader = reader = ExcelReader(data, data_only=True, keep_links=False)
        reader.archive = self._package = _Package(source, data)
        reader.read_manifest()
        reader.read_strings()
        reader.read_workbook()
        self._formats = self._number_formats()

    def sheets(self) -> Iterator[Sheet]:
        tabs = [(tab.name, link) for tab, link in self._reader.parser.find_sheets() if tab.state == "visible"]
        for name, link in tabs:
            if link.Type.endswith("worksheet") and not name.startswith("_"):
                yield self._sheet(name if len(tabs) > 1 else "", link.target)

    def _sheet(self, tab: str, path: str) -> Sheet:
        sheet = Sheet(self._source.name, {}, {}, {}, tab=tab, columns=self._source.columns)
        with self._package.open(path) as part:
            cells = _Cells(part, self._reader.shared_strings, data_only=True)
            for cell in (cell for _, row in cells.parse() for cell in row):
                if text := self._text(cell, sheet).strip():
                    self._spend(len(text))
                    sheet.rows.setdefault(cell["row"], {})[cell["column"] - 1] = text
        numbers = sorted(sheet.rows)
        for merged in cells.merged_cells.mergeCell if cells.merged_cells else ():
            below = numbers[bisect_right(numbers, merged.min_row) : bisect_right(numbers, merged.max_row)]
            self._fill_down(sheet, merged.min_row, merged.min_col - 1, below)
        return sheet

    def _text(self, cell: dict[str, Any], sheet: Sheet) -> str:
        value, kind, at = cell["value"], cell["data_type"], (cell["row"], cell["column"] - 1)
        if cell["unsaved"]:
            sheet.faults[at] = _UNSAVED
            return "="
        if value is None:
            return ""
        if kind == "b":
            return str(value).upper()
        if kind == "e":
            sheet.faults[at] = f"the cell shows the error {value}. Correct its formula."
        if kind != "n":
            return str(unescape(str(value))).replace("\r\n", "\n").replace("\r", "\n")
        number = cell["stored"], self._formats.get(cell["style_id"], ""), self._reader.wb.epoch == MAC_EPOCH
        if date := cell_formats.iso_date(*number):
            sheet.dates[at] = date
        try:
            return cell_formats.show(*number)
        except InputError as error:
            sheet.faults[at] = str(error)
            return str(cell["stored"])

    def _fill_down(self, sheet: Sheet, top: int, column: int, below: list[int]) -> None:
        """A cell merged over several rows belongs to each of them."""
        if text := sheet.rows.get(top, {}).get(column):
            for number in below:
                self._spend(len(text))
                sheet.rows[number][column] = text
                if (top, column) in sheet.dates:
                    sheet.dates[number, column] = sheet.dates[top, column]

    def _spend(self, characters: int) -> None:
        """One stored string can fill any number of cells."""
        self._characters += max(characters, MAX_DECK_BYTES // MAX_CELLS)
        if self._characters > MAX_DECK_BYTES:
            raise self._source.too_large("has cells that add up to")

    def _number_formats(self) -> dict[int, str]:
        """The format code of each cell style."""
        try:
            styles = Stylesheet.from_tree(fromstring(self._package.read(ARC_STYLE)))
        except KeyError:
            return {}
        codes = cell_formats.BUILT_IN | styles.custom_formats
        return {index: codes.get(style.numFmtId, "") for index, style in enumerate(styles.cellXfs.xf)}


def _part_name(name: str) -> str:
    return name.replace("\\", "/").lstrip("/").lower()

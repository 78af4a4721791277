"""XLSX in, drafts out.

The XML is read directly: a cell must print as the spreadsheet shows it, which takes its number format, and
the work must be bounded by what is filled rather than by how far apart the cells lie.
"""

import io
import posixpath
import re
import zipfile
import zlib
from bisect import bisect_right
from collections.abc import Iterator
from functools import cache
from xml.etree.ElementTree import Element, ParseError, iterparse

from cardgate.decks import cell_formats, rows
from cardgate.decks.drafts import Draft
from cardgate.decks.sheet import MAX_CELLS, Sheet, find_header, named_rows
from cardgate.decks.source import MAX_DECK_BYTES, Source
from cardgate.errors import InputError

_REFERENCE = re.compile(r"\$?([A-Z]{1,3})\$?(\d+)")
_ESCAPE = re.compile(r"_x(00[0-9A-Fa-f]{2})_")
_DAMAGE = (zipfile.BadZipFile, zlib.error, ParseError, EOFError, LookupError, ValueError, RuntimeError)


def read(source: Source) -> list[Draft]:
    try:
        sheets = [sheet for sheet in _Workbook(source).sheets() if sheet.rows]
    except _DAMAGE:
        cure = "Open it, remove any password, and save it again as .xlsx."
        raise InputError(f"{source.name} is damaged, locked or not an XLSX workbook. {cure}") from None
    # Beside a sheet that is clearly a deck, the others are notes and look-up tables.
    decks = [sheet for sheet in sheets if find_header(sheet).known > 1] or sheets
    return [draft for sheet in decks for draft in rows.drafts(named_rows(sheet))]


class _Workbook:
    def __init__(self, source: Source) -> None:
        self._source = source
        self._zip = zipfile.ZipFile(io.BytesIO(source.data()))
        self._unpacked = 0
        self._characters = 0
        self._main = dict(self._links("").values())["officeDocument"]
        self._parts = self._links(self._main)
        by_kind = dict(self._parts.values())
        self._strings = [_text(item) for item in self._elements(by_kind.get("sharedStrings"), "si")]
        self._formats = self._number_formats(by_kind.get("styles"))
        self._from_1904 = any(
            item.get("date1904") in ("1", "true") for item in self._elements(self._main, "workbookPr")
        )

    def sheets(self) -> Iterator[Sheet]:
        tabs = [
            (tab.attrib["name"], value)
            for tab in self._elements(self._main, "sheet")
            for key, value in tab.attrib.items()
            if key.endswith("}id") and tab.get("state", "visible") == "visible"
        ]
        for name, link in tabs:
            kind, path = self._parts[link]
            if kind == "worksheet" and not name.startswith("_"):
                yield self._sheet(self._source.name + (f' sheet "{name}"' if len(tabs) > 1 else ""), path)

    def _sheet(self, name: str, path: str) -> Sheet:
        sheet, number, merges = Sheet(name, {}, {}, {}), 0, []
        for element in self._elements(path, "row", "mergeCell"):
            if element.tag.endswith("mergeCell"):
                merges.append(_REFERENCE.findall(element.attrib["ref"]))
                continue
            number, column = int(element.get("r", number + 1)), -1
            for cell in element:
                reference = cell.get("r")
                column = _column(reference.rstrip("0123456789")) if reference else column + 1
                if len(cell) and (text := self._cell(cell, sheet, (number, column)).strip()):
                    self._spend(len(text))
                    sheet.rows.setdefault(number, {})[column] = text
        self._fill_down(sheet, merges)
        return sheet

    def _cell(self, cell: Element, sheet: Sheet, at: tuple[int, int]) -> str:
        namespace, kind = cell.tag[:-1], cell.get("t", "n")
        if kind == "inlineStr":
            return _text(cell[-1])
        value = cell.findtext(f"{namespace}v")
        if not value:
            if cell.find(f"{namespace}f") is None or (kind == "str" and value is not None):
                return ""
            sheet.faults[at] = (
                "the formula has no saved result. Open the workbook in a spreadsheet program and save it."
            )
            return "="
        if kind == "s":
            return self._strings[int(value)]
        if kind == "b":
            return "TRUE" if value in ("1", "true") else "FALSE"
        if kind == "e":
            sheet.faults[at] = f"the cell shows the error {value}. Correct its formula."
        if kind != "n":
            return _unescaped(value)
        try:
            text, date = cell_formats.show(value, self._formats.get(cell.get("s", "0"), ""), self._from_1904)
        except InputError as error:
            sheet.faults[at] = str(error)
            return value
        if date:
            sheet.dates[at] = date
        return text

    def _fill_down(self, sheet: Sheet, merges: list[list[tuple[str, str]]]) -> None:
        """A cell merged over several rows belongs to each of them."""
        numbers = sorted(sheet.rows)
        for corners in merges:
            column, top, bottom = _column(corners[0][0]), int(corners[0][1]), int(corners[-1][1])
            if text := sheet.rows.get(top, {}).get(column):
                for number in numbers[bisect_right(numbers, top) : bisect_right(numbers, bottom)]:
                    self._spend(len(text))
                    sheet.rows[number][column] = text
                    if (top, column) in sheet.dates:
                        sheet.dates[number, column] = sheet.dates[top, column]

    def _spend(self, characters: int) -> None:
        """One stored string can fill any number of cells."""
        self._characters += max(characters, MAX_DECK_BYTES // MAX_CELLS)
        if self._characters > MAX_DECK_BYTES:
            raise self._source.too_large("has cells that add up to")

    def _number_formats(self, path: str | None) -> dict[str, str]:
        """The format code of each cell style."""
        codes, styles = dict(cell_formats.BUILT_IN), []
        for element in self._elements(path, "numFmts", "cellXfs"):
            if element.tag.endswith("numFmts"):
                codes |= {int(item.attrib["numFmtId"]): item.attrib["formatCode"] for item in element}
            else:
                styles = [int(item.get("numFmtId", 0)) for item in element]
        return {str(index): codes.get(style, "") for index, style in enumerate(styles)}

    def _links(self, part: str) -> dict[str, tuple[str, str]]:
        """The kind and the path of each part that `part` refers to, by id."""
        folder, name = posixpath.split(part)
        return {
            link.attrib["Id"]: (
                link.attrib["Type"].rpartition("/")[2],
                posixpath.normpath(posixpath.join(folder, link.attrib["Target"])).lstrip("/"),
            )
            for link in self._elements(posixpath.join(folder, "_rels", f"{name}.rels"), "Relationship")
        }

    def _elements(self, path: str | None, *tags: str) -> Iterator[Element]:
        if path is None:
            return
        # zipfile never unpacks more than the size that the archive declares.
        self._unpacked += self._zip.getinfo(path).file_size
        if self._unpacked > MAX_DECK_BYTES:
            raise self._source.too_large("unpacks to")
        endings = tuple(f"}}{tag}" for tag in tags)
        with self._zip.open(path) as part:
            for _, element in iterparse(part):
                if element.tag.endswith(endings):
                    yield element
                    element.clear()


def _text(item: Element) -> str:
    """A string's runs, without the phonetic guides that Japanese text carries."""
    runs = (run for part in item if not part.tag.endswith("}rPh") for run in part.iter())
    return _unescaped("".join(run.text or "" for run in runs if run.tag.endswith("}t")))


def _unescaped(text: str) -> str:
    if "_x" in text:
        text = _ESCAPE.sub(lambda code: chr(int(code[1], 16)), text)
    return text.replace("\r\n", "\n").replace("\r", "\n")


@cache
def _column(letters: str) -> int:
    if not re.fullmatch("[A-Z]{1,3}", letters):
        raise ValueError(letters)
    return sum((ord(letter) - ord("@")) * 26**power for power, letter in enumerate(reversed(letters))) - 1

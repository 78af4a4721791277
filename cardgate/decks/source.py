"""One input file: where it is, and its bytes or text within the limits."""

import os
import re
import stat
import unicodedata
from pathlib import Path

import chardet
from msgspec import Struct

from cardgate.model.errors import InputError

MAX_DECK_BYTES = 50_000_000
MAX_DEPTH = 32

# The module of this package that reads each kind of file. Other spreadsheets are known only to be refused.
_SUFFIXES = {
    "ready_page": ".html .htm",
    "yaml_deck": ".yaml .yml",
    "json_deck": ".json .jsonl .ndjson",
    "delimited": ".csv .tsv .tab",
    "workbook": ".xlsx .xlsm",
    "": ".xls .xlsb .ods .fods .numbers .gsheet",
}
READERS = {suffix: reader for reader, suffixes in _SUFFIXES.items() for suffix in suffixes.split()}

_CODE_FENCE = re.compile(r"\s*```\w*(\r?\n.*\n)```\s*", re.DOTALL)  # around a deck that was copied from Markdown
_UNICODE = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
# Those that spreadsheets write.
_CODE_PAGES = (
    "cp1252",
    "cp874",
    "cp1250",
    "cp1251",
    *(f"cp{n}" for n in range(1253, 1259)),
    "mac-roman",
    "cp932",
    "gb18030",
    "cp949",
    "big5",
)


class Decoded(Struct, frozen=True):
    text: str
    encoding: str
    before: str  # a code fence, if there is one
    after: str


class Source(Struct, frozen=True):
    path: Path
    name: str  # as shown to the user
    root: Path
    reader: str  # a module of this package, loaded only for a file that needs it
    named: bool  # by the user, rather than found in a folder
    encoding: str = ""  # of text that is not Unicode, if the project says
    columns: dict[str, str] = {}  # the project's
    problem: str = ""  # a whole message, if the walk could not get at it
    remote: bool = False  # it was fetched, and `path` is only where it counts as lying
    body: bytes | None = None  # in place of the file's
    cells: dict[tuple[str, int, int], str] = {}  # in place of a workbook's, by sheet, row and column

    @property
    def stem(self) -> str:
        return as_id(Path(self.name).stem)

    def data(self) -> bytes:
        if self.body is not None:
            return self.body
        try:
            status = self.path.stat()
            if not stat.S_ISREG(status.st_mode):
                raise InputError(f"{self.name} is not a regular file. Replace it with one.")
            if status.st_size > MAX_DECK_BYTES:
                raise self.too_large("is")
            return self.path.read_bytes()
        except OSError as error:
            raise InputError(
                f"{self.name} could not be read: {error.strerror}. Check the file and its permissions."
            ) from None

    def text(self) -> str:
        """The file's text, with every kind of line ending as a line feed."""
        return self.decoded().text.replace("\r\n", "\n").replace("\r", "\n")

    def decoded(self) -> "Decoded":
        data = self.data()
        legacy = (self.encoding,) if self.encoding else _CODE_PAGES
        encoding = chardet.detect(
            data, max_bytes=MAX_DECK_BYTES, include_encodings=(*_UNICODE, *legacy), no_match_encoding=legacy[0]
        )["encoding"]
        try:
            text = data.decode(encoding or "utf-8")
        except UnicodeDecodeError as error:
            line = data.count(b"\n", 0, error.start) + 1
            raise InputError(
                f"{self.name} line {line}: the text's encoding is unclear. Save it as UTF-8, or set `encoding`."
            ) from None
        if "\0" in text:
            raise InputError(f"{self.name} is not a text file. Check its extension, or save it as UTF-8.")
        start, end = fenced.span(1) if (fenced := _CODE_FENCE.fullmatch(text)) else (0, len(text))
        # Plain ASCII fits every code page, and may later gain any letter.
        return Decoded(
            text[start:end],
            "utf-8" if data.isascii() and len(text) == len(data) else encoding or "utf-8",
            text[:start],
            text[end:],
        )

    def too_large(self, verb: str) -> InputError:
        return InputError(f"{self.name} {verb} over {MAX_DECK_BYTES // 1_000_000} MB. Split it into smaller decks.")

    def too_deep(self, line: int) -> InputError:
        return InputError(f"{self.name} line {line}: values are nested over {MAX_DEPTH} deep. Flatten them.")


def as_id(text: str) -> str:
    """One spelling for an id, since macOS and Linux compose the accents in a file's name differently."""
    return unicodedata.normalize("NFC", text).strip()


def shown(path: Path) -> str:
    """A path as text that a report can hold, even if its bytes are not UTF-8."""
    return os.fsencode(path).decode(errors="backslashreplace")

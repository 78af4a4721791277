"""JSON or JSON Lines in, drafts out. An object with `slides` is a post; any other is a row, as in a sheet."""

import json
import re
from collections.abc import Iterator
from itertools import groupby

from msgspec import Struct
from msgspec.structs import replace

from cardgate.decks import documents, rows
from cardgate.decks.drafts import Draft, Typed, column_name, key_of
from cardgate.decks.source import MAX_DEPTH, Source
from cardgate.model.cards import Place, Value
from cardgate.model.errors import InputError

# Objects are read as tuples of pairs, so that a key given twice is seen.
_DECODER = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=str, object_pairs_hook=tuple, strict=False)
_SPACE = re.compile(r"\s*")
_SURROGATE = re.compile("[\ud800-\udfff]")
_POST_ID = re.compile(r'"post"\s*:\s*"([^"\\]+)"')
_CURE = "JSON needs double quotes, a comma between values and none after the last, and has no comments."


class _Record(Struct, frozen=True):
    number: int
    place: str
    value: Value
    fault: str = ""


def read(source: Source) -> list[Draft]:
    text = source.text()
    try:
        records = _records(source, list(_documents(source, text)))
    except json.JSONDecodeError as error:
        if source.path.suffix.lower() == ".json":
            raise InputError(_syntax_fault(source, error.lineno, error)) from None
        records = list(_surviving_lines(source, text))
    drafts = []
    for flat, run in groupby(records, _is_row):
        if flat:
            drafts += rows.drafts(_row(record, source) for record in run)
        else:
            drafts += [documents.draft(record.value, record.place, record.fault) for record in run]
    return drafts


def _documents(source: Source, text: str) -> Iterator[tuple[int, object]]:
    """Each top-level value, with the line that it starts on."""
    line, counted, end = 1, 0, 0
    while (space := _SPACE.match(text, end)) and (start := space.end()) < len(text):
        line, counted = line + text.count("\n", counted, start), start
        try:
            parsed, end = _DECODER.raw_decode(text, start)
        except RecursionError:
            raise source.too_deep(line) from None
        yield line, parsed


def _records(source: Source, parsed: list[tuple[int, object]]) -> list[_Record]:
    """A row is known by its line in JSON Lines, and by its position in a list."""
    match parsed:
        case [(line, list(items))] | [(line, (("posts", list(items)),))]:
            return [_record(source, number, line, item) for number, item in enumerate(items, 1)]
    return [_record(source, line, line, item) for line, item in parsed]


def _record(source: Source, number: int, line: int, parsed: object) -> _Record:
    problems: list[str] = []
    is_row = not (isinstance(parsed, tuple) and any(column_name(key) == "slides" for key, _ in parsed))

    typed_at = Place(source.name, row=number) if is_row else Place(source.name, line=line)

    def as_text(part: object, depth: int) -> Value:
        if depth > MAX_DEPTH:
            raise source.too_deep(line)
        if isinstance(part, str):
            if not part.isascii() and _SURROGATE.search(part):
                problems.append("a \\u escape is half of a character. Type the whole character again.")
                part = _SURROGATE.sub("\ufffd", part)
            return Typed.at(part, typed_at)
        if isinstance(part, list):
            return [as_text(item, depth + 1) for item in part]
        if isinstance(part, tuple):
            values: dict[str, Value] = {}
            for typed, item in part:
                if (key := str(as_text(typed, depth))) in values:
                    problems.append(f"`{key}` is given twice. Remove one.")
                values[key] = as_text(item, depth + 1)
            return values
        return "" if part is None else json.dumps(part)

    value, place = as_text(parsed, 0), f"{source.name} row {number}"
    return _Record(number, place, value, f"{place}: {problems[0]}" if problems else "")


def _surviving_lines(source: Source, text: str) -> Iterator[_Record]:
    """A broken line fails its own post. If it names none, it could be a slide of the rows on either side."""
    records = []
    for number, line in enumerate(text.split("\n"), 1):
        try:
            if line.strip():
                records.append(_record(source, number, number, _DECODER.decode(line)))
        except RecursionError:
            raise source.too_deep(number) from None
        except json.JSONDecodeError as error:
            post = _POST_ID.search(line)
            fault = _syntax_fault(source, number, error)
            records.append(_Record(number, f"{source.name} row {number}", {"post": post[1]} if post else "", fault))
    for index, record in enumerate(records):
        broken = [near.fault for near in records[max(index - 1, 0) : index + 2] if near.value == "" and near.fault]
        if broken and _is_row(record):
            yield replace(record, fault=f"{broken[0]} That line may be a slide of this post.")
        else:
            yield record


def _syntax_fault(source: Source, line: int, error: json.JSONDecodeError) -> str:
    return f"{source.name} line {line}, character {error.colno}: {error.msg.removesuffix(' at')}. {_CURE}"


def _is_row(record: _Record) -> bool:
    return isinstance(record.value, dict) and not documents.has_slides(record.value)


def _row(record: _Record, source: Source) -> rows.Row:
    assert isinstance(record.value, dict)
    # A name like imageUrl is one that a template uses as it stands.
    cells = {
        key if key[:1].islower() and key.isidentifier() and name == column_name(key) else name: cell
        for key, cell in record.value.items()
        for name in [key_of(key, source.columns)]
    }
    clash = f"{record.place}: a key is given twice, in different spellings. Remove one."
    return rows.Row(
        record.number, record.place, cells, record.fault or (clash if len(cells) < len(record.value) else "")
    )

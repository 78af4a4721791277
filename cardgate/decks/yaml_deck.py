"""YAML in, drafts out. Values are built from the parser's events, so none is ever typed or run."""

import re
from collections.abc import Iterator

import yaml

from cardgate.decks import documents
from cardgate.decks.drafts import Draft, Typed, quoted
from cardgate.decks.source import MAX_DECK_BYTES, MAX_DEPTH, Source
from cardgate.model.cards import Place, Value
from cardgate.model.errors import InputError

Loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
NULLS = ("~", "null", "Null", "NULL")
_LINE_BREAK = re.compile("[\n\x85\u2028\u2029]")
_HASHTAG = re.compile(r"[ \t]+(#[^\s#]+)")
_COLON = re.compile(r"[ \t]*:")
# What a value is taken to weigh besides its text, so that aliases of empty lists are bounded too.
_VALUE_BYTES = 16


def read(source: Source) -> list[Draft]:
    text = source.text()
    try:
        return list(_Reader(source, text).drafts())
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        if "nesting depth" in str(error.problem):  # libyaml looks ahead, and meets its own limit first
            raise source.too_deep(line) from None
        start = f" {error.context} from line {error.context_mark.line + 1}" if error.context_mark else ""
        cure = "Indent with spaces, and put text in quotes if it contains `: ` or starts with a symbol."
        if ":\xa0" in text:
            cure = f"A colon is followed by a no-break space: type an ordinary one. {cure}"
        raise InputError(f"{source.name} line {line}: {error.problem}{start}. {cure}") from None
    except yaml.reader.ReaderError as error:
        line = text.count("\n", 0, max(text.find(chr(max(error.character, 0))), 0)) + 1
        raise InputError(f"{source.name} line {line}: {error.reason}. Remove the invisible character.") from None


class _Reader:
    def __init__(self, source: Source, text: str) -> None:
        self._source = source
        self._lines = _LINE_BREAK.split(text)
        self._events: Iterator[yaml.Event] = yaml.parse(text, Loader)
        self._anchors: dict[str, tuple[Value, int, int, list[str]]] = {}  # value, weight, height, first fault
        self._weight = 0  # of everything read so far, with aliases written out
        self._alias_weight = 0
        self._deepest = 0
        self._faults: list[str] = []
        self._spans: dict[int, tuple[int, int, int]] = {}  # by a mapping's id: its line, and its slice of the faults

    def drafts(self) -> Iterator[Draft]:
        for event in self._events:
            if not isinstance(event, yaml.DocumentStartEvent):
                continue
            first = next(self._events)
            for post in documents.unwrapped(self._value(first, 0)):
                line, start, end = self._spans[id(post)] if isinstance(post, dict) else (_line(first), 0, 0)
                fault = self._faults[start] if start < end else ""
                yield documents.draft(post, f"{self._source.name} line {line}", fault)

    def _value(self, event: yaml.Event, depth: int) -> Value:
        assert isinstance(event, yaml.NodeEvent)
        if isinstance(event, yaml.AliasEvent):
            return self._alias(event, depth)
        if depth > MAX_DEPTH:
            raise self._source.too_deep(_line(event))
        weight, deepest, fault = self._weight, self._deepest, len(self._faults)
        self._weight += _VALUE_BYTES
        self._deepest = depth
        value: Value
        if isinstance(event, yaml.ScalarEvent):
            value = Typed.at(self._scalar(event), Place(self._source.name, line=_line(event)))
        elif isinstance(event, yaml.MappingStartEvent):
            value = self._mapping(event, depth + 1)
        else:
            value = [self._value(item, depth + 1) for item in self._children()]
        if event.anchor:
            self._anchors[event.anchor] = (
                value,
                self._weight - weight,
                self._deepest - depth,
                self._faults[fault : fault + 1],
            )
        self._deepest = max(deepest, self._deepest)
        return value

    def _children(self) -> Iterator[yaml.Event]:
        while not isinstance(event := next(self._events), yaml.CollectionEndEvent):
            yield event

    def _alias(self, event: yaml.AliasEvent, depth: int) -> Value:
        if event.anchor not in self._anchors:
            self._fault(event, f"*{event.anchor} names no anchor above it. If it is text, put it in quotes.")
            return ""
        value, weight, height, faults = self._anchors[event.anchor]
        self._faults += faults
        self._weight += weight
        self._alias_weight += weight
        self._deepest = max(self._deepest, depth + height)
        if self._alias_weight > MAX_DECK_BYTES:
            raise self._source.too_large("has aliases that expand to")
        if self._deepest > MAX_DEPTH:
            raise self._source.too_deep(_line(event))
        return value

    def _scalar(self, event: yaml.ScalarEvent) -> str:
        self._weight += len(event.value)
        if event.tag and not event.tag.startswith("tag:yaml.org,2002:"):
            self._fault(event, f"YAML drops {quoted(event.tag)} as a tag. Put the text in quotes.")
        if event.style:
            return event.value
        if hashtag := self._after(event, _HASHTAG):
            cure = "Put the text in quotes, or put a space after the # if it is a comment."
            self._fault(event, f"YAML drops everything from {quoted(hashtag[1])} on as a comment. {cure}")
        return "" if event.value in NULLS and not event.tag else event.value

    def _mapping(self, start: yaml.MappingStartEvent, depth: int) -> dict[str, Value]:
        first_fault = len(self._faults)
        values: dict[str, Value] = {}
        merged: dict[str, Value] = {}
        for event in self._children():
            key, value = self._value(event, depth), self._value(next(self._events), depth)
            if not isinstance(key, str):
                self._fault(event, "text that starts with { or [ needs quotes around it.")
            elif key == "<<":
                for other in value if isinstance(value, list) else [value]:
                    if isinstance(other, dict):
                        merged = other | merged
                    else:
                        self._fault(event, "<< merges mappings only. Name the anchor of one.")
            elif start.flow_style and value == "" and not self._after(event, _COLON):
                cause = f"a comma cuts the text before {quoted(key)}" if values else f"{quoted(key)} has no value"
                self._fault(event, f"inside {{ }}, {cause}. Put the text in quotes.")
            elif key in values:
                self._fault(event, f"`{key}` is given twice. Remove one, or start the next slide with `- `.")
            else:
                values[str(key)] = value
        values = merged | values
        self._spans[id(values)] = (_line(start), first_fault, len(self._faults))
        return values

    def _after(self, event: yaml.Event, pattern: re.Pattern[str]) -> re.Match[str] | None:
        end = event.end_mark
        return pattern.match(self._lines[end.line], end.column) if end and end.line < len(self._lines) else None

    def _fault(self, event: yaml.Event, problem: str) -> None:
        self._faults.append(f"{self._source.name} line {_line(event)}: {problem}")


def _line(event: yaml.Event) -> int:
    return event.start_mark.line + 1 if event.start_mark else 1

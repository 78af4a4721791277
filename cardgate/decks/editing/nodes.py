"""YAML or JSON as a tree that knows where in the text each value stands."""

import json
import re
from collections.abc import Iterator
from itertools import accumulate

import yaml
from msgspec import Struct

from cardgate.decks.yaml_deck import NULLS, Loader

_LINE = re.compile(r"[^\r\n\x85\u2028\u2029]*(?:\r\n|.|\Z)", re.DOTALL)
_JSON_TOKEN = re.compile(r""""(?:\\.|[^"\\])*+"|[\[\]{}]|[^\s,:\[\]{}"]+""", re.DOTALL)
_PROPERTIES = re.compile(r"(?:[&!][^\s,\]}]*\s*)*")  # an anchor or a tag


class Node(Struct, frozen=True):
    start: int  # of a mapping, where its first key is
    end: int
    text: str | None = None
    items: list["Node"] | None = None
    pairs: dict[str, "Node"] | None = None
    merged: dict[str, "Node"] = {}  # what a mapping takes from others
    in_brackets: bool = False  # of a mapping, that it has them


def yaml_documents(text: str) -> Iterator[Node]:
    lines = [0, *accumulate(map(len, _LINE.findall(text)))]
    events = yaml.parse(text, Loader)
    anchors: dict[str, Node] = {}

    def children(in_brackets: bool) -> Iterator[Node]:
        while not isinstance(event := next(events), yaml.CollectionEndEvent):
            yield node(event, in_brackets)

    def node(event: yaml.Event, in_brackets: bool) -> Node:
        assert isinstance(event, yaml.NodeEvent) and event.start_mark and event.end_mark
        start, end = (min(lines[mark.line] + mark.column, len(text)) for mark in (event.start_mark, event.end_mark))
        if isinstance(event, yaml.AliasEvent):
            shared = anchors.get(event.anchor or "", Node(0, 0, ""))
            return shared if shared.text is None else Node(start, end, shared.text, in_brackets=in_brackets)
        if isinstance(event, yaml.ScalarEvent):
            properties = _PROPERTIES.match(text, start, end)
            words = "" if not event.style and event.value in NULLS else event.value
            made = Node(properties.end() if properties else start, end, words, in_brackets=in_brackets)
        else:
            assert isinstance(event, yaml.CollectionStartEvent)
            parts = list(children(in_brackets := bool(event.flow_style)))
            is_list = isinstance(event, yaml.SequenceStartEvent)
            made = Node(start, end, items=parts) if is_list else _mapping(parts, end, in_brackets)
        if event.anchor:
            anchors[event.anchor] = made
        return made

    for event in events:
        if isinstance(event, yaml.DocumentStartEvent):
            yield node(next(events), False)


def json_documents(text: str) -> Iterator[Node]:
    tokens = _JSON_TOKEN.finditer(text)

    def children() -> Iterator[Node]:
        for token in tokens:
            if token[0] in "]}":
                return
            if token[0] == "[":
                yield Node(*token.span(), items=list(children()))
            elif token[0] == "{":
                yield _mapping(list(children()), token.end(), True)
            else:
                words = json.loads(token[0], strict=False) if token[0][0] == '"' else token[0].replace("null", "")
                yield Node(*token.span(), words)

    return children()


def _mapping(parts: list[Node], opened: int, in_brackets: bool) -> Node:
    pairs = {key.text or "": value for key, value in zip(parts[::2], parts[1::2], strict=False)}
    merged: dict[str, Node] = {}
    if others := pairs.pop("<<", None):
        for other in others.items or [others]:
            merged = other.merged | (other.pairs or {}) | merged
    start = parts[0].start if parts else opened
    return Node(start, start, pairs=pairs, merged=merged, in_brackets=in_brackets)

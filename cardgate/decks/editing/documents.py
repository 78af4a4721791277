"""A post's values in a YAML or JSON file."""

import json
import re
from contextlib import suppress

import yaml

from cardgate.decks.drafts import column_name, key_of
from cardgate.decks.editing.holders import Keys, Splice, Text
from cardgate.decks.editing.nodes import Node, json_documents, yaml_documents
from cardgate.decks.source import Source
from cardgate.decks.yaml_deck import NULLS, Loader
from cardgate.model.cards import Post
from cardgate.model.errors import InputError

_UNPRINTABLE = re.compile("[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")
_BLOCK = re.compile(r"[|>][-+]?([ \t][^\r\n]*|)(\r\n?|\n)(?:[ \t]*\2)*( +)")
# What another YAML reader would take for something other than text.
_TYPED = re.compile(r"true|false|yes|no|on|off|[-+.]?\d[\d_.:eE+-]*", re.IGNORECASE)


class Document:
    def __init__(self, source: Source, post: Post, position: int) -> None:
        """`position` counts the posts above it that are not made of rows."""
        self._source, self._file, self._is_json = source, Text(source), source.reader == "json_deck"
        self.of_rows = post.slides[0].row is not None
        try:
            self._holders = self._rows(post) if self.of_rows else self._post_and_slides(position)
        except (LookupError, ValueError, yaml.YAMLError):
            raise InputError(f"{source.name} has a mistake elsewhere. Correct that first.") from None

    def columns(self) -> list[Keys]:
        return []

    def text(self, holder: int, keys: Keys) -> str | None:
        node, rest, _ = self._descend(self._holders[holder], keys)
        return None if rest else node.text

    def place(self, holder: int, keys: Keys) -> str:
        return f"{self._source.name} line {self._line(self._descend(self._holders[holder], keys)[0])}"

    def written(self, keys: Keys, holders: list[int], text: str) -> Source:
        return self._file.spliced(self._splice(self._holders[holder], keys, text) for holder in holders)

    def _entries(self) -> list[tuple[Node, int]]:
        """Each post or row, with the number that a row goes by."""
        documents = list((json_documents if self._is_json else yaml_documents)(self._file.text))
        entries: list[tuple[Node, int]] = []
        line, counted = 1, 0
        for document in documents:
            line, counted = line + self._file.text.count("\n", counted, document.start), document.start
            node = document.pairs["posts"] if list(document.pairs or ()) == ["posts"] and document.pairs else document
            if node.items is not None:
                entries += [(item, number) for number, item in enumerate(node.items, 1)]
            elif node.pairs or node.merged or node.text:
                opening = self._file.text.rfind("{", 0, document.start)
                entries.append((node, line - self._file.text.count("\n", max(opening, 0), document.start)))
        return entries

    def _rows(self, post: Post) -> list[Node]:
        by_number = {number: node for node, number in self._entries()}
        return [by_number[slide.row or 0] for slide in (post.slides[0], *post.slides)]

    def _post_and_slides(self, position: int) -> list[Node]:
        nodes = [node for node, _ in self._entries()]
        if self._is_json:
            nodes = [node for node in nodes if node.pairs is None or "slides" in map(column_name, node.pairs)]
        slides, missing, _ = self._descend(post := nodes[position], ("slides",))
        return [post, post] if missing else [post, *(slides.items or [slides])]

    def _descend(self, node: Node, keys: Keys) -> tuple[Node, Keys, Node | None]:
        """The deepest node on the way, the keys that are left, and its mapping if that only borrows it."""
        borrower = None
        while keys:
            if node.items is not None and keys[0].isdecimal() and 0 < int(keys[0]) <= len(node.items):
                node, keys, borrower = node.items[int(keys[0]) - 1], keys[1:], None
                continue
            typed = node.merged | (node.pairs or {})
            names = {key_of(key, self._source.columns): key for key in typed} | {key: key for key in typed}
            # A row may spell a nested key with dots.
            taken = next((count for count in range(len(keys), 0, -1) if ".".join(keys[:count]) in names), 0)
            if not taken:
                break
            key = names[".".join(keys[:taken])]
            node, keys, borrower = typed[key], keys[taken:], None if key in (node.pairs or {}) else node
        return node, keys, borrower

    def _splice(self, holder: Node, keys: Keys, text: str) -> Splice:
        node, rest, borrower = self._descend(holder, keys)
        if borrower and not rest:
            node, rest = borrower, keys[-1:]
        file = self._file.text
        if node.pairs is None:
            new = self._nested(rest, text) if rest else self._scalar(node, text)
            typed = file[node.start : node.end]
            space = " " if not typed and not file[: node.start].endswith(" ") else ""
            return node.start, node.start + len(typed.rstrip()), space + new
        entry = f"{self._key(rest[0])}: {self._nested(rest[1:], text)}"
        lead = file[max(file.rfind("\n", 0, node.start), file.rfind("\r", 0, node.start)) + 1 : node.start]
        next_line = ("\r\n" if "\r\n" in file else "\n") + re.sub(r"[^\t]", " ", lead)
        if node.in_brackets:
            next_line = f",{' ' if lead.strip() else next_line}" if node.pairs or node.merged else ""
        return node.start, node.start, entry + next_line

    def _key(self, key: str) -> str:
        return key if not self._is_json and key.isidentifier() else _quoted(key)

    def _nested(self, keys: Keys, text: str) -> str:
        return f"{{{self._key(keys[0])}: {self._nested(keys[1:], text)}}}" if keys else _quoted(text)

    def _scalar(self, node: Node, text: str) -> str:
        """In the style that it had, where that can hold the text."""
        typed = self._file.text[node.start : node.end]
        if self._is_json or typed[:1] == '"' or not text.replace("\n", "").isprintable() or not text.strip():
            return _quoted(text)
        if (block := _BLOCK.match(typed)) and text.removesuffix("\n") == text.strip():
            lines = (f"{block[3]}{line}" if line else "" for line in text.strip().split("\n"))
            return block[2].join([f"|{'' if text.endswith(chr(10)) else '-'}{block[1]}", *lines])
        if typed[:1] == "'" and "\n" not in text:
            return "'{}'".format(text.replace("'", "''"))
        with suppress(yaml.YAMLError):
            trial = f"{{a: {text}}}" if node.in_brackets else f"a: {text}"
            plain = "\n" not in text and text not in NULLS and not _TYPED.fullmatch(text)
            if plain and yaml.load(trial, Loader) == {"a": text}:
                return text
        return _quoted(text)

    def _line(self, node: Node) -> int:
        return self._file.text.count("\n", 0, node.start) + 1


def _quoted(text: str) -> str:
    """Good in JSON and in YAML."""
    return _UNPRINTABLE.sub(lambda found: f"\\u{ord(found[0]):04x}", json.dumps(text, ensure_ascii=False))

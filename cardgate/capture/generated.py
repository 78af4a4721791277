"""Finds the text of ::before, ::after and ::marker in a layout snapshot, since no script can measure it."""

from collections import defaultdict
from typing import TypeAlias

from cardgate.capture.connection import Json
from cardgate.model.text import count_right_to_left

Piece: TypeAlias = tuple[
    str, bool, float, float, float, float
]  # text, whether it runs from the right, and its rectangle

_HOST = "data-cardgate"


def generated_text(snapshot: Json) -> dict[str, list[Piece]]:
    """Each piece of a line, with its rectangle, under "<host's tag> <pseudo-element>"."""
    strings: list[str] = snapshot["strings"]
    found: dict[str, list[Piece]] = defaultdict(list)
    for document in snapshot["documents"]:
        nodes, layout, boxes = document["nodes"], document["layout"], document["textBoxes"]
        pseudo_types = dict(zip(nodes["pseudoType"]["index"], nodes["pseudoType"]["value"], strict=True))
        columns = (boxes[name] for name in ("layoutIndex", "bounds", "start", "length"))
        for index, bounds, start, length in zip(*columns, strict=True):
            node = layout["nodeIndex"][index]
            if node not in pseudo_types or layout["text"][index] < 0:
                continue
            words = [strings[word] if word >= 0 else "" for word in nodes["attributes"][nodes["parentIndex"][node]]]
            if host := dict(zip(words[::2], words[1::2], strict=True)).get(_HOST):
                units = strings[layout["text"][index]].encode("utf-16-le", "surrogatepass")
                text = units[2 * start : 2 * (start + length)].decode("utf-16-le", "replace")
                x, y, width, height = bounds
                found[f"{host} {strings[pseudo_types[node]]}"].append(
                    (text, count_right_to_left(text) > 0, x, y, width, height)
                )
    return found

"""The orders in which a reader may take a set of boxes."""

import itertools
from collections.abc import Sequence

from cardgate.model.results import Box


def readings(boxes: Sequence[Box], *, right_to_left: bool) -> list[list[int]]:
    """Indexes into `boxes`: row by row first, then any other way that the layout invites."""
    if right_to_left:
        boxes = [(-right, top, -left, bottom) for left, top, right, bottom in boxes]
    everything = list(range(len(boxes)))
    found = [_by_first_line(boxes), _by_cuts(boxes, everything)]
    columns = [sorted(column, key=lambda index: boxes[index][1]) for column in _split(boxes, everything, 0)]
    heads = [boxes[column[0]] for column in columns]
    level = max(head[1] for head in heads) < min(head[3] for head in heads)
    if level or len(columns) == len(boxes) > 2:  # columns side by side, or a timeline
        found.append([index for column in columns for index in _by_cuts(boxes, column)])
    elif _is_timeline(boxes):
        found.append(sorted(everything, key=lambda index: boxes[index][0]))
    return found


def _is_timeline(boxes: Sequence[Box]) -> bool:
    """Steps that alternate above and below a line may overlap sideways, but each starts well past the last."""
    ordered = sorted(boxes)
    pairs = list(itertools.pairwise(ordered))
    return len(boxes) > 2 and all(after[0] - before[0] > 0.4 * (before[2] - before[0]) for before, after in pairs)


def _by_first_line(boxes: Sequence[Box]) -> list[int]:
    """A row is what starts level with its highest box, so a tall tile does not join two rows."""
    rows: list[list[int]] = []
    for index in sorted(range(len(boxes)), key=lambda index: boxes[index][1]):
        _, top, _, bottom = boxes[index]
        first = boxes[rows[-1][0]] if rows else None
        if first and top - first[1] < 0.5 * min(first[3] - first[1], bottom - top):
            rows[-1].append(index)
        else:
            rows.append([index])
    return [index for row in rows for index in sorted(row, key=lambda index: boxes[index][0])]


def _by_cuts(boxes: Sequence[Box], members: list[int]) -> list[int]:
    """Cut along clear rows, then clear columns, and again within each part."""
    for axis in (1, 0):
        parts = _split(boxes, members, axis)
        if len(parts) > 1:
            return [index for part in parts for index in _by_cuts(boxes, part)]
    return [members[index] for index in _by_first_line([boxes[index] for index in members])]


def _split(boxes: Sequence[Box], members: list[int], axis: int) -> list[list[int]]:
    parts: list[list[int]] = []
    end = 0
    for index in sorted(members, key=lambda index: boxes[index][axis]):
        if not parts or boxes[index][axis] >= end - 1:
            parts.append([])
            end = boxes[index][axis + 2]
        parts[-1].append(index)
        end = max(end, boxes[index][axis + 2])
    return parts

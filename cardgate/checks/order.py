"""The items of each declared order are all there, and their ink reads in that order."""

from collections import defaultdict
from dataclasses import replace
from itertools import combinations

import msgspec
import numpy as np

from cardgate.checks.check import Check, Reading
from cardgate.checks.passages import field_of, quoted
from cardgate.checks.subject import Subject
from cardgate.measure.geometry import area, intersection, union
from cardgate.measure.order import readings
from cardgate.measure.visibility import Fate
from cardgate.model.evidence import Item
from cardgate.model.results import Box, Finding


def measure(subject: Subject) -> Reading | None:
    groups = declared_orders(subject.survey.items)
    if not groups:
        return None
    findings, wrong = [], 0
    for group in groups:
        boxes = item_boxes(subject, group)
        found = [box for box in boxes if box]
        if len(found) != len(group):
            wrong += len(group) - len(found)
            fault = f"is not shown: {len(found)} of the {len(group)} ordered items were found. Make room for them all."
            findings.append(_finding(subject, group[boxes.index(None)], fault))
            continue
        orders = _readings(subject, group, found)
        misplaced, seen = min((sum(index != place for place, index in enumerate(each)), each) for each in orders)
        if misplaced:
            wrong += misplaced
            early = next(index for place, index in enumerate(seen) if index != place)
            numbers = ", ".join(str(index + 1) for index in seen)
            fault = f"comes too early: the items read {numbers}. Lay them out in their declared order."
            findings.append(_finding(subject, group[early], fault))
    return Reading(wrong, "at most", 0, "items lost or out of place", findings)


def declared_orders(items: list[Item]) -> list[list[int]]:
    groups = defaultdict(list)
    for index, item in sorted(enumerate(items), key=lambda pair: pair[1].rank):
        if "order" not in item.allow:
            groups[item.group].append(index)
    return list(groups.values())


def item_boxes(subject: Subject, group: list[int]) -> list[Box | None]:
    """Where each item is. Its element's box lines tiles up better, and stands in where the ink bears it out."""
    visibility = subject.visibility
    height, width = subject.image.shape[:2]
    shown, inks = visibility.shown, []
    elements = [subject.survey.items[index].box for index in group]
    for index, element in zip(group, elements, strict=True):
        own = visibility.glyphs.where(lambda run: index in run.items) & visibility.content  # noqa: B023
        if own.any():
            seen = visibility.ink[own & shown]
            # An item that wraps into the next column is placed by its first part.
            first = seen[((seen[:, :2] < element[2:]) & (seen[:, 2:] > element[:2])).all(axis=1)]
            inks.append(union(first if len(first) else seen) if len(seen) else None)
        else:  # a picture, or a dot
            left, top, right, bottom = element
            inks.append(element if right >= 0 and bottom >= 0 and left <= width and top <= height else None)
    held = all(ink and 2 * area(intersection(ink, box)) >= area(ink) for ink, box in zip(inks, elements, strict=True))
    apart = held and all(5 * area(intersection(a, b)) <= min(area(a), area(b)) for a, b in combinations(elements, 2))
    return list(elements) if apart else inks


def _readings(subject: Subject, group: list[int], boxes: list[Box]) -> list[list[int]]:
    return readings(boxes, right_to_left=subject.survey.items[group[0]].right_to_left)


def _finding(subject: Subject, index: int, fault: str) -> Finding:
    item = subject.survey.items[index]
    runs = [run for run in subject.survey.runs if index in run.items and not run.generated]
    text = " ".join(" ".join(run.text for run in runs).split())
    name = quoted(text) if text else item.element
    field = field_of(subject, np.flatnonzero(subject.visibility.glyphs.where(lambda run: index in run.items)))
    return Finding("", "P2", f"{name} {fault}", text, item.box, field, item.element)


def spoil(subject: Subject) -> Subject:
    """Two items change places. A list of one loses its ink."""
    items = list(subject.survey.items)
    group = max(declared_orders(items), key=len)
    boxes = [box for box in item_boxes(subject, group) if box]
    orders = _readings(subject, group, boxes) if len(boxes) == len(group) else []
    for a, b in combinations(range(len(group)), 2):
        swapped = [{a: b, b: a}.get(place, place) for place in range(len(group))]
        if swapped not in orders:  # some layouts can fairly be read in two ways
            for one, other in ((a, b), (b, a)):
                items[group[one]] = msgspec.structs.replace(
                    items[group[one]], rank=subject.survey.items[group[other]].rank
                )
            return replace(subject, survey=msgspec.structs.replace(subject.survey, items=items))
    items[group[0]] = msgspec.structs.replace(items[group[0]], box=(-9, -9, -1, -1))
    visibility = replace(subject.visibility, fate=np.full_like(subject.visibility.fate, Fate.COVERED))
    return replace(subject, visibility=visibility, survey=msgspec.structs.replace(subject.survey, items=items))


CHECK = Check(
    id="order",
    title="Reading order",
    measure=measure,
    spoil=spoil,
    uncertain="Text with no <ol> or data-order. Circles and snakes count as wrong.",
    allowable=True,
    on_every_card=True,
)

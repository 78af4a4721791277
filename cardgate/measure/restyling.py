"""Which elements lie in a changed region, and what is different about them."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from cardgate.measure.geometry import area, intersection
from cardgate.model.evidence import Element
from cardgate.model.results import Box

_OVERHANG = 2  # pixels by which anti-aliased ink stands out of its element


@dataclass(frozen=True)
class Restyled:
    element: Element
    changes: list[str]
    only_moved: bool = False


def restyled(before: Sequence[Element], after: Sequence[Element]) -> list[Restyled]:
    """Empty when either survey did not describe its elements."""
    if not before or not after:
        return []
    old, new = _by_place(before), _by_place(after)
    found = [Restyled(element, ["is gone"]) for key, element in old.items() if key not in new]
    for key, element in new.items():
        if key not in old:
            found.append(Restyled(element, ["is new"]))
        elif changes := _changes(old[key], element):
            found.append(Restyled(element, changes))
        elif old[key].box != element.box:
            found.append(Restyled(element, [f"box {list(old[key].box)} → {list(element.box)}"], only_moved=True))
    return found


def culprits(changed: Sequence[Restyled], region: Box) -> list[Restyled]:
    """The likeliest cause first: restyled before merely moved, then by how well its box fits the region."""
    near = [each for each in changed if _fit(each.element.box, region)]
    return sorted(near, key=lambda each: (each.only_moved, -_fit(each.element.box, region)))


def occupants(elements: Sequence[Element], region: Box) -> list[Element]:
    """Best fit first, and an inner element before one that only wraps it."""
    near = [element for element in reversed(elements) if _fit(element.box, region)]
    return sorted(near, key=lambda element: -_fit(element.box, region))


def _by_place(elements: Sequence[Element]) -> dict[tuple[str, int], Element]:
    seen: Counter[str] = Counter()
    placed = {}
    for element in elements:
        seen[element.selector] += 1
        placed[element.selector, seen[element.selector]] = element
    return placed


def _changes(before: Element, after: Element) -> list[str]:
    old, new = before.paints | before.styles, after.paints | after.styles
    names = [name for name in old | new if old.get(name) != new.get(name)]
    return [f"{name} {old.get(name, 'unset')} → {new.get(name, 'unset')}" for name in names]


def _fit(box: Box, region: Box) -> float:
    box = (box[0] - _OVERHANG, box[1] - _OVERHANG, box[2] + _OVERHANG, box[3] + _OVERHANG)
    shared = area(intersection(box, region))
    return shared / (area(box) + area(region) - shared)

"""Every colour that is painted belongs to the palette."""

import functools
import re
from dataclasses import replace
from itertools import product
from typing import TypeAlias

import msgspec

from cardgate.checks.check import Answer, Check, Reading, Undecided
from cardgate.checks.subject import Subject
from cardgate.measure.color import Rgb, beyond_shades, cie76, is_neutral, lab
from cardgate.measure.pixels import Numbers
from cardgate.model.evidence import Element
from cardgate.model.results import Finding

_Tokens: TypeAlias = tuple[Rgb, ...]

_OPAQUE = re.compile("#[0-9a-f]{6}")
_DARK, _LIGHT = 30, 80  # L*
_MOST_FINDINGS = 12
_NO_BUDGET = 1000  # so many strays let every card pass, and the control says so


def measure(subject: Subject) -> Answer:
    brand, palette = subject.standards.brand, subject.standards.palette
    if not isinstance(palette, dict):
        return palette
    names, tokens = list(palette), tuple(palette.values())
    # One rule that colours many like elements is one use.
    uses = {
        (each.selector, *paint): each for each in reversed(subject.survey.elements) for paint in each.paints.items()
    }
    opaque = [use for use in reversed(uses) if _OPAQUE.fullmatch(use[2])]
    strays = [use for use in opaque if not _belongs(use[2], tokens, brand.max_distance, brand.shades)]
    # A fade is one use, however many stops it takes to be smooth.
    unevaluated = len({use[0] if " stop " in use[1] else use for use in uses.keys() - opaque})
    painted = len(opaque) + unevaluated
    if len(strays) <= brand.max_strays:  # a certain fault outranks a doubt
        if not subject.survey.elements:
            return Undecided("its colours were not surveyed. Render it again.")
        if not opaque or unevaluated > brand.max_unevaluated * painted:
            return Undecided(
                f"{unevaluated} of its {painted} painted colours are translucent or unreadable, which leaves too few "
                "to evaluate. Use opaque colours, or raise `max_unevaluated` under [brand]."
            )
    findings = []
    for selector, name, value in strays[:_MOST_FINDINGS]:
        distances, element = cie76(_labs(tokens), _lab(value)), uses[selector, name, value]
        nearest = int(distances.argmin())
        message = (
            f'{selector} has {name} {value}, which is {distances[nearest]:.1f} from the nearest brand colour, "'
            f'{names[nearest]}" #{bytes(tokens[nearest]).hex()}; the limit is {brand.max_distance:g}. '
            "Use a brand colour, or add this one under [brand.colors]."
        )
        words = element.styles.get("text", "").strip('"')
        findings.append(Finding("", "P2", message, words, element.box, element=selector))
    details: dict[str, float | str] = {"evaluated": len(opaque), "unevaluated": unevaluated}
    return Reading(len(strays), "at most", brand.max_strays, "stray colours", findings, details)


@functools.lru_cache(4096)
def _belongs(value: str, tokens: _Tokens, max_distance: float, shades: bool | None) -> bool:
    color = _lab(value)
    if cie76(_labs(tokens), color).min() <= max_distance:
        return True
    if not (shades or (shades is None and not _has_own_neutrals(tokens))):
        return False
    return is_neutral(color) or any(beyond_shades(color, token) <= max_distance for token in tokens)


@functools.lru_cache(8)
def _has_own_neutrals(tokens: _Tokens) -> bool:
    """Without paper and ink of its own, a palette is only the accents, and no card can be drawn in it alone."""
    lightness = [color[0] for color in _labs(tokens) if is_neutral(color)]
    return bool(lightness) and min(lightness) <= _DARK and max(lightness) >= _LIGHT


@functools.lru_cache(8)
def _labs(tokens: _Tokens) -> Numbers:
    return lab(tokens)


def _lab(value: str) -> Numbers:
    return lab(list(bytes.fromhex(value[1:])))


@functools.lru_cache(8)
def _most_foreign(tokens: _Tokens) -> str:
    vivid = [color for color in product(range(0, 256, 51), repeat=3) if max(color) - min(color) > 150]
    hues = _labs(tokens)[None, :, 1:]
    return "#" + bytes(vivid[int(cie76(lab(vivid)[:, None, 1:], hues).min(axis=1).argmax())]).hex()


def spoil(subject: Subject) -> Subject:
    """One stray more than the budget allows, in the colour that is least like the palette."""
    assert isinstance(subject.standards.palette, dict)
    paints = {"color": _most_foreign(tuple(subject.standards.palette.values()))}
    count = min(subject.standards.brand.max_strays + 1, _NO_BUDGET)
    strays = [Element(f"#stray-{number}", (0, 0, 1, 1), paints=paints) for number in range(count)]
    return replace(subject, survey=msgspec.structs.replace(subject.survey, elements=strays))


CHECK = Check(
    id="brand",
    title="Off brand",
    measure=measure,
    spoil=spoil,
    uncertain="Colours in pictures and shadows, and what opacity or a filter does.",
    allowable=True,
    on_every_card=True,
)

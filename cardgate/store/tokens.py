"""A palette, from `[brand.colors]` and a JSON file of design tokens."""

import json
import re
from collections.abc import Iterator, Mapping

from PIL import ImageColor

from cardgate.errors import UnverifiedError

_WRITTEN_AS_COLOR = re.compile(r"#|(?:rgb|hsl|hwb|(?:ok)?l(?:ab|ch)|color)a?\(", re.IGNORECASE)
_COLOR_GROUP = re.compile(r"colou?rs?|palette", re.IGNORECASE)
# An alias stands for a token that is in the file already, and a translucent colour is never compared.
_NO_TOKEN = re.compile(r"\{.*\}|transparent|currentcolor|inherit|none|rgba\(.*,\s*0?(?:\.\d+)?\s*\)", re.IGNORECASE)


def palette(colors: Mapping[str, str], file: str, tokens: bytes | None) -> dict[str, tuple[int, int, int]]:
    found = []
    if tokens:
        try:
            found = [(file, *token) for token in _walk(json.loads(tokens), "", False)]
        except (ValueError, RecursionError) as error:
            raise UnverifiedError(f"{file} is not JSON ({error}). Correct it.") from None
    found += [("[brand.colors]", name, value) for name, value in colors.items()]
    parsed = {name: _rgba(value, f'"{name}" in {place}') for place, name, value in found}
    opaque = {name: (red, green, blue) for name, (red, green, blue, alpha) in parsed.items() if alpha == 255}
    if not opaque or (tokens and not any(place == file for place, _, _ in found)):
        raise UnverifiedError(f'{file or "[brand.colors]"} has no opaque colour. Add one, written like "#1a56db".')
    return opaque


def _walk(node: object, name: str, typed: bool) -> Iterator[tuple[str, object]]:
    """`typed` is whether the node is declared to be a colour. If nothing is declared, its spelling tells."""
    if isinstance(node, list):
        node = {str(number): item for number, item in enumerate(node, 1)}
    if not isinstance(node, dict):
        if typed or (isinstance(node, str) and _WRITTEN_AS_COLOR.match(node.strip())):
            yield name, node
        return
    kind = node.get("$type", node.get("type"))
    if isinstance(kind, str):
        typed = kind.lower() == "color"
    value = node.get("$value", node.get("value", node if "hex" in node else None))
    if value is None:
        for key, child in node.items():
            if key == "$root" or not (key.startswith("$") or key in ("type", "name", "description", "comment")):
                yield from _walk(child, f"{name}.{key}".lstrip("."), typed or bool(_COLOR_GROUP.fullmatch(key)))
    elif not isinstance(value, dict):
        yield from _walk(value, name, typed)
    elif ("hex" in value or "components" in value) and value.get("alpha", 1) == 1:
        yield name, value.get("hex") or _from_components(value)


def _from_components(value: dict[str, object]) -> object:
    match value:
        case {"colorSpace": "srgb", "components": [int() | float() as r, int() | float() as g, int() | float() as b]}:
            return f"rgb({255 * r:.0f}, {255 * g:.0f}, {255 * b:.0f})"
    return value


def _rgba(value: object, place: str) -> tuple[int, ...]:
    text = value.strip() if isinstance(value, str) else json.dumps(value)
    if _NO_TOKEN.fullmatch(text) and isinstance(value, str):
        return 0, 0, 0, 0
    try:
        levels = (*ImageColor.getrgb(re.sub(r"(?i)^rgba\((.*),\s*1(?:\.0*)?\s*\)$", r"rgb(\1)", text)), 255)[:4]
    except ValueError:
        levels = ()
    if not levels or max(levels) > 255:
        raise UnverifiedError(f"{place} is {text:.60}, which is not an sRGB colour. Write it like #1a56db.")
    return levels

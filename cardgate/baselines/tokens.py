"""A palette, from `[brand.colors]` and a JSON file of design tokens."""

import json
import re
from collections.abc import Iterator, Mapping

from cardgate.model.colors import parse_color
from cardgate.model.errors import UnverifiedError

_WRITTEN_AS_COLOR = re.compile(r"#|(?:rgb|hsl|hwb|(?:ok)?l(?:ab|ch)|color)a?\(", re.IGNORECASE)
_COLOR_GROUP = re.compile(r"colou?rs?|palette", re.IGNORECASE)
# An alias stands for a token that is in the file already.
_NO_TOKEN = re.compile(r"\{.*\}|currentcolor|inherit|none", re.IGNORECASE)


def palette(colors: Mapping[str, str], file: str, tokens: bytes | None) -> dict[str, tuple[int, int, int]]:
    found = []
    if tokens:
        try:
            found = [(file, *token) for token in _walk(json.loads(tokens), "", False)]
        except (ValueError, RecursionError) as error:
            raise UnverifiedError(f"{file} is not JSON ({error}). Correct it.") from None
    found += [("[brand.colors]", name, value) for name, value in colors.items()]
    parsed = {name: _rgba(value, f'"{name}" in {place}') for place, name, value in found}
    opaque = {name: (red, green, blue) for name, (red, green, blue, alpha) in parsed.items() if alpha == 1}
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
    """The spaces of a design token have the names that CSS gives them."""
    match value:
        case {"colorSpace": "hsl" | "hwb" as space, "components": [hue, second, third]}:
            return f"{space}({hue} {second}% {third}%)"
        case {"colorSpace": "lab" | "lch" | "oklab" | "oklch" as space, "components": [first, second, third]}:
            return f"{space}({first} {second} {third})"
        case {"colorSpace": space, "components": [first, second, third]}:
            return f"color({space} {first} {second} {third})"
    return value


def _rgba(value: object, place: str) -> tuple[int, int, int, float]:
    text = value.strip() if isinstance(value, str) else json.dumps(value)
    if _NO_TOKEN.fullmatch(text) and isinstance(value, str):
        return 0, 0, 0, 0
    if not (color := parse_color(text)):
        raise UnverifiedError(f"{place} is {text:.60}, which is not a CSS colour. Write it like #1a56db.")
    return color

"""A YAML or JSON mapping in, a draft out."""

from cardgate.decks.drafts import SETTINGS, SLIDE_KEYS, Draft, DraftSlide, column_name, quoted
from cardgate.model.cards import Value
from cardgate.model.errors import did_you_mean

_POST_KEYS = (*SETTINGS, "frame", "slides")
_KNOWN_KEYS = {*_POST_KEYS, *SLIDE_KEYS}


def unwrapped(document: Value) -> list[Value]:
    """The posts or rows of a document: itself, its items, or those of a lone `posts` key."""
    if isinstance(document, dict) and list(document) == ["posts"]:
        document = document["posts"]
    return document if isinstance(document, list) else [document] if document else []


def has_slides(value: Value) -> bool:
    return isinstance(value, dict) and "slides" in map(column_name, value)


def draft(value: Value, place: str, fault: str = "") -> Draft:
    """Keys that are not the post's own are fields: of every slide, or of the only one when there is no `slides`."""
    if not isinstance(value, dict):
        cure = "A post has `template` and `slides`. If this file is not a deck, start its name with _."
        return Draft(place, fault=fault or f"{place}: {quoted(value)} is not a post. {cure}")
    post = _known_keys_in_lower_case(value)
    # A key that starts with _ is somewhere to keep YAML anchors.
    shared = {key: part for key, part in post.items() if key not in _POST_KEYS and not key.startswith("_")}
    faults = [fault] if fault else []
    if len(post) < len(value):
        faults.append(f"{place}: a key is given twice, in different cases. Remove one.")
    if "slides" in post:
        faults += [_misspelt(key, place) for key in shared if key != "captions"]
    listing = post.get("slides", [{}])
    slides: list[DraftSlide] = []
    for number, slide in enumerate(listing if isinstance(listing, list) else [listing] if listing else [], 1):
        slide_place = f"{place}, slide {number}"
        if isinstance(slide, dict):
            own = _known_keys_in_lower_case(slide)
            template = own.pop("template", "") or post.get("template") or (slides[-1].template if slides else "")
            slides.append(DraftSlide(shared | own, slide_place, template=template))
            faults += [
                f"{slide_place}: `{key}` belongs to the post. Move it out of `slides`, or rename the field."
                for key in ("post", "size", "baseline")
                if key in slide and not isinstance(slide[key], dict)
            ]
        else:
            faults.append(f"{slide_place}: {quoted(slide)} has no field name. Write it like `- title: Hello`.")
    settings = {key: post[key] for key in SETTINGS if key in post}
    return Draft(place, settings, tuple(slides), post.get("frame", ""), fault=next(filter(None, faults), ""))


def _known_keys_in_lower_case(values: dict[str, Value]) -> dict[str, Value]:
    return {known if (known := key.strip().lower()) in _KNOWN_KEYS else key: value for key, value in values.items()}


def _misspelt(key: str, place: str) -> str:
    """Taken for a field, a misspelt `date` would make the post due now."""
    hint = did_you_mean(key, _POST_KEYS, 0.75, "`")
    cure = "If it is a field, put it under each slide."
    return f"{place}: `{key}` is not a key of a post.{hint} {cure}" if hint else ""

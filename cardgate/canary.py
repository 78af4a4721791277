"""A card that is broken in many ways at once. A check that passes it in this browser cannot be trusted there."""

from cardgate import gate
from cardgate.capture.recipe import Recipe
from cardgate.checks.standards import NO_STANDARDS
from cardgate.config import Config
from cardgate.model.cards import Card, Page, Size
from cardgate.model.evidence import Evidence
from cardgate.model.settings import Limits

_SIZE = Size(400, 400)
_DOTS = (  # 6 by 6 pixels, chequered
    "data:image/png;base64,"
    "iVBORw0KGgoAAAANSUhEUgAAAAYAAAAGAQAAAADIt9LlAAAAD0lEQVR42mMIYQphZoBgAAjcAV0ioeX4AAAAAElFTkSuQmCC"
)
_BOXED = "width:60px;overflow:hidden"
_FAULTS = {
    "assets": '<img src="/absent.png" width="9" height="9">',
    "script": '<script>throw new Error("on purpose")</script>',
    "glyphs": "<p>Box &#x10FFFD;</p>",
    "leftovers": "<p>#N/A</p>",
    "picture": f'<img src="{_DOTS}" width="72" height="36" style="position:absolute;left:300px;top:20px">',
    "truncated": f'<p style="{_BOXED};text-overflow:ellipsis">Cut off with dots</p>',
    "clipped": f'<p style="{_BOXED}">Cut by its box</p>',
    "off-frame": '<p style="margin-left:330px">Over the side</p>',
    "margins": '<p style="margin-left:-19px">Near the side</p>',
    "hidden": '<p style="opacity:0">Never shown</p>',
    "overlap": '<p>HHHHHH</p><p style="margin-top:-26px">EEEEEE</p>',
    "spill": '<p style="width:60px;background:#fd0">Out of its pill</p>',
    "covered": '<p>Patched</p><div style="position:relative;top:-30px;height:30px;background:red"></div>',
    "contrast": '<p style="color:#eee">Too pale</p>',
    "order": '<div style="display:flex;gap:20px"><p data-order="2">Two</p><p data-order="1">One</p></div>',
    "overflow": f'<img src="{_DOTS}" width="6" height="6" style="display:block;margin-top:200px">',
}
_STYLE = "body{margin:20px;font:20px/26px sans-serif;white-space:nowrap}p{margin:0}"
_CARD = Card("canary", "canary", _SIZE)


def _faults(scripted: bool) -> dict[str, str]:
    return {check: html for check, html in _FAULTS.items() if scripted or check != "script"}


def recipe(*, scripted: bool) -> Recipe:
    html = f"<!doctype html><style>{_STYLE}</style>{''.join(_faults(scripted).values())}"
    return Recipe.of(Page(_CARD, html, (), ()), Config(), describe=False)


def blind_checks(evidence: Evidence, scripted: bool) -> tuple[str, ...]:
    results = gate.check_card(gate.measure(_CARD, evidence, Limits(), NO_STANDARDS), 0).result.results
    caught = {result.check for result in results if result.outcome == "fail"}
    return tuple(check for check in _faults(scripted) if check not in caught)

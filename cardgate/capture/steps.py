"""Carries out a slide's steps, aimed by accessible name."""

import re
import unicodedata
from contextlib import suppress
from pathlib import Path

from mycdp import accessibility, dom, input_, runtime

from cardgate.capture.connection import Json, ProtocolError
from cardgate.capture.tab import Tab
from cardgate.model.cards import Step
from cardgate.model.evidence import StepOutcome
from cardgate.redact import REDACTED, redact

_TEXT_ROLES = ("StaticText", "InlineTextBox", "RootWebArea", "LabelText")
_FIELD_ROLES = ("textbox", "searchbox", "spinbutton", "combobox")
_SECRET_FIELD = re.compile(
    r"passw|pass(?:code|phrase)|mail|phone|mobile|token|secret|card.?n(?:um|o\b)|api.?key"
    r"|(?<![a-z])(?:pass|pwd|pin|otp|tel|cc|cvc|cvv)(?![a-z])"
)
_SEAM = "\0"  # between two pieces of text, which may or may not be one word
_LONGEST_QUOTE = 200
_RECEIVES = (Path(__file__).parent / "page" / "receives.js").read_text("utf-8")


class _NotDone(Exception):
    """With what was observed instead."""


async def perform(tab: Tab, step: Step) -> StepOutcome:
    action = {"navigate": _navigate, "click": _click, "type": _type, "expect": _expect}[step.action]
    try:
        done, observed = True, await action(tab, step)
    except _NotDone as fault:
        done, observed = False, str(fault)
    return StepOutcome(step.action, redact(step.target), done, redact(observed))


async def _navigate(tab: Tab, step: Step) -> str:
    path, _, fragment = step.target.strip().partition("#")
    if ":" in path.partition("/")[0] or path.startswith("//"):
        raise _NotDone(f"{step.target} is outside the project, so it was not opened. Name a file beside the card.")
    refused = len(tab.refused)
    if path:
        await tab.navigate(path)
    if problem := next((asset.reason for asset in tab.refused[refused:] if asset.kind == "page"), ""):
        raise _NotDone(f"{step.target} did not open. {problem}")
    if fragment:  # apart, since moving within a page fires no load event to wait for
        await _call(tab, None, "function (fragment) { location.hash = fragment; }", fragment)
    return f"{step.target} opened."


async def _expect(tab: Tab, step: Step) -> str:
    nodes, wanted = await _nodes(tab), _folded(step.target)
    texts = [_name(node) for node in nodes if _role(node) == "StaticText"]
    # Whole words only, or "Total: 1" would be met by "Total: 10".
    letters = f"{_SEAM}*".join(f"[ {_SEAM}]+" if letter == " " else re.escape(letter) for letter in wanted)
    start = r"(?<![a-z0-9])(?<!\d[.,])" if re.match("[a-z0-9]", wanted) else ""
    end = r"(?![a-z0-9]|[.,]\d)" if re.match("[a-z0-9]", wanted[-1:]) else ""
    if wanted and (re.search(start + letters + end, _SEAM.join(map(_folded, texts))) or _named(nodes, step)):
        return f'"{step.target}" is on the page.'
    shown = " ".join(" ".join(_name(node) for node in nodes if _is_copy(node)).split())
    quote = shown if len(shown) <= _LONGEST_QUOTE else f"{shown[:_LONGEST_QUOTE]}…"
    raise _NotDone(f'"{step.target}" is not on the page, which reads "{quote}".')


async def _click(tab: Tab, step: Step) -> str:
    nodes = await _nodes(tab)
    texts = [node for node in nodes if _role(node) == "StaticText" and _folded(_name(node)) == _folded(step.target)]
    named = _named(nodes, step)
    # A button wins over the heading, or the cell around it, that has the same name.
    node = _only([node for node in named if _has(node, "focusable") or _has(node, "disabled")] or named or texts, step)
    element = dom.BackendNodeId(node["backendDOMNodeId"])
    try:
        await tab.send(dom.scroll_into_view_if_needed(backend_node_id=element))
        quad = (await tab.send(dom.get_content_quads(backend_node_id=element)))[0]
    except (ProtocolError, IndexError):
        raise _NotDone(f"Could not click {_what(node, step)}: it takes up no space.") from None
    x, y = sum(quad[0::2]) / 4, sum(quad[1::2]) / 4
    if not await _call(tab, element, _RECEIVES, x, y):
        raise _NotDone(f"Could not click {_what(node, step)}: something lies over it, or it is out of reach.")
    for event in ("mousePressed", "mouseReleased"):
        await tab.send(input_.dispatch_mouse_event(event, x, y, button=input_.MouseButton.LEFT, click_count=1))
    await tab.send(input_.dispatch_mouse_event("mouseMoved", -1, -1))  # no hover on the card
    return f"Clicked {_what(node, step)}."


async def _type(tab: Tab, step: Step) -> str:
    named = _named(await _nodes(tab), step)
    node = _only([node for node in named if _role(node) in _FIELD_ROLES or _has(node, "editable")] or named, step)
    if not _has(node, "editable") or _has(node, "readonly"):
        raise _NotDone(f"Could not type into {_what(node, step)}: it takes no text.")
    element = dom.BackendNodeId(node["backendDOMNodeId"])
    attributes = (await tab.raw(dom.describe_node(backend_node_id=element)))["node"].get("attributes", [])
    pairs = zip(attributes[0::2], attributes[1::2], strict=True)
    clues = " ".join([step.target, *(value for name, value in pairs if name in ("type", "name", "id", "autocomplete"))])
    try:
        await tab.send(dom.focus(backend_node_id=element))
    except ProtocolError:
        raise _NotDone(f"Could not type into {_what(node, step)}: it cannot take the focus.") from None
    await _call(tab, element, "function () { this.ownerDocument.execCommand('selectAll'); }")
    await tab.send(input_.insert_text(step.text))
    with suppress(ProtocolError):  # typing may have led to another page
        await _call(tab, element, "function () { this.blur(); }")  # a blinking caret would be on some captures only
    return f'Typed "{REDACTED if _SECRET_FIELD.search(clues.casefold()) else step.text}" into {_what(node, step)}.'


async def _nodes(tab: Tab) -> list[Json]:
    """In the order of the page. The browser lists them level by level."""
    listed = (await tab.raw(accessibility.get_full_ax_tree()))["nodes"]
    by_id, waiting, ordered = {node["nodeId"]: node for node in listed}, listed[:1], []
    while waiting:
        node = waiting.pop()
        ordered.append(node)
        children = [by_id[child] for child in reversed(node.get("childIds", ())) if child in by_id]
        typed = node.get("typed") or _has(node, "editable")
        waiting += [child | {"typed": typed} for child in children]
    return [node for node in ordered if not node["ignored"]]


async def _call(tab: Tab, element: dom.BackendNodeId | None, function: str, *values: object) -> object:
    """Values go as data, never as code."""
    if element:
        this = await tab.send(dom.resolve_node(backend_node_id=element))
    else:
        this, _ = await tab.send(runtime.evaluate("window"))
    arguments = [runtime.CallArgument(value) for value in values]
    result, _ = await tab.send(runtime.call_function_on(function, this.object_id, arguments, return_by_value=True))
    return result.value


def _named(nodes: list[Json], step: Step) -> list[Json]:
    wanted = _folded(step.target)
    return [node for node in nodes if _role(node) not in _TEXT_ROLES and _folded(_name(node)) == wanted]


def _only(nodes: list[Json], step: Step) -> Json:
    matches = [node for node in nodes if "backendDOMNodeId" in node and step.target.strip()]
    if len(matches) != 1:
        count = f"{len(matches)} things are" if matches else "Nothing is"
        raise _NotDone(f'{count} named "{step.target}". Give the target a label of its own.')
    if _has(matches[0], "disabled"):
        raise _NotDone(f"Could not use {_what(matches[0], step)}: it is disabled.")
    return matches[0]


def _is_copy(node: Json) -> bool:
    """What was typed into a field may be secret, so it is not quoted."""
    return _role(node) == "StaticText" and not node.get("typed")


def _what(node: Json, step: Step) -> str:
    return f'the {"text" if _role(node) == "StaticText" else _role(node)} "{step.target}"'


def _has(node: Json, name: str) -> bool:
    return any(each["name"] == name and each["value"].get("value") for each in node.get("properties", ()))


def _folded(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def _name(node: Json) -> str:
    return str(node.get("name", {}).get("value", ""))


def _role(node: Json) -> str:
    return str(node.get("role", {}).get("value", ""))

"""Carries out a slide's steps, aimed by accessible name."""

from mycdp import accessibility, dom, input_

from cardgate.capture.connection import Json, ProtocolError
from cardgate.capture.tab import Tab
from cardgate.cards import Step
from cardgate.evidence import StepOutcome
from cardgate.redact import REDACTED, redact

_TEXT_ROLES = ("StaticText", "InlineTextBox", "RootWebArea", "LabelText")
_FIELD_ROLES = ("textbox", "searchbox", "spinbutton", "combobox")
_SECRET_FIELD_WORDS = ("pass", "mail", "tel", "phone", "mobile", "cc-", "card", "cvc", "cvv", "token", "secret")


async def perform(tab: Tab, step: Step) -> StepOutcome:
    def outcome(done: bool, observed: str) -> StepOutcome:
        return StepOutcome(step.action, redact(step.target), done, redact(observed))

    if step.action == "navigate":
        if ":" in step.target.partition("/")[0] or step.target.startswith("//"):
            return outcome(False, f"{step.target} is outside the project, so it was not opened.")
        await tab.navigate(step.target)
        problem = next((asset.reason for asset in tab.refused if asset.kind == "page"), "")
        return outcome(not problem, f"{step.target} did not open. {problem}" if problem else f"{step.target} opened.")

    nodes = [node for node in (await tab.raw(accessibility.get_full_ax_tree()))["nodes"] if not node["ignored"]]
    wanted = " ".join(step.target.casefold().split())
    if step.action == "expect":
        shown = " ".join(_name(node) for node in nodes if _role(node) == "StaticText")
        met = wanted in shown or any(_name(node) == wanted for node in nodes if _role(node) != "RootWebArea")
        return outcome(met, f'"{step.target}" is {"" if met else "not "}on the page.')

    named = [node for node in nodes if _name(node) == wanted and "backendDOMNodeId" in node]
    controls = [node for node in named if _role(node) not in _TEXT_ROLES]
    texts = [node for node in named if _role(node) == "StaticText"]
    matches = [node for node in controls if _role(node) in _FIELD_ROLES] if step.action == "type" else controls or texts
    if len(matches) != 1:
        count = f"{len(matches)} things are" if matches else "Nothing is"
        return outcome(False, f'{count} named "{step.target}". Give the target a label of its own.')
    element = dom.BackendNodeId(matches[0]["backendDOMNodeId"])
    what = f'the {_role(matches[0]) if controls else "text"} "{step.target}"'
    try:
        if step.action == "click":
            await _click(tab, element)
            return outcome(True, f"Clicked {what}.")
        await tab.send(dom.focus(backend_node_id=element))
    except (ProtocolError, IndexError):
        return outcome(False, f"Could not {step.action} {what}: it is disabled or takes up no space.")
    await tab.send(input_.insert_text(step.text))
    attributes = (await tab.raw(dom.describe_node(backend_node_id=element)))["node"].get("attributes", [])
    secret = any(word in " ".join([wanted, *attributes]).casefold() for word in _SECRET_FIELD_WORDS)
    return outcome(True, f'Typed "{REDACTED if secret else step.text}" into {what}.')


async def _click(tab: Tab, element: dom.BackendNodeId) -> None:
    await tab.send(dom.scroll_into_view_if_needed(backend_node_id=element))
    quad = (await tab.send(dom.get_content_quads(backend_node_id=element)))[0]
    x, y = sum(quad[0::2]) / 4, sum(quad[1::2]) / 4
    for event in ("mousePressed", "mouseReleased"):
        await tab.send(input_.dispatch_mouse_event(event, x, y, button=input_.MouseButton.LEFT, click_count=1))
    await tab.send(input_.dispatch_mouse_event("mouseMoved", -1, -1))  # no hover on the card


def _name(node: Json) -> str:
    return " ".join(str(node.get("name", {}).get("value", "")).casefold().split())


def _role(node: Json) -> str:
    return str(node.get("role", {}).get("value", ""))

"""What is done to a page before it is captured."""

from cardgate.decks.drafts import quoted
from cardgate.model.cards import MAX_STEPS, Step, Value
from cardgate.model.errors import InputError

_FORMS = "`click: Next`, `type: {target: Name, text: Ada}`, `expect: Done` or `navigate: page.html`"


def read_steps(value: Value, place: str) -> tuple[Step, ...]:
    if not value:
        return ()
    if not isinstance(value, list):
        cure = f"List them like {_FORMS}. If this is copy to print, give it another name, such as `items`."
        raise InputError(f"{place}: `steps` is for actions on the page, and must be a list. {cure}")
    if len(value) > MAX_STEPS:
        raise InputError(f"{place}: there are {len(value)} steps. Use at most {MAX_STEPS}.")
    return tuple(_step(step, f"{place}, step {number}") for number, step in enumerate(value, 1))


def _step(value: Value, place: str) -> Step:
    parts = [(name.lower(), part) for name, part in value.items() if part] if isinstance(value, dict) else []
    match parts:
        case [("navigate", str(target))]:
            return Step("navigate", str(target))
        case [("click", str(target))]:
            return Step("click", str(target))
        case [("expect", str(target))]:
            return Step("expect", str(target))
        case [("type", {"target": str(target), "text": str(text), **others})] if target and not others:
            return Step("type", str(target), str(text))
    cure = "If this is copy to print, give `steps` another name, such as `items`."
    raise InputError(f"{place}: {quoted(value)} is not a step. Write {_FORMS}. {cure}")

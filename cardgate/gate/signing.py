"""What a person's sign-off does to a card's result."""

from msgspec.structs import replace

from cardgate.gate.decide import final_verdict
from cardgate.results import CardResult, Finding, SignOff


def signed(card: CardResult, sign_off: SignOff) -> CardResult:
    """An unverified card under its sign-off. The results stay as they were measured."""
    cleared = replace(card, sign_off=sign_off)
    if final_verdict(cleared) != "pass":
        return noted(card, f"{card.id}: its sign-off is void, since the image has changed.")
    advice = tuple(replace(finding, priority="P3") for finding in card.findings)
    cleared = replace(cleared, verdict=final_verdict(cleared), findings=advice)
    return noted(cleared, f"{card.id} was signed off by {sign_off.by}: {sign_off.reason}")


def noted(card: CardResult, message: str) -> CardResult:
    return replace(card, findings=(*card.findings, Finding("sign-off", "P3", message)))

"""Findings and measurements in an author's words, for the page and for Markdown alike."""

from cardgate.checks.registry import ADVICE_TITLES, TITLES
from cardgate.model.results import NOT_VERIFIED, CardResult, CheckResult, Finding

# Of findings that come from a stage, and not from a check.
_STAGE_TITLES = {"capture": "No picture was taken", "evidence": "Could not be measured", "input": "Mistake in a file"}


def title(finding: Finding) -> str:
    if finding.cure:
        return "Too long"
    if finding.check not in _STAGE_TITLES and finding.sentence.startswith(NOT_VERIFIED):
        return "Not compared with an approved picture" if finding.check == "baseline" else "Could not be checked"
    titles = ADVICE_TITLES | {"input": "Worth a look"} if finding.priority == "P3" else TITLES | _STAGE_TITLES
    return titles.get(finding.check) or finding.check.replace("-", " ").capitalize()


def place_of(card: CardResult, finding: Finding) -> str:
    """Empty for a finding that is about no one place on the card."""
    return ", ".join(filter(None, (str(finding.place), finding.field, card.viewport))) if finding.place else ""


def amount(number: float | None, unit: str) -> str:
    if number is None:
        return ""
    if unit.startswith("of "):
        return f"{100 * number:.3g}% {unit}"
    return f"{round(number, 2):,.10g} {unit}".strip()


def limit(result: CheckResult) -> str:
    return f"{result.bound} {amount(result.threshold, result.unit if result.threshold else '')}" if result.bound else ""

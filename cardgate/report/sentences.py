"""Findings and measurements in an author's words, for the page and for Markdown alike."""

from cardgate.results import CardResult, CheckResult, Finding

# Where a check's id would mean little to an author.
_TITLES = {
    "assets": "A file did not load",
    "baseline": "Differs from the approved picture",
    "blank": "Blank card",
    "brand": "Off brand",
    "capture": "No picture was taken",
    "clipped": "Clipped by its box",
    "contrast": "Hard to read",
    "covered": "Covered up",
    "evidence": "Could not be measured",
    "fit": "Too long for its box",
    "footer": "Footer not whole",
    "footer-match": "Footers differ",
    "frame-text": "Frame text missing",
    "glyphs": "Character missing",
    "hidden": "Invisible text",
    "input": "Mistake in a file",
    "leftovers": "Placeholder left in",
    "margins": "Too near the edge",
    "off-frame": "Off the card",
    "order": "Reading order",
    "overflow": "Picture off the card",
    "overlap": "Words overlap",
    "platform": "Past a platform's limit",
    "reference": "Differs from the design",
    "script": "Script error",
    "size": "Wrong size",
    "spill": "Spills out of its box",
    "steps": "A step failed",
    "truncated": "Cut short",
}
_ADVICE_TITLES = {"contrast": "Weak contrast", "fit": "Shrunk to fit", "font": "Font missing", "input": "Worth a look"}


def title(finding: Finding) -> str:
    titles = _ADVICE_TITLES if finding.priority == "P3" else _TITLES
    return titles.get(finding.check) or finding.check.replace("-", " ").capitalize()


def place_and_sentence(card: CardResult, finding: Finding) -> tuple[str, str]:
    """The place is empty when the message does not open with the card's own."""
    place, found, sentence = finding.message.partition(f", {card.viewport}: ")
    if not found or not place.startswith(card.source):
        return "", finding.message
    return f"{place}, {card.viewport}", sentence.replace("not verified: ", "Not verified: ", 1)


def amount(number: float | None, unit: str) -> str:
    if number is None:
        return ""
    if unit.startswith("of "):
        return f"{100 * number:.3g}% {unit}"
    return f"{round(number, 2):,.10g} {unit}".strip()


def limit(result: CheckResult) -> str:
    return f"{result.bound} {amount(result.threshold, result.unit if result.threshold else '')}" if result.bound else ""

"""A report as Markdown, for pull requests and notifications. It reads whole without the pictures."""

import re
from collections.abc import Iterator, Sequence

from cardgate.model.results import CardResult, Finding, Report, StepResult
from cardgate.report.sentences import amount, limit, place_of
from cardgate.report.terminal import printable

_MOST_SENTENCES = 4
_MOST_ADVICE = 10
_MARKUP = re.compile(r"[\\`*_\[\]<>|~&$]")
_BLOCK_MARK = re.compile(r"^(\d*)((?<=\d)[.)](?!\S)|(?<!\d)[#+=-])")
# A forge would turn these into a mention, a link or an emoji, however they were escaped.
_LIVE_WORD = re.compile(r"@|://|www\.|#\d|:\w+:", re.IGNORECASE)
_QUOTED = re.compile(r'"[^"]*"')
_SENTENCE_END = re.compile(r"[.?!](?:\s|$)")


def markdown(report: Report) -> str:
    return "\n\n".join(_blocks(report))


def _blocks(report: Report) -> Iterator[str]:
    summary = report.summary
    rejects = sorted((card for card in report.cards if card.verdict != "pass"), key=lambda card: card.verdict)
    counts = (len(report.cards), summary.passed, summary.failed, summary.unverified)
    yield f"## cardgate: {report.verdict.upper()}"
    yield _table(("Cards", "Passed", "Failed", "Unverified"), [tuple(map(str, counts))])
    if rejects:
        rows = [(_code(card.id), _code(card.source), card.verdict.upper(), _checks(card)) for card in rejects]
        yield _table(("Card", "Source", "Result", "Checks"), rows)
    yield from map(_text, report.notes)
    for card in (
        *rejects,
        *(card for card in report.cards if card.verdict == "pass" and (card.steps or card.sign_off)),
    ):
        yield from _card(card)
    if allowed := sorted({(each.check, each.selector) for card in report.cards for each in card.allowances}):
        yield "### Allowed"
        yield _list([f"{_code(check)} on {_code(selector)}" for check, selector in allowed])
    if advice := [each.message for card in report.cards for each in card.findings if each.priority == "P3"]:
        more = [f"{len(advice) - _MOST_ADVICE} more in the report."] if len(advice) > _MOST_ADVICE else []
        yield "### Advice"
        yield _list([*map(_text, advice[:_MOST_ADVICE]), *more])


def _card(card: CardResult) -> Iterator[str]:
    faults = [finding for finding in card.findings if finding.priority != "P3"]
    yield f"### {_code(card.id)}"
    yield _facts(card.viewport, card.image, card.verdict, _observed(card, faults))
    if faults[1:]:
        yield "Also found:"
        yield _list([_fault(card, finding) for finding in faults[1:]])
    if card.sign_off:
        yield f"Signed off by {_text(card.sign_off.by)}: {_text(card.sign_off.reason)}"
    for number, step in enumerate(card.steps, 1):
        yield f"#### Step {number}: {step.action} {_code(step.target)}"
        yield _facts(card.viewport, step.image, "pass" if step.done else "fail", _step(card, number, step))


def _facts(viewport: str, image: str | None, verdict: str, observed: str) -> str:
    screenshot = _code(image) if image else "none"
    facts = {"Viewport": viewport or "none", "Screenshot": screenshot, "Result": verdict.upper(), "Observed": observed}
    return _list([f"{name}: {value}" for name, value in facts.items()])


def _observed(card: CardResult, faults: Sequence[Finding]) -> str:
    """The first fault, then its measurement and the card's tally while there is room."""
    passed = sum(result.outcome == "pass" for result in card.results)
    tally = f"The card passed {passed} of its {len(card.results)} checks."
    if not passed:
        tally = "Nothing else could be measured."
    if not faults:
        return f"The gate found no fault. {tally}"
    measured = [
        f"The {each.check} check measured {_text(amount(each.measurement, each.unit))}, and needs {_text(limit(each))}."
        for each in card.results
        if each.check == faults[0].check and each.outcome == "fail" and card.image
    ]
    room = _MOST_SENTENCES - len(_SENTENCE_END.findall(_QUOTED.sub("", faults[0].message)))
    return " ".join([_fault(card, faults[0]), *[*measured, tally][: max(room, 0)]])


def _fault(card: CardResult, finding: Finding) -> str:
    if not (place := place_of(card, finding)):
        return _text(finding.message)
    element = f"{_code(finding.element)} of " if finding.element else ""
    return f"In {element}{_text(place)}: {_text(finding.sentence)}"


def _step(card: CardResult, number: int, step: StepResult) -> str:
    outcome = "was carried out" if step.done else "failed"
    return f"{_text(step.observed)} Step {number} of {len(card.steps)} {outcome}."


def _checks(card: CardResult) -> str:
    return ", ".join(result.check for result in card.results if result.outcome != "pass")


def _table(head: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    lines = (head, ["---"] * len(head), *rows)
    return "\n".join("| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |" for cells in lines)


def _list(items: Sequence[str]) -> str:
    return "\n".join(f"- {item}" for item in items)


def _text(text: str) -> str:
    words = printable(text).split()
    safe = " ".join(_code(word) if _LIVE_WORD.search(word) else _MARKUP.sub(r"\\\g<0>", word) for word in words)
    return _BLOCK_MARK.sub(r"\1\\\2", safe)


def _code(text: str) -> str:
    text = printable(text)
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence} {text} {fence}" if "`" in text or not text else f"`{text}`"

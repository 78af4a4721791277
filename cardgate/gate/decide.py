"""The one road from measurements to a verdict."""

from collections import Counter
from collections.abc import Iterable, Sequence

from cardgate.results import SCHEMA_VERSION, Bound, CardResult, CheckResult, Document, Report, Summary, Verdict
from cardgate.version import VERSION


def decide(measurement: float, bound: Bound, threshold: float) -> Verdict:
    return "pass" if (measurement <= threshold if bound == "at most" else measurement >= threshold) else "fail"


def worst(verdicts: Iterable[Verdict]) -> Verdict:
    """Nothing at all is unverified, never a pass."""
    seen = set(verdicts)
    return "fail" if "fail" in seen else "pass" if seen == {"pass"} else "unverified"


def card_verdict(results: Iterable[CheckResult]) -> Verdict:
    return worst(result.outcome for result in results)


def final_verdict(card: CardResult) -> Verdict:
    """A sign-off clears only what is unverified, and only the very image that was signed for."""
    verdict = card_verdict(card.results)
    signed = card.image and card.sign_off and card.sign_off.sha256 == card.sha256
    return "pass" if signed and verdict == "unverified" else verdict


def conclude(cards: Sequence[CardResult], documents: Sequence[Document] = (), notes: Sequence[str] = ()) -> Report:
    count = Counter(card.verdict for card in cards)
    summary = Summary(count["pass"], count["fail"], count["unverified"])
    tool = f"cardgate {VERSION}"
    return Report(SCHEMA_VERSION, tool, worst(count), summary, tuple(cards), tuple(documents), tuple(notes))

"""Runs one check, and its control through the very same function."""

import functools
from collections.abc import Callable
from typing import TypeVar

from msgspec.structs import replace

from cardgate.checks.check import Check, Reading, Undecided
from cardgate.config.gate import Thresholds
from cardgate.gate.decide import decide
from cardgate.results import CheckResult, Finding, Verdict

S = TypeVar("S")


def control(check: Check[S], subject: S) -> Verdict:
    """The check's answer on spoiled evidence. No answer is not a failure."""
    answer = check.measure(check.spoil(subject))
    return decide(answer.measurement, answer.bound, answer.threshold) if isinstance(answer, Reading) else "unverified"


@functools.lru_cache(1024)
def specimen_control(specimen: Callable[[Thresholds], S], limits: Thresholds, check: Check[S]) -> Verdict:
    """Run once for each set of thresholds."""
    return control(check, specimen(limits))


def run_check(
    check: Check[S], subject: S, once_a_run: Callable[[Check[S]], Verdict] | None = None
) -> tuple[CheckResult, list[Finding]] | None:
    answer = check.measure(subject)
    if answer is None:
        return None
    if isinstance(answer, Undecided):
        return _unverified(check, answer.reason, None)
    outcome = decide(answer.measurement, answer.bound, answer.threshold)
    proof: Verdict | None = None
    if not check.on_every_card and once_a_run:
        proof = once_a_run(check)
    elif outcome == "pass":  # a check that has just failed this card needs no proof that it can
        proof = control(check, subject)
    if outcome == "pass" and proof != "fail":
        reason = (
            f"the {check.id} check did not fail its broken control, so its pass proves nothing. Restore its threshold."
        )
        return _unverified(check, reason, proof)
    measured = (answer.measurement, answer.bound, answer.threshold, answer.unit)
    result = CheckResult(check.id, check.version, outcome, *measured, proof, "", check.uncertain, answer.details)
    # What a check tolerates is advice: a card that passes has no failing finding.
    return result, [
        replace(finding, check=check.id, priority="P3" if outcome == "pass" else finding.priority)
        for finding in answer.findings
    ]


def _unverified(check: Check[S], reason: str, proof: Verdict | None) -> tuple[CheckResult, list[Finding]]:
    result = CheckResult(check.id, check.version, "unverified", control=proof, reason=reason, uncertain=check.uncertain)
    return result, [Finding(check.id, "P1", f"not verified: {reason}")]

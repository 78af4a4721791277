"""The checks against a project's own standards. Only a card that is held to one imports them."""

from dataclasses import replace

from cardgate.checks import approved_footer, baseline, brand, reference
from cardgate.checks.held import Held
from cardgate.gate.judge import Judged, amended
from cardgate.gate.trial import run_check

LOOK_CHECKS = (brand.CHECK, approved_footer.CHECK, baseline.CHECK, reference.CHECK)


def judge_looks(judged: Judged, held: Held) -> Judged:
    trials = [trial for check in LOOK_CHECKS if (trial := run_check(check, held))]
    return replace(judged, result=amended(judged.result, judged.member.card, trials))

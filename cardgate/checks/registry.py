"""Every check, in the order in which findings are reported: causes before their symptoms."""

from typing import Any

from cardgate.checks import (
    approved_footer,
    assets,
    baseline,
    blank,
    brand,
    caption,
    clipped,
    contrast,
    covered,
    fit,
    footer,
    footer_match,
    frame_text,
    glyphs,
    hidden,
    leftovers,
    logo,
    margins,
    off_frame,
    order,
    overflow,
    overlap,
    picture,
    platform,
    reference,
    script,
    size,
    spill,
    steps,
    truncated,
)
from cardgate.checks.advice import ADVICE
from cardgate.checks.check import Advice, Check
from cardgate.model.errors import did_you_mean

CHECKS: tuple[Check[Any], ...] = (
    size.CHECK,
    blank.CHECK,
    assets.CHECK,
    picture.CHECK,
    logo.CHECK,
    script.CHECK,
    steps.CHECK,
    glyphs.CHECK,
    leftovers.CHECK,
    caption.CHECK,
    fit.CHECK,
    truncated.CHECK,
    clipped.CHECK,
    off_frame.CHECK,
    margins.CHECK,
    overflow.CHECK,
    hidden.CHECK,
    overlap.CHECK,
    spill.CHECK,
    covered.CHECK,
    contrast.CHECK,
    order.CHECK,
    footer.CHECK,
    frame_text.CHECK,
    footer_match.CHECK,
    platform.CHECK,
    brand.CHECK,
    approved_footer.CHECK,
    baseline.CHECK,
    reference.CHECK,
)

_ALL: tuple[Check[Any] | Advice[Any], ...] = (*CHECKS, *ADVICE)
THRESHOLDS = tuple(threshold for each in _ALL for threshold in each.thresholds)
ALLOWABLE = tuple(each.id for each in _ALL if each.allowable)
TITLES = {check.id: check.title for check in CHECKS}
ADVICE_TITLES = {check.id: check.advice_title for check in CHECKS} | {advice.id: advice.title for advice in ADVICE}


def not_allowable(check: str) -> str:
    """The end of a sentence about an allowance."""
    return (
        f'names "{check}", which cannot be allowed.{did_you_mean(check, ALLOWABLE)} Use one of: {", ".join(ALLOWABLE)}.'
    )

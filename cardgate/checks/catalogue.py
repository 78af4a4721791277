"""The checks on every card, in the order in which findings are reported: causes before their symptoms.

Those against a project's own standards are listed in `gate.looks`, so that other cards do not import them.
"""

from cardgate.checks import (
    assets,
    blank,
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
    margins,
    off_frame,
    order,
    overflow,
    overlap,
    platform,
    script,
    size,
    spill,
    steps,
    truncated,
)

CARD_CHECKS = (
    size.CHECK,
    blank.CHECK,
    assets.CHECK,
    script.CHECK,
    steps.CHECK,
    glyphs.CHECK,
    leftovers.CHECK,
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
)
POST_CHECKS = (footer_match.CHECK, platform.CHECK)

"""The gate for images from other tools."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from cardgate.checks.bare import blank, footer_match, margins, size, strip
from cardgate.checks.bare.subject import Bare, specimen
from cardgate.config.gate import Thresholds
from cardgate.gate.decide import card_verdict
from cardgate.gate.trial import run_check, specimen_control
from cardgate.measure.pixels import decode
from cardgate.results import CardResult, CheckResult, Finding, StoredFile

BARE_CHECKS = (size.CHECK, blank.CHECK, strip.CHECK, margins.CHECK)
PIXELS_ONLY = (
    "Images with no evidence were checked by their pixels alone, which cannot show missing, covered or wrong text. "
    "Render their HTML with `cardgate render` for every check."
)


@dataclass(frozen=True)
class JudgedImage:
    result: CardResult
    foot: footer_match.Foot


def judge_image(
    name: str, file: StoredFile, data: bytes, limits: Thresholds, expected: tuple[int, int] | None
) -> JudgedImage:
    bare = Bare.measured(decode(data, name), limits, expected)
    viewport = f"{bare.image.shape[1]}x{bare.image.shape[0]}"
    result = CardResult(
        name, name, name, "unverified", (), (), name, viewport=viewport, sha256=file.sha256, files=(file,)
    )
    for check in BARE_CHECKS:
        result = _amended(result, run_check(check, bare, functools.partial(specimen_control, specimen, limits)))
    return JudgedImage(result, footer_match.Foot.of(bare))


def judge_siblings(images: Sequence[JudgedImage]) -> list[CardResult]:
    """`images` are of one size, from one folder."""
    usual = footer_match.usual_footer([image.foot for image in images])
    if not usual:
        return [image.result for image in images]
    return [
        _amended(image.result, run_check(footer_match.CHECK, footer_match.Compared(image.foot, usual)))
        for image in images
    ]


def _amended(result: CardResult, trial: tuple[CheckResult, list[Finding]] | None) -> CardResult:
    if not trial:
        return result
    results = (*result.results, trial[0])
    findings = [replace(finding, message=f"{result.source}: {finding.message}") for finding in trial[1]]
    return replace(result, verdict=card_verdict(results), results=results, findings=(*result.findings, *findings))

"""What can be said of a PNG, JPEG or WebP file that came with no evidence: only what pixels alone can prove."""

import functools
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from cardgate import gate
from cardgate.images import blank, boxes, footer_match, halo, margins, size, sliced, strip, weight
from cardgate.images.subject import Bare, specimen
from cardgate.measure.pixels import decode
from cardgate.model.cards import Place
from cardgate.model.errors import UnverifiedError
from cardgate.model.results import CardResult
from cardgate.model.settings import Limits
from cardgate.store import files
from cardgate.workers import spread

CHECKS = tuple(each.CHECK for each in (size, weight, blank, strip, margins, sliced, halo, boxes))  # of an image alone
PIXELS_ONLY = (
    "These images were checked by their pixels alone. That cannot show text that is missing, covered, overlapping, "
    "cut short with dots, out of its box or out of order, nor a placeholder or a picture that did not load. "
    "Render their HTML with `cardgate render` for every check."
)


def check_images(
    paths: Sequence[Path], limits: Limits, expected: tuple[int, int] | None, most_bytes: int | None, jobs: int | None
) -> list[CardResult]:
    results = {}
    siblings: dict[tuple[Path, str, tuple[int, ...]], dict[Path, footer_match.Foot]] = defaultdict(dict)
    checked = spread(functools.partial(_check_alone, limits, expected, most_bytes), paths, jobs)
    for path, (result, foot) in zip(paths, checked, strict=True):
        results[path] = result
        if foot:
            siblings[path.parent, result.viewport, foot.tone][path] = foot
    for feet in siblings.values():
        if usual := footer_match.usual_footer(list(feet.values())):
            for path, foot in feet.items():
                trial = gate.run_check(footer_match.CHECK, footer_match.Compared(foot, usual))
                results[path] = _with_trials(results[path], [trial])
    return [results[path] for path in paths]


def _check_alone(
    limits: Limits, expected: tuple[int, int] | None, most_bytes: int | None, path: Path
) -> tuple[CardResult, footer_match.Foot | None]:
    name = str(path)
    try:
        data = files.read(path.parent, path.name)
        bare = Bare(decode(data, name), limits, expected, len(data), most_bytes)
    except UnverifiedError as error:
        return gate.unreadable(name, str(error)), None
    file, viewport = files.describe(name, data), f"{bare.image.shape[1]}x{bare.image.shape[0]}"
    result = CardResult(
        name, name, name, "unverified", (), (), name, viewport=viewport, sha256=file.sha256, files=(file,)
    )
    once_a_run = functools.partial(gate.specimen_control, specimen, limits)
    trials = [gate.run_check(check, bare, once_a_run) for check in CHECKS]
    return _with_trials(result, trials), footer_match.Foot.of(bare)


def _with_trials(result: CardResult, trials: Sequence[gate.Trial | None]) -> CardResult:
    return gate.with_trials(result, trials, lambda finding: gate.placed(finding, Place(result.source)))

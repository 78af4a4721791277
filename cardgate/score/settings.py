"""The rubric as a project has tuned it, and the tools that it was applied with."""

import math
import platform
import re
from collections.abc import Collection, Iterable
from itertools import pairwise

import numpy as np
import PIL
from msgspec.structs import asdict, replace

from cardgate import VERSION
from cardgate.config import CONFIG_FILE
from cardgate.config.score import Scoring
from cardgate.model.errors import UsageError
from cardgate.score.document import Tool
from cardgate.score.measurements import MEASUREMENTS
from cardgate.score.table import CRITERIA, RUBRIC_VERSION

_LEAST_ACCESSIBILITY = 10
_VERSIONS = {
    "cardgate": VERSION,
    "rubric": str(RUBRIC_VERSION),
    "python": platform.python_version(),
    "numpy": np.__version__,
    "pillow": PIL.__version__,
}


def effective(config: Scoring) -> Scoring:
    """With every criterion in force. The opinion command's arguments may hold a key, and are left out."""
    weights = asdict(config.weights)
    if not math.isclose(total := sum(weights.values()), 100):
        listed = ", ".join(f"{name} {weight:g}" for name, weight in weights.items())
        raise _refusal("weights", f"they sum to {total:g} ({listed}). Make them sum to 100.")
    if config.weights.accessibility < _LEAST_ACCESSIBILITY and not config.acknowledge_low_accessibility:
        cure = "Raise it, or set acknowledge_low_accessibility = true under [score]."
        raise _refusal("weights", f"accessibility is under {_LEAST_ACCESSIBILITY}. {cure}")
    for name, criterion in config.criteria.items():
        place, limits = f"criteria.{name}", criterion.limits
        if name in CRITERIA:
            raise _refusal(place, "a built-in criterion has that name. Choose another.")
        _require_known(place, [criterion.dimension], weights, "dimension")
        _require_known(place, [criterion.measurement], MEASUREMENTS, "measurement")
        if not all(map(math.isfinite, limits)) or {np.sign(b - a) for a, b in pairwise(limits)} not in ({1}, {-1}):
            raise _refusal(place, "the limits are out of order. Give four numbers that all rise or all fall.")
    criteria = CRITERIA | config.criteria
    _require_known("blocking", config.blocking, criteria, "criterion")
    _require_known("pins", config.pins, [*_VERSIONS, "browser"], "tool")
    criteria |= {name: replace(criteria[name], blocking=blocks) for name, blocks in config.blocking.items()}
    return replace(config, criteria=criteria, opinion_command=config.opinion_command[:1])


def tools(pins: dict[str, str], browsers: Iterable[str]) -> tuple[Tool, ...]:
    """A pin of 2.1 holds 2.1.3, and not 2.10."""
    used = [*_VERSIONS.items(), *(("browser", browser) for browser in sorted(set(filter(None, browsers))))]
    return tuple(
        Tool(name, version, pin, pin is not None and not re.search(rf"(^|[/ ]){re.escape(pin)}(\.|$)", version))
        for name, version in used
        for pin in [pins.get(name)]
    )


def _require_known(place: str, names: Iterable[str], known: Collection[str], kind: str) -> None:
    for name in names:
        if name not in known:
            raise _refusal(place, f'there is no {kind} "{name}". Use one of: {", ".join(known)}.')


def _refusal(place: str, problem: str) -> UsageError:
    return UsageError(f"{CONFIG_FILE}, [score.{place}]: {problem}")

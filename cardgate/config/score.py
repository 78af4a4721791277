"""`[score]`. The rubric checks what these mean, so a slip there cannot stop a day's publishing."""

from typing import Annotated

from msgspec import Meta, field

from cardgate.model.settings import Section

_Weight = Annotated[float, Meta(ge=0, le=100)]
_Words = Annotated[str, Meta(min_length=1)]


class Weights(Section, frozen=True):
    visual_design: _Weight = 10
    layout: _Weight = 10
    usability: _Weight = 12
    accessibility: _Weight = 15
    content: _Weight = 8
    performance: _Weight = 12
    code_quality: _Weight = 8
    brand: _Weight = 5
    consistency: _Weight = 10
    motion_and_states: _Weight = 10


class Criterion(Section, frozen=True):
    """Four limits cut the number line into five scores, so there can be no gap between them."""

    dimension: str
    measurement: str
    limits: tuple[float, float, float, float]  # what scores 1 to 4 must reach; falling when less is better
    anchors: tuple[_Words, _Words, _Words, _Words, _Words]  # what scores 0 to 4 look like
    fix: _Words
    blocking: bool = False


class Scoring(Section, frozen=True):
    weights: Weights = Weights()
    acknowledge_low_accessibility: bool = False
    blocking: dict[str, bool] = field(default_factory=dict)
    criteria: dict[str, Criterion] = field(default_factory=dict)
    max_iterations: Annotated[int, Meta(ge=1)] = 5
    pins: dict[str, str] = field(default_factory=dict)
    opinion_command: tuple[str, ...] = ()
    opinion_timeout: Annotated[float, Meta(gt=0, le=3600)] = 60

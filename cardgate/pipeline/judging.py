"""Takes stored cards through the gate. `render` and `check` both come this way."""

import dataclasses
import functools
import os
from collections.abc import Callable, Sequence
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

import msgspec
from msgspec.structs import replace

from cardgate.cards import Card
from cardgate.config import Project
from cardgate.config.looks import BASELINES
from cardgate.errors import UnverifiedError
from cardgate.evidence import Evidence
from cardgate.gate import unmeasured
from cardgate.results import CardResult, StepResult, StoredFile
from cardgate.store import out as store
from cardgate.store.files import sha256
from cardgate.store.manifest import Capture, Entry
from cardgate.version import VERSION

if TYPE_CHECKING:
    from cardgate.checks.subject import Subject
    from cardgate.gate.judge import Judged
    from cardgate.pipeline.standards import Standards

Alone: TypeAlias = "Judged | CardResult"
Onlooker: TypeAlias = Callable[["Subject", Capture], None]  # is shown the measurements, and has no say


class Judging:
    def __init__(self, project: Project, out: Path, *, writing: bool) -> None:
        """Only `writing` lets it add by-products to the output folder."""
        self._project, self._out, self._writing = project, out, writing
        config = project.config
        self._settings = msgspec.msgpack.encode(
            (VERSION, config.gate, config.templates, config.brand, config.comparison)
        )
        self._has_standards = config.brand.is_set or os.path.lexists(project.root / BASELINES)

    def needs_styles(self, card: Card) -> bool:
        """Whether its survey must describe every element."""
        return self._may_be_held(card) and self._standards.need_styles(card)

    def key(self, entries: Sequence[Entry]) -> str:
        """A digest of all that a post's verdicts depend on."""
        held = [entry.card for entry in entries if self._may_be_held(entry.card)]
        standards = self._standards.state(held) if held else []
        return sha256(self._settings + msgspec.msgpack.encode((entries, standards)))

    def alone(self, entry: Entry, evidence: Evidence | None = None, onlooker: Onlooker | None = None) -> Alone:
        """The slow half, safe in any thread. Reads the evidence back unless it is at hand."""
        from cardgate.gate.judge import UnprovenError

        card, capture = entry.card, entry.capture
        if not capture:
            return unmeasured.unverified(card, "capture", entry.failure or "it has no evidence. Render it again.")
        try:
            evidence = evidence or store.load(self._out, capture)
            return self._measured(card, capture, evidence, onlooker)
        except UnprovenError as error:
            assert evidence
            result = _sourced(unmeasured.unverified(card, "evidence", str(error)), capture, evidence)
            return self._signed_off(card, result)
        except UnverifiedError as error:
            return replace(unmeasured.unverified(card, "evidence", str(error)), image=capture.image.path)
        except (IndexError, ValueError, ArithmeticError) as error:  # one odd card must not stop the others
            return unmeasured.unverified(
                card, "evidence", f"its evidence could not be measured ({error}). Render it again."
            )

    def together(self, cards: Sequence[Alone]) -> tuple[list[CardResult], list[StoredFile]]:
        """One post's final results in the same order, and the by-products that were written for them."""
        from cardgate.gate.judge import judge_together

        measured = [card for card in cards if not isinstance(card, CardResult)]
        sizes = groupby(measured, lambda card: card.result.viewport)
        finished = iter([result for _, slides in sizes for result in judge_together(list(slides))])
        results = [
            card if isinstance(card, CardResult) else self._signed_off(card.member.card, next(finished))
            for card in cards
        ]
        return results, [file for card in measured for file in card.by_products]

    def _measured(self, card: Card, capture: Capture, evidence: Evidence, onlooker: Onlooker | None) -> "Judged":
        from cardgate.gate.judge import judge_alone, subject_of

        config = self._project.config
        subject = subject_of(card, evidence, config.thresholds(card.template))
        if onlooker:
            onlooker(subject, capture)
        judged = judge_alone(subject, capture.image.bytes)
        judged = dataclasses.replace(judged, result=_sourced(judged.result, capture, evidence))
        if not (self._may_be_held(card) and self._standards.apply_to(card)):
            return judged
        from cardgate.pipeline.holding import hold

        return hold(judged, subject, evidence, config, self._standards.shelf, self._out, writing=self._writing)

    def _signed_off(self, card: Card, result: CardResult) -> CardResult:
        return self._standards.signed_off(card, result) if self._has_standards else result

    def _may_be_held(self, card: Card) -> bool:
        return self._has_standards or card.baseline or bool(card.reference)

    @functools.cached_property
    def _standards(self) -> "Standards":
        from cardgate.pipeline.standards import Standards

        return Standards(self._project)


def _sourced(result: CardResult, capture: Capture, evidence: Evidence) -> CardResult:
    seen = evidence.observation
    steps = zip(seen.steps, capture.steps, strict=False)
    return replace(
        result,
        image=capture.image.path,
        sha256=capture.image.sha256,
        source_sha256=seen.source_sha256,
        tool=seen.environment.browser,
        files=capture.files,
        steps=tuple(StepResult(step.action, step.target, step.done, step.observed, file.path) for step, file in steps),
    )

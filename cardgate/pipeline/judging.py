"""Takes stored cards through the gate. `render` and `check` both come this way."""

from collections.abc import Sequence
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

import msgspec
from msgspec.structs import replace

from cardgate.cards import Card
from cardgate.config import Project
from cardgate.errors import UnverifiedError
from cardgate.evidence import Evidence
from cardgate.gate import unmeasured
from cardgate.results import CardResult, StepResult, StoredFile
from cardgate.store import out as store
from cardgate.store.files import sha256
from cardgate.store.manifest import Entry
from cardgate.version import VERSION

if TYPE_CHECKING:
    from cardgate.gate.judge import Judged

Alone: TypeAlias = "Judged | CardResult"


class Judging:
    def __init__(self, project: Project, out: Path, *, writing: bool) -> None:
        """Only `writing` lets it add by-products to the output folder."""
        self._project, self._out, self._writing = project, out, writing
        config = project.config
        self._settings = msgspec.msgpack.encode(
            (VERSION, config.gate, config.templates, config.brand, config.comparison)
        )

    def needs_styles(self, card: Card) -> bool:
        """Whether its survey must describe every element."""
        return False

    def key(self, entries: Sequence[Entry]) -> str:
        """A digest of all that a post's verdicts depend on."""
        return sha256(self._settings + msgspec.msgpack.encode(entries))

    def alone(self, entry: Entry, evidence: Evidence | None = None) -> Alone:
        """The slow half, safe in any thread. Reads the evidence back unless it is at hand."""
        from cardgate.gate.judge import Judged, judge_alone, subject_of

        card, capture = entry.card, entry.capture
        if not capture:
            return unmeasured.unverified(card, "capture", entry.failure or "it has no evidence. Render it again.")
        try:
            evidence = evidence or store.load(self._out, capture)
            subject = subject_of(card, evidence, self._project.config.thresholds(card.template))
            judged = judge_alone(subject, capture.image.bytes)
        except UnverifiedError as error:
            return replace(unmeasured.unverified(card, "evidence", str(error)), image=capture.image.path)
        except (IndexError, ValueError, ArithmeticError) as error:  # one odd card must not stop the others
            return unmeasured.unverified(
                card, "evidence", f"its evidence could not be measured ({error}). Render it again."
            )
        seen = evidence.observation
        steps = zip(seen.steps, capture.steps, strict=False)
        result = replace(
            judged.result,
            image=capture.image.path,
            sha256=capture.image.sha256,
            source_sha256=seen.source_sha256,
            tool=seen.environment.browser,
            files=capture.files,
            steps=tuple(
                StepResult(step.action, step.target, step.done, step.observed, file.path) for step, file in steps
            ),
        )
        return Judged(result, judged.member, judged.limits)

    def together(self, cards: Sequence[Alone]) -> tuple[list[CardResult], list[StoredFile]]:
        """One post's final results in the same order, and the by-products that were written for them."""
        from cardgate.gate.judge import judge_together

        measured = [card for card in cards if not isinstance(card, CardResult)]
        sizes = groupby(measured, lambda card: card.result.viewport)
        finished = iter([result for _, slides in sizes for result in judge_together(list(slides))])
        return [card if isinstance(card, CardResult) else next(finished) for card in cards], []

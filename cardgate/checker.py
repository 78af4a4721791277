"""Captured cards in, results out: the part of the engine that needs no browser. `check` enters here."""

from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import TypeVar

from msgspec import Struct
from msgspec.structs import replace

from cardgate import gate
from cardgate.baselines import Baselines
from cardgate.baselines.comparisons import comparisons, draw
from cardgate.checks.standards import Expected, Standards
from cardgate.checks.subject import Subject
from cardgate.config import Project
from cardgate.gate import CheckedCard
from cardgate.model.errors import UnverifiedError
from cardgate.model.evidence import Observation
from cardgate.model.results import CardResult, StepResult
from cardgate.report.ink_layers import draw_layers
from cardgate.store import files
from cardgate.store.cache import Cache
from cardgate.store.evidence import unpack
from cardgate.store.manifest import Capture, StoredCard, StoredPost
from cardgate.workers import spread

T = TypeVar("T")


class Checked(Struct, frozen=True):
    card: CheckedCard
    pictures: dict[str, bytes] = {}  # of its comparisons and ink layers, by path


class Checker:
    """Safe in any thread. With a cache it also draws comparisons; without one it trusts nothing that was stored."""

    def __init__(self, project: Project, cache: Cache | None = None) -> None:
        self.baselines = Baselines(project)
        self._config, self._cache = project.config, cache

    def check(
        self,
        stored: StoredCard,
        contents: Callable[[Capture], Sequence[bytes]],
        look: Callable[[Subject, Capture], object] | None = None,
        *,
        shown: bool = True,
    ) -> Checked:
        """`contents` gives the bytes of the card's files. `look` is shown the measurements, and has no say.

        A card that is not to be `shown` gets no pictures drawn for it.
        """
        card, capture = stored.card, stored.capture
        if not capture:
            reason = stored.failure or "it has no evidence. Render it again."
            return Checked(CheckedCard(gate.unverified(card, "capture", reason)))
        if capture.image.bytes > files.MAX_FILE_BYTES:
            return _unmeasured(stored, capture, "its image is over the limit of 25 MB. Use JPEG, or a smaller size.")
        limits, standards = self._config.limits(card.template), self.baselines.standards_for(card)
        key = Cache.key(stored, limits, _described(standards), shown) if self._cache else ""
        if self._cache and (kept := self._cache.get(key, Checked)):
            return kept
        try:
            evidence = unpack(card, contents(capture))
            subject = gate.measure(card, evidence, limits, standards)
            checked = gate.check_card(subject, capture.image.bytes)
            if look and checked.summary:
                look(subject, capture)
        except UnverifiedError as error:
            return _unmeasured(stored, capture, str(error))
        except (IndexError, ValueError, ArithmeticError) as error:  # one odd card must not stop the others
            return _unmeasured(stored, capture, f"its evidence could not be measured ({error}). Render it again.")
        result = _with_sources(checked.result, capture, evidence.observation, standards)
        differences = list(comparisons(subject, result))
        checked = replace(checked, result=replace(result, comparisons=tuple(each for each, _ in differences)))
        if not self._cache:
            return Checked(checked)
        pictures = {path: data for each in differences if shown for path, data in draw(subject, *each).items()}
        if shown and result.verdict == "fail" and subject.visibility.inked.any():
            pictures |= draw_layers(subject)
        done = Checked(checked, pictures)
        self._cache.put(key, done)
        return done

    def recheck(
        self,
        out: Path,
        posts: Sequence[StoredPost],
        jobs: int | None = None,
        study: Callable[[Subject, Capture], T] | None = None,
    ) -> Iterator[tuple[StoredPost, list[CardResult], list[T | None]]]:
        """Each post of an output folder with its results, and what `study` made of each card."""

        def contents(capture: Capture) -> list[bytes]:
            return [files.read_verified(out, file) for file in capture.files]

        def check(stored: StoredCard) -> tuple[CheckedCard, T | None]:
            studies: list[T] = []
            look = (lambda subject, capture: studies.append(study(subject, capture))) if study else None
            checked = self.check(replace(stored, remedy=None), contents, look).card
            return replace(checked, remedy=stored.remedy), next(iter(studies), None)

        checked = spread(check, [stored for post in posts for stored in post.entries], jobs)
        for post in posts:
            cards = list(islice(checked, len(post.entries)))
            if post.bad:
                yield post, [gate.bad_input(post.bad)], [None]
                continue
            drawn = {file.path for file in post.by_products}
            results = [
                replace(result, comparisons=tuple(each for each in result.comparisons if each.difference in drawn))
                for result in gate.decide_post([card for card, _ in cards])
            ]
            yield post, results, [studied for _, studied in cards]


def _described(standards: Standards) -> list[object]:
    """For a cache key: the digests in `files` stand for the pictures."""
    parts = [getattr(standards, name) for name in standards.__struct_fields__]
    return [part.name if isinstance(part, Expected) else part for part in parts]


def _unmeasured(stored: StoredCard, capture: Capture, reason: str) -> Checked:
    return Checked(CheckedCard(replace(gate.unverified(stored.card, "evidence", reason), image=capture.image.path)))


def _with_sources(result: CardResult, capture: Capture, seen: Observation, standards: Standards) -> CardResult:
    steps = zip(seen.steps, capture.steps, strict=False)
    return replace(
        result,
        image=capture.image.path,
        sha256=capture.image.sha256,
        source_sha256=seen.source_sha256,
        tool=seen.environment.browser,
        files=capture.files,
        steps=tuple(StepResult(step.action, step.target, step.done, step.observed, file.path) for step, file in steps),
        standards=standards.files,
    )

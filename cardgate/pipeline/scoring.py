"""Measures stored cards again, as `check` does, and holds them up to the rubric. Nothing is written."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import groupby, islice
from pathlib import Path

from msgspec.structs import replace

from cardgate.config import Project
from cardgate.errors import UnverifiedError, UsageError
from cardgate.gate import unmeasured
from cardgate.gate.decide import worst
from cardgate.pipeline.judging import Alone, Judging
from cardgate.pipeline.workers import spread
from cardgate.results import CardResult
from cardgate.rubric import opinion
from cardgate.rubric.arithmetic import rank, score_card, weigh
from cardgate.rubric.document import SCHEMA_VERSION, CardScore, Score, sealed
from cardgate.rubric.loop import Round
from cardgate.rubric.measurements import Study, read_slides, study
from cardgate.rubric.readings import Reading
from cardgate.rubric.settings import effective, tools
from cardgate.rubric.table import RUBRIC_VERSION
from cardgate.store import files
from cardgate.store import out as store
from cardgate.store.manifest import Entry, StoredPost


def score(project: Project, out: Path, this: Round, jobs: int | None = None) -> Score:
    config = effective(project.config.score)
    if not out.is_dir():
        raise UsageError(f"{out} is not a folder. Run `cardgate render` first, and name the folder that it wrote.")
    measured = list(_measure(project, out, store.read_manifest(out).posts, jobs))
    scored = [score_card(*each, config, this.attempted) for each in measured]
    cards = tuple(card for card, _ in scored)
    dimensions, composite, coverage = weigh((mark for card in cards for mark in card.criteria), config.weights)
    top_issues = rank((issue for _, issues in scored for issue in issues), this.attempted)
    document = Score(
        schema_version=SCHEMA_VERSION,
        rubric_version=RUBRIC_VERSION,
        composite=composite,
        coverage=coverage,
        ship_ready=bool(cards) and all(card.ship_ready for card in cards),
        gate=worst(card.gate for card in cards),
        blockers=tuple(dict.fromkeys(blocker for card in cards for blocker in card.blockers)),
        dimensions=dimensions,
        top_issues=top_issues,
        loop=this.outcome(composite, config.max_iterations, fixes_left=bool(top_issues)),
        cards=cards,
        tools=tools(config.pins, (result.tool for result, _, _ in measured)),
        config=config,
    )
    return sealed(document)


def for_preview(project: Project, out: Path, card_id: str, *, ask_opinion: bool = True) -> CardScore:
    """One card's score. A second opinion can take as long as its timeout, so the score can be had without it."""
    config = effective(project.config.score)
    post, entry = _find(out, card_id)
    slides = tuple(each for each in post.entries if entry and each.card.size == entry.card.size)
    measured = next(each for each in _measure(project, out, [replace(post, entries=slides)]) if each[0].id == card_id)
    card, _ = score_card(*measured, config)
    if ask_opinion and config.opinion_command and entry and entry.capture and card.composite is not None:
        image = entry.capture.image
        words = opinion.ask(
            project.config.score, project.root, files.read_verified(out, image), Path(image.path).suffix
        )
        card = replace(card, opinion=words)
    return sealed(card)


def _find(out: Path, card_id: str) -> tuple[StoredPost, Entry | None]:
    for post in store.read_manifest(out).posts:
        entry = next((entry for entry in post.entries if entry.card.id == card_id), None)
        if entry or (post.bad and post.bad.id == card_id):
            return post, entry
    raise UnverifiedError(f"There is no card {card_id} in {out}. Render it first.")


def _measure(
    project: Project, out: Path, posts: Sequence[StoredPost], jobs: int | None = None
) -> Iterator[tuple[CardResult, str, dict[str, Reading]]]:
    """Each card's result from the gate, its template and its readings."""
    judging = Judging(project, out, writing=False)
    examined = spread(partial(_examine, judging), [entry for post in posts for entry in post.entries], jobs)
    for post in posts:
        slides = list(islice(examined, len(post.entries)))
        if post.bad:
            result = unmeasured.bad_input(post.bad)
            yield result, "", read_slides([(result, None)])[0]
            continue
        results = judging.together([alone for alone, _ in slides])[0]
        sizes = groupby(zip(results, (each for _, each in slides), strict=True), lambda pair: pair[0].viewport)
        readings = [each for _, lineup in sizes for each in read_slides(list(lineup))]
        yield from zip(results, (entry.card.template for entry in post.entries), readings, strict=True)


def _examine(judging: Judging, entry: Entry) -> tuple[Alone, Study | None]:
    studies: list[Study] = []
    alone = judging.alone(entry, onlooker=lambda subject, capture: studies.append(study(subject, capture)))
    return alone, None if isinstance(alone, CardResult) else studies[0]

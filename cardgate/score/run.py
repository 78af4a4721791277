"""Measures stored cards again, as `check` does, and holds them up to the rubric. Nothing is written."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path

from msgspec.structs import replace

from cardgate.checker import Checker
from cardgate.config import Project
from cardgate.gate import worst
from cardgate.model.errors import UnverifiedError, UsageError
from cardgate.model.results import CardResult
from cardgate.score import opinion
from cardgate.score.arithmetic import rank, score_card, weigh
from cardgate.score.document import SCHEMA_VERSION, CardScore, Score, sealed
from cardgate.score.loop import Round
from cardgate.score.measurements import read_slides, study
from cardgate.score.readings import Observed
from cardgate.score.settings import effective, tools
from cardgate.score.table import RUBRIC_VERSION
from cardgate.store import files
from cardgate.store.manifest import StoredPost, read_manifest


def score(project: Project, out: Path, this: Round, jobs: int | None = None) -> Score:
    config = effective(project.config.score)
    if not out.is_dir():
        raise UsageError(f"{out} is not a folder. Run `cardgate render` first, and name the folder that it wrote.")
    measured = list(_measure(project, out, read_manifest(out).posts, jobs))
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


def for_preview(project: Project, out: Path, post: StoredPost, card_id: str, *, ask_opinion: bool = True) -> CardScore:
    """One card's score. A second opinion can take as long as its timeout, so the score can be had without it."""
    config = effective(project.config.score)
    entry = next((entry for entry in post.entries if entry.card.id == card_id), None)
    if not entry and card_id != post.id:
        raise UnverifiedError(f"There is no card {card_id} in {out}. Render it first.")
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


def _measure(
    project: Project, out: Path, posts: Sequence[StoredPost], jobs: int | None = None
) -> Iterator[tuple[CardResult, str, dict[str, Observed]]]:
    """Each card's result from the gate, its template and its readings."""
    for post, results, studies in Checker(project).recheck(out, posts, jobs, study):
        sizes = groupby(zip(results, studies, strict=True), lambda pair: pair[0].viewport)
        readings = [each for _, slides in sizes for each in read_slides(list(slides))]
        templates = [entry.card.template for entry in post.entries] or [""]
        yield from zip(results, templates, readings, strict=True)

"""The only writer of `baselines/`. It approves what is in the output folder, once it has measured it again."""

import getpass
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path, PurePosixPath

import msgspec
from msgspec import Struct

from cardgate.baselines import records
from cardgate.checker import Checker
from cardgate.checks import approved_footer, baseline
from cardgate.checks.standards import ApprovedFooter, Sidecar
from cardgate.checks.subject import Subject
from cardgate.config import Project
from cardgate.gate import card_verdict, worst
from cardgate.model.errors import UsageError, did_you_mean
from cardgate.model.results import CardResult, SignOff, StoredFile, Verdict
from cardgate.store import files
from cardgate.store.evidence import unpack
from cardgate.store.manifest import MANIFEST, Capture, Manifest, StoredCard, StoredPost, read_manifest


class Request(Struct, frozen=True):
    ids: Sequence[str]  # of cards or whole posts
    out: Path
    footer: bool
    reason: str | None  # makes it a sign-off
    by: str
    confirm: bool


class Decision(Struct, frozen=True):
    card: str
    verdict: Verdict  # "pass" if it can be approved
    file: str = ""  # relative to the project
    reasons: tuple[str, ...] = ()  # why it cannot


class Approval(Struct, frozen=True):
    schema_version: int
    verdict: Verdict
    written: bool  # all of the files, or none
    cards: tuple[Decision, ...]


_Plan = tuple[Decision, Callable[[], None] | None]


def approve(project: Project, request: Request) -> Approval:
    if request.reason is not None and (request.footer or not request.reason.strip()):
        raise UsageError("--reason signs off an unverified card. Say why it may publish, and leave out --footer.")
    if not (request.out / MANIFEST).exists():
        raise UsageError(f"Nothing has been rendered into {request.out}. Run `cardgate render`, and look at the cards.")
    with files.locked(
        request.out, shared=True
    ):  # a render must not change the cards between the measuring and the writing
        manifest = read_manifest(request.out)
        wanted = _wanted(manifest, request)
        posts = [post for post in manifest.posts if wanted & {post.id, *(each.card.id for each in post.entries)}]
        checked = Checker(project).recheck(request.out, posts, study=_footer_to_approve)
        plans = [plan for each in checked for plan in _plans(project, request, wanted, *each)]
        if request.reason is not None:  # a post's other cards may need no sign-off
            plans = [(decision, write) for decision, write in plans if write or decision.verdict != "pass"]
            if not plans:
                raise UsageError(f"There is nothing to sign off: {', '.join(request.ids)} passed every check.")
        verdict = worst(decision.verdict for decision, _ in plans)
        if written := request.confirm and verdict == "pass":
            for write in filter(None, (write for _, write in plans)):
                write()
    return Approval(records.VERSION, verdict, written, tuple(decision for decision, _ in plans))


def _wanted(manifest: Manifest, request: Request) -> set[str]:
    known = {name for post in manifest.posts for name in (post.id, *(entry.card.id for entry in post.entries))}
    for name in request.ids:
        if name not in known:
            sized = [other for other in known if other.startswith(f"{name}@")]
            hint = did_you_mean(name, sized, 0) or did_you_mean(name, known)
            cure = hint or " Give an id from the report, or render it first."
            raise UsageError(f'There is no card or post "{name}" in {request.out}.{cure}')
    return set(request.ids)


def _footer_to_approve(subject: Subject, _: Capture) -> ApprovedFooter | None:
    return approved_footer.approval(subject.summary, subject.environment) if subject.summary.footer else None


def _plans(
    project: Project,
    request: Request,
    wanted: set[str],
    post: StoredPost,
    results: list[CardResult],
    footers: list[ApprovedFooter | None],
) -> Iterator[_Plan]:
    if post.bad:
        yield Decision(post.id, "fail", reasons=(post.bad.message,)), None
        return
    for entry, result, footer in zip(post.entries, results, footers, strict=True):
        if not wanted & {post.id, result.id}:
            continue
        if request.reason is not None:
            yield _sign_off(project.root, request, entry, result)
        elif refusal := _refusal(result, request.footer):
            yield refusal, None
        elif request.footer:
            yield _footer(project.root, entry, footer)
        else:
            yield _whole(project.root, request.out, entry, post)


def _refusal(result: CardResult, footer: bool) -> Decision | None:
    # A new footer changes the whole card too, so the footer is approved first.
    replaced = {baseline.CHECK.id, approved_footer.CHECK.id} if footer else {baseline.CHECK.id}
    verdict = card_verdict(each for each in result.results if each.check not in replaced)
    return None if verdict == "pass" else Decision(result.id, verdict, reasons=_faults(result, replaced))


def _faults(result: CardResult, ignored: set[str]) -> tuple[str, ...]:
    unmet = {each.check for each in result.results if each.outcome != "pass"} - ignored
    return tuple(finding.message for finding in result.findings if finding.check in unmet)


def _whole(root: Path, out: Path, entry: StoredCard, post: StoredPost) -> _Plan:
    card, capture, name = entry.card, entry.capture, records.record_of("cards", entry.card)
    assert capture

    def write() -> None:
        evidence = unpack(card, [files.read_verified(out, file) for file in capture.files])
        seen, size = evidence.observation, card.size
        image = StoredFile(PurePosixPath(capture.image.path).name, capture.image.sha256, len(evidence.image))
        sizes = tuple(dict.fromkeys(each.card.size for each in post.entries))
        setting = f"{size.width}x{size.height}", size.scale, seen.environment
        sidecar = Sidecar(card.id, image, *setting, sizes, seen.survey.masks, seen.survey.elements)
        records.write_pair(root, name, sidecar, evidence.image)

    return Decision(card.id, "pass", records.image_places(name, capture.image)[0]), write


def _footer(root: Path, entry: StoredCard, record: ApprovedFooter | None) -> _Plan:
    card = entry.card
    if not record:
        return Decision(card.id, "fail", reasons=("It has no footer. Mark one with <footer>.",)), None
    name = f"{records.footer_prefix(card)}{files.sha256(msgspec.json.encode(record.data))[:10]}.json"
    return Decision(card.id, "pass", name), partial(records.write_record, root, name, record)


def _sign_off(root: Path, request: Request, entry: StoredCard, result: CardResult) -> _Plan:
    verdict = card_verdict(result.results)
    if verdict == "pass":
        return Decision(result.id, verdict), None
    if verdict == "fail" or not result.sha256:
        rule = "A failed card" if verdict == "fail" else "A card without intact evidence"
        return Decision(result.id, verdict, reasons=(f"{rule} cannot be signed off.", *_faults(result, set()))), None
    name = records.record_of("sign-offs", entry.card)
    record = SignOff(result.sha256, (request.reason or "").strip(), request.by.strip() or _login())
    return Decision(result.id, "pass", name), partial(records.write_record, root, name, record)


def _login() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):
        raise UsageError("This account has no name. Say who signs off with --by.") from None

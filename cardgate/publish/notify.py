"""Tells someone what needs a person, and a monitor that the run ended. A failure here comes back as a warning."""

import datetime
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

import msgspec
from msgspec import Struct

from cardgate import programs
from cardgate.config import Project
from cardgate.model.errors import CardgateError, RefusedError, UnverifiedError, UsageError
from cardgate.publish.states import Event
from cardgate.redact import Secrets, redact
from cardgate.store import files

NOTICE_VERSION = 1

_TIMEOUT = 30
_TOLD_VERSION = 1
_LONGEST_NOTICE = 1000  # characters of title and body; Pushover takes 1,024, and Discord 2,000
_ROOM_FOR_THE_REST = 200


class Notice(Struct, frozen=True):
    schema_version: int
    title: str
    body: str
    events: Sequence[Event]


class _Told(Struct, frozen=True):
    version: int
    day: datetime.date
    by_channel: dict[str, frozenset[tuple[str, str, str]]]


def notify(project: Project, events: Sequence[Event], secrets: Secrets) -> list[str]:
    """One message for the whole run, to the command and to each Apprise URL. A standing fault is told once a day."""
    settings = project.config.publish
    channels = {
        f"notify_urls, number {number},": partial(_by_apprise, url)
        for number, url in enumerate(settings.notify_urls, 1)
    }
    if settings.notify_command:
        channels = {"notify_command": partial(_by_command, project), **channels}
    if not channels:
        return []
    record = project.located(f"{settings.ledger}.told")
    before = _already_told(record)
    today, warnings, told = _today(project), [], {}
    for name, send in channels.items():
        heard = before.by_channel.get(name, frozenset()) if before.day == today else frozenset()
        fresh = [event for event in events if _subject(event) not in heard]
        problems = _tried(name, partial(send, _notice(project, fresh), secrets)) if fresh else []
        # A fault that has cleared is news again when it returns, but a run that broke off has not seen it clear.
        standing = frozenset(map(_subject, events))
        told[name] = (
            heard if problems else standing | heard if any(event.kind == "error" for event in events) else standing
        )
        warnings += problems
    if (now := _Told(_TOLD_VERSION, today, told)) != before:
        with suppress(UnverifiedError):  # they are then only told again
            files.write(record.parent, record.name, msgspec.json.encode(now))
    return warnings


def heartbeat(project: Project, secrets: Secrets) -> list[str]:
    url = project.config.publish.heartbeat
    return _tried("heartbeat", lambda: _ping(url, secrets)) if url else []


def _notice(project: Project, events: Sequence[Event]) -> Notice:
    events = [msgspec.structs.replace(event, message=redact(event.message)) for event in events]
    title = f"cardgate ({project.root.name:.40}): {', '.join(dict.fromkeys(event.kind for event in events))}"
    return Notice(NOTICE_VERSION, title, _body(events, _LONGEST_NOTICE - len(title)), events)


def _body(events: Sequence[Event], room: int) -> str:
    """As many whole messages as fit, and then the names of the other posts."""
    if len(whole := "\n".join(event.message for event in events)) <= room:
        return whole
    lines: list[str] = []
    for event in events:
        line = event.message if lines else _shortened(event.message, room - _ROOM_FOR_THE_REST)
        if len("\n".join([*lines, line])) > room - _ROOM_FOR_THE_REST:
            break
        lines.append(line)
    if rest := events[len(lines) :]:
        names = ", ".join(dict.fromkeys(event.post or event.kind for event in rest))
        lines.append(
            _shortened(
                f"And {len(rest)} more, which `cardgate publish --dry-run` lists: {names}", _ROOM_FOR_THE_REST - 1
            )
        )
    return "\n".join(lines)


def _shortened(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[: most - 1]}…"


def _subject(event: Event) -> tuple[str, str, str]:
    """What an event is about. Its message may vary from run to run, as a server's answer does."""
    return event.kind, event.post, event.destination


def _already_told(record: Path) -> _Told:
    try:
        return msgspec.json.decode(files.read(record.parent, record.name), type=_Told)
    except (UnverifiedError, msgspec.DecodeError):
        return _Told(_TOLD_VERSION, datetime.date.min, {})


def _today(project: Project) -> datetime.date:
    try:
        return project.now().date()
    except UsageError:  # which is what has to be told
        return datetime.date.today()


def _tried(setting: str, action: Callable[[], None]) -> list[str]:
    try:
        action()
    except (CardgateError, OSError) as error:
        return [f"{setting} did not get through. {error}"]
    return []


def _by_command(project: Project, notice: Notice, secrets: Secrets) -> None:
    ending = programs.run(
        project.config.publish.notify_command, msgspec.json.encode(notice) + b"\n", project.root, _TIMEOUT, secrets
    )
    if ending.status:
        raise RefusedError(str(ending))


def _by_apprise(url: str, notice: Notice, secrets: Secrets) -> None:
    try:
        import apprise
    except ImportError:
        raise RefusedError("It needs Apprise. Install cardgate with its `notify` extra.") from None
    service = apprise.Apprise()
    if not service.add(secrets.fill(url)):
        raise RefusedError("Apprise does not understand the URL.")
    if not service.notify(notice.body, notice.title, apprise.NotifyType.WARNING, apprise.NotifyFormat.TEXT):
        raise RefusedError("The service could not be reached, or refused the message.")


def _ping(url: str, secrets: Secrets) -> None:
    from cardgate.publish import web

    answer = web.exchange(web.build("GET", secrets.fill(url), {}), _TIMEOUT, secrets)
    if not 200 <= answer.status < 300:
        raise RefusedError(answer.summary)

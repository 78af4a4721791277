"""Tells someone what needs a person, and a monitor that the run ended. A failure here comes back as a warning."""

from collections.abc import Callable, Sequence
from functools import partial

import msgspec
from msgspec import Struct

from cardgate import programs
from cardgate.config import Project
from cardgate.model.errors import CardgateError, RefusedError
from cardgate.publish.states import Event
from cardgate.redact import Secrets, redact

NOTICE_VERSION = 1

_TIMEOUT = 30
_MOST_LINES = 20


class Notice(Struct, frozen=True):
    schema_version: int
    title: str
    body: str
    events: Sequence[Event]


def notify(project: Project, events: Sequence[Event], secrets: Secrets) -> list[str]:
    """One message for the whole run, to the command and to each Apprise URL."""
    settings = project.config.publish
    if not events or not (settings.notify_command or settings.notify_urls):
        return []
    notice = _notice(project, events)
    warnings = []
    if settings.notify_command:
        warnings += _tried("notify_command", lambda: _by_command(project, notice, secrets))
    for number, url in enumerate(settings.notify_urls, 1):
        warnings += _tried(f"notify_urls, number {number},", partial(_by_apprise, url, notice, secrets))
    return warnings


def heartbeat(project: Project, secrets: Secrets) -> list[str]:
    url = project.config.publish.heartbeat
    return _tried("heartbeat", lambda: _ping(url, secrets)) if url else []


def _notice(project: Project, events: Sequence[Event]) -> Notice:
    events = [msgspec.structs.replace(event, message=redact(event.message)) for event in events]
    lines = [event.message for event in events[:_MOST_LINES]]
    if len(events) > _MOST_LINES:
        lines.append(f"And {len(events) - _MOST_LINES} more.")
    kinds = ", ".join(dict.fromkeys(event.kind for event in events))
    return Notice(NOTICE_VERSION, f"cardgate ({project.root.name}): {kinds}", "\n".join(lines), events)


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

"""A webhook: one multipart POST per post, never repeated once it may have been acted on."""

import datetime
from email.utils import parsedate_to_datetime

import httpx
from msgspec import field

from cardgate.config.publishing import check_url
from cardgate.model.errors import RefusedError, UnknownError
from cardgate.publish import web
from cardgate.publish.destinations.base import Destination, DestinationSettings, Send, Surroundings
from cardgate.publish.payload import Payload

# Statuses that say nothing was done. Not among them: 302 and 303, which many services answer after acting; 409, which
# can mean that this key is being handled; 499, a proxy giving up; and a 5xx, which can follow the work.
_REFUSALS = {301, 307, 308, *range(400, 499), 501} - {409}
_LONGEST_PAUSE = 7 * 86_400


class Settings(DestinationSettings, frozen=True):
    webhook: str
    headers: dict[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        check_url("webhook", self.webhook)

    @property
    def secret_settings(self) -> tuple[str, ...]:
        return self.webhook, *self.headers.values()


class Webhook(Destination):
    settings: Settings

    def __init__(self, settings: Settings, surroundings: Surroundings) -> None:
        self.settings, self._secrets = settings, surroundings.secrets

    @property
    def identity(self) -> dict[str, object]:
        return {"webhook": self.settings.webhook}

    def rehearse(self) -> None:
        for setting in self.settings.secret_settings:
            self._secrets.fill(setting)

    def prepare(self, payload: Payload) -> Send:
        fill = self._secrets.fill
        headers = {name: fill(value) for name, value in self.settings.headers.items()}
        parts: list[web.Part] = [
            ("post", (None, payload.delivery.post.encode(), None)),
            ("caption", (None, payload.caption.encode(), None)),
            ("manifest", (None, payload.manifest().encode(), "application/json")),
        ]
        for file, data in payload.contents:
            parts.append(("images" if file.slide else "documents", (file.name, data, file.media_type)))
        headers["Idempotency-Key"] = payload.delivery.key
        request = web.build("POST", fill(self.settings.webhook), headers, parts)
        return lambda: self._post(request)

    def _post(self, request: httpx.Request) -> str:
        answer = web.exchange(request, self.settings.timeout, self._secrets)
        if 200 <= answer.status < 300:
            return answer.summary
        pause = _seconds(answer.retry_after)
        # A bare 503 is also what some proxies say when the application behind them is slow or dies mid-request.
        if answer.status in _REFUSALS or (answer.status == 503 and pause is not None):
            raise RefusedError(answer.summary, pause)
        raise UnknownError(answer.summary)


def _seconds(retry_after: str) -> float | None:
    try:
        if retry_after.isdecimal():
            return min(float(retry_after), _LONGEST_PAUSE)
        date = parsedate_to_datetime(retry_after)
    except (ValueError, OverflowError):
        return None
    wait = date.replace(tzinfo=date.tzinfo or datetime.UTC) - datetime.datetime.now(datetime.UTC)
    return min(max(wait.total_seconds(), 0), _LONGEST_PAUSE)

"""A webhook: one multipart POST per post, never repeated once it may have been acted on."""

import httpx
from msgspec import field

from cardgate.config.publishing import check_url
from cardgate.publish import web
from cardgate.publish.destinations.base import Destination, DestinationSettings, Send, Surroundings
from cardgate.publish.payload import Payload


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
        return Send(lambda: self._post(request))

    def _post(self, request: httpx.Request) -> str:
        answer = web.exchange(request, self.settings.timeout, self._secrets)
        if 200 <= answer.status < 300:
            return answer.summary
        raise answer.failure()

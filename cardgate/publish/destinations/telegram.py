"""A Telegram channel or group, through a bot. A bot cannot read what it has sent, so an unknown needs a person."""

from collections.abc import Callable
from contextlib import suppress
from typing import Generic, TypeVar
from urllib.parse import quote

import msgspec
from msgspec import Struct

from cardgate.model.errors import RefusedError, UnknownError
from cardgate.publish import web
from cardgate.publish.destinations.network import Network, NetworkSettings, Receipt
from cardgate.publish.payload import Payload

T = TypeVar("T")


class Settings(NetworkSettings, frozen=True):
    telegram: str | int  # @channel, or a chat's id


class _Answer(Struct, Generic[T]):
    result: T


class _Peer(Struct):
    """A bot or a chat."""

    id: int = 0
    username: str = ""
    title: str = ""


class _Message(Struct):
    message_id: int
    chat: _Peer = msgspec.field(default_factory=_Peer)


class _Parameters(Struct):
    retry_after: int


class _Flood(Struct):
    parameters: _Parameters


class Telegram(Network):
    settings: Settings
    title, usual_endpoint = "Telegram", "https://api.telegram.org"

    @property
    def identity(self) -> dict[str, object]:
        return {"endpoint": self.settings.endpoint, "telegram": str(self.settings.telegram)}

    def account(self) -> str:
        bot = self.ask(_Answer[_Peer], "POST", self._url("getMe"), {}).result
        chat = self.ask(_Answer[_Peer], "POST", self._url("getChat"), {"chat_id": self.settings.telegram}).result
        return f"@{bot.username} in {chat.title or self.settings.telegram}"

    def headers(self) -> dict[str, str]:
        return {}

    def stage(self, payload: Payload, earlier: Receipt | None) -> tuple[list[str], Callable[[], str]]:
        album = len(payload.images) > 1
        names = [f"slide{number}" for number in range(len(payload.images))] if album else ["photo"]
        # An album shows a caption only if just one of its photos has one.
        media = [{"type": "photo", "media": f"attach://{name}"} for name in names]
        media[0]["caption"] = payload.caption
        fields = {"media": msgspec.json.encode(media)} if album else {"caption": payload.caption.encode()}
        fields["chat_id"] = str(self.settings.telegram).encode()
        parts: list[web.Part] = [(name, (None, value, None)) for name, value in fields.items()]
        parts += [
            (name, (file.name, data, file.media_type))
            for name, (file, data, _) in zip(names, payload.images, strict=True)
        ]
        url = self._url("sendMediaGroup" if album else "sendPhoto")

        def post() -> str:
            sent = self.ask(_Answer[list[_Message] | _Message], "POST", url, parts=parts, posts=True).result
            first = sent[0] if isinstance(sent, list) else sent
            chat = first.chat.username or f"c/{str(first.chat.id).removeprefix('-100')}"
            return f"https://t.me/{chat}/{first.message_id}"

        return [], post

    def failure(self, answer: web.Response) -> RefusedError | UnknownError:
        with suppress(RefusedError):
            return RefusedError(answer.summary, self.read(answer, _Flood).parameters.retry_after)
        return super().failure(answer)

    def _url(self, method: str) -> str:
        return f"{self.endpoint}/bot{quote(self.token, safe=':')}/{method}"

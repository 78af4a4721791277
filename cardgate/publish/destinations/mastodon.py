"""Mastodon, and servers that speak its API. A post is known by its images, each of which attaches only once."""

import datetime
import functools
from collections.abc import Callable
from urllib.parse import quote, urlencode

from msgspec import Struct

from cardgate.config.publishing import check_url
from cardgate.model.errors import RefusedError, UnknownError
from cardgate.publish import web
from cardgate.publish.destinations.network import Network, NetworkSettings, Receipt
from cardgate.publish.payload import Attachment, Payload
from cardgate.store.files import sha256

_PAGE, _MOST_PAGES = 40, 25
_CLOCK_ERROR = 3600  # seconds between this machine and the server


class Settings(NetworkSettings, frozen=True):
    mastodon: str  # the server's address

    def __post_init__(self) -> None:
        super().__post_init__()
        check_url("mastodon", self.mastodon)


class _Account(Struct):
    id: str
    acct: str


class _Media(Struct):
    id: str


class _Status(Struct):
    id: str
    created_at: datetime.datetime
    media_attachments: list[_Media] = []
    url: str | None = None


class Mastodon(Network):
    settings: Settings
    title = "Mastodon"

    @property
    def identity(self) -> dict[str, object]:
        return {
            "endpoint": self.settings.endpoint,
            "mastodon": self.settings.mastodon,
            "token": sha256(self.settings.token.encode()),
        }

    @property
    def endpoint(self) -> str:
        return super().endpoint or self._secrets.fill(self.settings.mastodon).rstrip("/")

    def account(self) -> str:
        return f"@{self._account.acct}"

    def stage(self, payload: Payload, earlier: Receipt | None) -> tuple[list[str], Callable[[], str]]:
        self.account()  # a token that cannot read could never find the post again
        # With the same images, a try that is still on its way and this one cannot both land.
        same = earlier and earlier.content == payload.delivery.content and all(map(self._is_kept, earlier.ids))
        if earlier and not same and (address := self.find(earlier)):  # an image also goes when a post takes it
            return earlier.ids, lambda: address
        ids = earlier.ids if earlier and same else [self._upload(*image) for image in payload.images]
        headers = self.headers() | {"Idempotency-Key": sha256(" ".join(ids).encode())[:32]}

        def post() -> str:
            status = {"status": payload.caption, "media_ids": ids}
            try:
                return self._address(
                    self.ask(_Status, "POST", f"{self.endpoint}/api/v1/statuses", status, headers=headers, posts=True)
                )
            except RefusedError as error:
                # Perhaps because the images have just been used.
                raise (UnknownError(str(error), error.retry_after) if same else error) from None

        return ids, post

    def find(self, receipt: Receipt) -> str | None:
        query: dict[str, object] = {"limit": _PAGE, "only_media": "true"}
        for _ in range(_MOST_PAGES):
            url = f"{self.endpoint}/api/v1/accounts/{quote(self._account.id)}/statuses?{urlencode(query)}"
            statuses = self.ask(list[_Status], "GET", url)
            for status in statuses:
                if any(media.id in receipt.ids for media in status.media_attachments):
                    return self._address(status)
            if not statuses or statuses[-1].created_at.timestamp() < receipt.at - _CLOCK_ERROR:
                return ""
            query["max_id"] = statuses[-1].id
        return None

    @functools.cached_property
    def _account(self) -> _Account:
        return self.ask(_Account, "GET", f"{self.endpoint}/api/v1/accounts/verify_credentials")

    def _upload(self, file: Attachment, data: bytes, alt: str) -> str:
        parts: list[web.Part] = [
            ("file", (file.name, data, file.media_type)),
            ("description", (None, alt.encode(), None)),
        ]
        answer = self.call("POST", f"{self.endpoint}/api/v2/media", parts=parts)
        media = self.read(answer, _Media).id
        if answer.status == 202:
            self.wait_until(lambda: self.call("GET", self._media_url(media)).status == 200)
        return media

    def _is_kept(self, media: str) -> bool:
        """Images that no post has are deleted after a day."""
        return self.call("GET", self._media_url(media), expect=[404]).status == 200

    def _media_url(self, media: str) -> str:
        return f"{self.endpoint}/api/v1/media/{quote(media)}"

    def _address(self, status: _Status) -> str:
        return status.url or f"{self.endpoint}/api/v1/statuses/{status.id}"

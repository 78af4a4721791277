"""Instagram. A post is built in a container, which publishes only once and says whether it has."""

import datetime
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from urllib.parse import quote, urlencode

import msgspec
from msgspec import Struct

from cardgate.config import CONFIG_FILE
from cardgate.model.cards import file_name
from cardgate.model.errors import RefusedError, UnknownError, UsageError
from cardgate.publish import web
from cardgate.publish.destinations.base import Surroundings
from cardgate.publish.destinations.bucket import Bucket
from cardgate.publish.destinations.network import ExpiringSettings, Network, Receipt
from cardgate.publish.payload import Payload
from cardgate.store.files import sha256

_EXPIRED_TOKEN = 190
_NO_SUCH_OBJECT = 100
_RATE_LIMITS = (4, 9, 17, 32, 613, 80002)
_RATE_PAUSE = 3600  # seconds
_CLOCK_ERROR = 600
_RECENT = 100  # posts


class Settings(ExpiringSettings, frozen=True):
    instagram: str | int  # the account's id
    bucket: str = ""  # the name of a destination; needed only if there are several


class _Object(Struct):
    id: str = ""
    username: str = ""
    status_code: str = ""
    status: str = ""
    permalink: str = ""
    caption: str = ""
    timestamp: str = ""


class _Listing(Struct):
    data: list[_Object]


class _Fault(Struct):
    code: int = 0


class _Failure(Struct):
    error: _Fault


class _Token(Struct):
    access_token: str
    expires_in: int


class Instagram(Network):
    settings: Settings
    title, usual_endpoint = "Instagram", "https://graph.instagram.com"

    def __init__(self, settings: Settings, surroundings: Surroundings) -> None:
        super().__init__(settings, surroundings)
        named = surroundings.others.items()
        buckets = [each for name, each in named if isinstance(each, Bucket) and settings.bucket in ("", name)]
        if len(buckets) != 1 or not buckets[0].settings.public_url:
            raise UsageError(
                f"{surroundings.project.root / CONFIG_FILE}: Instagram fetches its images from the web. Add a bucket "
                'destination that has a `public_url`, and name it beside `instagram`, as in bucket = "media".'
            )
        [self._bucket] = buckets

    @property
    def identity(self) -> dict[str, object]:
        return {"endpoint": self.settings.endpoint, "instagram": str(self.settings.instagram)}

    def account(self) -> str:
        return f"@{self._get(str(self.settings.instagram), 'username').username}"

    def stage(self, payload: Payload, earlier: Receipt | None) -> tuple[list[str], Callable[[], str]]:
        status = self._status(earlier.ids[0]) if earlier else ""
        same = earlier and (
            status == "PUBLISHED" or (status == "FINISHED" and earlier.content == payload.delivery.content)
        )
        container = earlier.ids[0] if earlier and same else self._build(payload)

        def post() -> str:
            media = self.ask(_Object, "POST", self._own("media_publish"), {"creation_id": container}, posts=True)
            with suppress(RefusedError):
                return self._get(media.id, "permalink").permalink
            return f"media {media.id}"

        return [container, _digest(payload.caption)], post

    def find(self, receipt: Receipt) -> str | None:
        container, caption = receipt.ids
        status = self._status(container)
        if status not in ("PUBLISHED", ""):
            return ""
        # A container does not name its post, and is forgotten in time, so the post is looked for by caption and hour.
        recent = self.ask(
            _Listing, "GET", f"{self._own('media')}?fields=permalink,caption,timestamp&limit={_RECENT}"
        ).data
        since = [each for each in recent if _seconds(each.timestamp) > receipt.at - _CLOCK_ERROR]
        alike = [each.permalink for each in since if _digest(each.caption) == caption]
        if alike or status:
            return alike[-1] if alike else f"container {container}"
        return "" if len(since) < _RECENT else None

    def renewed(self, token: str) -> tuple[str, int] | None:
        query = urlencode({"grant_type": "ig_refresh_token", "access_token": token})
        new = self.ask(_Token, "GET", f"{self.endpoint}/refresh_access_token?{query}", headers={})
        return new.access_token, new.expires_in

    def failure(self, answer: web.Response) -> RefusedError | UnknownError:
        """Almost any error has been seen to come with a post that went live."""
        if (code := self._code(answer)) == _EXPIRED_TOKEN:
            return super().failure(msgspec.structs.replace(answer, status=401))
        if answer.status == 429:
            return UnknownError(answer.summary, super().failure(answer).retry_after)
        return UnknownError(answer.summary, _RATE_PAUSE if code in _RATE_LIMITS else None)

    def _build(self, payload: Payload) -> str:
        hosted = self._bucket.host(file_name(payload.delivery.post), [(file, data) for file, data, _ in payload.images])
        slides = [
            {"image_url": hosted[file.name]} | ({"alt_text": alt} if alt else {}) for file, _, alt in payload.images
        ]
        if len(slides) == 1:
            return self._container(slides[0] | {"caption": payload.caption})
        children = [self._container({**slide, "is_carousel_item": True}) for slide in slides]
        return self._container({"media_type": "CAROUSEL", "children": ",".join(children), "caption": payload.caption})

    def _container(self, fields: Mapping[str, object]) -> str:
        container = self.ask(_Object, "POST", self._own("media"), fields).id

        def is_ready() -> bool:
            state = self._get(container, "status_code,status")
            if state.status_code in ("ERROR", "EXPIRED"):
                said = self._secrets.quote(state.status or state.status_code)
                raise RefusedError(f"Instagram could not use an image ({said}). Check that the bucket is public.")
            return state.status_code == "FINISHED"

        self.wait_until(is_ready)
        return container

    def _status(self, container: str) -> str:
        """Empty once Instagram has forgotten it."""
        answer = self.call("GET", f"{self.endpoint}/{quote(container)}?fields=status_code", expect=[400, 404])
        if answer.status < 400:
            return self.read(answer, _Object).status_code
        if self._code(answer) == _NO_SUCH_OBJECT:
            return ""
        error = self.failure(answer)
        raise RefusedError(str(error), error.retry_after)

    def _get(self, thing: str, fields: str) -> _Object:
        return self.ask(_Object, "GET", f"{self.endpoint}/{quote(thing)}?fields={fields}")

    def _own(self, edge: str) -> str:
        return f"{self.endpoint}/{quote(str(self.settings.instagram))}/{edge}"

    def _code(self, answer: web.Response) -> int:
        with suppress(RefusedError):
            return self.read(answer, _Failure).error.code
        return 0


def _digest(caption: str) -> str:
    return sha256("".join(caption.split()).encode())[:16]


def _seconds(timestamp: str) -> float:
    with suppress(ValueError):
        return datetime.datetime.fromisoformat(timestamp).timestamp()
    return time.time()

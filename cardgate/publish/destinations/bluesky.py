"""Bluesky. A post's key is chosen here, and a key can be written only once."""

import datetime
import functools
import secrets
import time
from collections.abc import Callable
from typing import Any
from urllib.parse import urlencode

from msgspec import Struct

from cardgate.model import captions
from cardgate.model.cards import Size
from cardgate.model.errors import RefusedError, UnknownError
from cardgate.publish import web
from cardgate.publish.destinations.network import Network, NetworkSettings, Receipt
from cardgate.publish.payload import Payload

_POSTS = "app.bsky.feed.post"
_MOST_IMAGES = 4  # more are a gallery
_LONGEST_TAG = 64
_KEY_LETTERS = "234567abcdefghijklmnopqrstuvwxyz"


class Settings(NetworkSettings, frozen=True):
    bluesky: str  # the handle


class _Service(Struct, rename="camel"):
    id: str
    service_endpoint: Any


class _Identity(Struct):
    service: list[_Service] = []


class _Session(Struct, rename="camel"):
    did: str
    handle: str
    access_jwt: str
    did_doc: _Identity | None = None


class _Upload(Struct):
    blob: dict[str, Any]


class Bluesky(Network):
    settings: Settings
    title, usual_endpoint = "Bluesky", "https://bsky.social"

    @property
    def identity(self) -> dict[str, object]:
        return {"endpoint": self.settings.endpoint, "bluesky": self.settings.bluesky}

    def account(self) -> str:
        return f"@{self._session.handle}"

    def headers(self) -> dict[str, str]:
        return {"Authorization": f"Bearer {self._session.access_jwt}"}

    def stage(self, payload: Payload, earlier: Receipt | None) -> tuple[list[str], Callable[[], str]]:
        key, images = earlier.ids[0] if earlier else _new_key(), []
        for file, data, alt in payload.images:
            headers = self.headers() | {"Content-Type": file.media_type}
            upload = self.ask(_Upload, "POST", self._url("uploadBlob"), data, headers=headers)
            width, height = Size.parse(file.size).pixels
            images.append({"image": upload.blob, "alt": alt, "aspectRatio": {"width": width, "height": height}})
        embed: dict[str, object] = {"$type": "app.bsky.embed.images", "images": images}
        if len(images) > _MOST_IMAGES:
            items = [{"$type": "app.bsky.embed.gallery#image", **image} for image in images]
            embed = {"$type": "app.bsky.embed.gallery", "items": items}
        now = datetime.datetime.now(datetime.UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
        record = {
            "$type": _POSTS,
            "text": payload.caption,
            "facets": _facets(payload.caption),
            "embed": embed,
            "createdAt": now,
        }
        write = {"repo": self._session.did, "collection": _POSTS, "rkey": key, "record": record, "swapRecord": None}

        def post() -> str:
            self.call("POST", self._url("putRecord"), write, posts=True)
            return self._address(key)

        return [key], post

    def find(self, receipt: Receipt) -> str | None:
        [key] = receipt.ids
        query = urlencode({"repo": self._session.did, "collection": _POSTS, "rkey": key})
        answer = self.call("GET", f"{self._url('getRecord')}?{query}", expect=[400])
        if answer.status == 400 and b"RecordNotFound" not in answer.body:
            raise self.failure(answer)
        return "" if answer.status == 400 else self._address(key)

    def failure(self, answer: web.Response) -> RefusedError | UnknownError:
        if b"InvalidSwap" in answer.body:  # an earlier try has the key
            return UnknownError(answer.summary)
        if b"ExpiredToken" in answer.body:
            self.__dict__.pop("_session", None)
            return RefusedError(answer.summary, 0)
        return super().failure(answer)

    @functools.cached_property
    def _session(self) -> _Session:
        """Once in a run, since sign-ins are rationed."""
        account = {"identifier": self.settings.bluesky.removeprefix("@"), "password": self.token}
        session = self.ask(
            _Session, "POST", f"{self.endpoint}/xrpc/com.atproto.server.createSession", account, headers={}
        )
        self._secrets.add(session.access_jwt)
        return session

    def _url(self, method: str) -> str:
        """An account at bsky.social lives on another server, which its session names."""
        services = self._session.did_doc.service if self._session.did_doc and not self.settings.endpoint else []
        host = next(
            (str(each.service_endpoint) for each in services if each.id.endswith("#atproto_pds")), self.endpoint
        )
        return f"{host}/xrpc/com.atproto.repo.{method}"

    def _address(self, key: str) -> str:
        return f"https://bsky.app/profile/{self._session.did}/post/{key}"


def _new_key() -> str:
    """A timestamp identifier: microseconds, then ten random bits, in sortable base 32."""
    number = time.time_ns() // 1000 << 10 | secrets.randbits(10)
    return "".join(_KEY_LETTERS[number >> shift & 31] for shift in range(60, -1, -5))


def _facets(text: str) -> list[dict[str, object]]:
    def facet(start: int, end: int, kind: str, **value: str) -> dict[str, object]:
        place = {"byteStart": len(text[:start].encode()), "byteEnd": len(text[:end].encode())}
        return {"index": place, "features": [{"$type": f"app.bsky.richtext.facet#{kind}", **value}]}

    links = [
        facet(*link.span(), "link", uri=link[0] if "://" in link[0] else f"https://{link[0]}")
        for link in captions.LINK.finditer(text)
    ]
    tags = [
        facet(start, end, "tag", tag=text[start + 1 : end])
        for start, end in captions.hashtags(text)
        if end - start <= _LONGEST_TAG
    ]
    return links + tags

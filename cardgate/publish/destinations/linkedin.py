"""LinkedIn: an image, or a carousel as its PDF. An organisation's posts can be searched for one; a member's cannot."""

import datetime
import re
import textwrap
from collections.abc import Callable, Sequence
from typing import Any
from urllib.parse import urlencode

from msgspec import Struct

from cardgate.model import captions
from cardgate.model.errors import RefusedError, UnknownError
from cardgate.publish import web
from cardgate.publish.destinations.network import ExpiringSettings, Network, Receipt
from cardgate.publish.payload import Payload

_RESERVED = re.compile(r"[\\|{}@\[\]()<>#*_~]")  # unescaped, one of these cuts the text short
_LONGEST_TITLE = 100
_VERSION_NOT_ACTIVE = 426
_MONTHS_BACK = range(2, 12)  # a version is named for its month, lasts about a year, and some months have none


class Settings(ExpiringSettings, frozen=True):
    linkedin: str  # the author's URN

    def __post_init__(self) -> None:
        super().__post_init__()
        if not re.fullmatch(r"urn:li:(?:person|organization):[\w-]+", self.linkedin):
            raise ValueError("`linkedin` looks like urn:li:person:ID or urn:li:organization:ID")


class _Slot(Struct, rename="camel"):
    upload_url: str
    image: str = ""
    document: str = ""


class _Upload(Struct):
    value: _Slot


class _Named(Struct, rename="camel"):
    sub: str = ""
    name: str = ""
    localized_name: str = ""


class _Post(Struct):
    id: str
    content: dict[str, Any] = {}


class _Posts(Struct):
    elements: list[_Post]


class Linkedin(Network):
    settings: Settings
    title, usual_endpoint = "LinkedIn", "https://api.linkedin.com"
    _months_back = _MONTHS_BACK.start

    @property
    def identity(self) -> dict[str, object]:
        return {"endpoint": self.settings.endpoint, "linkedin": self.settings.linkedin}

    def account(self) -> str:
        """A token that may post need not be allowed to read a name."""
        author = self.settings.linkedin
        own = author.rpartition(":")[2]
        answer = self._rest(
            "GET", f"/rest/organizations/{own}" if self._is_organisation else "/v2/userinfo", expect=[403]
        )
        named = self.read(answer, _Named) if answer.status != 403 else _Named()
        if named.sub not in ("", own):
            raise RefusedError(
                f'The token is {named.name}\'s. To post as them, set linkedin = "urn:li:person:{named.sub}".'
            )
        return named.localized_name or named.name or author

    def headers(self) -> dict[str, str]:
        today = datetime.date.today()
        year, month = divmod(12 * today.year + today.month - 1 - self._months_back, 12)
        return super().headers() | {"X-Restli-Protocol-Version": "2.0.0", "Linkedin-Version": f"{year}{month + 1:02}"}

    def stage(self, payload: Payload, earlier: Receipt | None) -> tuple[list[str], Callable[[], str]]:
        file, data, alt = payload.images[0]
        if len(payload.images) > 1:
            [(file, data)] = [(file, data) for file, data in payload.contents if not file.slide]
        request = {"initializeUploadRequest": {"owner": self.settings.linkedin}}
        path = f"/rest/{'images' if file.slide else 'documents'}?action=initializeUpload"
        slot = self.read(self._rest("POST", path, request), _Upload).value
        self.call("PUT", slot.upload_url, data, headers=super().headers() | {"Content-Type": file.media_type})
        asset = slot.image or slot.document
        title = (alt or payload.caption).strip().partition("\n")[0] or payload.delivery.post
        media = (
            {"id": asset, "altText": alt}
            if file.slide
            else {"id": asset, "title": textwrap.shorten(title, _LONGEST_TITLE, placeholder="…")}
        )
        post = {
            "author": self.settings.linkedin,
            "commentary": _commentary(payload.caption),
            "visibility": "PUBLIC",
            "distribution": {
                "feedDistribution": "MAIN_FEED",
                "targetEntities": [],
                "thirdPartyDistributionChannels": [],
            },
            "content": {"media": media},
            "lifecycleState": "PUBLISHED",
        }

        def send() -> str:
            if urn := self.call("POST", f"{self.endpoint}/rest/posts", post, posts=True).headers.get("x-restli-id"):
                return _address(urn)
            raise UnknownError("LinkedIn did not say which post it had made.")

        return [asset], send

    def find(self, receipt: Receipt) -> str | None:
        """A list that lacks the post proves nothing, since it may lag."""
        if not self._is_organisation:
            return None
        query = urlencode({"q": "author", "author": self.settings.linkedin, "count": 100, "sortBy": "CREATED"})
        answer = self._rest("GET", f"/rest/posts?{query}", expect=[403])
        posts = self.read(answer, _Posts).elements if answer.status != 403 else []
        return next(
            (_address(each.id) for each in posts if each.content.get("media", {}).get("id") in receipt.ids), None
        )

    def failure(self, answer: web.Response) -> RefusedError | UnknownError:
        # It may be this very post, from a try that seemed to fail.
        return UnknownError(answer.summary) if b"DUPLICATE_POST" in answer.body else super().failure(answer)

    @property
    def _is_organisation(self) -> bool:
        return ":organization:" in self.settings.linkedin

    def _rest(self, method: str, path: str, body: object = None, expect: Sequence[int] = ()) -> web.Response:
        """A call that posts nothing, in the newest version that LinkedIn serves."""
        while True:
            older = [_VERSION_NOT_ACTIVE] if self._months_back + 1 in _MONTHS_BACK else []
            answer = self.call(method, self.endpoint + path, body, expect=[*expect, *older])
            if answer.status != _VERSION_NOT_ACTIVE:
                return answer
            self._months_back += 1


def _commentary(caption: str) -> str:
    """Only the # of a hashtag keeps its meaning."""
    tags = {start for start, _ in captions.hashtags(caption)}
    return _RESERVED.sub(lambda mark: mark[0] if mark.start() in tags else f"\\{mark[0]}", caption)


def _address(urn: str) -> str:
    return f"https://www.linkedin.com/feed/update/{urn}/"

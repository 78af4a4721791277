"""What the networks share: calls that post nothing, the one that does, receipts, and tokens that expire."""

import datetime
import time
from abc import abstractmethod
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import Any, ClassVar, TypeVar

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from cardgate.config.publishing import check_url
from cardgate.model.errors import RefusedError, UnknownError
from cardgate.publish import web
from cardgate.publish.destinations.base import Destination, DestinationSettings, Send, Surroundings
from cardgate.publish.payload import Payload
from cardgate.publish.states import Delivery
from cardgate.publish.tokens import Kept, Tokens

T = TypeVar("T")

TOKEN_DAYS = 60  # Instagram's and LinkedIn's

_WARNING = datetime.timedelta(7)
_RENEW_AFTER = datetime.timedelta(7)
_USUAL_PAUSE = 900  # seconds, after a 429 that names none
_PAUSE_HEADERS = ("retry-after", "ratelimit-reset", "x-ratelimit-reset")
_FIRST_POLL, _LONGEST_POLL = 0.25, 10  # seconds


class NetworkSettings(DestinationSettings, frozen=True, kw_only=True):
    token: str
    endpoint: str = ""

    def __post_init__(self) -> None:
        check_url("endpoint", self.endpoint)

    @property
    def secret_settings(self) -> tuple[str, ...]:
        return (self.token,)


class ExpiringSettings(NetworkSettings, frozen=True, kw_only=True):
    expires: datetime.date | None = None  # of the configured token


class Receipt(Struct, frozen=True):
    ids: list[str]  # of what the post is made from, which the network has before the post itself
    content: str
    at: float


class Network(Destination):
    settings: NetworkSettings
    title: ClassVar[str]
    usual_endpoint: ClassVar[str] = ""

    def __init__(self, settings: NetworkSettings, surroundings: Surroundings) -> None:
        self.settings, self._secrets = settings, surroundings.secrets
        self._tokens = Tokens(surroundings.project.root, self.title)
        self._project = surroundings.project

    @abstractmethod
    def stage(self, payload: Payload, earlier: Receipt | None) -> tuple[list[str], Callable[[], str]]:
        """Uploads. Gives the ids for a receipt, and the step that posts. `earlier` is of a try that did not arrive."""

    def find(self, receipt: Receipt) -> str | None:
        return None

    def renewed(self, token: str) -> tuple[str, int] | None:
        """A new token and its life in seconds, where the network gives one for the old."""
        return None

    def prepare(self, payload: Payload) -> Send:
        delivery = payload.delivery
        if address := self.look_for(delivery):  # it may have landed since it was last looked for
            return Send(lambda: address, delivery.receipt)
        ids, step = self.stage(payload, _receipt(delivery))
        return Send(step, msgspec.json.encode(Receipt(ids, delivery.content, time.time())).decode())

    def look_for(self, delivery: Delivery) -> str | None:
        return self.find(receipt) if (receipt := _receipt(delivery)) else None

    def keep_token(self, *, dry_run: bool) -> str:
        if not isinstance(self.settings, ExpiringSettings):
            return ""
        today, configured = self._project.now().date(), self._secrets.fill(self.settings.token)
        # A network does not say how old a token is, so one that is seen for the first time is taken to be new.
        before = self._tokens.get(configured)
        kept = before or Kept(today + datetime.timedelta(TOKEN_DAYS), today)
        if not dry_run and kept.next_renewal <= today:
            kept = replace(kept, next_renewal=today + datetime.timedelta(1))
            with suppress(RefusedError):  # as it is for a token under a day old
                if new := self.renewed(self.token):
                    self._secrets.add(new[0])
                    kept = Kept(today + datetime.timedelta(seconds=new[1]), today + _RENEW_AFTER, new[0])
        if not dry_run and kept != before:
            self._tokens.put(configured, kept)
        expires = kept.expires if kept.renewed else self.settings.expires or kept.expires
        return f"Its {self.title} token expires by {expires}. Make a new one." if expires - today <= _WARNING else ""

    @property
    def token(self) -> str:
        configured = self._secrets.fill(self.settings.token)
        kept = self._tokens.get(configured)
        self._secrets.add(token := (kept and kept.renewed) or configured)
        return token

    @property
    def endpoint(self) -> str:
        return (self._secrets.fill(self.settings.endpoint) or self.usual_endpoint).rstrip("/")

    def headers(self) -> dict[str, str]:
        return {"Authorization": f"Bearer {self.token}"}

    def call(
        self,
        method: str,
        url: str,
        body: object = None,
        *,
        headers: Mapping[str, str] | None = None,
        parts: Sequence[web.Part] = (),
        expect: Sequence[int] = (),
        posts: bool = False,
    ) -> web.Response:
        """`body` is bytes, or else JSON. Statuses in `expect` are answers. Only a call that `posts` can be in doubt."""
        content = body if body is None or isinstance(body, bytes) else msgspec.json.encode(body)
        kind = {"Content-Type": "application/json"} if content is not body else {}
        request = web.build(method, url, {**kind, **(self.headers() if headers is None else headers)}, parts, content)
        try:
            answer = web.exchange(request, self.settings.timeout, self._secrets, read=True)
            if 200 <= answer.status < 300 or answer.status in expect:
                return answer
            raise self.failure(answer)
        except UnknownError as error:
            raise (error if posts else RefusedError(str(error), error.retry_after)) from None

    def failure(self, answer: web.Response) -> RefusedError | UnknownError:
        if answer.status == 429:
            pauses = (answer.pause(header) for header in _PAUSE_HEADERS)
            return RefusedError(answer.summary, next((each for each in pauses if each is not None), _USUAL_PAUSE))
        if answer.status == 401:
            return RefusedError(f"{answer.summary} The token is wrong or has expired: make a new one.")
        return answer.failure()

    def read(self, answer: web.Response, kind: type[T], *, posts: bool = False) -> T:
        try:
            return msgspec.json.decode(answer.body, type=kind)
        except (msgspec.DecodeError, UnicodeDecodeError):
            message = f"{self.title}'s answer was cut short or not understood. Check `endpoint`, if you have set it."
            raise (UnknownError if posts else RefusedError)(message) from None

    def ask(self, kind: type[T], method: str, url: str, body: object = None, **more: Any) -> T:
        return self.read(self.call(method, url, body, **more), kind, posts=more.get("posts", False))

    def wait_until(self, is_ready: Callable[[], bool]) -> None:
        deadline, pause = time.monotonic() + self.settings.timeout, _FIRST_POLL
        while not is_ready():
            if time.monotonic() + pause > deadline:
                raise RefusedError(f"{self.title} was still processing the images after {self.settings.timeout:g} s.")
            time.sleep(pause)
            pause = min(2 * pause, _LONGEST_POLL)


def _receipt(delivery: Delivery) -> Receipt | None:
    return msgspec.json.decode(delivery.receipt, type=Receipt) if delivery.receipt else None

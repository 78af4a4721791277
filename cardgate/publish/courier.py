"""Record the intent, send, record the outcome. Nothing else in cardgate posts."""

import datetime
import time
from collections.abc import Iterable
from contextlib import suppress

from msgspec.structs import replace

from cardgate.config import Project
from cardgate.errors import UnverifiedError
from cardgate.publish import outlets
from cardgate.publish.grace import finishing
from cardgate.publish.ledger import Ledger, LedgerError
from cardgate.publish.outcomes import Delivery, RefusedError, UnknownError
from cardgate.publish.outlet import Outlet, Shelf
from cardgate.publish.parcel import Passed

_ATTEMPTS = 3  # in one run, and only when the destination says when to come back
_INTERRUPTED = "cardgate was stopped while it was sending."


class Courier:
    def __init__(self, project: Project, ledger: Ledger) -> None:
        self.destinations = outlets.configured(project)
        self._root = project.root
        self._ledger = ledger
        self._secrets = outlets.secrets_of(project)
        self._outlets: dict[str, Outlet] = {}
        self._shelves = [name for name, destination in self.destinations.items() if outlets.is_shelf(destination)]

    def settle_by_looking(self) -> list[Delivery]:
        """Settle the unknowns at folders and buckets. Returns those that turn out to have been delivered."""
        looked = [self._look(delivery) for delivery in self._ledger.unknown()]
        settled = self._ledger.record(*(delivery for delivery in looked if delivery.state != "unknown"))
        return [delivery for delivery in settled if delivery.state == "delivered"]

    def recognise(self, owed: Iterable[Delivery]) -> list[Delivery]:
        """Of one post's deliveries, record those that a folder or bucket already has, as after a lost ledger."""
        owed = list(owed)
        found = []
        for delivery in owed:
            with suppress(RefusedError, OSError):  # sending will meet the same fault, and report it
                if (shelf := self._shelf(delivery.destination)) and (place := shelf.find(delivery)):
                    found.append(replace(delivery, state="delivered", detail=place))
        if not any(delivery.at is None for delivery in found):
            return self._ledger.record(*found)
        # A run that this ledger knows nothing of has published the post, and may have sent it everywhere.
        reason = f"The ledger has no record of this post, yet {found[0].destination} already has it."
        blind = [each for each in owed if each.at is None and each.destination not in self._shelves]
        doubted = [replace(delivery, state="unknown", detail=reason) for delivery in blind]
        return self._ledger.record(*found, *doubted)[: len(found)]

    def deliver(self, delivery: Delivery, post: Passed) -> Delivery:
        try:
            for _ in range(_ATTEMPTS - 1):
                outcome, come_back = self._attempt(delivery, post)
                if not come_back:
                    return outcome
            return self._attempt(delivery, post)[0]
        except LedgerError as error:
            recorded = self._ledger.get(delivery.post, delivery.destination)
            in_doubt = recorded and recorded.state == "unknown"
            return replace(delivery, state="unknown" if in_doubt else "refused", detail=str(error))

    def note(self, delivery: Delivery) -> Delivery:
        """Record an outcome that took no sending. If that fails, the next run merely reaches it again."""
        with suppress(LedgerError):
            return self._ledger.record(delivery)[0]
        return delivery

    def rehearse(self, delivery: Delivery) -> Delivery:
        """What can be told of a delivery without touching its destination."""
        destination = self.destinations[delivery.destination]
        try:
            self._outlet(delivery.destination)
            for setting in (destination.webhook, destination.endpoint, *destination.headers.values()):
                self._secrets.fill(setting)
        except RefusedError as error:
            return replace(delivery, state="refused", detail=str(error))
        return replace(delivery, state="ready", detail="")

    def tidy(self) -> None:
        # A draft is the proof that an unknown never arrived, so it stays until that is settled.
        in_doubt = {delivery.destination for delivery in self._ledger.unknown()}
        for name, destination in self.destinations.items():
            if destination.kind == "command" or (destination.kind == "folder" and name not in in_doubt):
                with suppress(OSError):
                    self._outlet(name).tidy()

    def _attempt(self, delivery: Delivery, post: Passed) -> tuple[Delivery, bool]:
        """The outcome as recorded, and whether the destination asked for another try soon."""
        try:
            self._wait_for(delivery.destination)
            send = self._outlet(delivery.destination).prepare(post.pack(delivery, self._locations(delivery.post)))
        except (RefusedError, UnverifiedError, OSError) as error:
            return self._ledger.record(replace(delivery, state="refused", detail=_describe(error)))[0], False
        pause = None
        with finishing():
            self._ledger.record(replace(delivery, state="unknown", detail=_INTERRUPTED))
            try:
                outcome = replace(delivery, state="delivered", detail=send())
            except RefusedError as error:
                outcome, pause = replace(delivery, state="refused", detail=str(error)), error.retry_after
            except (UnknownError, OSError) as error:
                outcome = replace(delivery, state="unknown", detail=_describe(error))
            [outcome] = self._ledger.record(outcome)
            if pause is not None:
                self._ledger.pause(delivery.destination, time.time() + pause)
        # Only arrival settles it now: a write that timed out may still land, so absence waits for the next run.
        if outcome.state == "unknown" and (looked := self._look(outcome)).state == "delivered":
            [outcome] = self._ledger.record(looked)
        return outcome, pause is not None and pause <= self.destinations[delivery.destination].timeout

    def _wait_for(self, destination: str) -> None:
        until = self._ledger.paused_until(destination)
        wait = until - time.time()
        if wait > self.destinations[destination].timeout:
            moment = datetime.datetime.fromtimestamp(until, datetime.UTC)
            raise RefusedError(f"{destination} asked not to be called before {moment:%Y-%m-%d %H:%M} UTC.")
        if wait > 0:
            time.sleep(wait)

    def _look(self, delivery: Delivery) -> Delivery:
        with suppress(RefusedError, OSError):
            if shelf := self._shelf(delivery.destination):
                if place := shelf.find(delivery):
                    return replace(delivery, state="delivered", detail=place)
                if shelf.never_arrived(delivery):
                    return replace(delivery, state="refused")
        return delivery

    def _locations(self, post: str) -> dict[str, str]:
        shelved = (self._ledger.get(post, name) for name in self._shelves)
        return {each.destination: each.detail for each in shelved if each and each.state == "delivered"}

    def _shelf(self, name: str) -> Shelf | None:
        outlet = self._outlet(name) if name in self._shelves else None
        return outlet if isinstance(outlet, Shelf) else None

    def _outlet(self, name: str) -> Outlet:
        if name not in self._outlets:
            destination = self.destinations[name]
            self._outlets[name] = outlets.open_outlet(destination, self._root, self._ledger.outbox, self._secrets)
        return self._outlets[name]


def _describe(error: Exception) -> str:
    if isinstance(error, OSError):
        return f"{error.filename or 'A file'} could not be written: {error.strerror}. Check space and permissions."
    return str(error)

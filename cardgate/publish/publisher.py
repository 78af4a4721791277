"""Record the intent, send, record the outcome. Nothing else in cardgate posts."""

import datetime
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress

from msgspec.structs import replace

from cardgate.model.cards import BadPost, Post
from cardgate.model.errors import DeliveryError, RefusedError, UnverifiedError
from cardgate.publish.destinations.base import Destination, Searchable
from cardgate.publish.ledger import Ledger, LedgerError
from cardgate.publish.payload import Label, PassedPost, read_label
from cardgate.publish.signals import defer_signals
from cardgate.publish.states import Delivery, Event

_ATTEMPTS = 3  # in one run, and only when the destination says when to come back
_INTERRUPTED = "cardgate was stopped while it was sending."


class Publisher:
    def __init__(self, destinations: Mapping[str, Destination], ledger: Ledger) -> None:
        self._destinations, self._ledger = destinations, ledger
        self.locked_out: dict[str, RefusedError] = {}
        self._searchable = {name: each for name, each in destinations.items() if isinstance(each, Searchable)}

    def sign_in(self) -> Iterator[str | Event]:
        """For a dry run: each account, or why it could not be had."""
        for name, destination in self._destinations.items():
            try:
                if account := destination.account():
                    yield f"{name} is signed in as {account}."
            except RefusedError as error:
                self.locked_out[name] = error
                yield Event("token", f"{name} could not sign in. {error}", destination=name)

    def keep_tokens(self, *, dry_run: bool) -> Iterator[Event]:
        for name, destination in self._destinations.items():
            try:
                warning = destination.keep_token(dry_run=dry_run)
            except (RefusedError, OSError) as error:
                warning = _describe(error)
            if warning:
                yield Event("token", f"{name}: {warning}", destination=name)

    def settle_by_looking(self) -> list[Delivery]:
        """Settle the unknowns where that can be done. Returns those that turn out to have been delivered."""
        looked = [self._look(delivery) for delivery in self._ledger.unknown()]
        settled = self._ledger.record(*(delivery for delivery in looked if delivery.state != "unknown"))
        return [delivery for delivery in settled if delivery.state == "delivered"]

    def recognise(self, post: Post | BadPost, owed: Sequence[Delivery]) -> list[Delivery]:
        """Of one post's deliveries, record those that a destination already has, as after a lost ledger."""
        found, witness = [], ""
        for delivery in owed:
            with suppress(RefusedError, OSError):  # sending will meet the same fault, and report it
                for place, label in self._labels(delivery):
                    alike = isinstance(post, BadPost) or (label.caption, label.date) == (
                        post.captions.get(delivery.destination, post.caption),
                        post.date,
                    )
                    own = label.project == self._ledger.project_id or (not label.project and alike)
                    found += [delivery.after("arrive", place)] * own
                    # Even under another project's name it may be ours, from before this project was moved.
                    witness = delivery.destination if delivery.at is None and (own or alike) else witness
        # A run that this ledger knows nothing of has published the post, and may have sent it everywhere.
        reason = f"The ledger has no record of this post, yet {witness} already has it."
        blind = [each for each in owed if witness and each.at is None and each.destination not in self._searchable]
        return self._ledger.record(*found, *(delivery.after("doubt", reason) for delivery in blind))[: len(found)]

    def deliver(self, delivery: Delivery, post: PassedPost) -> Delivery:
        delivery = delivery.carrying(post.digest)
        try:
            for _ in range(_ATTEMPTS):
                outcome, come_back = self._attempt(delivery, post)
                if not come_back:
                    break
                delivery = replace(delivery, receipt=outcome.receipt)
        except LedgerError as error:
            recorded = self._ledger.get(delivery.post, delivery.destination)
            return delivery.after("doubt" if recorded and recorded.state == "unknown" else "refuse", str(error))
        return outcome

    def note(self, delivery: Delivery) -> Delivery:
        """Record an outcome that took no sending. If that fails, the next run merely reaches it again."""
        with suppress(LedgerError):
            return self._ledger.record(delivery)[0]
        return delivery

    def rehearse(self, delivery: Delivery) -> Delivery:
        try:
            self._destinations[delivery.destination].rehearse()
            if delivery.destination in self.locked_out:
                raise self.locked_out[delivery.destination]
        except RefusedError as error:
            return delivery.after("refuse", str(error))
        return delivery.after("rehearse")

    def tidy(self) -> None:
        in_doubt = {delivery.destination for delivery in self._ledger.unknown()}
        for name, destination in self._destinations.items():
            with suppress(OSError):
                destination.tidy(in_doubt=name in in_doubt)

    def _attempt(self, delivery: Delivery, post: PassedPost) -> tuple[Delivery, bool]:
        """The outcome as recorded, and whether the destination asked for another try soon."""
        destination, fault = self._destinations[delivery.destination], None
        try:
            self._wait_for(delivery.destination)
            send = destination.prepare(post.pack(delivery, self._locations(delivery.post), self._ledger.project_id))
        except (RefusedError, UnverifiedError, OSError) as error:
            [outcome] = self._ledger.record(delivery.after("refuse", _describe(error)))
            return outcome, self._pause(delivery.destination, error)
        with defer_signals():
            [intent] = self._ledger.record(replace(delivery.after("intend", _INTERRUPTED), receipt=send.receipt))
            try:
                outcome = intent.after("arrive", send())
            except (DeliveryError, OSError) as error:
                outcome, fault = (
                    intent.after("refuse" if isinstance(error, RefusedError) else "doubt", _describe(error)),
                    error,
                )
            [outcome] = self._ledger.record(outcome)
            soon = self._pause(delivery.destination, fault)
        # Only arrival settles it now: a write that timed out may still land, so absence waits for the next run.
        if outcome.state == "unknown" and (looked := self._look(outcome)).state == "delivered":
            [outcome] = self._ledger.record(looked)
        return outcome, soon and outcome.state == "refused"

    def _pause(self, destination: str, error: Exception | None) -> bool:
        """Keeps the pause that it asked for, if any. Says whether that is short enough to wait out."""
        if not isinstance(error, DeliveryError) or error.retry_after is None:
            return False
        self._ledger.pause(destination, time.time() + error.retry_after)
        return error.retry_after <= self._destinations[destination].settings.timeout

    def _wait_for(self, destination: str) -> None:
        until = self._ledger.paused_until(destination)
        wait = until - time.time()
        if wait > self._destinations[destination].settings.timeout:
            moment = datetime.datetime.fromtimestamp(until, datetime.UTC)
            raise RefusedError(f"{destination} asked not to be called before {moment:%Y-%m-%d %H:%M} UTC.")
        if wait > 0:
            time.sleep(wait)

    def _look(self, delivery: Delivery) -> Delivery:
        if delivery.receipt and (network := self._destinations.get(delivery.destination)):
            try:
                self._wait_for(delivery.destination)
                if (address := network.look_for(delivery)) is not None:
                    return delivery.after("arrive", address) if address else delivery.after("refuse", delivery.detail)
            except DeliveryError as error:
                self._pause(delivery.destination, error)
        with suppress(RefusedError, OSError):
            for place, label in self._labels(delivery):
                if label.project in (self._ledger.project_id, ""):
                    return delivery.after("arrive", place)
            if (there := self._searchable.get(delivery.destination)) and there.never_arrived(delivery):
                return delivery.after("refuse", delivery.detail)
        return delivery

    def _labels(self, delivery: Delivery) -> Iterator[tuple[str, Label]]:
        """The posts of this id that the destination has, in this round or a later one."""
        there = self._searchable.get(delivery.destination)
        for place, manifest in there.manifests(delivery) if there else ():
            if (label := read_label(manifest)) and label.post == delivery.post and label.round >= delivery.round:
                yield place, label

    def _locations(self, post: str) -> dict[str, str]:
        entries = (self._ledger.get(post, name) for name in self._searchable)
        return {each.destination: each.detail for each in entries if each and each.state == "delivered"}


def _describe(error: Exception) -> str:
    if isinstance(error, OSError):
        return f"{error.filename or 'A file'} could not be written: {error.strerror}. Check space and permissions."
    return str(error)

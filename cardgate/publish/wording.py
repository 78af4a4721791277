"""Deliveries as plain sentences, for the terminal and for notifications."""

import datetime
import shlex
from collections.abc import Iterable, Iterator, Sequence

from cardgate.model.results import CardResult
from cardgate.publish.states import Delivery, Event, PublishReport

EMPTY_QUEUE = Event("empty", "The queue is empty: nothing is due, and nothing is still to come.")

_MOST_NAMES = 5
_GOOD_NEWS = {"delivered": "delivered", "ready": "would deliver", "skipped": "skipped"}


def ledger_command(verb: str, delivery: Delivery, *flags: str) -> str:
    post, options = delivery.post, ["--to", delivery.destination, *flags]
    return shlex.join(["cardgate", "ledger", verb, *([*options, "--", post] if post[0] == "-" else [post, *options])])


def how_to_settle(delivery: Delivery) -> str:
    return f"Look, then run: {ledger_command('settle', delivery, '--delivered')} (or --not-delivered)"


def rejection(post: str, cards: Iterable[CardResult]) -> Event:
    reasons = (finding.message for card in cards for finding in card.findings if finding.priority != "P3")
    first, *rest = dict.fromkeys(reasons) or ["It could not be verified."]
    return Event("rejected", f"{post} did not pass. {first}" + (f" (and {len(rest)} more)" if rest else ""), post)


def trouble(delivery: Delivery) -> Event | None:
    """The sentence for a delivery that needs a person, with the command that deals with it."""
    post, destination = delivery.post, delivery.destination
    detail = delivery.detail.removesuffix(".") + "."
    match delivery.state:
        case "refused":
            return Event(
                "refused", f"{post} did not reach {destination}, and will be tried again. {detail}", post, destination
            )
        case "unknown":
            cure = how_to_settle(delivery)
            return Event(
                "unknown",
                f"{post} may or may not be at {destination}, so it is held. {detail} {cure}",
                post,
                destination,
            )
        case "late":
            cure = f"To send it anyway: {ledger_command('resend', delivery)}"
            return Event("late", f"{post} is too late for {destination}. {detail} {cure}", post, destination)
    return None


def lines(run: PublishReport, *, quiet: bool) -> Iterator[str]:
    """What follows the report, which has already given the rejects. `quiet` keeps only what is wrong."""
    for event in run.events:
        if event.kind != "rejected" and not (quiet and event.kind == "empty"):
            yield f"{event.kind.upper()} {event.message}"
    yield from run.notes
    if quiet:
        return
    for each in run.deliveries:
        if each.state in _GOOD_NEWS:
            yield f"{_GOOD_NEWS[each.state]} {each.post} to {each.destination}: {each.detail}".removesuffix(": ")
    if late := list(dict.fromkeys(each.post for each in run.deliveries if each.state == "late" and each.at)):
        more = f" and {len(late) - _MOST_NAMES} earlier" if len(late) > _MOST_NAMES else ""
        yield f"late, never sent: {', '.join(late[-_MOST_NAMES:])}{more}"
    if run.upcoming:
        yield ("Nothing is due. " if run.idle else "") + f"Posts still to come: {run.upcoming}."


def table(deliveries: Sequence[Delivery], zone: datetime.tzinfo | None) -> Iterator[str]:
    rows = [("WHEN", "POST", "DESTINATION", "STATE", "DETAIL")]
    for each in deliveries:
        when = f"{each.at.astimezone(zone):%Y-%m-%d %H:%M %Z}" if each.at else ""
        state = each.state + (f" (round {each.round})" if each.round > 1 else "")
        rows.append((when, each.post, each.destination, state, each.detail))
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        yield "  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip()

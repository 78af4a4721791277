"""What a person may tell the ledger: how an unknown turned out, and that a post should go again."""

import shlex

from msgspec.structs import replace

from cardgate.errors import UsageError
from cardgate.publish.command import still_running
from cardgate.publish.ledger import Ledger
from cardgate.publish.outcomes import Delivery


def ledger_command(verb: str, delivery: Delivery) -> str:
    return shlex.join(["cardgate", "ledger", verb, delivery.post, "--to", delivery.destination])


def settle(ledger: Ledger, post: str, destination: str, *, delivered: bool) -> Delivery:
    entry = ledger.get(post, destination) or Delivery(post, destination)
    if entry.state == "delivered":
        resend = ledger_command("resend", entry)
        raise UsageError(f"{post} was delivered to {destination}. To send it again: {resend}")
    if not delivered and entry.state != "unknown":
        raise UsageError(f"{post} is not in doubt at {destination}, so there is nothing to settle.")
    if not delivered and still_running(ledger.outbox, entry.post, destination):
        raise UsageError(f"The command of {destination} is still running for {post}. Let it end, then look again.")
    return ledger.record(replace(entry, state="delivered" if delivered else "queued", detail="Settled by hand."))[0]


def resend(ledger: Ledger, post: str, destination: str) -> Delivery:
    entry = ledger.get(post, destination) or Delivery(post, destination)
    if entry.state == "unknown":
        raise UsageError(
            f"{post} may already be at {destination}. "
            f"Look, then run: {ledger_command('settle', entry)} --delivered (or --not-delivered)"
        )
    number = entry.round + (entry.state == "delivered")
    return ledger.record(replace(entry, state="queued", round=number, detail="Asked for by hand.", requested=True))[0]

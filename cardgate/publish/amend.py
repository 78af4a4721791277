"""What a person may tell the ledger: how an unknown turned out, and that a post should go again."""

from msgspec.structs import replace

from cardgate.errors import UsageError
from cardgate.publish.command import still_running
from cardgate.publish.ledger import Ledger
from cardgate.publish.outcomes import Delivery
from cardgate.publish.wording import how_to_settle, ledger_command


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
        raise UsageError(f"{post} may already be at {destination}. {how_to_settle(entry)}")
    number = entry.round + (entry.state == "delivered")
    return ledger.record(replace(entry, state="queued", round=number, detail="Asked for by hand.", requested=True))[0]

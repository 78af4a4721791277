"""What a person may ask of the ledger: what went where, how an unknown turned out, and that a post should go again."""

from collections.abc import Callable, Collection

from msgspec.structs import replace

from cardgate import decks
from cardgate.config import Project
from cardgate.model.cards import id_key
from cardgate.model.errors import UsageError
from cardgate.publish import destinations
from cardgate.publish.ledger import Ledger, open_ledger
from cardgate.publish.spare_copy import SpareCopy
from cardgate.publish.states import Delivery
from cardgate.publish.wording import how_to_settle, ledger_command


def history(project: Project, post: str | None) -> list[Delivery]:
    with open_ledger(project, destinations.configured(project), writing=False) as ledger:
        return [entry for entry in ledger.history() if post is None or id_key(entry.post) == id_key(post)]


def settle(project: Project, post: str, to: str | None, log: Callable[[str], None], *, delivered: bool) -> Delivery:
    configured = destinations.configured(project)
    with open_ledger(project, configured, writing=True, log=log) as ledger:
        held = [entry.destination for entry in ledger.unknown() if entry is ledger.get(post, entry.destination)]
        entry = _meant(project, ledger, post, held[0] if to is None and len(held) == 1 else to, configured)
        where = entry.destination
        if not entry.can("arrive"):
            raise UsageError(f"{post} was delivered to {where}. To send it again: {ledger_command('resend', entry)}")
        if not delivered and not entry.can("clear"):
            raise UsageError(f"{post} is not in doubt at {where}, so there is nothing to settle.")
        if not delivered and where in configured and configured[where].is_sending(entry):
            raise UsageError(f"The command of {where} is still running for {post}. Let it end, then look again.")
        return ledger.record(entry.after("arrive" if delivered else "clear", "Settled by hand."))[0]


def resend(project: Project, post: str, to: str | None, log: Callable[[str], None]) -> Delivery:
    configured = destinations.configured(project)
    with open_ledger(project, configured, writing=True, log=log) as ledger:
        entry = _meant(project, ledger, post, to, configured)
        if not entry.can("resend"):
            raise UsageError(f"{post} may already be at {entry.destination}. {how_to_settle(entry)}")
        return ledger.record(replace(entry.after("resend", "Asked for by hand."), requested=True))[0]


def forget_lost_ledger(project: Project) -> None:
    if not (path := project.located(project.config.publish.ledger)).exists():
        SpareCopy(path).discard()


def _meant(project: Project, ledger: Ledger, post: str, destination: str | None, names: Collection[str]) -> Delivery:
    """The delivery that a person means, once it is clear that neither name is a typing mistake."""
    if destination is None:
        if len(names) > 1:
            raise UsageError(f"Say which destination with --to: {', '.join(names)}.")
        [destination] = names
    if entry := ledger.get(post, destination):
        return entry
    if destination not in names:
        raise UsageError(f'There is no destination "{destination}". Choose from: {", ".join(names)}.')
    known = any(ledger.get(post, name) for name in names)
    if not known and post not in (each.id for each in decks.load(project.sources(None), project)):
        raise UsageError(f'There is no post "{post}" in the ledger or in cards/. See `cardgate ledger list`.')
    return Delivery(post, destination)

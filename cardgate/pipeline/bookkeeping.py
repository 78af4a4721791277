"""The project's ledger: opening it, listing it, and the two ways a person may change it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from cardgate import decks
from cardgate.config import Project
from cardgate.config.publishing import located
from cardgate.errors import UsageError
from cardgate.publish import amend, outlets
from cardgate.publish.ledger import Ledger, locked, snapshot
from cardgate.publish.outcomes import Delivery

Log = Callable[[str], None]


def ledger_path(project: Project) -> Path:
    return located(project.root, project.config.publish.ledger)


@contextmanager
def open_ledger(project: Project, *, writing: bool, log: Log) -> Iterator[Ledger]:
    destinations, path = outlets.configured(project), ledger_path(project)
    irreplaceable = not all(map(outlets.is_shelf, destinations.values()))
    with (
        locked(path, project.config.publish.lock_timeout, log, irreplaceable=irreplaceable)
        if writing
        else snapshot(path, irreplaceable=irreplaceable)
    ) as ledger:
        ledger.follow_renames(outlets.fingerprints(destinations))
        yield ledger


def history(project: Project, post: str | None, log: Log) -> list[Delivery]:
    with open_ledger(project, writing=False, log=log) as ledger:
        return [entry for entry in ledger.history() if post is None or entry.post.casefold() == post.casefold()]


def settle(project: Project, post: str, to: str | None, log: Log, *, delivered: bool) -> Delivery:
    with open_ledger(project, writing=True, log=log) as ledger:
        held = [entry.destination for entry in ledger.unknown() if entry is ledger.get(post, entry.destination)]
        destination = held[0] if to is None and len(held) == 1 else to
        return amend.settle(ledger, post, _checked(project, ledger, post, destination), delivered=delivered)


def resend(project: Project, post: str, to: str | None, log: Log) -> Delivery:
    with open_ledger(project, writing=True, log=log) as ledger:
        return amend.resend(ledger, post, _checked(project, ledger, post, to))


def _checked(project: Project, ledger: Ledger, post: str, destination: str | None) -> str:
    """The destination meant, once it is clear that neither it nor the post is a typing mistake."""
    names = list(outlets.configured(project))
    if destination is None:
        if len(names) > 1:
            raise UsageError(f"Say which destination with --to: {', '.join(names)}.")
        destination = names[0]
    if ledger.get(post, destination):
        return destination
    if destination not in names:
        raise UsageError(f'There is no destination "{destination}". Choose from: {", ".join(names)}.')
    cards = project.root / "cards"
    if not any(ledger.get(post, name) for name in names) and not (
        cards.is_dir() and any(each.id == post for each in decks.load([cards], project))
    ):
        raise UsageError(f'There is no post "{post}" in the ledger or in cards/. See `cardgate ledger list`.')
    return destination

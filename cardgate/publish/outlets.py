"""From `[destinations]` to outlets. A heavy library is imported only for a destination that is used."""

import hashlib
from collections.abc import Mapping
from pathlib import Path

import msgspec

from cardgate.config import CONFIG_FILE, Project
from cardgate.config.publishing import DEFAULT_DESTINATIONS, Destination, located
from cardgate.errors import UsageError
from cardgate.publish.command import Command
from cardgate.publish.folder import Folder
from cardgate.publish.outcomes import RefusedError
from cardgate.publish.outlet import Outlet
from cardgate.publish.secrets import Secrets


def configured(project: Project) -> dict[str, Destination]:
    """Folders and buckets come first, so that a command or webhook can be told where they put the post."""
    destinations = project.config.destinations or DEFAULT_DESTINATIONS
    shelves: dict[object, str] = {}
    for name, each in destinations.items():
        place = (
            located(project.root, each.folder) if each.folder else (each.endpoint, each.bucket, each.prefix.strip("/"))
        )
        if is_shelf(each) and shelves.setdefault(place, name) != name:
            raise UsageError(
                f"{project.root / CONFIG_FILE}: destinations {shelves[place]} and {name} are the same {each.kind}. "
                "Give each a place of its own."
            )
    return dict(sorted(destinations.items(), key=lambda item: not is_shelf(item[1])))


def is_shelf(destination: Destination) -> bool:
    return destination.kind in ("folder", "bucket")


def fingerprints(destinations: Mapping[str, Destination]) -> dict[str, str]:
    """What each destination points at, whatever it is called."""
    return {
        name: hashlib.sha256(
            msgspec.json.encode([each.folder, each.endpoint, each.bucket, each.prefix, each.command, each.webhook])
        ).hexdigest()
        for name, each in destinations.items()
    }


def secrets_of(project: Project) -> Secrets:
    publish, destinations = project.config.publish, project.config.destinations.values()
    settings = [setting for each in destinations for setting in (each.webhook, *each.headers.values())]
    return Secrets([*settings, *publish.notify_urls, publish.heartbeat])


def open_outlet(destination: Destination, root: Path, outbox: Path, secrets: Secrets) -> Outlet:
    match destination.kind:
        case "folder":
            return Folder(located(root, destination.folder))
        case "command":
            return Command(destination, root, outbox, secrets)
        case "webhook":
            from cardgate.publish.webhook import Webhook

            return Webhook(destination, secrets)
        case "bucket":
            try:
                from cardgate.publish.bucket import Bucket
            except ImportError:
                raise RefusedError("A bucket needs boto3. Install cardgate with its `s3` extra.") from None
            return Bucket(destination, secrets)

"""From `[destinations]` to destinations. Each kind is a module here, with `Settings` and a class named after it."""

import importlib
from typing import Any

import msgspec

from cardgate.config import CONFIG_FILE, Project, read_table
from cardgate.config.networks import NETWORKS
from cardgate.config.sizes import Sizes
from cardgate.model.errors import InputError, UsageError
from cardgate.publish.destinations.base import Destination, DestinationSettings, Searchable, Surroundings
from cardgate.redact import Secrets

KINDS = ("folder", "bucket", "command", "webhook", *NETWORKS)  # each is also the key that a table is known by


def configured(project: Project) -> dict[str, Destination]:
    """Those that can be searched come first, so that the others can be told where they put the post."""
    read = {name: _read(project, name, table) for name, table in project.config.destination_tables.items()}
    secrets = secrets_of(project, [settings for _, settings in read.values()])
    destinations: dict[str, Destination] = {}
    surroundings = Surroundings(
        project, project.located(f"{project.config.publish.ledger}.outbox"), secrets, destinations
    )
    # A network may draw on a bucket.
    for name in sorted(read, key=lambda name: not issubclass(read[name][0], Searchable)):
        kind, settings = read[name]
        destinations[name] = kind(settings, surroundings)
    places: dict[object, str] = {}
    for name, each in destinations.items():
        if isinstance(each, Searchable) and places.setdefault(each.place, name) != name:
            raise UsageError(
                f"{project.root / CONFIG_FILE}: destinations {places[each.place]} and {name} are the same "
                f"{type(each).__name__.lower()}. Give each a place of its own."
            )
    return destinations


def secrets_of(project: Project, settings: list[DestinationSettings]) -> Secrets:
    publish = project.config.publish
    return Secrets(
        [*(value for each in settings for value in each.secret_settings), *publish.notify_urls, publish.heartbeat]
    )


def _read(project: Project, name: str, table: dict[str, Any]) -> tuple[Any, DestinationSettings]:
    """The class of a destination and its settings, with `sizes` turned into pixels."""
    config = project.root / CONFIG_FILE
    kinds = [kind for kind in KINDS if table.get(kind) and not (kind == "bucket" and table.get("instagram"))]
    if len(kinds) != 1:
        raise UsageError(
            f"{config}: [destinations.{name}] takes exactly one of {', '.join(f'`{kind}`' for kind in KINDS)}."
        )
    module = importlib.import_module(f"{__name__}.{kinds[0]}")  # only now, since some load a heavy library
    settings: DestinationSettings = read_table(config, f"destinations.{name}", table, module.Settings)
    try:
        pixels = tuple(str(Sizes(project.config).one(size)) for size in settings.sizes)
    except InputError as error:
        raise UsageError(f"{config}: in the sizes of destination {name}, {error}") from None
    return getattr(module, kinds[0].capitalize()), msgspec.structs.replace(settings, sizes=pixels)

"""What the publisher needs of every kind of destination."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

from cardgate.config import Project
from cardgate.model.settings import Seconds, Section
from cardgate.publish.payload import Payload
from cardgate.publish.states import Delivery
from cardgate.redact import Secrets

# The one step that posts. It returns where the post is, or raises RefusedError or UnknownError.
Send: TypeAlias = Callable[[], str]


class DestinationSettings(Section, frozen=True, kw_only=True):
    """The keys of `[destinations.NAME]` that every kind has."""

    sizes: tuple[str, ...] = ()  # empty: every size
    timeout: Seconds = 120

    @property
    def secret_settings(self) -> tuple[str, ...]:
        """Those that may hold a secret, or name one as `${NAME}`."""
        return ()


@dataclass(frozen=True)
class Surroundings:
    project: Project
    outbox: Path  # beside the ledger, for files that must outlive a killed run
    secrets: Secrets


class Destination(ABC):
    settings: DestinationSettings
    is_public = True  # so a sample post must not go there

    @property
    @abstractmethod
    def identity(self) -> dict[str, object]:
        """The settings that say where it is, whatever it is called."""

    @abstractmethod
    def prepare(self, payload: Payload) -> Send:
        """Do everything that posts nothing, so that as little as possible happens while the outcome is unknown."""

    def rehearse(self) -> None:  # noqa: B027 (optional)
        """Raise RefusedError for whatever can be told without touching the destination."""

    def is_sending(self, delivery: Delivery) -> bool:
        """Whether something that a killed run started for this post is still at work."""
        return False

    def tidy(self, *, in_doubt: bool) -> None:  # noqa: B027 (optional)
        """Remove what `prepare` left behind, in this run or a killed one. `in_doubt`: some outcome here is unknown."""


class Searchable(Destination):
    """A destination that can be asked what it has, so an unknown outcome settles itself."""

    @property
    @abstractmethod
    def place(self) -> object:
        """Equal for two destinations that would write over one another."""

    @abstractmethod
    def manifests(self, delivery: Delivery) -> Iterator[tuple[str, bytes]]:
        """Each manifest that stands where this post would, with that place."""

    def never_arrived(self, delivery: Delivery) -> bool:
        """Whether a post that is not there now was never there."""
        return True

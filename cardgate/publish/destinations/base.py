"""What the publisher needs of every kind of destination."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from cardgate.config import Project
from cardgate.model.settings import Seconds, Section
from cardgate.publish.payload import Payload
from cardgate.publish.states import Delivery
from cardgate.redact import Secrets


@dataclass(frozen=True)
class Send:
    """The one step that posts. It returns where the post is, or raises RefusedError or UnknownError."""

    step: Callable[[], str]
    receipt: str = ""  # goes in the ledger first

    def __call__(self) -> str:
        return self.step()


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
    others: Mapping[str, "Destination"]  # every destination, by name, once they have all been made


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

    def account(self) -> str:
        """Signs in, if it has accounts, and says which that is."""
        return ""

    def look_for(self, delivery: Delivery) -> str | None:
        """By its receipt: where the post is, "" if it is certainly not there, and None if that cannot be told."""
        return None

    def keep_token(self, *, dry_run: bool) -> str:
        """Renews its token if that is due. Gives a warning if it is about to expire all the same."""
        return ""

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

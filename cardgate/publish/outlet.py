"""What the courier needs of a folder, a bucket, a command or a webhook."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import TypeAlias

from cardgate.publish.outcomes import Delivery
from cardgate.publish.parcel import Parcel

# The one step that posts. It returns where the post is, or raises RefusedError or UnknownError.
Send: TypeAlias = Callable[[], str]


class Outlet(ABC):
    @abstractmethod
    def prepare(self, parcel: Parcel) -> Send:
        """Do everything that posts nothing, so that as little as possible happens while the outcome is unknown."""

    def tidy(self) -> None:  # noqa: B027 (most have nothing to do)
        """Remove what `prepare` left behind, in this run or a killed one."""


class Shelf(Outlet):
    """An outlet that can be looked at, so an unknown outcome settles itself."""

    @abstractmethod
    def find(self, delivery: Delivery) -> str | None:
        """Where the post is, if it is there."""

    def never_arrived(self, delivery: Delivery) -> bool:
        """Whether a post that is not there now was never there."""
        return True

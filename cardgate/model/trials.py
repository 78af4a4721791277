"""Experiments on a rejected card: what the browser is asked to try, what it proposes, and what the gate then proved."""

from msgspec import Struct

from cardgate.model.results import Box
from cardgate.model.settings import Limits


class Fault(Struct, frozen=True):
    box: Box
    element: str
    blind: bool  # no box of the layout explains it


class Question(Struct, frozen=True):
    faults: tuple[Fault, ...]
    margin: float  # image pixels
    least: int  # percent to which type may shrink
    only: str = ""  # the one field that may change


class Cut(Struct, frozen=True):
    """A text that seems too long, by the layout alone."""

    field: str  # empty in a ready page
    element: str
    box: Box | None
    pieces: tuple[str, ...]  # its text, node by node
    likely: int  # characters that seem to fit
    most: int  # and that could


class Shrinking(Struct, frozen=True):
    percent: int
    texts: tuple[tuple[int, ...], ...]  # the elements of each, by their places in the document


class Proposal(Struct, frozen=True):
    cuts: tuple[Cut, ...] = ()
    shrinking: Shrinking | None = None


class ProvenCut(Struct, frozen=True):
    field: str
    element: str
    box: Box | None
    text: str
    characters: int


class Remedy(Struct, frozen=True, omit_defaults=True):
    """With all of these cuts the card passed, and so it did with its type shrunk."""

    limits: Limits  # under which that holds
    template: str  # as a key of cardgate.toml
    cuts: tuple[ProvenCut, ...] = ()
    shrink: float | None = None

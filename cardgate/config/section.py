from msgspec import Struct


class Section(Struct, frozen=True, forbid_unknown_fields=True):
    """A table of `cardgate.toml`. An unknown key is an error."""

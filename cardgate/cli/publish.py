"""`cardgate publish`."""


def publish() -> None:
    """Render, gate, and deliver what is due and passed, once."""
    raise NotImplementedError

def approve() -> None:
    """approve."""

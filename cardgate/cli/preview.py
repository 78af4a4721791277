def preview() -> None:
    """preview."""

def score() -> None:
    """score."""

"""Evidence in, verdicts out: runs each check and its control. No file, clock or browser."""

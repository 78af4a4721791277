"""Writes the page that every run leaves beside its report."""

from pathlib import Path

from cardgate.results import Report, StoredFile
from cardgate.store.manifest import Manifest


def write_views(out: Path, report: Report, manifest: Manifest) -> tuple[StoredFile, ...]:
    """Called only when the report has changed, or a view is missing."""
    return ()

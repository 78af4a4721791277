"""Writes the page that every run leaves beside its report."""

import functools
from itertools import groupby
from pathlib import Path

from cardgate.config import Config
from cardgate.report.document import saved_page
from cardgate.report.page_data import ShownPost, page_data
from cardgate.results import Report, StoredFile
from cardgate.store import files
from cardgate.store.manifest import Manifest
from cardgate.store.out import PAGE


def write_views(out: Path, report: Report, manifest: Manifest, config: Config) -> tuple[StoredFile, ...]:
    """Called only when the report has changed, or a view is missing."""
    data = page_data(out, shown_posts(report, manifest, config).values(), report.notes)
    return (files.write(out, PAGE, saved_page(data)),)


def shown_posts(report: Report, manifest: Manifest, config: Config, base: str = "") -> dict[str, ShownPost]:
    templates = {post.id: post.entries[0].card.template for post in manifest.posts if post.entries}
    # Every ready page is a template of its own, and those with no settings can share one answer.
    named = {post: name for post, name in templates.items() if name in config.templates}
    limits = functools.cache(config.thresholds)
    return {
        post: ShownPost(tuple(cards), limits(named.get(post, "")), base)
        for post, cards in groupby(report.cards, lambda card: card.post)
    }

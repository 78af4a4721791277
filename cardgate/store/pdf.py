"""Binds a post's slides into one PDF."""

import io
from collections.abc import Sequence
from pathlib import Path

from cardgate.cards import file_name
from cardgate.results import Document, StoredFile
from cardgate.store import files


def bind(out: Path, post: str, viewport: str, slides: Sequence[StoredFile]) -> Document:
    from PIL import Image

    first, *rest = (Image.open(io.BytesIO(files.read_verified(out, slide))) for slide in slides)
    pdf = io.BytesIO()
    # Undated, so that the same slides make the same file.
    undated = {"creationDate": None, "modDate": None}
    first.save(pdf, "pdf", save_all=True, append_images=rest, title=post, quality=95, subsampling=0, **undated)
    return Document(post, viewport, files.write(out, f"images/{file_name(post)}/{viewport}.pdf", pdf.getvalue()))

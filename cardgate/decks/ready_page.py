"""A ready HTML page in, one draft out. Only its <meta> and <iframe> tags are read."""

import os
import re
from pathlib import Path
from urllib.parse import unquote

from cardgate.decks.drafts import Draft, DraftSlide
from cardgate.decks.source import Source
from cardgate.model.cards import Value
from cardgate.model.markup import read_tags


def read(source: Source) -> list[Draft]:
    text = source.text()
    tags = read_tags(text)

    def declared(*keys: str) -> dict[str, Value]:
        return {key: tags.meta[f"card-{key}"] for key in keys if f"card-{key}" in tags.meta}

    settings = declared("post", "date", "caption", "baseline")
    return [
        Draft(
            source.name,
            settings,
            (DraftSlide(declared("alt", "reference"), source.name),),
            places={key: f'{source.name}, <meta name="card-{key}">' for key in settings},
            html=text,
            embeds=tuple({_embedded(url, source) for url in tags.frames} - {source.path}),
        )
    ]


def _embedded(url: str, source: Source) -> Path:
    path = unquote(re.split("[?#]", url.strip())[0])
    return Path(os.path.normpath((source.root if path.startswith("/") else source.path.parent) / path.lstrip("/")))

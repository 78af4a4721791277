"""A ready HTML page in, one draft out. Only its <meta> and <iframe> tags are read."""

import html
import os
import re
from pathlib import Path
from urllib.parse import unquote

from cardgate.cards import Value
from cardgate.decks.drafts import Draft, DraftSlide
from cardgate.decks.source import Source

# Ten times as fast as a parser. Comments and raw text are matched so that tags inside them are passed over.
_TAG = re.compile(
    r"<(?:!--.*?(?:-->|\Z)|(script|style|textarea)\b.*?(?:</\1|\Z)"
    r"""|(meta|iframe)\s((?:[^>=]++|=\s*+(?:"[^"]*+"|'[^']*+')?)*+))""",
    re.IGNORECASE | re.DOTALL,
)
_ATTRIBUTE = re.compile(r"""([^\s=/]++)(?:\s*+=\s*+(?:"([^"]*)"|'([^']*)'|(\S*)))?""")


def read(source: Source) -> list[Draft]:
    text = source.text()
    metas: dict[str, Value] = {}
    embeds = []
    for _, tag, inside in _TAG.findall(text):
        attributes = {name.lower(): html.unescape("".join(value)) for name, *value in _ATTRIBUTE.findall(inside)}
        if tag.lower() == "meta":
            metas.setdefault(attributes.get("name", "").strip().lower(), attributes.get("content", ""))
        elif "src" in attributes:
            embeds.append(_embedded(attributes["src"], source))

    def declared(*keys: str) -> dict[str, Value]:
        return {key: metas[f"card-{key}"] for key in keys if f"card-{key}" in metas}

    settings = declared("post", "date", "caption", "baseline")
    return [
        Draft(
            source.name,
            settings,
            (DraftSlide(declared("alt", "reference"), source.name),),
            places={key: f'{source.name}, <meta name="card-{key}">' for key in settings},
            html=text,
            embeds=tuple(path for path in embeds if path != source.path),
        )
    ]


def _embedded(url: str, source: Source) -> Path:
    path = unquote(re.split("[?#]", url.strip())[0])
    return Path(os.path.normpath((source.root if path.startswith("/") else source.path.parent) / path.lstrip("/")))

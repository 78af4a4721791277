"""Sorts out which failed requests and script errors cost the card something."""

import re
from collections.abc import Iterable

from msgspec import Struct
from msgspec.structs import replace

from cardgate.capture.assets import short_url
from cardgate.model.evidence import FailedAsset, ScriptError, Survey
from cardgate.redact import redact

_DRAWS = re.compile(
    r"textContent|inner(?:HTML|Text)|outerHTML|append|prepend|insert|replace(?:With|Children)|\.remove|\.write|"
    r"class(?:List|Name)|\.style|[sS]etAttribute|dataset|\.(?:src|hidden|value)\b|getContext|fill|stroke|draw|"
    r"querySelector|getElement|customElements|addEventListener|onload|setTimeout|AnimationFrame|cardReady"
)
_DECLARED = re.compile(
    r"(?:function\*?|class)\s+([\w$]+)|([\w$]+)\s*=\s*(?:async\s*)?(?:function|\([^)]*\)\s*=>|\w+\s*=>)"
)


class Inspection(Struct, frozen=True):
    """What the page script hands back."""

    survey: Survey
    broken_images: list[str]
    broken_fonts: list[str]
    spare_images: list[str]  # on elements that are not shown


def finished_survey(seen: Inspection, refused: Iterable[FailedAsset], html: str, *, font_files: bool) -> Survey:
    spare = set(map(short_url, seen.spare_images)) - {short_url(picture.url) for picture in seen.survey.pictures}
    failed = {
        asset.url: asset
        for asset in refused
        # A font's other sources may have served, and nobody sees the browser's own requests.
        if asset.url not in spare and asset.kind != "other" and (asset.kind != "font" or seen.broken_fonts)
    }
    for url in map(short_url, seen.broken_images):
        failed.setdefault(url, FailedAsset("image", url, "It has no picture in it. Check its source."))
    # A face whose only source is local() was never a file.
    not_installed = seen.broken_fonts if "local(" in html and not font_files and "base64" not in html else []
    if not not_installed and not any(asset.kind == "font" for asset in failed.values()):
        for family in seen.broken_fonts:
            failed[family] = FailedAsset("font", family, "Its file is corrupt or not a font. Replace the file.")
    return replace(
        seen.survey,
        failed=[replace(asset, url=redact(url)) for url, asset in sorted(failed.items())],
        pictures=[replace(picture, url=redact(short_url(picture.url))) for picture in seen.survey.pictures],
        unavailable_fonts=[*seen.survey.unavailable_fonts, *not_installed],
        errors=[_judged(error, html) for error in seen.survey.errors],
    )


def _judged(error: ScriptError, html: str) -> ScriptError:
    return replace(error, message=redact(error.message)[:300], harmless=bool(error.line) and _harmless(error, html))


def _harmless(error: ScriptError, html: str) -> bool:
    """True if, from the statement that threw to the end of its script, nothing could have drawn."""
    position = sum(len(line) + 1 for line in html.split("\n")[: error.line - 1]) + error.column - 1
    start, end = html.lower().rfind("<script", 0, position), html.lower().find("</script", position)
    script = html[start:end]
    statement = max(script.rfind(mark, 0, position - start) for mark in ";\n") + 1
    before = script[:statement]
    # A syntax error runs nothing, and an error inside a function stops its callers too.
    rest = script if "SyntaxError" in error.message or before.count("{") > before.count("}") else script[statement:]
    own = {name for names in _DECLARED.findall(html) for name in names}
    return start >= 0 and not _DRAWS.search(rest) and own.isdisjoint(re.findall(r"([\w$]+)\s*\(", rest))

"""Sorts out which failed requests cost the card something."""

from collections.abc import Iterable

from msgspec import Struct
from msgspec.structs import replace

from cardgate.capture.assets import short_url
from cardgate.model.evidence import FailedAsset, Survey
from cardgate.redact import redact


class Inspection(Struct, frozen=True):
    """What the page script hands back."""

    survey: Survey
    broken_fonts: list[str]
    spare_images: list[str]  # on elements that are not shown


def finished_survey(seen: Inspection, refused: Iterable[FailedAsset]) -> Survey:
    shown = {short_url(picture.url) for picture in seen.survey.pictures}
    spare = set(map(short_url, seen.spare_images)) - shown
    # A font's other sources may have served, and nobody sees the browser's own requests.
    unfelt = {"other"} if seen.broken_fonts else {"other", "font"}
    failed = {short_url(asset.url): asset for asset in seen.survey.failed} | {
        asset.url: asset for asset in refused if asset.url in shown or not (asset.url in spare or asset.kind in unfelt)
    }
    if not any(asset.kind == "font" for asset in failed.values()):
        for family in seen.broken_fonts:
            failed[family] = FailedAsset("font", family, "Its file is corrupt or not a font. Replace the file.")
    return replace(
        seen.survey,
        failed=[replace(asset, url=redact(url)) for url, asset in sorted(failed.items())],
        pictures=[replace(picture, url=redact(short_url(picture.url))) for picture in seen.survey.pictures],
        errors=[replace(error, message=redact(error.message)[:300]) for error in seen.survey.errors],
    )

"""What is worth telling an author, but never holds a card back."""

import re
from collections.abc import Iterator
from urllib.parse import unquote

import numpy as np

from cardgate.checks.check import Advice
from cardgate.checks.passages import passages
from cardgate.checks.subject import Subject
from cardgate.measure.geometry import SIDES, clearances
from cardgate.measure.legibility import WCAG_BODY, phone_sizes, wanted_contrast
from cardgate.model.results import Finding
from cardgate.model.settings import Length, Threshold
from cardgate.model.text import count_right_to_left

MIN_PHONE_TEXT = Threshold("min_phone_text", 6, Length)  # font size with the card 390 px wide

_LEAST_KEPT = 0.66
_FIRST_PICTOGRAPH = "\U0001f300"
_HAN = re.compile("[\u4e00-\u9fff]")


def _weak_contrast(subject: Subject) -> Iterator[Finding]:
    visibility = subject.visibility
    mine = visibility.shown & visibility.glyphs.wordy & subject.answerable("contrast")
    if not (mine & (visibility.contrast < WCAG_BODY)).any():
        return
    wanted = wanted_contrast(visibility.glyphs, subject.scale)
    weak = mine & (visibility.contrast < 0.97 * wanted)  # within the measurement's own error is no cause for advice
    runs = len(visibility.glyphs.runs)
    mostly = 3 * np.bincount(visibility.glyphs.run, weak, runs) > np.bincount(visibility.glyphs.run, mine, runs)
    for passage in passages(subject, weak & mostly[visibility.glyphs.run]):
        ratio, goal = np.median(visibility.contrast[passage.glyphs]), wanted[passage.glyphs[0]]
        yield passage.finding(f"{passage.quote} has a contrast of {ratio:.1f}:1. WCAG asks for {goal:g}:1.", "P3")


def _small_text(subject: Subject) -> Iterator[Finding]:
    visibility, least = subject.visibility, subject.limits[MIN_PHONE_TEXT]
    sizes = phone_sizes(visibility.glyphs, subject.image.shape[1])
    for passage in passages(subject, visibility.shown & subject.answerable("small-text") & (sizes < least)):
        size, em = sizes[passage.glyphs[0]], visibility.glyphs.em[passage.glyphs[0]] / subject.scale
        cure = f"Raise it from {em:.0f} px to {np.ceil(em * least / size):.0f} px."
        message = f"{passage.quote} is {size:.1f} px on a phone. {cure}"
        yield passage.finding(message, "P3")


def _heavy_crop(subject: Subject) -> Iterator[Finding]:
    """A template's own picture was seen by whoever cropped it. One from the data was not."""
    for picture in subject.survey.pictures:
        named = (field for field, text in subject.card.addresses.items() if _names(text, picture.url))
        if picture.kept < _LEAST_KEPT and "crop" not in picture.allow and (field := next(named, "")):
            message = (
                f"{1 - picture.kept:.0%} of the picture {picture.url} is cropped away. See that what matters is left, "
                "or use a picture that has the shape of its place."
            )
            if not subject.card.allows(field, "crop"):
                yield Finding("", "P3", message, picture.url, picture.box, field, picture.element)


def _names(typed: str, url: str) -> bool:
    """Data may be the whole of an address, or the name that a template puts a folder and a suffix around."""
    name = unquote(typed.partition("?")[0].rpartition("/")[2])
    return bool(name) and name in unquote(url.partition("?")[0].rpartition("/")[2])


def _fonts(subject: Subject) -> Iterator[Finding]:
    if families := ", ".join(subject.survey.unavailable_fonts):
        yield Finding(
            "", "P3", f"Another font stood in for {families}. Install it, or load it with @font-face.", families
        )


def _typeface(subject: Subject) -> Iterator[Finding]:
    visibility = subject.visibility
    for passage in passages(subject, visibility.shown & visibility.glyphs.borrowed):
        letters = " ".join(dict.fromkeys(visibility.glyphs.text[index].strip() for index in passage.glyphs))
        yield passage.finding(f"{passage.quote} changes typeface midway. Use a font that has {letters}.", "P3")


def _plain_emoji(subject: Subject) -> Iterator[Finding]:
    """In the stencil, a colour emoji keeps its colours, where anything else inks one channel."""
    visibility, plain = subject.visibility, np.zeros(subject.visibility.glyphs.count, bool)
    for index in np.flatnonzero(visibility.shown & visibility.glyphs.emoji):
        text, (left, top, right, bottom) = visibility.glyphs.text[index], visibility.ink[index]
        if (text >= _FIRST_PICTOGRAPH or "\ufe0f" in text) and not visibility.glyphs.missing[index]:
            plain[index] = (subject.stencil[top:bottom, left:right].min(axis=(0, 1), initial=255) < 250).sum() == 1
    for passage in passages(subject, plain):
        cure = "Install a colour emoji font, and name it in font-family before any font that has its own."
        yield passage.finding(f"The emoji in {passage.quote} is drawn in one colour. {cure}", "P3")


def _language(subject: Subject) -> Iterator[Finding]:
    glyphs, shown = subject.visibility.glyphs, subject.visibility.shown
    if all(run.text.isascii() for run in glyphs.runs):
        return
    backwards = glyphs.where(lambda run: run.left_to_right and 2 * count_right_to_left(run.text) > len(run.glyphs))
    for passage in passages(subject, shown & backwards):
        yield passage.finding(f'{passage.quote} is laid out left to right. Give it dir="rtl" or dir="auto".', "P3")
    unstated = glyphs.where(
        lambda run: run.left_to_right and run.language not in ("zh", "ja", "ko") and _HAN.search(run.text)
    )
    for passage in passages(subject, shown & unstated):
        cure = 'Give it lang="zh", "ja" or "ko".'
        yield passage.finding(f"{passage.quote} may be drawn with another country's letter shapes. {cure}", "P3")


def _safe_zone(subject: Subject) -> Iterator[Finding]:
    visibility, target = subject.visibility, subject.card.target
    top, right, bottom, left = target.safe_zone
    if not any(target.safe_zone):
        return
    height, width = subject.image.shape[:2]
    inside = clearances(visibility.ink, width, height) - (left, top, right, bottom)
    for passage in passages(subject, visibility.shown & subject.answerable("safe-zone") & (inside < 0).any(axis=1)):
        room = inside[passage.glyphs].min(axis=0)
        cure = f"Move it {-room.min()} px further from the {SIDES[room.argmin()]}."
        message = f"{passage.quote} is where {target.preset} may crop or cover it. {cure}"
        yield passage.finding(message, "P3")


ADVICE = (
    Advice("contrast", "Weak contrast", _weak_contrast),
    Advice("small-text", "Small text", _small_text, (MIN_PHONE_TEXT,), allowable=True),
    Advice("crop", "Picture heavily cropped", _heavy_crop, allowable=True),
    Advice("font", "Font missing", _fonts),
    Advice("typeface", "Mixed typefaces", _typeface),
    Advice("emoji", "Emoji without colour", _plain_emoji),
    Advice("language", "Language not stated", _language),
    Advice("safe-zone", "Safe zone", _safe_zone, allowable=True),
)

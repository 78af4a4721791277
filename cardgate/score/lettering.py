"""Measurements of the text that can be seen."""

import re
from itertools import groupby, pairwise

import numpy as np

from cardgate.checks.passages import Passage, passage
from cardgate.checks.subject import Subject
from cardgate.measure.geometry import SIDES, clearances, find_bands, union
from cardgate.measure.legibility import phone_sizes
from cardgate.measure.pixels import Indexes, Mask, Numbers
from cardgate.measure.visibility import Fate
from cardgate.score.readings import Absent, Measured, Measurer, Observed, counted

# Thai, Lao, Burmese, Khmer, kana and Han put no spaces between words.
_UNSPACED = re.compile(r"([\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff]{1,5}|[\u3040-\u30ff\u3400-\u9fff]{1,2})")
_LONGEST_HEADING = 20  # words


def count_words(text: str) -> int:
    return sum(any(map(str.isalnum, word)) for word in _UNSPACED.sub(r" \1 ", text).split())


def read(subject: Subject) -> Indexes:
    """The letters and digits that show."""
    return np.flatnonzero(subject.visibility.shown & subject.visibility.glyphs.wordy)


def _largest_text(subject: Subject) -> Observed:
    return _phone_size(subject, read(subject), 1, "The largest text")


def _typical_text(subject: Subject) -> Observed:
    return _phone_size(subject, _copy(subject), 0.5, "The main text")


def _smallest_text(subject: Subject) -> Observed:
    members = np.flatnonzero(
        subject.visibility.shown & subject.visibility.glyphs.wordy & subject.answerable("small-text")
    )
    return _phone_size(subject, members, 0, "The smallest text") if len(members) else Absent("Small text is allowed.")


def _phone_size(subject: Subject, members: Indexes, quantile: float, what: str) -> Observed:
    glyphs = subject.visibility.glyphs
    glyph = members[(glyphs.em[members] == np.quantile(glyphs.em[members], quantile, method="lower")).argmax()]
    size, where = round(float(phone_sizes(glyphs, subject.image.shape[1])[glyph]), 1), _around(subject, glyph)
    css = glyphs.em[glyph] / subject.scale
    return Measured.at(where, size, f"{what}, {where.quote}, is set at {css:.0f} px, which is {size:g} px on a phone.")


def _contrast(subject: Subject) -> Observed:
    """A run's median, so that one thin stroke does not speak for a sentence."""
    visibility = subject.visibility
    members = np.flatnonzero(subject.unless_lost_before(Fate.CONTRAST) & visibility.inked & visibility.glyphs.wordy)
    if not len(members):
        return Absent("There is no text that must stand out.")
    runs = np.split(members, np.flatnonzero(np.diff(visibility.glyphs.run[members])) + 1)
    ratios = [round(float(np.median(visibility.contrast[run])), 2) for run in runs]
    where = passage(subject, runs[np.argmin(ratios)])
    return Measured.at(where, min(ratios), f"{where.quote} has a contrast of {min(ratios):g}:1.")


def _margin(subject: Subject) -> Observed:
    members = np.flatnonzero(subject.visibility.shown & subject.answerable("margins"))
    if not len(members):
        return Absent("Its text is allowed to meet the edge.")
    height, width = subject.image.shape[:2]
    room = clearances(subject.visibility.ink[members], width, height)
    nearest, side = divmod(int(room.argmin()), len(SIDES))
    share, where = round(100 * int(room.min()) / min(width, height), 1), _around(subject, members[nearest])
    gap = f"{room.min() / subject.scale:.0f} px from the {SIDES[side]} edge"
    # The cure is the card's padding, whichever text happens to be nearest.
    return Measured(share, f"{where.quote} is {gap}: {share:g}% of the shorter side.", box=where.box)


def _unsafe_text(subject: Subject) -> Observed:
    target, members = subject.card.target, read(subject)
    if not any(target.safe_zone):
        return Absent("Its size has no safe zone.")
    top, right, bottom, left = target.safe_zone
    height, width = subject.image.shape[:2]
    outside = (clearances(subject.visibility.ink[members], width, height) < (left, top, right, bottom)).any(axis=1)
    outside &= subject.answerable("safe-zone")[members]
    share = float(np.ceil(1000 * outside.mean()) / 10)
    evidence = f"{share:g}% of the text is where {target.preset} may crop or cover it."
    return Measured.at(_around(subject, members[outside][0]), share, evidence) if share else Measured(0, evidence)


def _gap_spread(subject: Subject) -> Observed:
    """Only neighbouring rows of one size are compared: the gap under a headline is meant to differ."""
    glyphs, members = subject.visibility.glyphs, _copy(subject)
    blocks = _blocks(subject)[members]
    paragraphs = [members[blocks == block] for block in np.unique(blocks)]
    sizes = np.array([glyphs.em[paragraph].max() for paragraph in paragraphs])
    rows = find_bands(np.array([union(glyphs.box[paragraph]) for paragraph in paragraphs]), 0)
    spreads = []
    for em, group in groupby(rows, lambda row: float(sizes[row.members].max())):
        boxes = [row.box for row in group]
        gaps = [below[1] - above[3] for above, below in pairwise(boxes)]
        if len(gaps) > 1:
            spread = round((max(gaps) - min(gaps)) / em, 2)
            span = f"{min(gaps) / subject.scale:.0f} to {max(gaps) / subject.scale:.0f} px"
            evidence = f"Gaps between like rows run from {span}: a spread of {spread:g} em."
            spreads.append(Measured(spread, evidence, box=union(np.array(boxes))))
    return max(spreads, key=lambda each: each.value) if spreads else Absent("It has no three rows of one kind.")


def _imbalance(subject: Subject) -> Observed:
    height = subject.image.shape[0]
    pictures = [picture.box for picture in subject.survey.pictures if not picture.background]
    box = union(np.vstack([subject.visibility.ink[subject.visibility.shown], *pictures]))
    above, below = (round(100 * max(0, gap) / height) for gap in (box[1], height - box[3]))
    evidence = f"{above}% of the height is empty above the content, and {below}% below."
    return Measured(abs(above - below), evidence, box=box)


def _words(subject: Subject) -> Observed:
    count = _words_in(subject, subject.visibility.shown & ~subject.visibility.glyphs.where(lambda run: run.footer))
    return Measured(count, f"It has {counted(count, 'word')}, not counting a footer.")


def _lead_ratio(subject: Subject) -> Observed:
    em, members = subject.visibility.glyphs.em, read(subject)
    largest = em[members].max()
    lead, rest = members[em[members] == largest], members[em[members] < largest]
    where = _around(subject, lead[0])
    several = np.ptp(_blocks(subject)[lead]) > 0
    if several and _words_in(subject, subject.visibility.shown & (em == largest)) > _LONGEST_HEADING:
        return Measured.at(where, 1, f"{where.quote} is no larger than the other paragraphs.")
    if not len(rest):
        return Absent("It has one passage only.")
    ratio = round(float(largest / np.median(em[rest])), 2)
    return Measured.at(where, ratio, f"{where.quote} is {ratio:g} times the size of the other text.")


def _fonts(subject: Subject) -> Observed:
    """Inter Display is a cut of Inter, not a second font."""
    glyphs = subject.visibility.glyphs
    named = {glyphs.runs[run].family for run in np.unique(glyphs.run[read(subject)])}
    fonts = sorted({re.sub(r" (Display|Text)$", "", family) for family in named})
    return Measured(len(fonts), f"It uses {counted(len(fonts), 'font')}: {', '.join(fonts)}.")


def _text_sizes(subject: Subject) -> Observed:
    sizes = np.unique((subject.visibility.glyphs.em[read(subject)] / subject.scale).round())
    listed = ", ".join(f"{size:g}" for size in sizes)
    return Measured(len(sizes), f"It uses {counted(len(sizes), 'text size')}: {listed} px.")


def _copy(subject: Subject) -> Indexes:
    """What is read, less the footer unless that is all there is."""
    members = read(subject)
    body = members[~subject.visibility.glyphs.where(lambda run: run.footer)[members]]
    return body if len(body) else members


def _blocks(subject: Subject) -> Numbers:
    return subject.visibility.glyphs.numbers(lambda run: run.block)


def _around(subject: Subject, glyph: int) -> Passage:
    return passage(subject, np.flatnonzero(subject.visibility.glyphs.run == subject.visibility.glyphs.run[glyph]))


def _words_in(subject: Subject, chosen: Mask) -> int:
    text, blocks = subject.visibility.glyphs.text, _blocks(subject).tolist()
    paragraphs = groupby(np.flatnonzero(chosen).tolist(), lambda glyph: blocks[glyph])
    return sum(count_words("".join(text[glyph] for glyph in paragraph)) for _, paragraph in paragraphs)


def _given_text(measure: Measurer) -> Measurer:
    return lambda subject: measure(subject) if len(read(subject)) else Absent("It shows no text.")


OF_TEXT: dict[str, Measurer] = {
    "largest_text": _given_text(_largest_text),
    "typical_text": _given_text(_typical_text),
    "smallest_text": _given_text(_smallest_text),
    "contrast": _contrast,
    "margin": _given_text(_margin),
    "unsafe_text": _given_text(_unsafe_text),
    "gap_spread": _given_text(_gap_spread),
    "imbalance": _given_text(_imbalance),
    "words": _given_text(_words),
    "lead_ratio": _given_text(_lead_ratio),
    "fonts": _given_text(_fonts),
    "text_sizes": _given_text(_text_sizes),
}

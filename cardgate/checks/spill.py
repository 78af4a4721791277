"""Text stays inside the pill, cell or panel that it flows in."""

import numpy as np

from cardgate.checks.check import Check, Reading
from cardgate.checks.passages import passages
from cardgate.checks.specimen import box_short_of_last_letter
from cardgate.checks.subject import Subject
from cardgate.measure.geometry import beyond, corners_beyond
from cardgate.measure.visibility import Fate
from cardgate.model.settings import Length, Threshold

MAX_SPILL = Threshold("max_spill", 2, Length)
_ROOM = 4  # px inside the left and right of a padded panel, where its room for text ends
_LEEWAY = 0.1  # em: a descender or an accent may stand out of a tight panel


def measure(subject: Subject) -> Reading:
    visibility, most = subject.visibility, subject.limits[MAX_SPILL]
    glyphs, outline = visibility.glyphs, visibility.outline
    # Text that has left its panel has often lost its contrast too, and this is the cause.
    mine = (
        subject.answerable("spill")
        & visibility.inked
        & ((visibility.fate == Fate.SHOWN) | (visibility.fate >= Fate.OVERLAP))
    )
    out, panel = np.zeros(glyphs.count), np.zeros(glyphs.count, int)
    for index in sorted({index for run in glyphs.runs for index in run.panels}):
        shape = subject.survey.shapes[index]
        members = np.flatnonzero(mine & glyphs.where(lambda run: index in run.panels))  # noqa: B023
        if shape.padding >= _ROOM and not shape.matrix[1]:
            reach = np.abs(visibility.ink[members][:, ::2] - shape.centre[0]).max(axis=1, initial=0)
            reach = ((reach - shape.size[0] * abs(shape.matrix[0]) / 2) / subject.scale + _ROOM).round(1)
            panel[members[reach > out[members]]] = index
            out[members] = np.maximum(out[members], reach)
        members = members[corners_beyond(shape, visibility.ink[members]) > 0]
        if len(members):
            points = np.isin(outline.glyph, members)
            reach = np.zeros(glyphs.count)
            np.maximum.at(reach, outline.glyph[points], beyond(shape, outline.x[points], outline.y[points]))
            reach = ((reach - _LEEWAY * glyphs.em) / subject.scale).round(1)
            panel[reach > out] = index
            out = np.maximum(out, reach)
    findings = []
    for passage in passages(subject, out > most):
        furthest = passage.glyphs[out[passage.glyphs].argmax()]
        name = subject.survey.shapes[panel[furthest]].element
        cure = passage.cure("Let the box grow.")
        findings.append(passage.finding(f"{passage.quote} spills {out[furthest]:.0f} px out of {name}. {cure}"))
    return Reading(float(out.max(initial=0)), "at most", most, "px", findings)


def spoil(subject: Subject) -> Subject:
    return subject.spoiled(shapes=[box_short_of_last_letter(subject)]).with_last_run(panels=[0])


CHECK = Check(
    id="spill",
    title="Spills out of its box",
    thresholds=(MAX_SPILL,),
    measure=measure,
    spoil=spoil,
    uncertain="Text that is positioned by hand, and panels that are part of a picture.",
    allowable=True,
)

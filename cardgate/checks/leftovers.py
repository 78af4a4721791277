"""Nothing that a template, a script or a spreadsheet left behind is printed as copy."""

import re
from itertools import groupby

import numpy as np

from cardgate.checks.check import Check, Reading, counted
from cardgate.checks.passages import about_lettering, passage
from cardgate.checks.subject import Subject
from cardgate.measure.geometry import union
from cardgate.measure.leftovers import Setting, find_leftovers, looks_like_code
from cardgate.model.cards import Card
from cardgate.model.results import Finding


def measure(subject: Subject) -> Reading:
    glyphs = subject.visibility.glyphs
    runs = glyphs.runs
    typed_code = looks_like_code(" ".join(run.text for run in runs if run.monospace))
    technical, asks = typed_code or any(run.code for run in runs), any("?" in run.text for run in runs)
    findings: list[Finding] = []
    before, before_box = "", (0, 0, 0, 0)
    for _, group in groupby(range(len(runs)), lambda index: runs[index].block):
        indexes = list(group)
        # Code is blanked rather than dropped, so that the words around it do not join up.
        pieces = [
            "\ufffc" * len(run.text)
            if run.code or (typed_code and run.monospace) or "leftovers" in run.allow or run.alpha < 0.01
            else run.text
            for run in map(runs.__getitem__, indexes)
        ]
        text = "".join(pieces)
        own = slice(glyphs.starts[indexes[0]], glyphs.starts[indexes[-1] + 1])
        box = union(glyphs.box[own])
        in_line = any(box[side] < before_box[side + 2] and before_box[side] < box[side + 2] for side in (0, 1))
        label = before if in_line else ""  # a label is beside its value, or above it
        first = runs[indexes[0]]
        for leftover in find_leftovers(text, Setting(label, technical, asks or first.cell, first.language)):
            members = np.arange(own.start, own.stop)
            owner = np.repeat(members, [len(glyphs.text[index]) for index in members])
            found = passage(subject, np.unique(owner[leftover.start : leftover.end]))
            if not subject.card.allows(found.field, "leftovers"):
                how = _how_to_allow(found.field, subject.card)
                findings.append(
                    found.finding(f"{found.quote} is {leftover.what}. {leftover.cure} If it is meant, {how}.")
                )
        before, before_box = text, box
    for each in subject.lettering("leftovers"):
        for leftover in find_leftovers(each.text, Setting()):
            findings.append(about_lettering(each, f"is {leftover.what}. {leftover.cure}"))
    return counted(findings[:12], "leftovers")


def _how_to_allow(field: str, card: Card) -> str:
    name = re.sub(r"\[\d+\]", "", field)
    if not name:
        return 'give its element data-allow="leftovers"'
    return (
        f"write leftovers in a column `allow.{name}`"
        if card.row
        else f"add `allow: {{{name}: leftovers}}` to the slide"
    )


def spoil(subject: Subject) -> Subject:
    return subject.with_last_run(glyphs=list("#N/A"))


CHECK = Check(
    id="leftovers",
    title="Placeholder left in",
    measure=measure,
    spoil=spoil,
    uncertain="Wrong copy that reads like prose, and anything in a code sample.",
    allowable=True,
)

"""No container, mask or rounded corner cuts a glyph."""

from cardgate.checks.check import Check, Reading
from cardgate.checks.passages import about_lettering, passages
from cardgate.checks.specimen import box_short_of_last_letter, last_letter_painted
from cardgate.checks.subject import Subject
from cardgate.measure.visibility import HALO_DISTANCE, INK_DISTANCE, MAX_CLIPPED, Fate


def measure(subject: Subject) -> Reading:
    visibility = subject.visibility
    mine = subject.unless_lost_before(Fate.CLIPPED)
    findings = []
    for passage in passages(subject, mine & (visibility.fate == Fate.CLIPPED)):
        shares = visibility.clipped[passage.glyphs]
        clipper = visibility.clipper[passage.glyphs[shares.argmax()]]
        cause = subject.survey.shapes[clipper].element if clipper >= 0 else "a mask or clip-path"
        cure = passage.cure("Make the box larger.") if shares.max() > 0.5 else "Give the box more room or padding."
        message = f"{passage.quote} is clipped by {cause}: up to {shares.max():.0%} of a letter is lost. {cure}"
        findings.append(passage.finding(message))
    cut = [each for each in subject.lettering("clipped") if each.cut]
    findings += [about_lettering(each, "is cut off. Give it more room.") for each in cut]
    worst = float(visibility.clipped[mine].max(initial=int(bool(cut))))
    return Reading(worst, "at most", subject.limits[MAX_CLIPPED], "of a glyph", findings)


def spoil(subject: Subject) -> Subject:
    boxed = subject.spoiled(shapes=[box_short_of_last_letter(subject)])
    return boxed.with_last_run(last_letter_painted(subject, 255), clips=[0])


CHECK = Check(
    id="clipped",
    title="Clipped by its box",
    thresholds=(HALO_DISTANCE, INK_DISTANCE, MAX_CLIPPED),
    measure=measure,
    spoil=spoil,
    uncertain="Text inside a picture.",
    allowable=True,
)

"""No picture or shape lies over text."""

from cardgate.checks.check import Check, Reading
from cardgate.checks.passages import passages
from cardgate.checks.specimen import last_letter_painted
from cardgate.checks.subject import Subject
from cardgate.measure.visibility import MAX_COVERED, Fate


def measure(subject: Subject) -> Reading:
    visibility = subject.visibility
    mine = subject.unless_lost_before(Fate.COVERED)
    findings = []
    for passage in passages(subject, mine & (visibility.fate == Fate.COVERED)):
        cover = visibility.glyphs.runs[visibility.glyphs.run[passage.glyphs[0]]].under or "a picture or shape"
        lost = f"up to {visibility.covered[passage.glyphs].max():.0%} of a letter is hidden"
        cure = passage.cure("Move what lies over it.")
        findings.append(passage.finding(f"{passage.quote} is covered by {cover}: {lost}. {cure}"))
    worst = float(visibility.covered[mine].max(initial=0))
    return Reading(worst, "at most", subject.limits[MAX_COVERED], "of a glyph", findings)


def spoil(subject: Subject) -> Subject:
    return subject.spoiled(last_letter_painted(subject, 160, margin=3))


CHECK = Check(
    id="covered",
    title="Covered up",
    thresholds=(MAX_COVERED,),
    measure=measure,
    spoil=spoil,
    uncertain="A thin line across text, which counts as a strike-through.",
    allowable=True,
)

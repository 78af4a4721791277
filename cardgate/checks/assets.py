"""Every image, stylesheet, font and script that the card asked for arrived whole."""

from cardgate.checks.check import Check, Reading, Undecided, counted
from cardgate.checks.subject import Subject
from cardgate.model.evidence import FailedAsset
from cardgate.model.results import Finding


def measure(subject: Subject) -> Reading | Undecided:
    findings, doubts = [], []
    for asset in subject.survey.failed:
        picture = next((each for each in subject.survey.pictures if each.url == asset.url), None)
        if picture and "assets" in picture.allow:
            continue
        if asset.stale:
            doubts.append(f"only an old copy of its {asset.kind} is at hand, which may be out of date: {asset.reason}")
            continue
        kind = "background" if picture and picture.background else asset.kind
        box, element = (picture.box, picture.element) if picture else (None, "")
        findings.append(
            Finding("", "P2", f"The {kind} {asset.url} failed. {asset.reason}", asset.url, box, "", element)
        )
    if (classes := ", ".join(subject.survey.undefined_classes)) and not findings:
        message = f"Its styles never came: nothing defines classes such as {classes}. Load the stylesheet that does."
        findings.append(Finding("", "P1", message))
    if doubts and not findings:
        return Undecided(doubts[0])
    return counted(findings, "failed assets")


def spoil(subject: Subject) -> Subject:
    return subject.spoiled(failed=[FailedAsset("image", "/logo.png", "")])


CHECK = Check(
    id="assets",
    title="A file did not load",
    measure=measure,
    spoil=spoil,
    uncertain="A picture that loads but is the wrong one.",
    allowable=True,
)

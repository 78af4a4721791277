"""Nothing that a template, a script or a spreadsheet left behind is published as the caption or the alt text."""

import re
from dataclasses import replace

import msgspec

from cardgate.checks.check import Check, Reading, counted
from cardgate.checks.passages import quoted
from cardgate.checks.subject import Subject
from cardgate.measure.leftovers import Setting, find_leftovers
from cardgate.model.results import Finding

# Addresses, hashtags and `code` are not prose. "#N/A" and "#REF!" are not hashtags.
_NOT_PROSE = re.compile(r"https?://[^\s{]+|(?<![\w&])#(?!N/A|DIV/0|[A-Z]+[!?])\w+|`[^`]+`")


def measure(subject: Subject) -> Reading | None:
    card = subject.card
    texts = {"caption": card.caption if card.number == 1 else "", "alt": card.alt}
    texts |= {f"caption.{name}": text for name, text in card.captions.items() if card.number == 1}
    findings = []
    for field, text in texts.items():
        if card.allows(field, "leftovers"):
            continue
        setting = Setting(technical="`" in text, lists_answers="?" in text)
        for line in _NOT_PROSE.sub("\ufffc", text).splitlines():
            for each in find_leftovers(line, setting):
                if each.is_markdown:  # some platforms read it
                    continue
                words = line[each.start : each.end]
                message = f"{quoted(words)} is {each.what}. {each.cure} If it is meant, put it between backticks."
                findings.append(Finding("", "P2", message, words, field=field))
    return counted(findings, "leftovers") if any(texts.values()) else None


def spoil(subject: Subject) -> Subject:
    return replace(subject, card=msgspec.structs.replace(subject.card, alt="#N/A", allow={}))


CHECK = Check(
    id="caption",
    title="Placeholder in the caption or alt text",
    measure=measure,
    spoil=spoil,
    uncertain="Wrong copy that reads like prose, and anything between backticks.",
)

"""The file is within the byte limit of the preset that --size names."""

from dataclasses import replace

from cardgate.checks.check import Check, Reading
from cardgate.images.subject import Bare
from cardgate.model.results import Finding


def measure(bare: Bare) -> Reading | None:
    if not bare.most_bytes:
        return None
    message = f"It has {bare.bytes:,} bytes, and the platform takes {bare.most_bytes:,}. Save it as JPEG, or smaller."
    findings = [Finding("", "P1", message)] if bare.bytes > bare.most_bytes else []
    return Reading(bare.bytes, "at most", bare.most_bytes, "bytes", findings)


CHECK: Check[Bare] = Check(
    id="platform",
    title="Over the platform's limit",
    scope="image",
    measure=measure,
    spoil=lambda bare: replace(bare, bytes=bare.bytes + 1),
    uncertain="The platform's other limits.",
)

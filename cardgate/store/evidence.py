"""Evidence as files: the bytes that the cache keeps and the export writes, and how to read them back."""

from collections.abc import Sequence
from itertools import groupby

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from cardgate.model.cards import EXTENSIONS, Card, Size
from cardgate.model.errors import UnverifiedError
from cardgate.model.evidence import Evidence, LoadedAsset, Observation, Run, Survey, Unseen
from cardgate.model.results import StoredFile
from cardgate.model.text import letters
from cardgate.store.files import sha256
from cardgate.store.manifest import Capture

_observation = msgspec.json.Decoder(Observation)


class PackedEvidence(Struct, frozen=True):
    """It names no post, so cards that are alike share it."""

    size: Size
    matches: int
    assets: tuple[LoadedAsset, ...]
    contents: tuple[bytes, ...]  # in the order of `Capture.files`
    digests: tuple[str, ...]
    words: str

    @classmethod
    def of(cls, evidence: Evidence) -> "PackedEvidence":
        seen = evidence.observation
        contents = evidence.image, evidence.stencil, msgspec.json.encode(seen), *evidence.step_images
        paragraphs = ("".join(run.text for run in runs) for _, runs in groupby(seen.survey.runs, lambda run: run.block))
        words = " ".join(" ".join([*paragraphs, *(each.text for each in seen.survey.lettering)]).split())
        return cls(seen.size, seen.matches, seen.assets, contents, tuple(map(sha256, contents)), words)

    def filed_for(self, card: Card) -> Capture:
        kinds = ["stencil.png", "survey.json", *(f"step-{number}.png" for number in range(1, len(self.contents) - 2))]
        paths = [
            f"images/{card.stem}.{EXTENSIONS[card.target.format]}",
            *(f"evidence/{card.stem}.{kind}" for kind in kinds),
        ]
        image, stencil, survey, *steps = map(StoredFile, paths, self.digests, map(len, self.contents))
        return Capture(image, stencil, survey, tuple(steps), self.assets, self.words)


def unpack(card: Card, contents: Sequence[bytes]) -> Evidence:
    image, stencil, survey, *steps = contents
    try:
        seen = _observation.decode(survey)
    except msgspec.DecodeError as error:
        raise UnverifiedError(f"its survey is corrupt ({error}). Render the card again.") from None
    if seen.version == 1:
        seen = replace(seen, survey=_with_fields(seen.survey, card.printed))
    return Evidence(seen, image, stencil, tuple(steps))


def _with_fields(survey: Survey, printed: dict[str, str]) -> Survey:
    """Format 1 did not record which field printed which glyphs, so only their text can tell."""
    glyphs = [(number, index) for number, run in enumerate(survey.runs) for index in range(len(run.glyphs))]
    pieces = [letters(survey.runs[number].glyphs[index]) for number, index in glyphs]
    owners, text = [glyph for glyph, piece in zip(glyphs, pieces, strict=True) for _ in piece], "".join(pieces)
    runs: list[Run] = [replace(run, fields=[]) for run in survey.runs]
    unseen = list(survey.unseen)
    for field, value in sorted(printed.items(), key=lambda item: len(item[1])):  # so that the longer match wins
        words = letters(value)
        start = text.rfind(words) if field.startswith("frame.") else text.find(words)  # a footer comes last
        for number, index in dict.fromkeys(owners[start : start + len(words)] if start >= 0 else ()):
            runs[number].fields.append((field, index, index + 1))
        if start < 0 and (field.startswith("frame.") or any(letters(each.text) in words for each in survey.unseen)):
            unseen.append(Unseen(value, "", field=field))
    return replace(survey, runs=runs, unseen=unseen)

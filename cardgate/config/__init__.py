"""`cardgate.toml` in, frozen settings out. Every default lives here and nowhere else."""

import os
import tomllib
from pathlib import Path
from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from cardgate.cards import ImageFormat
from cardgate.config.gate import TemplateSettings, Thresholds
from cardgate.config.looks import BASELINES, Brand, Comparison
from cardgate.config.mistakes import explain, misplaced
from cardgate.config.presets import Preset
from cardgate.config.publishing import DEFAULT_DESTINATIONS, Destination, Publishing, located
from cardgate.config.score import Scoring
from cardgate.config.section import Section
from cardgate.errors import UsageError

CONFIG_FILE = "cardgate.toml"


class Assets(Section, frozen=True):
    hosts: tuple[str, ...] = ()  # allowed besides the common font and script CDNs
    cache: str = ".cardgate/assets"
    timeout: Annotated[float, Meta(gt=0)] = 10


class Config(Section, frozen=True):
    browser: str = ""
    deadline: Annotated[float, Meta(gt=0)] = 15
    format: ImageFormat = "png"
    timezone: str = ""  # empty: the machine's
    date_order: Annotated[str, Meta(pattern="^(dmy|mdy|)$")] = ""
    frame: dict[str, str] = {}
    gate: Thresholds = Thresholds()
    templates: dict[str, TemplateSettings] = {}
    presets: dict[str, Preset] = {}
    assets: Assets = Assets()
    brand: Brand = Brand()
    comparison: Comparison = Comparison()
    publish: Publishing = Publishing()
    destinations: dict[str, Destination] = {}
    score: Scoring = Scoring()

    def template(self, name: str) -> TemplateSettings:
        return self.templates.get(name, TemplateSettings())

    def thresholds(self, template: str) -> Thresholds:
        return msgspec.convert(msgspec.to_builtins(self.gate) | self.template(template).gate, Thresholds)


class Project(Struct, frozen=True):
    root: Path
    config: Config

    @classmethod
    def find(cls, folder: Path) -> "Project":
        """The nearest project at or above a folder. Without a config, the folder itself with every default."""
        folder = folder.resolve()
        for root in (folder, *folder.parents):
            if (root / CONFIG_FILE).is_file():
                return cls(root, _read(root / CONFIG_FILE))
        return cls(folder, Config())

    def sources(self, named: list[Path] | None) -> list[Path]:
        """No cards/ folder is no cards, which is unverified. A path that was named must exist."""
        return named or [folder for folder in [self.root / "cards"] if folder.exists()]

    def out(self, named: str | os.PathLike[str] | None) -> Path:
        """Never among the inputs, where it would be read as decks, nor where only passed posts may go."""
        out = Path(named) if named else self.root / "out"
        real = out.resolve()
        for folder, holds in self.own_folders().items():
            # A destination that holds the whole project holds its out/ too.
            if real == folder or (real.is_relative_to(folder) and not self.root.is_relative_to(folder)):
                raise UsageError(
                    f"{out} cannot be the output folder: {folder} is for {holds}. Choose another with --out."
                )
        return out

    def own_folders(self) -> dict[Path, str]:
        """The folders that have a job already, each with what it holds."""
        destinations = self.config.destinations or DEFAULT_DESTINATIONS
        folders = {each.folder: f"the destination {name}" for name, each in destinations.items() if each.folder}
        folders |= {name: f"the project's {name}" for name in ("cards", "templates", BASELINES)}
        return {located(self.root, name): holds for name, holds in folders.items()}


def _read(path: Path) -> Config:
    try:
        document = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (OSError, UnicodeDecodeError, tomllib.TOMLDecodeError) as error:
        raise UsageError(f"{path}: {error}. Correct it, and save it as UTF-8 TOML.") from None
    if problem := misplaced(document):
        raise UsageError(f"{path}: {problem}")
    try:
        config = msgspec.convert(document, Config)
    except msgspec.ValidationError as error:
        raise UsageError(f"{path}: {explain(error, document, Config)}") from None
    for name, template in config.templates.items():
        try:
            config.thresholds(name)
        except msgspec.ValidationError as error:
            raise UsageError(f"{path}: in templates.{name}.gate, {explain(error, template.gate, Thresholds)}") from None
    return config

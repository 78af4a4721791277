"""`cardgate.toml` in, frozen settings out. Every default lives here and nowhere else."""

import difflib
import os
import re
import tomllib
from pathlib import Path
from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from cardgate.cards import ImageFormat
from cardgate.config.gate import TemplateSettings, Thresholds
from cardgate.config.looks import Brand, Comparison
from cardgate.config.presets import Preset
from cardgate.config.publishing import Destination, Publishing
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
        return Path(named) if named else self.root / "out"


def _read(path: Path) -> Config:
    try:
        config = msgspec.convert(tomllib.loads(path.read_text(encoding="utf-8-sig")), Config)
        for name in config.templates:
            config.thresholds(name)
    except (OSError, UnicodeDecodeError, tomllib.TOMLDecodeError) as error:
        raise UsageError(f"{path}: {error}. Correct it, and save it as UTF-8 TOML.") from None
    except msgspec.ValidationError as error:
        raise UsageError(f"{path}: {_explain(error)}") from None
    return config


def _explain(error: msgspec.ValidationError) -> str:
    problem = str(error).replace("Object contains unknown field", "unknown key").replace("`$.", "`")
    unknown = re.match(r"unknown key `(.*?)`", problem)
    keys = {key for section in Section.__subclasses__() for key in section.__struct_encode_fields__}
    near = difflib.get_close_matches(unknown[1], sorted(keys - {unknown[1]}), 1) if unknown else []
    return f"{problem}. " + (f"Did you mean `{near[0]}`?" if near else "See docs/configuration.md for the keys.")

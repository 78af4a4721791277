"""`cardgate.toml` in, frozen settings out. A check or a destination declares its own settings."""

import datetime
import os
import re
import tomllib
import zoneinfo
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any, TypeAlias, TypeVar

import chardet
import msgspec
from msgspec import Meta, Struct

from cardgate.checks.registry import ALLOWABLE, THRESHOLDS
from cardgate.checks.standards import Brand
from cardgate.config.mistakes import explain, misplaced
from cardgate.config.presets import Preset
from cardgate.config.publishing import Publishing
from cardgate.config.score import Scoring
from cardgate.measure.difference import ComparisonRule
from cardgate.model.cards import ImageFormat
from cardgate.model.errors import UsageError
from cardgate.model.settings import Limits, Section

CONFIG_FILE = "cardgate.toml"
BASELINES = "baselines"  # in the project

T = TypeVar("T")
Named: TypeAlias = Sequence[str | os.PathLike[str]] | None  # decks, as a command or a call was given them
Gate = msgspec.defstruct("Gate", [(each.name, each.kind, each.default) for each in THRESHOLDS], bases=(Section,))


class Allow(Section, frozen=True):
    check: str
    selector: str

    def __post_init__(self) -> None:
        if self.check not in ALLOWABLE:
            raise ValueError(f"`{self.check}` cannot be allowed. Use one of: {', '.join(ALLOWABLE)}")
        if self.selector.strip().lower() in ("", "*", "html", "body", ":root"):
            raise ValueError("an allowance needs a selector for one part of the card, not all of it")


class TemplateSettings(Section, frozen=True):
    selector: str = ""
    allow: tuple[Allow, ...] = ()
    gate: dict[str, Any] = {}
    shrink: Annotated[float, Meta(ge=0.1, le=1)] = 1  # the share of its size to which overlong text may shrink
    optional: tuple[str, ...] = ()  # fields that print as nothing when they are missing
    emphasis: dict[str, Annotated[str, Meta(pattern=r"^<[a-zA-Z][^<>]*>$")]] = {}  # by field, the tag for *this*
    values: dict[str, Any] = {}
    markup: dict[str, Any] = {}


class CacheSettings(Section, frozen=True):
    folder: Annotated[str, Meta(min_length=1)] = ".cardgate/cache"
    megabytes: Annotated[float, Meta(ge=0)] = 2000


class AssetSettings(Section, frozen=True):
    hosts: tuple[str, ...] = ()  # allowed besides the common font and script CDNs
    cache: str = ".cardgate/assets"
    timeout: Annotated[float, Meta(gt=0)] = 10


class Config(Section, frozen=True):
    browser: str = ""
    deadline: Annotated[float, Meta(gt=0)] = 15
    format: ImageFormat = "png"
    timezone: str = ""  # empty: the machine's
    date_order: Annotated[str, Meta(pattern="^(dmy|mdy|)$")] = ""
    encoding: str = ""  # of decks that are not Unicode; empty: told from their letters
    decks: tuple[str, ...] = ()  # addresses or paths, read with cards/
    columns: dict[str, str] = {}  # a header, and the key or field that it stands for
    frame: dict[str, str] = {}
    values: dict[str, Any] = {}  # for every template
    markup: dict[str, Any] = {}  # likewise, and trusted
    filters: dict[str, str] = {}  # a template's own filter, and those of ours that stand for it
    gate: dict[str, Any] = {}  # a `Gate`
    templates: dict[str, TemplateSettings] = {}
    presets: dict[str, Preset] = {}
    assets: AssetSettings = AssetSettings()
    cache: CacheSettings = CacheSettings()
    brand: Brand = Brand()
    comparison: ComparisonRule = ComparisonRule()
    publish: Publishing = Publishing()
    destinations: dict[str, dict[str, Any]] = {}  # each kind has its own keys
    score: Scoring = Scoring()

    def __post_init__(self) -> None:
        for header, key in self.columns.items():
            if key != key.lower() or not re.fullmatch(r"[\w.-]+", key):
                raise ValueError(
                    f'under [columns], "{key}" cannot be a key. Write the header first, then the key in lower case, '
                    f'as in Data = "date". `{header}` has it otherwise'
                )
        try:
            if self.encoding:
                chardet.detect(b"", include_encodings=[self.encoding])
        except ValueError:
            raise ValueError(f'`encoding` "{self.encoding}" is not known. Use a name like "windows-1250"') from None

    def template(self, name: str) -> TemplateSettings:
        return self.templates.get(name, TemplateSettings())

    def limits(self, template: str = "") -> Limits:
        return Limits(tuple((self.gate | self.template(template).gate).items()))

    @property
    def destination_tables(self) -> dict[str, dict[str, Any]]:
        return self.destinations or {"site": {"folder": "published"}}


class Project(Struct, frozen=True):
    root: Path
    config: Config

    @classmethod
    def find(cls, folder: Path) -> "Project":
        """The nearest project at or above a folder. Without a config, the folder itself with every default."""
        root = find_root(folder)
        return cls(root, _read(root / CONFIG_FILE) if (root / CONFIG_FILE).is_file() else Config())

    @property
    def zone(self) -> datetime.tzinfo | None:
        """None for the machine's."""
        name = self.config.timezone
        try:
            return zoneinfo.ZoneInfo(name) if name else None
        except (zoneinfo.ZoneInfoNotFoundError, ValueError, OSError):
            raise UsageError(
                f'{self.root / CONFIG_FILE}: timezone "{name}" is not known. Use a name like "Europe/Lisbon" or "UTC".'
            ) from None

    def now(self) -> datetime.datetime:
        return datetime.datetime.now(datetime.UTC).astimezone(self.zone)

    def sources(self, named: Named) -> list[Path | str]:
        """Paths, and addresses as text. No cards/ folder is no cards, which is unverified. A named path must exist."""
        if named:
            return [str(each) if is_address(str(each)) else Path(each) for each in named]
        cards = [folder for folder in [self.root / "cards"] if os.path.lexists(folder)]
        return [*cards, *(each if is_address(each) else self.located(each) for each in self.config.decks)]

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
        tables = self.config.destination_tables.items()
        folders = {str(each["folder"]): f"the destination {name}" for name, each in tables if each.get("folder")}
        folders |= {name: f"the project's {name}" for name in ("cards", "templates", BASELINES)}
        return {self.located(name): holds for name, holds in folders.items() if "\0" not in name}

    def located(self, setting: str) -> Path:
        """A path from the config: relative to the project, wherever cardgate was started."""
        return (self.root / os.path.expanduser(setting)).resolve()  # noqa: PTH111 (Path.expanduser raises with no home)


def find_root(folder: Path) -> Path:
    folder = folder.resolve()
    return next((root for root in (folder, *folder.parents) if (root / CONFIG_FILE).is_file()), folder)


def template_key(name: str) -> str:
    """As it has to be typed after `templates.`."""
    return name if re.fullmatch(r"[A-Za-z\d_-]+", name) else msgspec.json.encode(name).decode()


def is_address(source: str) -> bool:
    """A variable holds one, since a share link is as good as a password."""
    return source.lower().startswith(("http://", "https://", "${"))


def _read(path: Path) -> Config:
    try:
        document = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (OSError, UnicodeDecodeError, tomllib.TOMLDecodeError) as error:
        raise UsageError(f"{path}: {error}. Correct it, and save it as UTF-8 TOML.") from None
    if problem := misplaced(document):
        raise UsageError(f"{path}: {problem}")
    config = read_table(path, "", document, Config)
    read_table(path, "gate", config.gate, Gate)
    for name, template in config.templates.items():
        read_table(path, f"templates.{name}.gate", template.gate, Gate)
    return config


def read_table(path: Path, name: str, table: dict[str, Any], kind: type[T]) -> T:
    """`name` is the table's own in the file at `path`."""
    try:
        return msgspec.convert(table, kind)
    except msgspec.ValidationError as error:
        raise UsageError(f"{path}: {explain(error, name, table, kind)}") from None

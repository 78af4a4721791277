"""A project's templates: fills one with a slide, and explains what went wrong in the author's terms."""

import datetime
import re
import traceback
from collections.abc import Collection
from pathlib import Path
from typing import Any

from jinja2 import TemplateNotFound, TemplateSyntaxError
from msgspec import Struct

from cardgate.config import CONFIG_FILE, Project, template_key
from cardgate.model.cards import MAX_CHARACTERS, Post, Size, Slide, Value
from cardgate.model.errors import InputError, did_you_mean, nearest
from cardgate.render.dates import Dated
from cardgate.render.fields import Items, Missing, Record, Spoiled, characters, named_record, record, track
from cardgate.render.filters import emphasised
from cardgate.render.given import Choices, Given, merged, texts_in
from cardgate.render.loader import Loader, Uses
from cardgate.render.mistakes import MISTAKES, Absence, Mistakes
from cardgate.render.printing import PRINTER, Filled, Printer
from cardgate.starter import STARTER

_GIVEN = {"frame", "slide", "slides", "size", "brand"}
_BRAND_KEYS = ("name", "logo", "logo_dark", "font", "heading_font")


class Unfilled(InputError):
    """A line for each mistake."""

    def __init__(self, message: str, absent: list[str]) -> None:
        super().__init__(message)
        self.absent = absent  # the fields that the template needed


class Origin(Struct, frozen=True):
    """What a post's HTML comes from, and where it may load files."""

    name: str
    folders: tuple[Path, ...]
    roots: tuple[Path, ...]


class _Template:
    def __init__(self, loader: Loader, post: Post, typed: str, given: Given) -> None:
        self.loader = loader
        name, self.file, folder = loader.find(typed)
        folders = tuple(dict.fromkeys(((folder / self.file).parent, folder, post.path.parent, post.root)))
        inside = folder.resolve().is_relative_to(post.root)
        roots = (post.root,) if inside else (post.root, folder.resolve())
        self.origin = Origin(name, folders, roots)
        self.values = given.values(name)
        loader.sandbox.literals.update(texts_in(self.values))
        self._uses: tuple[int, Uses] | None = None

    @property
    def uses(self) -> Uses:
        # An include chosen by data adds names when it is first loaded.
        if not self._uses or self._uses[0] != len(self.loader.files):
            uses = self.loader.uses(self.file)
            self._uses = len(self.loader.files), uses
        return self._uses[1]


class Library:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._given = Given(project)
        self._loaders: dict[tuple[Path, ...], Loader] = {}
        self._templates: dict[tuple[Path, Path, str], _Template] = {}
        self._noted: dict[tuple[Path, str], tuple[str, int]] = {}

    def origin(self, post: Post, number: int) -> Origin:
        return self._template(post, number).origin

    def names(self, post: Post) -> list[str]:
        """Of the templates that a post in that deck could use."""
        return Loader(self._folders(post), {}).names()

    def typeable(self, post: Post, number: int) -> list[str]:
        """The fields that a slide's template can print, and that only the deck can give it."""
        try:
            template = self._template(post, number)
        except InputError:
            return []
        names = (template.uses.fields & template.uses.printed) - _GIVEN - template.values.keys()
        return sorted(name for name in names if "." not in name)

    def files(self) -> list[Path]:
        """The templates, and the files of values, that have been read."""
        return [*self._given.files, *(Path(file) for loader in self._loaders.values() for file in loader.files)]

    def reads_slides(self, post: Post) -> bool:
        return "slides" in self._template(post, 1).uses.read

    def printed_names(self, post: Post) -> set[str]:
        """The fields that the post's templates may print. One that is only tested in a condition is not among them."""
        templates = {self._template(post, number) for number in range(1, len(post.slides) + 1)}
        return {name for template in templates for name in template.uses.printed}

    def fill(self, post: Post, number: int, size: Size) -> Filled:
        template, slide = self._template(post, number), post.slides[number - 1]
        if (length := characters(slide.fields) + characters(slide.frame)) > MAX_CHARACTERS:
            raise InputError(f"it has {length:,} characters, and a card takes {MAX_CHARACTERS:,}. Shorten or split it.")
        sandbox = template.loader.sandbox
        printer, mistakes = (
            Printer(sandbox.literals),
            Mistakes(self._project.config.template(template.origin.name).optional),
        )
        printing, noting, last = PRINTER.set(printer), MISTAKES.set(mistakes), []
        try:
            output = sandbox.get_template(template.file).render(self._context(template, post, number, size))
            filled = printer.finish(self._given.with_fonts(output))
        except Exception as error:  # a template is a program, and can fail in any way
            # After a mistake, it may only have tripped over the nothing that it was given.
            if isinstance(error, (InputError, TemplateSyntaxError, TemplateNotFound)) or not (
                mistakes.absences or mistakes.others
            ):
                last = [_explain(error, template)]
        finally:
            PRINTER.reset(printing)
            MISTAKES.reset(noting)
        if lines := [*(_absent(each, template, slide) for each in mistakes.absences.values()), *mistakes.others, *last]:
            raise Unfilled("\n".join(dict.fromkeys(" ".join(line.split()) for line in lines)), list(mistakes.absences))
        return filled

    def _context(self, template: _Template, post: Post, number: int, size: Size) -> dict[str, Any]:
        """A slide's own fields come first, then the project's values, then what cardgate knows."""
        slide, flags, count = post.slides[number - 1], template.uses.flags, len(post.slides)
        orientation = "landscape" if size.width > size.height else "portrait" if size.width < size.height else "square"
        fields = {name: track(value, name, flags) for name, value in _fields(post, slide).items()}
        known: dict[str, Any] = {
            "frame": record(slide.frame, "frame", flags),
            "size": named_record({"width": size.width, "height": size.height, "orientation": orientation}, "size"),
            "date": Dated.of(post.date_text, post.date or self._today(post)),
            "caption": track(post.caption, "caption"),
            "alt": track(slide.alt, "alt"),
        }
        if "slides" in template.uses.read:
            known["slides"] = _slides(post, flags)
        for field, tag in self._project.config.template(template.origin.name).emphasis.items():
            emphasised([fields, known.get("slides")], field, tag)
        values = merged(merged(known, template.values), fields)
        for name, table in template.values.items():
            if isinstance(table, Choices) and name in fields:
                values[name] = _chosen(table, fields[name])
        own = named_record({name: values[name] for name in fields} | {"number": number, "count": count}, "")
        return merged({"slide": own}, values)

    def _today(self, post: Post) -> datetime.date | None:
        return self._project.now().date() if post.now else None

    def unused(self, post: Post, number: int) -> tuple[str, ...]:
        """Advice about filled fields that the template never reads, each on the first such slide of its deck."""
        template, slide = self._template(post, number), post.slides[number - 1]
        used, notes = template.uses.read, []
        filled = {name: value for name, value in slide.fields.items() if value and name not in post.understood}
        kind = "field" if slide.row is None else "column"
        if "frame.*" not in used:
            defaults = self._project.config.frame
            filled |= {f"frame.{key}": value for key, value in slide.frame.items() if value and key not in defaults}
        for name in filled:
            if name in used:
                continue
            if self._noted.setdefault((post.path, name), (post.id, number)) == (post.id, number):
                prefix, dot, key = name.rpartition(".")
                typeable = template.uses.fields - _GIVEN - filled.keys()
                others = [other.rpartition(".")[2] for other in typeable if other.rpartition(".")[0] == prefix]
                hint = f' Did you mean "{prefix}{dot}{near}"?' if (near := nearest(key, others)) else ""
                notes.append(f'The {kind} "{name}" is not used by the template {template.origin.name}.{hint}')
        return tuple(notes)

    def _template(self, post: Post, number: int) -> _Template:
        key = post.path.parent, post.root, post.template_of(number)
        if key not in self._templates:
            folders = self._folders(post)
            if folders not in self._loaders:
                self._loaders[folders] = Loader(folders, self._project.config.filters)
            self._templates[key] = _Template(self._loaders[folders], post, key[2], self._given)
        return self._templates[key]

    def _folders(self, post: Post) -> tuple[Path, ...]:
        root, deck = self._project.root, post.path.parent
        own, beside = [root / "templates"], [deck / "templates", post.root / "templates", deck]
        if post.root != root:
            own = beside + own
        elif not (root / CONFIG_FILE).is_file():
            own += beside
        return tuple(dict.fromkeys([*own, STARTER / "templates"]))


def _fields(post: Post, slide: Slide) -> dict[str, Value]:
    """Columns such as `caption.sky` are no field."""
    return {name: value for name, value in slide.fields.items() if name != "caption" or name not in post.understood}


def _slides(post: Post, flags: Collection[str]) -> Items:
    slides = Items()
    slides.path = "slides"
    for number, slide in enumerate(post.slides, 1):
        slides.append(record({"alt": slide.alt} | _fields(post, slide), f"slides[{number}]", flags))
        slides[-1].setdefault("number", number)
    return slides


def _chosen(table: Choices, name: Any) -> Any:
    if isinstance(name, (Missing, Record, Items)):
        return name
    if markup := next((each for key, each in table.items() if key.lower() == name.strip().lower()), None):
        return markup
    MISTAKES.get().note(f'"{name.path}" is "{name:.40}". Use one of: {", ".join(table)}.', f"[markup] in {CONFIG_FILE}")
    return Spoiled()


def _explain(error: Exception, template: _Template) -> str:
    files = template.loader.files
    frames = [(frame.f_code.co_filename, line) for frame, line in traceback.walk_tb(error.__traceback__)]
    where = next((f"{files[file]} line {line}" for file, line in reversed(frames) if file in files), template.file)
    if isinstance(error, InputError):
        return f"{error} ({where})"
    if isinstance(error, TemplateSyntaxError):
        return f"{error.name} line {error.lineno}: {str(error.message).rstrip('.')}. Correct the template."
    if isinstance(error, TemplateNotFound):
        hint = did_you_mean(str(error.name), files.values())
        return f'{where} needs "{error.name}", which is not in the templates folder.{hint} Add it, or correct the name.'
    if isinstance(error, RecursionError):
        return f"{where} includes or calls itself without end. Correct the template."
    return f"{where}: {str(error).rstrip('.') or type(error).__name__}. Correct the template, or the data it is given."


def _absent(absence: Absence, template: _Template, slide: Slide) -> str:
    field, where, kind = absence.field, absence.where, "field" if slide.row is None else "column"
    name = re.sub(r"\[\d+\]", "", field)
    optional = f'or write `optional = ["{name}"]` under `[templates.{template_key(template.origin.name)}]`'
    if absence.blank:
        return f'the {kind} "{field}" is empty, and {where} needs it. Fill it in, {optional}.'
    if field.startswith("brand."):
        table = "brand" if field.removeprefix("brand.") in _BRAND_KEYS else "brand.colors] or [values.brand"
        return f'{where} needs "{field}". Add it under [{table}] in {CONFIG_FILE}, {optional}.'
    prefix, dot, key = field.rpartition(".")
    present = {"": list(slide.fields), "frame": list(slide.frame)}.get(prefix, [])
    near = nearest(key, [name for name in present if f"{prefix}{dot}{name}" not in template.uses.read])
    cure = f'Did you mean "{prefix}{dot}{near}" to be "{field}"? Rename it' if near else "Add it here or under [values]"
    return f'the {kind} "{field}" is missing, and {where} needs it. {cure}, {optional}.'

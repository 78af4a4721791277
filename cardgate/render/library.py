"""A project's templates: fills one with a slide, and explains what went wrong in the author's terms."""

import traceback
from pathlib import Path

from jinja2 import TemplateNotFound, TemplateSyntaxError
from msgspec import Struct

from cardgate.config import CONFIG_FILE, Project
from cardgate.model.cards import MAX_CHARACTERS, Post, Size, Slide, Span
from cardgate.model.errors import InputError, did_you_mean, nearest
from cardgate.render.fields import MissingError, characters, record, track
from cardgate.render.loader import Loader
from cardgate.render.printing import PRINTER, Printer
from cardgate.starter import STARTER

_GIVEN = {"frame", "slide", "size", "brand"}


class Filled(Struct, frozen=True):
    """One slide's HTML at one size."""

    html: str
    printed: dict[str, str] = {}
    spans: tuple[Span, ...] = ()
    notes: tuple[str, ...] = ()


class Origin(Struct, frozen=True):
    """What a post's HTML comes from, and where it may load files."""

    name: str
    folders: tuple[Path, ...]
    roots: tuple[Path, ...]


class _Template:
    def __init__(self, loader: Loader, post: Post) -> None:
        self.loader = loader
        self.file, folder = loader.find(post.template)
        folders = tuple(dict.fromkeys(((folder / self.file).parent, folder, post.path.parent, post.root)))
        inside = folder.resolve().is_relative_to(post.root)
        roots = (post.root,) if inside else (post.root, folder.resolve())
        self.origin = Origin(self.file.rpartition(".")[0], folders, roots)
        self._names: tuple[int, set[str]] = (-1, set())

    @property
    def names(self) -> set[str]:
        # An include chosen by data adds names when it is first loaded.
        if self._names[0] != len(self.loader.files):
            names = self.loader.names(self.file)
            self._names = len(self.loader.files), names
        return self._names[1]


class Library:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._brand = record(project.config.brand.colors, "brand")
        self._loaders: dict[tuple[Path, ...], Loader] = {}
        self._templates: dict[tuple[Path, Path, str], _Template] = {}
        self._noted: dict[tuple[Path, str], tuple[str, int]] = {}

    def origin(self, post: Post) -> Origin:
        return self._template(post).origin

    def printed_names(self, post: Post) -> set[str]:
        """The fields that the post's template may print. One that it only tests in a condition is not among them."""
        template = self._template(post)
        return template.loader.names(template.file, printed=True)

    def fill(self, post: Post, number: int, size: Size) -> Filled:
        template, slide = self._template(post), post.slides[number - 1]
        if (length := characters(slide.fields) + characters(slide.frame)) > MAX_CHARACTERS:
            raise InputError(f"it has {length:,} characters, and a card takes {MAX_CHARACTERS:,}. Shorten or split it.")
        orientation = "landscape" if size.width > size.height else "portrait" if size.width < size.height else "square"
        context = {name: track(value, name) for name, value in slide.fields.items()} | {
            "frame": record(slide.frame, "frame"),
            "slide": {"number": number, "count": len(post.slides)},
            "size": {"width": size.width, "height": size.height, "orientation": orientation},
            "brand": self._brand,
        }
        sandbox = template.loader.sandbox
        printer = Printer(sandbox.literals)
        token = PRINTER.set(printer)
        try:
            output = sandbox.get_template(template.file).render(context)
        except Exception as error:  # a template is a program, and can fail in any way
            raise InputError(_explain(error, template, slide)) from None
        finally:
            PRINTER.reset(token)
        return Filled(*printer.finish(output), tuple(dict.fromkeys(printer.notes)))

    def unused(self, post: Post, number: int) -> tuple[str, ...]:
        """Advice about filled fields that the template never reads, each on the first such slide of its deck."""
        template, slide = self._template(post), post.slides[number - 1]
        used, notes = template.names, []
        filled = {name: value for name, value in slide.fields.items() if value and name not in post.understood}
        kind = "field" if slide.row is None else "column"
        if "frame.*" not in used:
            defaults = self._project.config.frame
            filled |= {f"frame.{key}": value for key, value in slide.frame.items() if value and key not in defaults}
        for name in filled:
            if name in used and name not in _GIVEN:
                continue
            if self._noted.setdefault((post.path, name), (post.id, number)) == (post.id, number):
                prefix, dot, key = name.rpartition(".")
                typeable = template.loader.fields(template.file) - _GIVEN - filled.keys()
                others = [other.rpartition(".")[2] for other in typeable if other.rpartition(".")[0] == prefix]
                hint = " That name is reserved: choose another." if name in _GIVEN else ""
                if not hint and (near := nearest(key, others)):
                    hint = f' Did you mean "{prefix}{dot}{near}"?'
                notes.append(f'The {kind} "{name}" is not used by the template {template.origin.name}.{hint}')
        return tuple(notes)

    def _template(self, post: Post) -> _Template:
        key = post.path.parent, post.root, post.template
        if key not in self._templates:
            folders = self._folders(post)
            if folders not in self._loaders:
                self._loaders[folders] = Loader(folders)
            self._templates[key] = _Template(self._loaders[folders], post)
        return self._templates[key]

    def _folders(self, post: Post) -> tuple[Path, ...]:
        root, deck = self._project.root, post.path.parent
        own, beside = [root / "templates"], [deck / "templates", post.root / "templates", deck]
        if post.root != root:
            own = beside + own
        elif not (root / CONFIG_FILE).is_file():
            own += beside
        return tuple(dict.fromkeys([*own, STARTER / "templates"]))


def _explain(error: Exception, template: _Template, slide: Slide) -> str:
    files = template.loader.files
    frames = [(frame.f_code.co_filename, line) for frame, line in traceback.walk_tb(error.__traceback__)]
    where = next((f"{files[file]} line {line}" for file, line in reversed(frames) if file in files), template.file)
    if isinstance(error, InputError):
        return f"{error} ({where})"
    if isinstance(error, MissingError):
        return _missing(error, where, template, slide)
    if isinstance(error, TemplateSyntaxError):
        return f"{error.name} line {error.lineno}: {str(error.message).rstrip('.')}. Correct the template."
    if isinstance(error, TemplateNotFound):
        hint = did_you_mean(str(error.name), files.values())
        return f'{where} needs "{error.name}", which is not in the templates folder.{hint} Add it, or correct the name.'
    if isinstance(error, RecursionError):
        return f"{where} includes or calls itself without end. Correct the template."
    return f"{where}: {str(error).rstrip('.') or type(error).__name__}. Correct the template, or the data it is given."


def _missing(error: MissingError, where: str, template: _Template, slide: Slide) -> str:
    kind = "field" if slide.row is None else "column"
    optional = "or give it a default or a condition in the template"
    if error.blank:
        return f'the {kind} "{error.path}" is empty, and {where} needs it. Fill it in, {optional}.'
    if error.path.startswith("brand."):
        return f'{where} needs the colour "{error.path}". Add it under [brand.colors] in {CONFIG_FILE}, {optional}.'
    prefix, dot, key = error.path.rpartition(".")
    present = {"": list(slide.fields), "frame": list(slide.frame)}.get(prefix, [])
    near = nearest(key, [name for name in present if f"{prefix}{dot}{name}" not in template.names])
    cure = f'Did you mean "{prefix}{dot}{near}" to be "{error.path}"? Rename it' if near else "Add it"
    return f'the {kind} "{error.path}" is missing, and {where} needs it. {cure}, {optional}.'

"""Template files: finding them, compiling them, and the names that they use."""

import functools
from collections.abc import MutableMapping
from pathlib import Path, PurePosixPath
from types import CodeType
from typing import Any

from jinja2 import BaseLoader, Environment, Template, TemplateError, TemplateNotFound, meta, nodes
from msgspec import Struct

from cardgate.model.errors import InputError, did_you_mean
from cardgate.render.printing import MAX_OUTPUT
from cardgate.render.sandbox import Sandbox


class _Compiled(Struct, frozen=True):
    code: CodeType
    literals: set[str]
    names: set[str]
    printed: set[str]  # those of the names that are read outside a condition
    assigned: set[str]  # by the template itself, and not from a field of the same name
    references: list[str | None]  # what it extends, includes or imports; None where data decides


class Loader(BaseLoader):
    """Takes each file from the first folder that has it."""

    def __init__(self, folders: tuple[Path, ...]) -> None:
        self._folders = folders
        self._compiled: dict[str, _Compiled] = {}
        self.files: dict[str, str] = {}  # a loaded file's path, to its name
        self.sandbox = Sandbox(self)

    def find(self, typed: str) -> tuple[str, Path]:
        """The file name and folder of the template that a post names, in any case and with or without `.html`."""
        file = typed if typed.lower().endswith((".html", ".htm")) else f"{typed}.html"
        shown: set[str] = set()
        for folder in self._folders:
            listed = {path.name.lower(): path.name for path in folder.glob("*.html")}
            for name in (file, listed.get(file.lower(), file)):
                if _holds(folder, name):
                    return name, folder
            shown.update(name.removesuffix(".html") for name in listed.values() if name[0] not in "._")
        problem = f'there is no template "{typed}".{did_you_mean(typed, shown)}' if typed else "no template is named."
        raise InputError(f"{problem} Add one to {self._folders[0]}, or use one of: {', '.join(sorted(shown))}.")

    def load(self, environment: Environment, name: str, globals: MutableMapping[str, Any] | None = None) -> Template:
        path = next((folder / name for folder in self._folders if _holds(folder, name)), None)
        if path is None:
            raise TemplateNotFound(name)
        try:
            if path.stat().st_size > MAX_OUTPUT:
                raise InputError(f"{path} is over {MAX_OUTPUT // 1_000_000} MB. Link to pictures and fonts as files.")
            source = path.read_text(encoding="utf-8-sig")
        except (OSError, UnicodeDecodeError) as error:
            raise InputError(f"{path} could not be read: {error}. Save it as UTF-8.") from None
        self.files[str(path)] = name
        compiled = self._compiled[name] = _compile(source, name, str(path))
        self.sandbox.literals |= compiled.literals
        return Template.from_code(self.sandbox, compiled.code, self.sandbox.globals)

    def names(self, name: str, *, printed: bool = False) -> set[str]:
        """Every name that a template or the files it draws on could read, such as "title" and "frame.badge"."""
        return {used for file in self._reached(name) for used in (file.printed if printed else file.names)}

    def fields(self, name: str) -> set[str]:
        """Those of its names that an author can give."""
        own = {each for file in self._reached(name) for each in file.assigned}
        return self.names(name) - own - self.sandbox.globals.keys() - {"loop", "caller", "super", "self", "frame.*"}

    def _reached(self, name: str) -> list[_Compiled]:
        reached, waiting = set(), [name]
        while waiting:
            if (file := waiting.pop()) not in reached and self._loads(file):
                reached.add(file)
                for reference in self._compiled[file].references:
                    waiting += self._compiled if reference is None else [reference]
        return [self._compiled[file] for file in reached]

    def _loads(self, name: str) -> bool:
        """A broken include is the problem of the card that reaches it."""
        try:
            self.sandbox.get_template(name)
        except (TemplateError, InputError):
            return False
        return True


@functools.lru_cache(128)
def _compile(source: str, name: str, filename: str) -> _Compiled:
    """By content, so a warm engine compiles a template once and still follows every edit."""
    sandbox = Sandbox(BaseLoader())
    tree = sandbox.parse(source, name, filename)
    literals = {node.value for node in tree.find_all(nodes.Const) if isinstance(node.value, str)}
    tests = [each.test for each in tree.find_all(nodes.If)] + [each.test for each in tree.find_all(nodes.CondExpr)]
    tested = {id(node) for test in tests for node in (test, *test.find_all(nodes.Name))}
    names, printed = _names(tree, set()), _names(tree, tested)
    references = list(meta.find_referenced_templates(tree))
    return _Compiled(
        sandbox.compile_guarded(tree, name, filename), literals, names, printed, _assigned(tree), references
    )


def _holds(folder: Path, name: str) -> bool:
    """Never a dotfile, nor anything outside the folder."""
    try:
        path = folder / name
        hidden = any(part.startswith(".") for part in PurePosixPath(name).parts)
        return not hidden and path.is_file() and path.resolve().is_relative_to(folder.resolve())
    except (OSError, ValueError):
        return False


def _names(tree: nodes.Template, left_out: set[int]) -> set[str]:
    read = [node.name for node in tree.find_all(nodes.Name) if node.ctx == "load" and id(node) not in left_out]
    keys = [node.attr for node in tree.find_all(nodes.Getattr) if node.node == nodes.Name("frame", "load")]
    # A template that loops over the frame, or hands it to a macro, may read any key.
    whole = read.count("frame") > len(keys) or {"items", "values", "get"} & set(keys)
    return {*read, *(f"frame.{key}" for key in keys), *(["frame.*"] if whole else [])}


def _assigned(tree: nodes.Template) -> set[str]:
    """`{% set theme = theme|default("dark") %}` still reads a field."""
    names = {node.name for node in tree.find_all(nodes.Name) if node.ctx != "load"}
    names |= {macro.name for macro in tree.find_all(nodes.Macro)} | {
        each.target for each in tree.find_all(nodes.Import)
    }
    for assignment in tree.find_all(nodes.Assign):
        stored = {node.name for node in assignment.find_all(nodes.Name) if node.ctx != "load"}
        names -= stored & {node.name for node in assignment.find_all(nodes.Name) if node.ctx == "load"}
    return names

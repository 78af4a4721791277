"""Template files: finding them, compiling them, and the names that they use."""

import functools
import re
from collections.abc import MutableMapping
from pathlib import Path, PurePosixPath
from types import CodeType
from typing import Any

from jinja2 import BaseLoader, Environment, Template, TemplateError, TemplateNotFound, TemplateSyntaxError, meta, nodes
from jinja2.visitor import NodeTransformer
from msgspec import Struct

from cardgate.model.errors import InputError, did_you_mean
from cardgate.render.printing import MAX_OUTPUT
from cardgate.render.sandbox import Sandbox

_SUFFIXES = (".html", ".htm", ".html.j2", ".html.jinja", ".html.jinja2", ".j2", ".jinja", ".jinja2", ".njk")
_OF_A_SLIDE = ("number", "count")  # any other key of `slide` is a field
_FRONT_MATTER = re.compile(r"\s*(---|\+\+\+)[ \t]*\n(?:.*?\n)??\1[ \t]*\n", re.DOTALL)


class Uses(Struct, frozen=True):
    """The names that a template and the files it draws on could read, such as "title" and "frame.badge"."""

    read: set[str]
    printed: set[str]  # those that are read outside a condition
    fields: set[str]  # those that an author can give
    flags: set[str]  # names and keys that are only tested


class _Names(Struct, frozen=True):
    names: set[str]
    keys: set[str]  # after a dot


class _Compiled(Struct, frozen=True):
    code: CodeType
    literals: set[str]
    read: _Names
    printed: _Names
    assigned: set[str]  # by the template itself, and not from a field of the same name
    references: list[str | None]  # what it extends, includes or imports; None where data decides


class Loader(BaseLoader):
    """Takes each file from the first folder that has it."""

    def __init__(self, folders: tuple[Path, ...], aliases: dict[str, str]) -> None:
        self._folders, self._aliases = folders, tuple(aliases.items())
        self._compiled: dict[str, _Compiled] = {}
        self.files: dict[str, str] = {}  # a loaded file's path, to its name
        self.sandbox = Sandbox(self)

    def find(self, typed: str) -> tuple[str, str, Path]:
        """The name, file and folder of the template that a post names, in any case and with or without its suffix."""
        wanted = [typed] if typed.lower().endswith(_SUFFIXES) else [typed + suffix for suffix in _SUFFIXES]
        for folder in self._folders:
            listed = {
                path.name.lower(): path.name for path in folder.glob("*") if path.name.lower().endswith(_SUFFIXES)
            }
            for file in (name for each in wanted for name in (each, listed.get(each.lower(), each))):
                if _holds(folder, file):
                    return _without_suffix(file), file, folder
        shown = self.names()
        problem = f'there is no template "{typed}".{did_you_mean(typed, shown)}' if typed else "no template is named."
        raise InputError(f"{problem} Add one to {self._folders[0]}, or use one of: {', '.join(shown)}.")

    def names(self) -> list[str]:
        files = {path.name for folder in self._folders for path in folder.glob("[!._]*")}
        return sorted({_without_suffix(file) for file in files if file.lower().endswith(_SUFFIXES)})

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
        compiled = self._compiled[name] = _compile(source, name, str(path), self._aliases)
        self.sandbox.literals |= compiled.literals
        return Template.from_code(self.sandbox, compiled.code, self.sandbox.globals)

    def uses(self, name: str) -> Uses:
        files = self._reached(name)
        read, printed = _united([file.read for file in files]), _united([file.printed for file in files])
        own = {each for file in files for each in file.assigned} | {"loop", "caller", "super", "self", "frame.*"}
        fields = read.names - own - self.sandbox.globals.keys()
        flags = (read.names | read.keys) - printed.names - printed.keys
        if "slides" in read.names:  # so any key may be a field
            return Uses(read.names | read.keys, printed.names | printed.keys, fields, flags)
        return Uses(read.names, printed.names, fields, flags)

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
def _compile(source: str, name: str, filename: str, aliases: tuple[tuple[str, str], ...]) -> _Compiled:
    """By content, so a warm engine compiles a template once and still follows every edit."""
    sandbox = Sandbox(BaseLoader())
    if front := _FRONT_MATTER.match(source):  # it is for another tool; a comment keeps the lines' numbers
        source = "{#" + "\n" * front[0].count("\n") + "#}" + source[front.end() :]
    tree = _Aliases(sandbox, dict(aliases)).visit(sandbox.parse(source, name, filename))
    literals = {node.value for node in tree.find_all(nodes.Const) if isinstance(node.value, str)}
    tests = [each.test for each in tree.find_all(nodes.If)] + [each.test for each in tree.find_all(nodes.CondExpr)]
    tested = {id(node) for test in tests for node in (test, *test.find_all((nodes.Name, nodes.Getattr)))}
    names, printed = _names(tree, set()), _names(tree, tested)
    references = list(meta.find_referenced_templates(tree))
    return _Compiled(
        sandbox.compile_guarded(tree, name, filename), literals, names, printed, _assigned(tree), references
    )


class _Aliases(NodeTransformer):
    """Puts what `[filters]` says in the place of each filter that it names."""

    def __init__(self, sandbox: Sandbox, aliases: dict[str, str]) -> None:
        self._sandbox, self._aliases = sandbox, aliases

    def visit_Filter(self, node: nodes.Filter) -> nodes.Node:
        self.generic_visit(node)
        if node.name not in self._aliases or not node.node:
            return node
        if not (chain := self._aliases[node.name].strip()):
            return node.node
        try:
            outermost = innermost = self._sandbox.parse(f"{{{{ (value|{chain}) }}}}").find(nodes.Filter)
        except TemplateSyntaxError as error:
            raise InputError(f"`{node.name}` under [filters] is not a filter: {error.message}. Correct it.") from None
        assert outermost and innermost
        outermost.set_lineno(node.lineno, override=True)
        while isinstance(innermost.node, nodes.Filter):
            innermost = innermost.node
        innermost.node = node.node
        return outermost


def _without_suffix(file: str) -> str:
    return file[: -max(len(suffix) for suffix in _SUFFIXES if file.lower().endswith(suffix))]


def _united(parts: list[_Names]) -> _Names:
    return _Names({name for part in parts for name in part.names}, {key for part in parts for key in part.keys})


def _holds(folder: Path, name: str) -> bool:
    """Never a dotfile, nor anything outside the folder."""
    try:
        path = folder / name
        hidden = any(part.startswith(".") for part in PurePosixPath(name).parts)
        return not hidden and path.is_file() and path.resolve().is_relative_to(folder.resolve())
    except (OSError, ValueError):
        return False


def _names(tree: nodes.Template, left_out: set[int]) -> _Names:
    read = [node.name for node in tree.find_all(nodes.Name) if node.ctx == "load" and id(node) not in left_out]
    keys = [node.attr for node in tree.find_all(nodes.Getattr) if node.node == nodes.Name("frame", "load")]
    # A template that loops over the frame, or hands it to a macro, may read any key.
    whole = read.count("frame") > len(keys) or {"items", "values", "get"} & set(keys)
    dotted = [node for node in tree.find_all(nodes.Getattr) if id(node) not in left_out]
    read += [node.attr for node in dotted if node.node == nodes.Name("slide", "load") and node.attr not in _OF_A_SLIDE]
    names = {*read, *(f"frame.{key}" for key in keys), *(["frame.*"] if whole else [])}
    return _Names(names, {node.attr for node in dotted})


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

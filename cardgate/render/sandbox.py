"""Jinja with no way out, a budget for every card, and every printed value passed through the Printer."""

import functools
import itertools
import re
from collections.abc import Callable, Iterable, Sized
from types import CodeType
from typing import Any, cast

from jinja2 import BaseLoader, Template, TemplateSyntaxError, nodes, pass_context
from jinja2.runtime import Context, markup_join
from jinja2.sandbox import ImmutableSandboxedEnvironment
from jinja2.visitor import NodeTransformer
from markupsafe import Markup

from cardgate.render.fields import SOURCED, Missing, Text, derive
from cardgate.render.filters import FILTERS, default, lines
from cardgate.render.printing import MAX_TURNS, PRINTER

# A number given to one of these, or a width in a format, sets the size of the result.
_SIZED_BY_NUMBER = {"center", "indent", "batch", "slice", "round", "ljust", "rjust", "zfill", "expandtabs"}
# These answer a question about a field rather than rework its text.
_OWN_WORDS = {"one_of", "language", "direction"}
_FORMAT_WIDTH = re.compile(r"(?:%(?:\(\w*\))?[-+ #]*|\{[\w!]*:[^{}\d]{0,4})(?:\d*\.)?(\d{1,12})")


class Sandbox(ImmutableSandboxedEnvironment):
    intercepted_binops = frozenset({"+", "*", "**", "%"})

    def __init__(self, loader: BaseLoader) -> None:
        super().__init__(loader=loader, autoescape=True, undefined=Missing, auto_reload=False, optimized=False)
        self.literals: set[str] = set()
        del self.globals["lipsum"]
        # These two build tags and attributes out of data.
        del self.filters["urlize"], self.filters["xmlattr"]
        self.filters = {name: _tracked(name, function) for name, function in (self.filters | FILTERS).items()}
        self.filters |= {"default": default, "d": default, "<print>": _print, "<loop>": _loop, "<join>": _join}

    def compile_guarded(self, tree: nodes.Template, name: str, filename: str) -> CodeType:
        return self.compile(_Guard(name, filename).visit(tree).set_environment(self), name, filename)

    @staticmethod
    def concat(chunks: Iterable[str]) -> str:
        printer, pieces = PRINTER.get(), list(chunks)
        printer.spend(work=sum(map(len, pieces)))
        return printer.capture("".join(pieces))

    def get_template(self, *args: Any, **kwargs: Any) -> Template:
        if printer := PRINTER.get(None):
            printer.spend(steps=1)
        return super().get_template(*args, **kwargs)

    def getattr(self, obj: Any, attribute: str) -> Any:
        """On data, `a.items` and `a.title` are keys. Only `a.items()` reaches a method."""
        if attribute.endswith("()"):
            return super().getattr(obj, attribute[:-2])
        if isinstance(obj, (dict, str, list)):
            return self.getitem(obj, attribute)
        return super().getattr(obj, attribute)

    def getitem(self, obj: Any, argument: Any) -> Any:
        if not isinstance(obj, (dict, str, list)):
            return super().getitem(obj, argument)
        try:
            return obj[argument]
        except (LookupError, TypeError):
            return argument if isinstance(argument, Missing) else Missing(obj=obj, name=argument)

    def call(self, context: Context, function: Any, /, *args: Any, **kwargs: Any) -> Any:
        PRINTER.get().spend(steps=1)
        owner = getattr(getattr(function, "__wrapped__", function), "__self__", None)
        if not isinstance(owner, str):
            result = super().call(context, function, *args, **kwargs)
            return _paid(result) if isinstance(result, range) else result
        _afford(function.__name__, (owner, *args, *kwargs.values()))
        return derive(_paid(super().call(context, function, *args, **kwargs)), owner, *args)

    def call_binop(self, context: Context, operator: str, left: Any, right: Any) -> Any:
        if operator == "*":
            PRINTER.get().spend(work=_repeated(left, right) + _repeated(right, left))
        elif operator == "**" and isinstance(left, int) and isinstance(right, int):
            PRINTER.get().spend(work=100 * left.bit_length() * abs(right))
        elif operator == "%":
            _afford("format", (left,))
        return derive(_paid(super().call_binop(context, operator, left, right)), left, right)


class _Guard(NodeTransformer):
    """Rewrites a parsed template so that its prints, loops, joins and method calls come through this module."""

    def __init__(self, name: str, filename: str) -> None:
        self._name, self._filename = name, filename

    def visit_Output(self, node: nodes.Output) -> nodes.Node:
        # `a ~ b` is printed as a, then b, so that each keeps its own field.
        parts = [part for child in node.nodes for part in (child.nodes if isinstance(child, nodes.Concat) else [child])]
        node.nodes = [part if isinstance(part, nodes.TemplateData) else self._printed(part) for part in parts]
        return node

    def _printed(self, value: nodes.Expr) -> nodes.Expr:
        where = nodes.Const(f"{self._name} line {value.lineno}")
        return _through("<print>", self.visit(value), where)

    def visit_For(self, node: nodes.For) -> nodes.Node:
        self.generic_visit(node)
        node.iter = _through("<loop>", cast(nodes.Expr, node.iter))
        return node

    def visit_Concat(self, node: nodes.Concat) -> nodes.Node:
        self.generic_visit(node)
        return _through("<join>", *node.nodes)

    def visit_Call(self, node: nodes.Call) -> nodes.Node:
        if isinstance(node.node, nodes.Getattr):
            node.node.attr += "()"
        return self.generic_visit(node)

    def visit_ScopedEvalContextModifier(self, node: nodes.ScopedEvalContextModifier) -> nodes.Node:
        if any(option.value != nodes.Const(True) for option in node.options):
            message = "escaping cannot be turned off; remove the autoescape tag"
            raise TemplateSyntaxError(message, node.lineno, self._name, self._filename)
        return self.generic_visit(node)


def _through(name: str, value: nodes.Expr, *args: nodes.Expr) -> nodes.Filter:
    return nodes.Filter(value, name, list(args), [], None, None, lineno=value.lineno)


# Asking for the context keeps Jinja from running these on constants while it compiles.
@pass_context
def _print(_: Context, value: Any, where: str) -> Markup:
    return PRINTER.get().fence(value, where)


@pass_context
def _loop(_: Context, values: Any) -> list[Any]:
    # A sheet has no lists: there, a cell of several lines is one.
    turns = list(itertools.islice(lines(values) if isinstance(values, Text) else values, MAX_TURNS + 1))
    PRINTER.get().spend(steps=len(turns))
    return turns


@pass_context
def _join(_: Context, *parts: Any) -> Any:
    joined = _paid(markup_join(parts))
    printer = PRINTER.get()
    if all(isinstance(part, (int, float)) or (type(part) is str and part in printer.literals) for part in parts):
        printer.literals.add(joined)
    return derive(joined, *parts)


def _tracked(name: str, function: Callable[..., Any]) -> Callable[..., Any]:
    """The filter, made to pass a missing value along, keep to the budget and credit its result to a field."""
    first = 1 if hasattr(function, "jinja_pass_arg") else 0

    @functools.wraps(function)
    def tracked(*args: Any, **kwargs: Any) -> Any:
        if isinstance(args[first], Missing):
            return args[first]
        inputs = args[first:]
        _afford(name, (*inputs, *kwargs.values()))
        result = _paid(function(*args, **kwargs))
        from_data = (isinstance(inputs[0], SOURCED) or name == "format") and name not in _OWN_WORDS
        return derive(result, *inputs) if from_data else result

    return tracked


def _afford(name: str, inputs: tuple[Any, ...]) -> None:
    """Refuse a result too large to make before it is made."""
    if name in _SIZED_BY_NUMBER:
        PRINTER.get().spend(work=100 * sum(abs(value) for value in inputs if isinstance(value, int)))
    elif name == "format" and isinstance(inputs[0], str):
        PRINTER.get().spend(work=sum(map(int, _FORMAT_WIDTH.findall(inputs[0]))))
    elif name in ("replace", "join") and len(inputs) > 1:
        lengths = [len(value) for value in inputs if isinstance(value, Sized)]
        PRINTER.get().spend(work=lengths[0] * lengths[-1] // 100 if lengths else 0)


def _repeated(value: Any, times: Any) -> int:
    if not isinstance(times, int):
        return 0
    if isinstance(value, int):
        return value.bit_length() ** 2 // 1000  # the time that multiplying takes
    return len(value) * max(times, 0) if isinstance(value, Sized) else 0


def _paid(result: Any) -> Any:
    if isinstance(result, (str, list, tuple, range)):
        PRINTER.get().spend(work=len(result))
    return result

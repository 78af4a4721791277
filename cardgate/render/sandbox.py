"""Jinja with no way out, a budget for every card, and every printed value passed through the Printer."""

import functools
import itertools
import re
from collections.abc import Callable, Collection, Iterable, Sized
from types import CodeType
from typing import Any, cast

from jinja2 import BaseLoader, Template, TemplateSyntaxError, nodes, pass_context
from jinja2.runtime import Context, markup_join
from jinja2.sandbox import ImmutableSandboxedEnvironment
from jinja2.visitor import NodeTransformer
from markupsafe import Markup

from cardgate.model.errors import InputError, did_you_mean
from cardgate.render.dates import day_of, format_date
from cardgate.render.fields import SOURCED, Missing, Number, Spoiled, Text, counted, derive
from cardgate.render.filters import FILTERS, as_tags, default, lines
from cardgate.render.mistakes import MISTAKES
from cardgate.render.printing import MAX_TURNS, PRINTER, BudgetError

# A number given to one of these, or a width in a format, sets the size of the result.
_SIZED_BY_NUMBER = {"center", "indent", "batch", "slice", "round", "ljust", "rjust", "zfill", "expandtabs"}
# These answer a question about a field rather than rework its text.
_OWN_WORDS = {"one_of", "language", "direction"}
_ON_NUMBERS = {"round", "abs", "int"}
_NUMBER_TESTS = ("number", "integer", "float", "odd", "even", "divisibleby")
_OF_A_DATE = ("strftime()", "year", "month", "day")
_FORMAT_WIDTH = re.compile(r"(?:%(?:\(\w*\))?[-+ #]*|\{[\w!]*:[^{}\d]{0,4})(?:\d*\.)?(\d{1,12})")


class Sandbox(ImmutableSandboxedEnvironment):
    intercepted_binops = frozenset({"+", "-", "*", "/", "//", "**", "%"})

    def __init__(self, loader: BaseLoader) -> None:
        super().__init__(loader=loader, autoescape=True, undefined=Missing, auto_reload=False, optimized=False)
        self.add_extension("jinja2.ext.loopcontrols")
        self.add_extension("jinja2.ext.do")
        self.literals: set[str] = set()
        del self.globals["lipsum"]
        # These two build tags and attributes out of data.
        del self.filters["urlize"], self.filters["xmlattr"]
        self.filters = {name: _tracked(name, function) for name, function in (self.filters | FILTERS).items()}
        self.filters |= {"default": default, "d": default, "<print>": _print, "<loop>": _loop, "<join>": _join}
        self.filters["<unknown>"] = _unknown
        self.tests |= {name: _on_numbers(self.tests[name]) for name in _NUMBER_TESTS}

    def compile_guarded(self, tree: nodes.Template, name: str, filename: str) -> CodeType:
        return self.compile(
            _Guard(name, filename, self.filters.keys()).visit(tree).set_environment(self), name, filename
        )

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
        if isinstance(obj, Text) and attribute in _OF_A_DATE:
            day = _or_spoiled(day_of, obj)
            return functools.partial(format_date, obj) if attribute == "strftime()" and day else getattr(day, attribute)
        if attribute == "replace()" and isinstance(obj, str):
            return functools.partial(self.filters["replace"], obj)
        if attribute == "join()" and isinstance(obj, str):
            return super().getattr(as_tags(obj), "join")
        if attribute == "append()" and type(obj) is list:  # one that the template made
            return obj.append
        if attribute == "get()" and isinstance(obj, dict):
            return lambda key, fallback=None: default(obj.get(key, Missing()), fallback)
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
        for operand in (left, right):
            if isinstance(operand, Missing):
                return operand.refuse() if operator != "+" else self._added(operand, left, right)
        numbers = all(isinstance(operand, (int, float, Number)) for operand in (left, right))
        if numbers or operator == "*":
            left, right = counted(left), counted(right)
        elif operator == "+":
            left, right = as_tags(left), as_tags(right)
        if operator == "*":
            PRINTER.get().spend(work=_repeated(left, right) + _repeated(right, left))
        elif operator == "**" and isinstance(left, int) and isinstance(right, int):
            PRINTER.get().spend(work=100 * left.bit_length() * abs(right))
        elif operator == "%":
            _afford("format", (left,))
        return derive(_paid(super().call_binop(context, operator, left, right)), left, right)

    @staticmethod
    def _added(missing: Missing, left: Any, right: Any) -> Any:
        """What it was added to stands, since the field may be optional."""
        return right if missing.refuse() is left else left


class _Guard(NodeTransformer):
    """Rewrites a parsed template so that its prints, loops, joins and method calls come through this module."""

    def __init__(self, name: str, filename: str, filters: Collection[str]) -> None:
        self._name, self._filename, self._filters = name, filename, filters

    def visit_Filter(self, node: nodes.Filter) -> nodes.Node:
        self.generic_visit(node)
        if node.name in self._filters or not node.node:
            return node
        return _through(
            "<unknown>", node.node, nodes.Const(node.name), nodes.Const(did_you_mean(node.name, self._filters, 0.75))
        )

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
def _unknown(_: Context, value: Any, name: str, hint: str) -> Any:
    cure = f"""Under [filters] in cardgate.toml, say what it does: {name} = "upper", say, or {name} = "" for nothing."""
    MISTAKES.get().note(f'there is no filter "{name}".{hint} {cure}')
    return value.refuse() if isinstance(value, Missing) else Spoiled()


@pass_context
def _loop(_: Context, values: Any) -> list[Any]:
    # A sheet has no lists: there, a cell of several lines is one.
    turns = list(itertools.islice(lines(values) if isinstance(values, Text) else values, MAX_TURNS + 1))
    PRINTER.get().spend(steps=len(turns))
    return turns


@pass_context
def _join(_: Context, *parts: Any) -> Any:
    printer = PRINTER.get()
    written = all(isinstance(part, (int, float)) or (type(part) is str and part in printer.literals) for part in parts)
    joined = _paid(markup_join(parts if written else map(as_tags, parts)))
    if written:
        printer.literals.add(joined)
    return derive(joined, *parts)


def _on_numbers(test: Any) -> Callable[..., bool]:
    return lambda *values: test(*map(counted, values))


def _or_spoiled(function: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
    try:
        return function(*args, **kwargs)
    except BudgetError:
        raise
    except InputError as error:
        MISTAKES.get().note(str(error))
        return Spoiled()


def _tracked(name: str, function: Callable[..., Any]) -> Callable[..., Any]:
    """The filter, made to pass a missing value along, keep to the budget and credit its result to a field."""
    first = 1 if hasattr(function, "jinja_pass_arg") else 0

    @functools.wraps(function)
    def tracked(*args: Any, **kwargs: Any) -> Any:
        inputs = args[first:]
        if isinstance(inputs[0], Missing) and name != "tojson":
            return inputs[0]
        if any(isinstance(value, Spoiled) for value in inputs):
            return Spoiled()
        if name in _ON_NUMBERS:
            args = tuple(map(counted, args))
        elif name == "join":
            args = (*args[: first + 1], *map(as_tags, args[first + 1 :]))
        _afford(name, (*inputs, *kwargs.values()))
        result = _paid(_or_spoiled(function, *args, **kwargs))
        from_data = (isinstance(inputs[0], SOURCED) or name == "format") and name not in _OWN_WORDS
        return derive(result, *inputs) if from_data else result

    return tracked


def _afford(name: str, inputs: tuple[Any, ...]) -> None:
    """Refuse a result too large to make before it is made."""
    if name in _SIZED_BY_NUMBER:
        inputs = (inputs[0] if name != "round" else "", *map(counted, inputs[1:]))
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

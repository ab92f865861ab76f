"""A number that changes when code would behave differently, but not with its comments or layout."""

import ast
import dis
import hashlib
import inspect
import textwrap
from collections.abc import Callable, Iterator
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

OURS = ("games.", "learners.", "selfplay.", "numpy", "numba")


def fingerprint(*parts: object) -> int:
    """Of values, and of functions with every function and constant that they use."""
    text = "\n".join(_describe(parts, set()))
    return int(hashlib.sha256(text.encode()).hexdigest()[:12], 16)


def values_used(function: Callable[..., Any]) -> dict[str, Any]:
    """The outer variables that a function names, inside its comprehensions too."""
    used, codes = dict(inspect.getclosurevars(function).nonlocals), [function.__code__]
    for code in codes:
        codes += [constant for constant in code.co_consts if isinstance(constant, CodeType)]
        names = {step.argval for step in dis.get_instructions(code) if step.opname == "LOAD_GLOBAL"}
        used |= {name: function.__globals__[name] for name in names & function.__globals__.keys()}
    return used


def _describe(value: object, seen: set[object]) -> Iterator[str]:
    value = getattr(value, "py_func", value)
    if isinstance(value, np.ndarray):
        yield f"{value.dtype.kind} {value.tolist()}"
    elif isinstance(value, tuple | list | range):
        yield f"{len(value)} items"
        for item in value:
            yield from _describe(item, seen)
    elif isinstance(value, ModuleType):
        yield _code_of(value) if value.__name__.startswith("world_") else value.__name__
    elif isinstance(value, FunctionType) and not value.__module__.startswith(OURS):
        if value not in seen:
            seen.add(value)
            yield _code_of(value)
            yield from _describe([*sorted(values_used(value).items()), value.__defaults__], seen)
    else:
        yield getattr(value, "__name__", None) or str(value)


def _code_of(thing: FunctionType | ModuleType) -> str:
    source = textwrap.dedent(inspect.getsource(thing))
    try:
        tree = ast.parse(source)
    except SyntaxError:  # a lambda in the middle of a statement
        return source
    for node in ast.walk(tree):
        if isinstance(node, ast.FunctionDef | ast.ClassDef | ast.Module) and ast.get_docstring(
            node
        ):
            node.body = node.body[1:] or [ast.Pass()]
    return ast.unparse(tree)

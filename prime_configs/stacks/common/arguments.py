"""Finds the keywords that a program passes to a config class which does not take them, without running it."""

import abc
import ast
import inspect
from collections.abc import Collection, Iterator, Mapping
from typing import Any

from prime_configs.core.errors.formatting import nearest
from prime_configs.foreign.answers import Event, SourceLine
from prime_configs.foreign.worker.placeholders import is_placeholder
from prime_configs.stacks.common.program import Program

_NOT_HERE = "it is not installed here; name its folder with --import-path, or put it into the tree's .venv"


def unknown_arguments(program: Program, config: Any, packages: Collection[str]) -> Iterator[Event]:
    """An event for each such keyword, and for each of `packages` whose classes are only placeholders.

    A call counts only if `config` shows that it is reached, and a class only if its signature can be trusted.
    """
    for call, function in _reached(program.tree, program.tree, config):
        if not (
            isinstance(call, ast.Call) and call.keywords and ast.unparse(call.func).endswith(("Config", "Options"))
        ):
            continue
        cls = _value_of(call.func, program)
        if is_placeholder(cls) and (package := cls.__module__.partition(".")[0]) in packages:
            yield Event("unchecked", f"each call of {package}", None, _NOT_HERE)
        for keyword in call.keywords if (taken := _keywords_taken_by(cls)) else ():
            given = (
                [(keyword.arg, keyword.lineno)] if keyword.arg else _keys_of(keyword.value, function, program, config)
            )
            for word, line in (pair for pair in given if pair[0] not in taken):
                detail = (f"{cls.__module__}.{cls.__name__}", nearest(word, taken, 0.85))
                yield Event("argument", word, SourceLine(program["__file__"], line), detail)


def _reached(node: ast.AST, function: ast.AST, config: Any) -> Iterator[tuple[ast.AST, ast.AST]]:
    """Each node with its function, but none that is behind a `try`, or an `if` that the config does not pass."""
    yield node, function
    inner: Any = () if isinstance(node, ast.Try) else ast.iter_child_nodes(node)
    if isinstance(node, (ast.If, ast.IfExp)):
        names = (one.id for one in ast.walk(node.test) if isinstance(one, ast.Name))
        scope = {name: config for name in names if name.endswith(("config", "cfg")) and config is not None}
        passes = _value_of(ast.IfExp(node.test, ast.Constant(True), ast.Constant(False)), scope) if scope else None
        branch = {True: node.body, False: node.orelse, None: []}[passes]
        inner = branch if isinstance(branch, list) else [branch]
    for one in inner:
        yield from _reached(one, node if isinstance(node, ast.FunctionDef) else function, config)


def _keys_of(value: ast.expr, function: ast.AST, program: Program, config: Any) -> Iterator[tuple[str, int]]:
    """The keys in `**value`, if that is a dict, a variable, or the call of a function that returns one of those."""
    called = program.statements.get(ast.unparse(value.func)) if isinstance(value, ast.Call) else None
    if isinstance(called, ast.FunctionDef) and isinstance(end := called.body[-1], ast.Return) and end.value:
        value, function = end.value, called
    if isinstance(value, ast.IfExp):
        value = next((one for one, _ in _reached(value, function, config) if isinstance(one, ast.Dict)), value)
    keys: list[Any] = value.keys if isinstance(value, ast.Dict) else []
    if isinstance(value, ast.Name) and f"{value.id}.pop(" not in ast.unparse(function):
        for node, _ in _reached(function, function, config):
            match node:
                case ast.Assign([ast.Subscript(ast.Name(name), key)]) if name == value.id:
                    keys.append(key)
                case ast.Assign([ast.Name(name)], ast.Dict(first_keys)) if name == value.id:
                    keys = list(first_keys)
    yield from ((str(key.value), key.lineno) for key in keys if isinstance(key, ast.Constant))


def _value_of(node: ast.expr, names: Mapping[str, Any]) -> Any:
    """None if it cannot be worked out."""
    try:
        return eval(ast.unparse(node), {}, names)
    except Exception:
        return None


def _keywords_taken_by(cls: Any) -> list[str]:
    """None at all where a decorator, a placeholder or `**options` may hide one."""
    init = vars(cls).get("__init__") if type(cls) in (type, abc.ABCMeta) else None
    if not inspect.isfunction(init) or hasattr(init, "__wrapped__") or init.__code__.co_flags & inspect.CO_VARKEYWORDS:
        return []
    return list(inspect.signature(init).parameters)[1:]

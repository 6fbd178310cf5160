"""A program that is read, and run only in pieces, since importing it whole would need the cluster's packages."""

import abc
import ast
import builtins
import functools
import inspect
from collections.abc import Iterator
from typing import Any

from prime_configs.core.errors.formatting import nearest
from prime_configs.foreign.answers import Event, SourceLine
from prime_configs.foreign.worker.placeholders import is_placeholder

_BINDINGS = (ast.Import, ast.ImportFrom, ast.FunctionDef, ast.Assign)


class Program(dict[str, Any]):
    """The names of the program in `file`. Each is imported or defined when it is first used."""

    def __init__(self, module: str, file: str) -> None:
        super().__init__(__name__=module, __package__=module.rpartition(".")[0], __file__=file)
        with open(file, "rb") as source:
            self._tree = ast.parse(source.read())
        self._statements: dict[str, ast.stmt] = {}
        imports = (node for node in ast.walk(self._tree) if isinstance(node, (ast.Import, ast.ImportFrom)))
        for node in (*imports, *(node for node in self._tree.body if isinstance(node, _BINDINGS))):
            self._statements |= dict.fromkeys(_bound_by(node), node)

    def __missing__(self, name: str) -> Any:
        if name not in self._statements:
            raise KeyError(name)
        import __future__

        code = ast.Module([self._statements[name]], [])
        exec(compile(code, self["__file__"], "exec", __future__.annotations.compiler_flag, dont_inherit=True), self)
        return self[name]

    def defines(self, name: str) -> bool:
        return name in self._statements

    def unknown_arguments(self, config: Any) -> Iterator[Event]:
        """Each keyword that it would pass to a config class which does not take it, when it is launched with `config`.

        A call counts only if the config shows that it is reached, and a class only if its signature can be trusted.
        """
        for call, function in self._calls(self._tree, self._tree, config):
            name = ast.unparse(call.func)
            cls: Any = self._value_of(call.func, self) if name.endswith(("Config", "Options")) else None
            if not (taken := _keywords_taken_by(cls)):
                continue
            for keyword in call.keywords:
                given = (
                    [(keyword.arg, keyword.lineno)] if keyword.arg else self._keys_of(keyword.value, function, config)
                )
                for word, line in (pair for pair in given if pair[0] not in taken):
                    detail = (f"{cls.__module__}.{cls.__name__}", nearest(word, taken, 0.85))
                    yield Event("argument", word, SourceLine(self["__file__"], line), detail)

    def _calls(self, node: ast.AST, function: ast.AST, config: Any) -> Iterator[tuple[ast.Call, ast.AST]]:
        for inner, holder in self._reached(node, function, config):
            if isinstance(inner, ast.Call) and inner.keywords:
                yield inner, holder

    def _reached(self, node: ast.AST, function: ast.AST, config: Any) -> Iterator[tuple[ast.AST, ast.AST]]:
        """Each node with its function, but none that is behind a `try`, or an `if` that the config does not pass."""
        yield node, function
        inner: Any = () if isinstance(node, ast.Try) else ast.iter_child_nodes(node)
        if isinstance(node, (ast.If, ast.IfExp)):
            names = (one.id for one in ast.walk(node.test) if isinstance(one, ast.Name))
            scope = {name: config for name in names if name.endswith(("config", "cfg"))}
            passes = self._value_of(ast.IfExp(node.test, ast.Constant(True), ast.Constant(False)), scope)
            branch = {True: node.body, False: node.orelse, None: []}[passes]
            inner = branch if isinstance(branch, list) else [branch]
        for one in inner:
            yield from self._reached(one, node if isinstance(node, ast.FunctionDef) else function, config)

    def _keys_of(self, value: ast.expr, function: ast.AST, config: Any) -> Iterator[tuple[str, int]]:
        """The keys in `**value`, if that is a dict, a variable, or the call of a function that returns a variable."""
        called = self._statements.get(ast.unparse(value.func)) if isinstance(value, ast.Call) else None
        if isinstance(called, ast.FunctionDef) and isinstance(end := called.body[-1], ast.Return) and end.value:
            value, function = end.value, called
        if isinstance(value, ast.IfExp):
            value = next((one for one, _ in self._reached(value, function, config) if isinstance(one, ast.Dict)), value)
        keys: list[Any] = value.keys if isinstance(value, ast.Dict) else []
        if isinstance(value, ast.Name) and f"{value.id}.pop(" not in ast.unparse(function):
            for node, _ in self._reached(function, function, config):
                match node:
                    case ast.Assign([ast.Subscript(ast.Name(name), key)]) if name == value.id:
                        keys.append(key)
                    case ast.Assign([ast.Name(name)], ast.Dict(first_keys)) if name == value.id:
                        keys = list(first_keys)
        yield from ((str(key.value), key.lineno) for key in keys if isinstance(key, ast.Constant))

    def _value_of(self, node: ast.expr, names: dict[str, Any]) -> Any:
        """None if it cannot be worked out."""
        try:
            return eval(ast.unparse(node), {"__builtins__": builtins}, names)
        except Exception:
            return None


program_at = functools.cache(Program)


def _bound_by(node: ast.stmt) -> list[str]:
    if isinstance(node, (ast.Import, ast.ImportFrom)):
        return [(alias.asname or alias.name).partition(".")[0] for alias in node.names]
    return [node.name] if isinstance(node, ast.FunctionDef) else list(map(ast.unparse, getattr(node, "targets", ())))


def _keywords_taken_by(cls: Any) -> list[str] | None:
    """None where a decorator, a placeholder or `**options` may hide one."""
    if not isinstance(cls, type) or is_placeholder(cls) or type(cls) not in (type, abc.ABCMeta):
        return None
    init = vars(cls).get("__init__")
    if not inspect.isfunction(init) or hasattr(init, "__wrapped__") or init.__code__.co_flags & inspect.CO_VARKEYWORDS:
        return None
    return list(inspect.signature(init).parameters)[1:]

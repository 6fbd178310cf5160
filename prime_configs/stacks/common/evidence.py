"""What a failure of their code rests on, read from its traceback and its source.

Leaving keys out cannot show a default that takes part, and costs a run each. So we follow the failing statement back
through the conditions around it, the assignments that feed it, and the calls that led to it.
"""

import ast
import functools
import linecache
import os
import re
from collections.abc import Collection, Iterable, Iterator
from enum import Enum
from types import FrameType
from typing import Any

from prime_configs.core.paths import ABSENT, SCALARS, KeyPath, as_path
from prime_configs.foreign.classes import causes_of, their_frames
from prime_configs.foreign.worker.placeholders import is_placeholder

_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
_READS_A_VARIABLE = re.compile(r"\b(?:environ\.get\(|environ\[|getenv\()'(\w+)'[)\]]|'(\w+)' (?:not )?in os\.environ")


class Evidence:
    def __init__(self, error: BaseException) -> None:
        self.reads: list[tuple[KeyPath, Any]] = []
        """Each chain of names that gave a plain value, such as `cfg.trainer.epochs`, nearest to the failure first."""
        self.choices: list[str] = []
        """The texts that those were held against."""
        self.has_placeholder = bool(re.search(r"'_Result'|_PlaceholderType|PlaceholderModule", str(error)))
        self.unset_variable: str | None = None
        error = list(causes_of(error))[-1]
        self.key: KeyPath = as_path(getattr(error, "full_key", None) or ())
        """The key that one of OmegaConf's own errors names, which may be missing."""
        callee: tuple[str, list[str], set[str]] | None = None
        for frame, line in reversed(list(their_frames(error.__traceback__))):
            around = _statements_around(frame.f_code.co_filename, line)
            function = next((node for node in reversed(around) if isinstance(node, _FUNCTIONS)), None)
            if function is None:
                break
            around = around[around.index(function) + 1 :]
            seeds = _arguments(around[-1], *callee) if callee and around else list(map(_head, reversed(around)))
            parameters = [one.arg for one in (*function.args.args, *function.args.kwonlyargs) if one.arg != "self"]
            names = self._follow([seed for seed in seeds if seed], function, frame, line)
            if not (used := {name for name in names.intersection(parameters) if _is_plain(frame.f_locals.get(name))}):
                break
            called = type(frame.f_locals.get("self")).__name__ if function.name == "__init__" else function.name
            callee = called, parameters, used

    def _follow(self, waiting: list[ast.AST], function: ast.AST, frame: FrameType, line: int) -> set[str]:
        """Note what the expressions read, and what was assigned to their variables. Returns the variables' names."""
        seen: set[str] = set()
        while waiting:
            expression, assigned = waiting.pop(0), list[ast.AST]()
            for match in _READS_A_VARIABLE.finditer(ast.unparse(expression)):
                if (name := match[1] or match[2]) not in os.environ:
                    self.unset_variable = self.unset_variable or name
            for names, node in _chains(expression):
                self._note(names, node, frame)
                if names and (name := str(names[0])) not in seen:
                    seen.add(name)
                    assigned += _assigned_to(name, function, frame, line)
            waiting[:0] = assigned
        return seen

    def _note(self, names: KeyPath, node: ast.expr, frame: FrameType) -> None:
        value = _value_of(node, frame)
        value = value.value if isinstance(value, Enum) and value is not ABSENT else value
        self.has_placeholder |= is_placeholder(value)
        if is_placeholder(value) or value is ABSENT:
            return
        if names and (_is_plain(value) or type(value).__name__ in ("list", "ListConfig")):
            self.reads.append((names, value))
        if isinstance(value, Collection) and (not names or type(value) in (dict, list, set, frozenset, tuple)):
            firsts = (item[0] if type(item) is tuple and item else item for item in value)  # As in (engine, mode).
            self.choices += [value] if isinstance(value, str) else [item for item in firsts if isinstance(item, str)]


def _value_of(node: ast.expr, frame: FrameType) -> Any:
    try:
        return eval(compile(ast.Expression(node), "<evidence>", "eval"), frame.f_globals, frame.f_locals)
    except Exception:  # It was never bound, or is what failed.
        return ABSENT


def _is_plain(value: Any) -> bool:
    return type(value) in SCALARS


@functools.cache
def _parsed(file: str) -> ast.Module:
    return ast.parse("".join(linecache.getlines(file)))


def _statements_around(file: str, line: int) -> list[ast.stmt]:
    """The statements that hold a line, outermost first."""
    nodes = (node for node in ast.walk(_parsed(file)) if isinstance(node, ast.stmt))
    return [node for node in nodes if node.lineno <= line <= (node.end_lineno or 0)]


def _head(statement: ast.stmt) -> ast.AST | None:
    """A statement without its body."""
    if isinstance(statement, (ast.If, ast.While)):
        return statement.test
    return None if hasattr(statement, "body") else statement


def _arguments(statement: ast.stmt, function: str, parameters: list[str], used: set[str]) -> list[ast.AST | None]:
    """What a statement passes to the `used` parameters of a function that it calls."""
    calls = (node for node in ast.walk(_head(statement) or ast.Pass()) if isinstance(node, ast.Call))
    call = next((call for call in calls if ast.unparse(call.func).rpartition(".")[2] == function), None)
    given = (
        [*zip(parameters, call.args, strict=False), *((one.arg, one.value) for one in call.keywords)] if call else []
    )
    return [value for name, value in given if name in used]


def _assigned_to(name: str, node: ast.AST, frame: FrameType, line: int) -> Iterator[ast.AST]:
    """The values that a variable got before `line`, less those in a branch that was plainly not taken."""
    inner: Iterable[ast.AST] = ast.iter_child_nodes(node)
    if isinstance(node, (ast.Assign, ast.AugAssign, ast.AnnAssign)) and node.value and node.lineno < line:
        targets = node.targets if isinstance(node, ast.Assign) else [node.target]
        if any(getattr(one, "id", None) == name for target in targets for one in getattr(target, "elts", [target])):
            yield node.value
    elif isinstance(node, ast.If) and not any(isinstance(one, ast.Call) for one in ast.walk(node.test)):
        passes = _value_of(node.test, frame)
        inner = node.body if passes is True else node.orelse if passes is False else inner
    for one in inner:
        yield from _assigned_to(name, one, frame, line) if not isinstance(one, ast.expr) else ()


def _chains(node: ast.AST) -> Iterator[tuple[KeyPath, ast.expr]]:
    """Each `a.b["c"].get("d")` in an expression with its names, and each text that it compares with, without any."""
    if isinstance(node, ast.expr) and (names := _names_of(node)):
        yield names, node
        return
    for inner in ast.iter_child_nodes(node):
        if isinstance(node, (ast.Compare, ast.List, ast.Tuple, ast.Set)) and isinstance(inner, ast.Constant):
            yield (), inner
        elif isinstance(node, ast.Call) and inner is node.func and isinstance(inner, ast.Attribute):
            yield from _chains(inner.value)  # A method is no key, but what it is called on may be.
        else:
            yield from _chains(inner)


def _names_of(node: ast.expr) -> KeyPath:
    match node:
        case ast.Name(id=name):
            return (name,)
        case (
            ast.Attribute(value=holder, attr=name)
            | ast.Subscript(value=holder, slice=ast.Constant(value=str(name)))
            | ast.Call(func=ast.Attribute(value=holder, attr="get"), args=[ast.Constant(value=str(name)), *_])
            | ast.Call(func=ast.Name(id="getattr"), args=[holder, ast.Constant(value=str(name)), *_])
        ) if above := _names_of(holder):
            return (*above, name)
    return ()

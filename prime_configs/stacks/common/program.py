"""A program that is read, and run only in pieces, since importing it whole would need the cluster's packages."""

import __future__

import ast
import functools
from typing import Any

_IMPORTS = (ast.Import, ast.ImportFrom)


class Program(dict[str, Any]):
    """The names of the program in `file`. Each is imported or defined when it is first used."""

    def __init__(self, module: str, file: str) -> None:
        super().__init__(__name__=module, __package__=module.rpartition(".")[0], __file__=file)
        with open(file, "rb") as source:
            self.tree = ast.parse(source.read())
        imports = (node for node in ast.walk(self.tree) if isinstance(node, _IMPORTS))
        self.statements = {name: node for node in (*imports, *self.tree.body) for name in _bound_by(node)}
        """The statement that gives each name its value."""

    def __missing__(self, name: str) -> Any:
        code = ast.Module([self.statements[name]], [])
        exec(compile(code, self["__file__"], "exec", __future__.annotations.compiler_flag, dont_inherit=True), self)
        return self[name]


program_at = functools.cache(Program)


def _bound_by(node: ast.stmt) -> list[str]:
    if isinstance(node, _IMPORTS):
        return [(alias.asname or alias.name).partition(".")[0] for alias in node.names]
    return [node.name] if isinstance(node, ast.FunctionDef) else list(map(ast.unparse, getattr(node, "targets", ())))

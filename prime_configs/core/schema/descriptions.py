"""Keys' descriptions, read from the docstrings below their fields only when someone asks."""

import ast
import functools
import inspect
import sys
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

from pydantic import BaseModel


def description_of(cls: type[BaseModel], name: str) -> str:
    """`Field(description=...)`, or else the docstring below the field here or in a base class; may be empty."""
    if description := cls.model_fields[name].description:
        return description
    describe = getattr(cls, "__describe__", None)  # A mirror's docstrings are in the source of the class it mirrors.
    return describe(name) if describe else docstring_of(cls, name)


def docstring_of(cls: type, name: str) -> str:
    return next((docstring for _, _, docstring in _declarations(cls, name) if docstring), "")


def declaration_of(cls: type, name: str) -> tuple[str, int] | None:
    """The file and the line of a field, here or in a base class."""
    return next(((file, line) for file, line, _ in _declarations(cls, name)), None)


def _declarations(cls: type, name: str) -> Iterator[tuple[str, int, str]]:
    bases = (base for base in cls.__mro__ if base not in (BaseModel, object))
    return filter(None, (_fields_in(base.__module__).get((base.__name__, name)) for base in bases))


def add_descriptions(cls: type[BaseModel], properties: dict[str, Any]) -> None:
    """Give each of a JSON Schema's properties its key's description."""
    for name, field in cls.model_fields.items():
        spellings = (
            name,
            field.validation_alias,
            field.serialization_alias,
            *getattr(field.validation_alias, "choices", ()),
        )
        listed = next((word for word in spellings if isinstance(word, str) and word in properties), None)
        if listed is not None and (description := description_of(cls, name)):
            properties[listed].setdefault("description", description)


@functools.cache
def _fields_in(module: str) -> dict[tuple[str, str], tuple[str, int, str]]:
    """The file, the line and the docstring of each field, by its class's name and its own."""
    try:
        tree, file = ast.parse(inspect.getsource(sys.modules[module])), inspect.getfile(sys.modules[module])
    except (KeyError, OSError, TypeError):  # A prompt or a notebook has no source file.
        return {}
    fields = {}
    for node in ast.walk(tree):
        if isinstance(node, ast.ClassDef):
            for pair in pairwise([*node.body, None]):
                match pair:
                    case ast.AnnAssign(target=ast.Name(id=name), lineno=line), ast.Expr(ast.Constant(str(text))):
                        fields[node.name, name] = file, line, " ".join(text.split())
                    case ast.AnnAssign(target=ast.Name(id=name), lineno=line), _:
                        fields[node.name, name] = file, line, ""
    return fields

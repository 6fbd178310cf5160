"""Keys' descriptions, read from the docstrings below their fields only when someone asks."""

import ast
import functools
import inspect
import sys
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
    found = (_docstrings(base.__module__).get((base.__name__, name)) for base in cls.__mro__ if base is not BaseModel)
    return next(filter(None, found), "")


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
def _docstrings(module: str) -> dict[tuple[str, str], str]:
    try:
        tree = ast.parse(inspect.getsource(sys.modules[module]))
    except (KeyError, OSError, TypeError):  # A prompt or a notebook has no source file.
        return {}
    docstrings = {}
    for node in ast.walk(tree):
        if isinstance(node, ast.ClassDef):
            for pair in pairwise(node.body):
                match pair:
                    case ast.AnnAssign(target=ast.Name(id=name)), ast.Expr(value=ast.Constant(value=str(text))):
                        docstrings[node.name, name] = " ".join(text.split())
    return docstrings

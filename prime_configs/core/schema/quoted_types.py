"""Evaluates the names in `list["Node"]`, which Python 3.10 leaves as text and later versions evaluate themselves."""

import sys
import types
from typing import Annotated, Any, Literal, Union, get_args, get_origin, get_type_hints


def unquoted(annotation: Any, owner: type) -> Any:
    """`annotation`, of a field of `owner`, with classes in place of their quoted names."""
    origin, arguments = get_origin(annotation), get_args(annotation)
    if isinstance(annotation, str):
        holder = types.SimpleNamespace(__annotations__={"value": annotation})
        names = vars(sys.modules[owner.__module__]) if owner.__module__ in sys.modules else {}
        hints = get_type_hints(holder, names, {cls.__name__: cls for cls in owner.__mro__}, include_extras=True)
        return unquoted(hints["value"], owner)
    if origin is None or origin is Literal:
        return annotation
    kinds = arguments[:1] if origin is Annotated else arguments
    evaluated = tuple(unquoted(kind, owner) for kind in kinds)
    if all(new is old for new, old in zip(evaluated, kinds, strict=True)):
        return annotation
    generic: Any = Union if origin is types.UnionType else origin
    return generic[(*evaluated, *arguments[len(kinds) :])]

"""What a YAML scalar means: YAML 1.1 as PyYAML reads it, except that `1e-5` is a number and a date is text."""

import functools
import re
from typing import Any

from prime_configs.core.errors.formatting import shortened

STANDARD_TAG = "tag:yaml.org,2002:"

_EXPONENT_FORM = re.compile(r"[-+]?[0-9]+(_[0-9]+)*(\.[0-9_]*)?[eE][-+]?[0-9]+")
_LONGEST_NUMBER = 4000
_CONVERTED = ("null", "bool", "int", "float")


@functools.cache
def _pyyaml() -> tuple[Any, Any]:
    """PyYAML's class for scalars, and a loader that reads them. PyYAML is optional, so it is imported late."""
    import yaml

    return yaml.ScalarNode, yaml.SafeLoader("")


def read_plain(text: str) -> Any:
    """The value of unquoted text. Raises ValueError."""
    if _EXPONENT_FORM.fullmatch(text):
        return _converted(text, "float")
    scalar, loader = _pyyaml()
    kind = loader.resolve(scalar, text, (True, False)).removeprefix(STANDARD_TAG)
    return _converted(text, kind) if kind in _CONVERTED else text


def read_tagged(text: str, tag: str) -> Any:
    """The value of a scalar with a tag such as `!!str`. Raises ValueError."""
    if tag in (STANDARD_TAG + "str", STANDARD_TAG + "timestamp"):
        return text
    if tag not in [STANDARD_TAG + kind for kind in _CONVERTED]:
        raise ValueError(unsupported(tag))
    return _converted(text, tag.removeprefix(STANDARD_TAG))


def unsupported(tag: str) -> str:
    return f"the tag {shortened(tag.replace(STANDARD_TAG, '!!'))} is not supported here"


def _converted(text: str, kind: str) -> Any:
    if len(text) > _LONGEST_NUMBER:
        raise ValueError("this number is too long")
    scalar, loader = _pyyaml()
    try:
        return getattr(loader, f"construct_yaml_{kind}")(scalar(STANDARD_TAG + kind, text))
    except (ValueError, LookupError, OverflowError):
        raise ValueError(f"this is not a valid {kind}") from None

"""The public names of a release's package, which are imported on first use."""

import importlib
from collections.abc import Callable
from typing import Any

from prime_configs.releases import KINDS

_MODULE_OF_ROOT = {cls: kind.replace("-", "_") for kind, cls in KINDS.items()}


def lazy_exports(package: str) -> tuple[Callable[[str], Any], Callable[[], list[str]]]:
    """The package's `__getattr__` and `__dir__`."""

    def names() -> list[str]:
        return [name for name in dir(importlib.import_module(f"{package}.section_classes")) if name[0].isupper()]

    def find(name: str) -> Any:
        if name == "__all__":
            return names()
        # A root or a renderer needs only its own module. Any other class imports the whole release.
        module = _MODULE_OF_ROOT.get(name, "renderers" if name.endswith("RendererConfig") else "section_classes")
        if name[:1].isupper() and (found := getattr(importlib.import_module(f"{package}.{module}"), name, None)):
            return found
        raise AttributeError(f"module {package!r} has no attribute {name!r}")

    return find, names

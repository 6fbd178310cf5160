"""Splits an `rl` config into the files that its parts can be started from."""

from collections.abc import Iterator
from typing import NamedTuple

from prime_configs.core.config import BaseConfig
from prime_configs.core.diagnostics import Diagnostic
from prime_configs.core.display import shown, shown_key
from prime_configs.core.paths import ABSENT, leaves
from prime_configs.loading.layers import Document
from prime_configs.loading.loader import Policy, gather, resolve
from prime_configs.loading.saving import dumps
from prime_configs.loading.stack import Stack

_MOST_LISTED = 10


class Part(NamedTuple):
    name: str
    config: BaseConfig
    text: str

    def reload_warnings(self, file: str) -> Iterator[Diagnostic]:
        """Where the text, loaded alone, is not this part: a part's rules then run on what the whole derived."""
        cls = type(self.config)
        report = resolve(cls, gather(Stack(cls), [Document(self.text, "toml", None)], ()), Policy())
        if report.config is None:
            reasons = tuple(item.message for item in report.diagnostics if item.severity == "error")
            message = f"the {self.name} will refuse this file"
        else:
            before, after = (dict(leaves(config.model_dump())) for config in (self.config, report.config))
            changed = [
                path for path in before | after if repr(before.get(path, ABSENT)) != repr(after.get(path, ABSENT))
            ]
            reasons = tuple(
                f"{shown_key(path)} = {shown(before.get(path), path)} becomes {shown(after.get(path), path)}"
                for path in changed
                if not (path not in after and any(path[:depth] in after for depth in range(len(path))))
            )
            message = f"the {self.name} will resolve this file differently"
        if reasons:
            yield Diagnostic("warning", "reloads-differently", message, file=file, related=reasons[:_MOST_LISTED])


def split(rl: BaseConfig, resolved: bool) -> list[Part]:
    parts = {name: getattr(rl, name) for name in ("trainer", "orchestrator", "inference")}
    return [Part(name, part, dumps(part, resolved)) for name, part in parts.items() if part is not None]

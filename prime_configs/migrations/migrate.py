"""`migrate`, for the text of one file."""

import os
from collections.abc import Iterable
from dataclasses import replace

from prime_configs.core.paths import as_path
from prime_configs.loading.layers import Document, Layer
from prime_configs.loading.markers import declares_base, is_marked_partial
from prime_configs.migrations.migrator import Migrator
from prime_configs.migrations.options import Migration, Options, find_source, find_target

__all__ = ["Migration", "migrate"]

_BYTE_ORDER_MARK = "\ufeff"


def migrate(
    text: str,
    to: str | os.PathLike[str],
    kind: str | None = None,
    *,
    written_for: str | os.PathLike[str] | None = None,
    partial: bool | None = None,
    allow_keys: Iterable[str] = (),
    bases: Iterable[str] = (),
    keep_defaults: bool = False,
) -> Migration:
    """Rewrite TOML for the release or checkout `to`, keeping its comments. Raises ConfigError if it is not TOML.

    `written_for` is the version or checkout of prime-rl that the text ran under; by default it is told from the keys.
    `bases` are the texts that this one is an overlay on, weakest first, as they were before their own migration.
    With `partial`, it or its first base is an overlay on an unknown base: what is left out is not assumed.
    By default an unmarked text is taken to be whole, and a note says so if that matters.
    `allow_keys` are dotted keys to accept although the target lacks them.
    With `keep_defaults`, the old value is written for each changed default that the text relies on.
    """
    if isinstance(bases, str):
        raise TypeError("bases is a list of texts")
    documents = [*(_parsed(base, f"<base {index}>") for index, base in enumerate(bases, 1)), _parsed(text, "<string>")]
    partial = declares_base(documents[0].text) or partial
    marked = not partial and is_marked_partial(documents[0].text)
    target, allowed = find_target(to), tuple(map(as_path, allow_keys))
    source = find_source(written_for, target)
    options = Options(target, source, kind, marked or partial, keep_defaults, allowed, marked, presumes_whole=True)
    *lower, migration = Migrator().migrate([Layer.of(document) for document in documents], options)
    return replace(
        migration,
        text=_BYTE_ORDER_MARK * text.startswith(_BYTE_ORDER_MARK) + migration.text,
        manual=(*(item for base in lower for item in base.manual), *migration.manual),
    )


def _parsed(text: str, name: str) -> Document:
    if not isinstance(text, str):
        raise TypeError(f"this takes the text of a file, not {type(text).__name__}")
    return Document(text.removeprefix(_BYTE_ORDER_MARK), "toml", name)

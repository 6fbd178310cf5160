"""Explains a key, tag or choice that a release lacks, but used to have or shares with another one."""

import functools
from typing import Any

from prime_configs.core.config import Explanation
from prime_configs.core.display import listed, shown
from prime_configs.core.paths import KeyPath
from prime_configs.loading.key_lookup import OPEN, Target, find_targets
from prime_configs.releases import RELEASES, schema_for
from prime_configs.releases.upgrading.explaining import explain_old_key


def explain_unknown(kind: str, release: str, path: KeyPath, value: Any) -> Explanation | None:
    return explain_old_key(kind, release, path, value) or _known_elsewhere(kind, release, path, value)


def _known_elsewhere(kind: str, release: str, path: KeyPath, value: Any) -> Explanation | None:
    pattern = tuple(0 if isinstance(part, int) else str(part) for part in path)
    is_key = bool(_declared(kind, release, pattern))
    others = [
        other
        for other in RELEASES
        if other != release and any(not is_key or _offers(target, value) for target in _declared(kind, other, pattern))
    ]
    if not others:
        return None
    subject = f"= {shown(value, path)} is a value" if is_key else "is a key"
    hint = f"if the config is for {others[-1]}, pass --release {others[-1]}"
    if list(RELEASES).index(others[0]) < list(RELEASES).index(release):
        hint += f"; to move it to {release}, run prime-configs migrate FILE --to {release}"
    return Explanation("other-release", f"{subject} of release {listed(others, 'and')}, not of {release}", hint)


@functools.lru_cache(maxsize=1024)
def _declared(kind: str, release: str, path: KeyPath) -> list[Target]:
    targets = find_targets(schema_for(kind, release), path)
    return [target for target in targets if target.shape is not OPEN and target.path == path]


def _offers(target: Target, value: Any) -> bool:
    return target.shape.nullable if value is None else value in target.shape.choices

"""The versions of prime-rl that files may have been written for, and what lies between them and a release."""

from prime_configs.releases import RELEASES, release_module
from prime_configs.releases.upgrading.defaults import ChangedDefault
from prime_configs.releases.upgrading.steps import Step

OLDEST = "0.4.0"


def number(version: str) -> tuple[int, ...]:
    """For comparing: "0.8" and "0.8.0" are the same."""
    return (*map(int, version.split(".")), 0, 0)[:3]


def steps_of(release: str) -> tuple[Step, ...]:
    """What leads from the release before this one to this one, in order."""
    return tuple(release_module(release, "old_keys").STEPS)


def steps_to(target: str) -> list[Step]:
    return [step for release in _releases_up_to(target) for step in steps_of(release)]


def defaults_of(release: str) -> tuple[ChangedDefault, ...]:
    return tuple(release_module(release, "old_keys").CHANGED_DEFAULTS)


def defaults_between(source: str, target: str) -> list[ChangedDefault]:
    return [
        default
        for release in _releases_up_to(target)
        for default in defaults_of(release)
        if number(default.since) > number(source) and not (default.until and number(default.until) <= number(target))
    ]


def newest_release() -> str:
    return max(RELEASES, key=number)


def versions() -> list[str]:
    """Oldest first."""
    return sorted({OLDEST, *(step.since for step in steps_to(newest_release()))}, key=number)


def _releases_up_to(target: str) -> list[str]:
    return [release for release in RELEASES if number(release) <= number(target)]

"""The env packages that came with prime-rl 0.6, and that later versions no longer ship."""

from typing import NamedTuple

from prime_configs.releases.history.revisions import Milestone


class Repository(NamedTuple):
    """A submodule of prime-rl, and the env packages that it had."""

    name: str
    commit: str
    """The one that the last version of prime-rl with these packages pins."""
    dropped: Milestone
    packages: str


_REPOSITORIES = (
    Repository(
        "verifiers",
        "6c64ce6a3a01e8edde7c3c0e8e5315fb236e9faa",
        Milestone("0.8.0"),
        "alphabet-sort gsm8k math-group math-python mmmu reverse-text wiki-search wordle",
    ),
    Repository(
        "research-environments",
        "841f9a54df1c9f6e77dd0f0f24ab6ecad4c39aea",
        Milestone("0.7.0"),
        "aime2024 aime2025 code-env color-codeword deepdive general-agent gpqa hle ifeval livecodebench logic-env "
        "math-env math500 mini-swe-agent-plus mmlu-pro opencode-cp opencode-deepdive opencode-math opencode-science "
        "opencode-swe rlm-search rlm-swe rlm-uuid-ctf science-env simpleqa-verified tau2-bench",
    ),
)
# Where the name is not simply the old one with -v1: what prime-rl's own examples moved to.
_RENAMED = {
    "aime2024": "aime24-v1",
    "aime2025": "aime25-v1",
    "code-env": "i3-code-v1",
    "logic-env": "i3-logic-v1",
    "mini-swe-agent-plus": "r2e-gym-v1 swebench-verified-v1",
    "rlm-swe": "r2e-gym-v1",
    "science-env": "i3-science-v1",
}
_ALIASES = {"general-agent-solver-rlm": "general-agent"}
_WITHOUT_SUCCESSOR = ("math-group", "math-python", "opencode-", "rlm-")


def package_of(env_id: object) -> tuple[str, Repository] | None:
    """The shipped package that an id names. An id of the hub, such as `org/name`, names none."""
    name = str(env_id).replace("_", "-")
    name = _ALIASES.get(name, name)
    return next(((name, repository) for repository in _REPOSITORIES if name in repository.packages.split()), None)


def successors(package: str) -> list[str]:
    """The tasksets of 0.8 that take a package's place."""
    if package in _RENAMED:
        return _RENAMED[package].split()
    return [] if package.startswith(_WITHOUT_SUCCESSOR) else [f"{package}-v1"]

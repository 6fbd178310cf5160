"""The warning for an env whose package is no longer shipped."""

from prime_configs.releases.history.env_packages import package_of, successors
from prime_configs.releases.history.keys import DraftKey
from prime_configs.releases.history.milestones import TASKSETS, TASKSETS_ONLY
from prime_configs.releases.history.scopes import ENV
from prime_configs.releases.history.steps import rewrite


@rewrite(
    ENV,
    since=TASKSETS,
    until=TASKSETS_ONLY,
    when="the id of an env package that prime-rl no longer ships, such as `reverse-text` or `math-env`",
    summary="keep it, with a warning that names the taskset that replaces it and the install that keeps it",
)
def unshipped_package(env: DraftKey) -> None:
    key = env["legacy.id"] if env["legacy.id"].exists else env["id"]
    found = package_of(key.value)
    if found is None or not env.target_has(found[1].dropped):
        return
    package, repository = found
    address = f"https://github.com/PrimeIntellect-ai/{repository.name}@{repository.commit}"
    keep = f'to keep it: uv pip install "git+{address}#subdirectory=environments/{package.replace("-", "_")}"'
    tasksets = " or ".join(successors(package))
    move = f"its successor is the taskset {tasksets}, which has keys of its own in place of args; " * bool(tasksets)
    key.warn("names a package that is no longer shipped, so the run stops unless you install it", move + keep)


STEPS = (unshipped_package,)

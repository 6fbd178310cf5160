"""The changes that concern configs without being one: a project's settings, the code that judges, a deleted file."""

import os
import subprocess
from pathlib import Path

from prime_configs.checking.projects import Project
from prime_configs.checking.workspace import Workspace
from prime_configs.releases import folder_and_revision, is_path


def withheld_by_pre_commit() -> list[str]:
    """The changed paths that pre-commit does not give the hook, if it is pre-commit that runs us."""
    if not os.environ.get("PRE_COMMIT"):
        return []
    ends = [os.environ.get(f"PRE_COMMIT_{end}_REF", "") for end in ("FROM", "TO")]
    compared = "...".join(ends) if all(ends) else "--cached"
    command = ["git", "diff", "--name-only", "--no-renames", "--relative", "--ignore-submodules=dirty", "-z", compared]
    listing = os.fsdecode(subprocess.run(command, capture_output=True, check=False).stdout)
    return [path for path in listing.split("\0") if path and (is_code_or_settings(path) or not os.path.isfile(path))]


def is_code_or_settings(path: str) -> bool:
    return path.endswith(".py") or os.path.basename(path) == "pyproject.toml"


def concerns_all_of(project: Project, path: str, workspace: Workspace) -> bool:
    """Whether a change of this path can change the verdict on any of the project's configs."""
    if path.endswith((".yaml", ".yml")):  # Once it is gone, there is no telling which configs included it.
        return bool(workspace.dialect_of(project)) and not os.path.lexists(path)
    settings = workspace.settings
    release = settings.release or os.environ.get("PRIME_CONFIGS_RELEASE") or project.pinned
    schema = settings.schema or (project.schema and project.beside(project.schema))
    sources = [is_path(release) and folder_and_revision(release)[0], schema.rpartition(":")[0]]
    sources += [project.file or "pyproject.toml", *settings.import_path, *map(project.beside, project.import_path)]
    real, homes = Path(os.path.realpath(path)), {Path(os.path.realpath(source)) for source in sources if source}
    is_code = is_code_or_settings(path) or (real / ".git").exists()
    return real in homes or (is_code and not homes.isdisjoint(real.parents))

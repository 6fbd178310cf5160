"""Submitting a run to SLURM."""

import os
from pathlib import Path

from prime_configs.core.config import BaseConfig
from prime_configs.core.rules import Outcomes, derive, reject
from prime_configs.releases.common.cautions import cautions_as


def make_project_dir_absolute(slurm: "SlurmConfig") -> Outcomes:
    try:
        folder = Path(os.path.realpath(slurm.project_dir))
    except (OSError, ValueError) as error:
        yield reject(f"project_dir cannot be made absolute: {error}", "project_dir", code="bad-value")
    else:
        yield derive("project_dir", folder, why="it is resolved against the working folder", quiet=True)


class SlurmConfig(BaseConfig):
    job_name: str = "prime-rl"
    """What `squeue` calls the job."""
    project_dir: Path = Path(".")
    """The job's working folder, which has to hold prime-rl's source. Resolves to an absolute path."""
    template_path: Path | None = None
    """A Jinja template for the sbatch script, in place of prime-rl's own."""
    partition: str = "cluster"
    """The SLURM partition."""
    nodelist: str | None = None
    """Nodes that the job must use, as for `sbatch --nodelist`."""
    exclude: str | None = None
    """Nodes that the job must not use, as for `sbatch --exclude`."""
    account: str | None = None
    """The SLURM account to charge."""
    time: str | None = None
    """Wall-clock limit, as for `sbatch --time`."""
    pre_run_command: str | None = None
    """A shell command for the head node to run before anything starts."""

    __rules__ = [make_project_dir_absolute]
    __cautions__ = cautions_as("slurm")

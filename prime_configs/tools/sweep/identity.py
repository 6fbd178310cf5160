"""The keys that keep a sweep's runs apart: the output folder, the job's name and the names on W&B."""

from collections.abc import Iterator
from pathlib import PurePath, PurePosixPath
from typing import Any

from prime_configs.core.paths import KeyPath, lookup
from prime_configs.launch.parts import Job
from prime_configs.launch.run import Run

_OTHER_FOLDERS = ("ckpt.output_dir", "trainer.ckpt.output_dir")
_OTHER_NAMES = ("prime_monitor.run_name", "orchestrator.prime_monitor.run_name", "monitors.prime.name")
_PARTS = ("trainer", "orchestrator")
_WORDS = {"output_dir", "run", "ckpt", "slurm", "wandb", "monitors", "prime_monitor"}


def bears_on_identity(path: KeyPath) -> bool:
    """Whether setting this key can change an `Identity`."""
    return bool(_WORDS.intersection(path)) or path[-1] in _PARTS


class Identity:
    """Where a config keeps its folders and names. `written` is its merged table. A key that it lacks is left out."""

    def __init__(self, config: object, written: dict[str, Any]) -> None:
        self._config, self._written = config, written
        self._job, self._run = Job(config, ""), Run.of(config)
        is_rl = self._run is not None and self._run.kind == "rl"
        self.parts_with_folders = [part for part in _PARTS if is_rl and self._is_written(f"{part}.output_dir")]
        """Their folders have to go, since prime-rl derives them from the top-level one."""

    @property
    def has_folder(self) -> bool:
        return bool(self._job.output_dir or self._job.run_name.key)

    def values(self, sweep: str, label: str) -> dict[str, str]:
        """What to set for one point. A written name or folder stays as the start of the new one."""
        names = {key: self._name(key, f"{sweep}-{label}") for key in self._name_keys()}
        others = {key: self._config_value(key) for key in _OTHER_FOLDERS if self._is_written(key)}
        folders = {key: str(PurePosixPath(value, sweep, label)) for key, value in others.items() if value}
        return self._output_folder(sweep, label) | folders | names

    def _output_folder(self, sweep: str, label: str) -> dict[str, str]:
        job = self._job
        if job.run_name.key or not job.output_dir:
            return {}  # The run's name is its folder, below `output_dir`.
        folder = self._config_value("trainer.output_dir") if self.parts_with_folders else job.output_dir.value
        if self._run and self._run.kind == "orchestrator":
            # It has to stay directly inside the trainer's folder.
            return {job.output_dir.key: f"{PurePosixPath(folder)}-{sweep}-{label}"}
        return {job.output_dir.key: str(PurePosixPath(folder, sweep, label))}

    def _name_keys(self) -> Iterator[str]:
        job, run = self._job, self._run
        yield from (fact.key for fact in (job.run_name, job.job_name) if fact.key)
        yield from filter(self._is_written, (job.run_dir.key, *_OTHER_NAMES))
        parts = [part.wandb_name.key for part in (run.trainer, run.orchestrator) if part.wandb_name.key] if run else []
        # A shared name that is set beside a part's own would conflict with it.
        if self._is_written(job.wandb_name.key):
            yield from filter(self._is_written, (job.wandb_name.key, *parts))
        elif any(map(self._is_written, parts)) or not job.wandb_name.key:
            yield from parts
        else:
            yield job.wandb_name.key

    def _name(self, key: str, point: str) -> str:
        return f"{self._config_value(key)}-{point}" if self._is_written(key) else point

    def _is_written(self, key: str) -> bool:
        return bool(key) and isinstance(lookup(self._written, key), (str, PurePath)) and bool(self._config_value(key))

    def _config_value(self, key: str) -> str:
        value = lookup(self._config, key)
        return str(value) if isinstance(value, (str, PurePath)) else ""

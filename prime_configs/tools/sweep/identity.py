"""The keys that keep a sweep's runs apart: the output folder, the job's name and the names on W&B."""

from collections.abc import Collection, Iterable, Iterator
from pathlib import PurePath, PurePosixPath
from typing import Any

from prime_configs.core.errors.finding import Finding
from prime_configs.core.paths import ABSENT, KeyPath, as_path, child, lookup
from prime_configs.launch.parts import Job
from prime_configs.launch.run import Run

_OTHER_FOLDERS = ("ckpt.output_dir", "trainer.ckpt.output_dir")
_OTHER_NAMES = ("prime_monitor.run_name", "orchestrator.prime_monitor.run_name", "monitors.prime.name")
_PARTS = ("trainer", "orchestrator")
_WORDS = {"output_dir", "run", "ckpt", "slurm", "wandb", "monitors", "prime_monitor", "file_monitor", "resume"}
_WORDS |= {"bench", "trace_path", "memory_profiler_path"}


def _in_any_part(*keys: str) -> list[str]:
    return [prefix + key for prefix in ("", *(f"{part}." for part in _PARTS)) for key in keys]


# What prime-rl writes outside `output_dir`. A monitor's file is there only if its path is absolute.
_PROFILE_FOLDERS = _in_any_part("trace_path", "memory_profiler_path")
_RESULT_FILES = _in_any_part("bench.output_json")
_MONITOR_FILES = _in_any_part("file_monitor.filename", "monitors.file.path")
_RESUME_KEYS = _in_any_part("ckpt.resume_step", "resume")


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
        self._folders, self._files = self._paths(_OTHER_FOLDERS), {}
        if self._run:
            self._folders |= self._paths(_PROFILE_FOLDERS)
            monitors = (key for key in _MONITOR_FILES if self._config_value(key).startswith("/"))
            self._files = self._paths([*_RESULT_FILES, *monitors])

    @property
    def has_folder(self) -> bool:
        return bool(self._job.output_dir or self._job.run_name.key)

    def values(self, sweep: str, label: str) -> dict[str, str]:
        """What to set for one point. A written name or folder stays as the start of the new one."""
        names = {key: self._name(key, f"{sweep}-{label}") for key in self._name_keys()}
        folders = {key: str(path / sweep / label) for key, path in self._folders.items()}
        files = {key: str(at.parent / f"{at.stem}-{sweep}-{label}{at.suffix}") for key, at in self._files.items()}
        return self._output_folder(sweep, label) | folders | files | names

    def lost_checkpoint(self, own: Collection[KeyPath]) -> Iterator[Finding]:
        """A warning if the run resumes from its own folder, which is new unless one of the `own` keys chooses it."""
        job = self._job
        homes = [*filter(self._is_written, _OTHER_FOLDERS)] or [job.output_dir.key, job.run_name.key, job.run_dir.key]
        resumes = {key: lookup(self._config, key) for key in _RESUME_KEYS} if self._run else {}
        key = next((key for key, value in resumes.items() if value not in (None, ABSENT)), None)
        if key is None or self._config_value(f"{key}.dir") or any(as_path(home) in own for home in homes):
            return
        step = resumes[key] if isinstance(resumes[key], int) else child(resumes[key], "step")
        code, outcome = ("no-effect", "starts from scratch") if step in (None, -1) else ("fails-at-launch", "stops")
        message = f"{key} is set, but each point gets a new folder, which has no checkpoint, so the run {outcome}"
        hint = "copy the checkpoint into each point's folder first"
        hint += f", or name it in {key}.dir" * (child(resumes[key], "dir") is not ABSENT)
        yield Finding("warning", code, message, as_path(key), hint)

    def _paths(self, keys: Iterable[str]) -> dict[str, PurePosixPath]:
        return {key: PurePosixPath(self._config_value(key)) for key in keys if self._is_written(key)}

    def _output_folder(self, sweep: str, label: str) -> dict[str, str]:
        job = self._job
        if job.run_name.key or not job.output_dir:
            return {}  # The run's name is its folder, below `output_dir`.
        folder = self._config_value("trainer.output_dir" if self.parts_with_folders else job.output_dir.key)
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
        if isinstance(value, PurePath):
            return value.as_posix()  # It is a path on the cluster, whatever system this is.
        return value if isinstance(value, str) else ""

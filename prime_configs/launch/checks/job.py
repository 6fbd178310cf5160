"""Checks of what the launcher deletes and writes, and of the values that it pastes into a SLURM script."""

import os
import re
from pathlib import Path

from prime_configs.core.errors.formatting import shown
from prime_configs.launch.checks.messages import FAILS, WASTED, Warnings, on_keys, only_if, warning
from prime_configs.launch.facts import Fact, Part
from prime_configs.launch.run import Run
from prime_configs.launch.slurm import directive_problem, directive_words, hours_of, is_unlimited

_READ_BY_THE_SHELL = r"""[\s$`;&|<>()'"\\]"""
_UNITS = {"d": 24 * 60, "h": 60, "m": 1}


def cleaning_spares_the_work(run: Run) -> Warnings:
    job = run.job
    if not job.clean or job.resume.get() is not None:
        return
    folders = [(job.output_dir, os.path.join(job.output_dir.value, job.run_dir.get() or ""))]
    if job.checkpoint_dir and (run.kind == "rl" or job.run_dir):
        folders.append((job.checkpoint_dir, job.checkpoint_dir.value))
    needed = {"the working folder": ".", "the project's folder": job.project_dir.get()}
    needed["the model"] = run.model.value if os.path.isdir(run.model.value) else None
    for fact, folder in folders:
        if lost := next((name for name, path in needed.items() if path and _holds(folder, path)), None):
            message = f"the launcher deletes this folder with all that is in it, and that includes {lost}"
            hint = f"give the run a folder of its own, or delete {job.clean.key}"
            yield warning("data-loss", message, fact, job.run_dir, job.clean, hint=hint)


def _holds(folder: str, path: str) -> bool:
    if "\0" in folder + path:
        return False
    return os.path.join(os.path.realpath(path), "").startswith(os.path.join(os.path.realpath(folder), ""))


def time_is_readable(run: Run) -> Warnings:
    if run.job.time and not run.has_own_job_script:
        yield from time_warnings(run.job.time)


def time_warnings(time: Fact[str]) -> Warnings:
    directive = f"--time={time.value.strip()}"
    text = time.value.strip() if directive_problem(directive) else directive_words(directive)[0].partition("=")[2]
    if not text or is_unlimited(text):
        return
    if hours_of(text) is None:
        hint = f"write {shown(meant)}" if (meant := _in_slurm_form(text)) else 'write it as "HH:MM:SS" or "D-HH:MM:SS"'
        yield warning(FAILS, "sbatch cannot read this time limit", time, hint=hint)
    elif hours := re.fullmatch(r"(24|48|72|96|\d?[1-46-9](?=:))(:00)?", text):  # Minutes would be a round number.
        message, number = f"SLURM reads this as {int(hours[1])} minutes", hours[1]
        yield warning(WASTED, message, time, hint=f'write "{number}:00:00" for hours, or "0:{number}:00" for minutes')


def _in_slurm_form(text: str) -> str | None:
    """`1h30m` or `2 days` as `H:MM:SS`."""
    part = r"(\d{1,5}(?:\.\d{1,3})?) ?([dhm])[a-z]* ?"
    if not re.fullmatch(f"(?:{part}){{1,3}}", text.lower()):
        return None
    minutes = round(sum(float(number) * _UNITS[unit] for number, unit in re.findall(part, text.lower())))
    return f"{minutes // 60}:{minutes % 60:02}:00"


@on_keys("slurm.project_dir")
def project_dir_is_spelt_out(folder: Fact[str], slurm: Part, run: Run) -> Warnings:
    is_a_copy = slurm.prefix == "inference.slurm." and folder.written == run.job.project_dir.written
    if str(folder.written).startswith("~") and not is_a_copy:
        message = "~ is not expanded, so project_dir is a folder named ~ below the working folder"
        yield warning(FAILS, message, folder, hint="write the full path")


def paths_survive_the_script(run: Run) -> Warnings:
    job = run.job
    if job.slurm.get() is None or run.has_own_job_script:
        return
    # The working folder may be another where the run is launched, so its own name is not judged.
    for fact in (job.output_dir, job.project_dir):
        path = f"{fact.get_if_known() or ''}/".removeprefix(f"{Path.cwd().as_posix()}/")
        hint = "write a plain path, in full"
        if path.startswith("~") and fact is not job.project_dir:
            yield warning(FAILS, "prime-rl does not expand the ~, so the job looks in another folder", fact, hint=hint)
        elif found := re.search(_READ_BY_THE_SHELL, path):
            what = "the space" if found[0].isspace() else f"the {found[0]}"
            message = f"the job script has this path without quotes, so the shell reads {what} as its own"
            yield warning(FAILS, message, fact, hint=hint)


def directives_are_one_word(run: Run) -> Warnings:
    job = run.job
    for fact in (job.job_name, job.partition, job.account, job.nodelist, job.excluded_nodes):
        text = (fact.get_if_known() or "").strip()
        if (problem := directive_problem(f"--option={text}")) and not run.has_own_job_script:
            message = f"the job script has this value without quotes, so {problem}"
            yield warning(FAILS, message, fact, hint=f"write {shown(as_one_word(text))}")


def as_one_word(text: str) -> str:
    return re.sub(r"[^\w.,/=:@+\[\]]+", "-", re.sub(r"""['"]|(?<=,)\s+""", "", text)).strip("-")


def resumed_run_has_a_name(run: Run) -> Warnings:
    job = run.job
    if job.resume.get() is None or not job.run_name.key or job.at("resume.dir") or job.checkpoint_dir:
        return
    if not (job.run_name.is_written or job.run_dir.is_written):
        code, outcome = (FAILS, "lacks that step") if job.at("resume.step") else (WASTED, "starts from scratch")
        message = f"without {job.run_name.key}, each launch gets a new folder, so this one {outcome}"
        hint = f"set {job.run_name.key} to the name of the run to resume"
        yield warning(code, message, job.resume, hint=hint)


def sources_can_name_a_file(run: Run) -> Warnings:
    for source in (*run.sources, *run.evaluations) if run.kind == "rl" and run.orchestrator.first_env_port else ():
        if "/" in source.name and not source.address:
            message = f"the launcher writes a file named after this source, and {shown(source.name)} has a slash"
            hint = f"set {source.given_name.key} = {shown(source.name.rpartition('/')[2].partition('@')[0])}"
            yield warning(FAILS, message, source.given_name or source.taskset_id or source.package_id, hint=hint)


def mooncake_has_its_store(run: Run) -> Warnings:
    offload = run.server.cache_offload
    if run.kind == "rl" and offload.value == "mooncake" and not (run.is_multi_node or run.has_own_job_script):
        message = "a job on one node runs the config again without [slurm], and Mooncake is then refused"
        yield warning(FAILS, message, offload, run.job.layout, hint='use "native", or several nodes')


CAUTIONS = (project_dir_is_spelt_out,)
_IN_PLACE_OF_A_REHEARSAL = (
    time_is_readable,
    paths_survive_the_script,
    directives_are_one_word,
    sources_can_name_a_file,
    mooncake_has_its_store,
)
CHECKS = (
    project_dir_is_spelt_out,
    cleaning_spares_the_work,
    resumed_run_has_a_name,
    *(only_if(lambda run: run.is_built_in, check) for check in _IN_PLACE_OF_A_REHEARSAL),
)

import shutil
import subprocess
from pathlib import Path

import tomli_w
import torch
from loguru import logger
from prime_rl.configs.rl import RLConfig
from prime_rl.utils.config import cli


def prepare(config):
    folder, ckpt = config.output_dir, config.ckpt
    checkpoints = (ckpt and ckpt.output_dir) or folder
    logger.info("Preparing the run's folder")
    if ckpt and ckpt.resume_step:
        for rollouts in folder.glob("rollouts/step_*"):
            if int(rollouts.name.removeprefix("step_")) > ckpt.resume_step > 0:
                shutil.rmtree(rollouts)
    elif config.clean_output_dir:
        for used in (folder, checkpoints):
            if used.exists():
                shutil.rmtree(used)
    elif any(checkpoints.glob("checkpoints/*")):
        raise FileExistsError(f"{checkpoints} has the checkpoints of another run")
    (folder / "configs").mkdir(parents=True, exist_ok=True)


def save(section, path, exclude=None):
    path.write_text(tomli_w.dumps(section.model_dump(mode="json", exclude=exclude, exclude_none=True)))


def submit(config):
    from jinja2 import Environment, FileSystemLoader

    save(config, config.output_dir / "configs/rl.toml", exclude={"slurm"})
    source = config.slurm.template_path
    template = Environment(loader=FileSystemLoader(source.parent)).get_template(source.name)
    script = Path(config.output_dir, "rl.sbatch")
    script.write_text(template.render(dict(config)) + "\n")
    if not config.dry_run:
        subprocess.run(["sbatch", script], check=True)


def main():
    config = cli(RLConfig)
    if config.inference and not config.deployment.num_infer_gpus:
        raise ValueError("the server has no GPU")
    prepare(config)
    if config.slurm:
        submit(config)
        return
    for part in ("trainer", "orchestrator"):
        save(getattr(config, part), config.output_dir / "configs" / f"{part}.toml")
    if not config.dry_run:
        torch.train(config)
